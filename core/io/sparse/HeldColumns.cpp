#include "core/io/sparse/HeldColumns.h"

#include "core/data/Memory.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace lloydscope::sparse {
namespace {

constexpr double bandValues = 1 << 19;
constexpr std::size_t mostShares = 16;
// Each column's cursor points into memory of its own, which the processor cannot foresee.
constexpr std::size_t prefetchDistance = 8;

} // namespace

HeldColumns::HeldColumns(StoredLines& stored, const SourceInfo& info, const Monitor& monitor)
    : m_monitor(monitor) {
    const std::int64_t values = stored.offsets().back();
    const double perRow = std::max(1.0, double(values) / double(info.rows));
    m_bandRows = std::int64_t(std::ceil(std::max(bandValues, 4.0 * info.columns) / perRow));

    const std::string work = "Taking rows from the compressed columns (CSC) of " + info.title();
    requireMemory(double(values) * (sizeof(std::int32_t) + sizeof(float)) +
                      2.0 * info.columns * sizeof(std::int64_t),
                  work);
    m_rows.reserve(values);
    m_narrow.reserve(values);
    m_cursors.resize(info.columns);
    m_offsets.reserve(stored.offsets().size());
    m_offsets.push_back(0);
    SparseRows piece;
    for (std::int64_t first = 0; first < info.columns;) {
        const std::int64_t last = pieceEnd(stored.offsets(), first, info.columns);
        stored.read(first, last - first, piece);
        for (const std::int64_t offset : std::span(piece.offsets).subspan(1))
            m_offsets.push_back(std::ssize(m_rows) + offset);
        keepValues(piece.values, work);
        m_rows.insert(m_rows.end(), piece.columns.begin(), piece.columns.end());
        first = last;
    }
}

void HeldColumns::keepValues(std::span<const double> values, const std::string& work) {
    if (m_wide.empty()) {
        const auto isNarrow = [](double value) {
            return float(value) == value || std::isnan(value);
        };
        if (std::ranges::all_of(values, isNarrow)) {
            m_narrow.insert(m_narrow.end(), values.begin(), values.end());
            return;
        }
        const std::size_t all = m_rows.capacity();
        requireMemory(double(all) * sizeof(double) +
                          double(all - m_rows.size()) * sizeof(std::int32_t),
                      work);
        m_wide.reserve(all);
        m_wide.assign(m_narrow.begin(), m_narrow.end());
        m_narrow = Bulk<float>();
    }
    m_wide.insert(m_wide.end(), values.begin(), values.end());
}

void HeldColumns::read(std::int64_t first, std::int64_t count, SparseRows& rows) {
    if (std::exchange(m_cursorRow, -1) != first) {
        for (std::size_t column = 0; column < m_cursors.size(); ++column) {
            m_cursors[column] = std::lower_bound(m_rows.begin() + m_offsets[column],
                                                 m_rows.begin() + m_offsets[column + 1], first) -
                                m_rows.begin();
        }
    }
    rows.offsets.assign(1, 0);
    for (std::int64_t done = 0; done < count; done += m_bandRows) {
        m_monitor.throwIfCancelled();
        const std::int64_t band = std::min(m_bandRows, count - done);
        if (m_wide.empty())
            appendBand(m_narrow, first + done, band, rows);
        else
            appendBand(m_wide, first + done, band, rows);
    }
    rows.columns.resize(rows.offsets.back());
    rows.values.resize(rows.offsets.back());
    m_cursorRow = first + count;
}

/// A counting sort by row, with a share of the columns for each thread. Shares and columns are
/// placed in order, so they ascend in each row.
template <typename Value>
void HeldColumns::appendBand(const Bulk<Value>& values, std::int64_t first, std::int64_t count,
                             SparseRows& rows) {
    const std::size_t columns = m_cursors.size();
    const std::size_t shares = std::clamp<std::size_t>(
        std::min(columns / 256, std::size_t(bandValues) / count), 1, mostShares);
    const auto forEachValue = [&](const auto* upcoming, const auto& use, bool advances) {
        tbb::parallel_for(std::size_t(0), shares, [&](std::size_t share) {
            const std::size_t last = columns * (share + 1) / shares - 1;
            for (std::size_t column = columns * share / shares; column <= last; ++column) {
                const std::int64_t ahead = m_cursors[std::min(column + prefetchDistance, last)];
                __builtin_prefetch(m_rows.data() + ahead);
                __builtin_prefetch(upcoming + ahead);
                const std::int64_t end = m_offsets[column + 1];
                std::int64_t index = m_cursors[column];
                for (; index < end && m_rows[index] < first + count; ++index)
                    use(share * count + m_rows[index] - first, column, index);
                if (advances)
                    m_cursors[column] = index;
            }
        });
    };

    // For each share and row, first its number of values, then where the next one goes.
    std::vector<std::int64_t> next(shares * count, 0);
    forEachValue(
        m_rows.data(), [&](std::size_t slot, std::size_t, std::int64_t) { ++next[slot]; }, false);
    std::int64_t total = rows.offsets.back();
    for (std::int64_t row = 0; row < count; ++row) {
        for (std::size_t share = 0; share < shares; ++share)
            total += std::exchange(next[share * count + row], total);
        rows.offsets.push_back(total);
    }
    if (std::ssize(rows.columns) < total || std::ssize(rows.values) < total) {
        rows.columns.resize(total);
        rows.values.resize(total);
    }
    forEachValue(
        values.data(),
        [&](std::size_t slot, std::size_t column, std::int64_t index) {
            const std::int64_t place = next[slot]++;
            rows.columns[place] = std::int32_t(column);
            rows.values[place] = values[index];
        },
        true);
}

} // namespace lloydscope::sparse
