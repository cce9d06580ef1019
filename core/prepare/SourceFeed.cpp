#include "core/prepare/SourceFeed.h"

#include "core/data/Error.h"
#include "core/data/Memory.h"
#include "core/prepare/BeginDataset.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/ReadSlices.h"

#include <algorithm>

namespace lloydscope::prepare {

SourceFeed::SourceFeed(RowSource& source, const DatasetInfo& info, std::vector<float> weights)
    : m_source(source),
      m_info(info),
      m_watch(source.info()),
      m_prepared(source, info),
      m_weights(std::move(weights)),
      m_isDirect(keepsValues(info) && source.isExactInFloat() && !source.storedValues() &&
                 std::ranges::count(info.shift, 0.0) == info.columns()) {
    const auto rowsIn = [&](double bytes) {
        return std::max<std::int64_t>(1, std::int64_t(bytes / sizeof(float) / info.columns()));
    };
    const std::int64_t most = rowsIn(std::min(source.bufferBytes, availableMemory() / 8));
    // Whole bands of chunks, which are then inflated once.
    const std::int64_t band = std::max<std::int64_t>(1, source.blockRows());
    m_blockRows = band > most ? most : std::max(band, std::min(most, rowsIn(256e6)) / band * band);
}

std::int64_t SourceFeed::leastRows() const {
    return std::max(m_source.blockRows(), 8192 / valuesPerRow(m_source));
}

Matrix SourceFeed::hold(RowRange range, Monitor& monitor) {
    m_held = load(range, monitor);
    m_heldRange = range;
    return m_held.view();
}

void SourceFeed::read(RowRange range, float* values, Monitor& monitor) {
    const RowRange held{std::clamp(m_heldRange.first, range.first, range.end),
                        std::clamp(m_heldRange.end, range.first, range.end)};
    const auto placeOf = [&](std::int64_t row) { return values + (row - range.first) * columns(); };
    fetch({range.first, held.first}, values, monitor);
    if (held.size() > 0)
        std::copy_n(m_held.row(held.first - m_heldRange.first), held.size() * columns(),
                    placeOf(held.first));
    fetch({held.end, range.end}, placeOf(held.end), monitor);
}

void SourceFeed::fetch(RowRange range, float* values, Monitor& monitor) {
    if (range.size() == 0)
        return;
    const RowRange sourceRows = m_info.sourceRows(range);
    if (m_isDirect && sourceRows.size() == range.size()) {
        m_source.read(sourceRows.first, range.size(), values);
    } else {
        const auto narrow = [&](Slice& slice) {
            slice.makeDense(m_prepared.stage().background);
            float* target = values + slice.first * columns();
            for (std::int64_t row = 0; row < slice.rows(); ++row)
                slice.forEach(row, [&](int column, double value) {
                    *target++ = float(value - m_info.shift[column]);
                });
        };
        m_prepared.read(sourceRows, monitor, narrow, {});
    }
    m_watch.confirm();
    // The watch does not follow links to other files.
    if (!kernels().tidyFloats(values, range.size() * columns())) {
        throw Error(m_info.source.title() + " has changed while it was being read. Try again "
                                            "when no other program writes to it.");
    }
}

} // namespace lloydscope::prepare
