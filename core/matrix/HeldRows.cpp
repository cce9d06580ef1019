#include "core/matrix/HeldRows.h"

#include "core/base/Parallel.h"

#include <algorithm>
#include <atomic>
#include <bit>

namespace lloydscope {
namespace {

constexpr int mostShortColumns = 1 << 16;

/// Sets `narrow`, and returns whether that loses nothing.
bool narrowTo(std::uint16_t& narrow, double value) {
    // This sum has a small whole number in its last bits, and needs no conversion that may
    // overflow.
    narrow = std::uint16_t(std::bit_cast<std::uint64_t>(value + 0x1p52));
    return double(narrow) == value;
}

bool narrowTo(float& narrow, double value) {
    narrow = float(value);
    return !std::islessgreater(double(narrow), value);
}

bool narrowTo(std::uint16_t& narrow, std::int32_t column) {
    narrow = std::uint16_t(column);
    return true;
}

template <typename T>
bool narrowTo(T& same, T value) {
    same = value;
    return true;
}

/// Copies the values into `target` as the type `Narrow`, and returns whether all fit.
template <typename Narrow, typename Wide, typename Variant>
bool storeAs(const Buffer<Wide>& values, Variant& target) {
    // Threads that shared a huge page would wait for each other to clear it.
    constexpr std::int64_t piece = hugePageBytes / sizeof(Narrow);
    const std::int64_t size = std::ssize(values);
    Narrow* const narrow = target.template emplace<Buffer<Narrow>>(size).data();
    const Wide* const wide = values.data();
    std::atomic<bool> allFit = true;
    parallelFor((size + piece - 1) / piece, [&](std::int64_t part) {
        const std::int64_t end = allFit ? std::min(size, (part + 1) * piece) : 0;
        double misfits = 0;
        for (std::int64_t index = part * piece; index < end; ++index)
            misfits = narrowTo(narrow[index], wide[index]) ? misfits : 1;
        if (misfits > 0)
            allFit = false;
    });
    return allFit;
}

} // namespace

double HeldRows::mostBytes(const RowSource& source) {
    const SourceInfo& info = source.info();
    const int each = (info.columns <= mostShortColumns ? 2 : 4) + (source.isExactInFloat() ? 4 : 8);
    return double(source.storedValues().value_or(0)) * each + double(info.rows) * 8;
}

HeldRows::HeldRows(RowSource& source, Monitor& monitor)
    : m_width(source.info().columns), m_blockRows(rowsPerRead(source, source.info().rows)) {
    const std::int64_t rows = source.info().rows;
    SparseRows read;
    for (std::int64_t first = 0; first < rows; first += m_blockRows) {
        monitor.report(Phase::Reading, double(first) / double(rows));
        source.readSparse(first, std::min(m_blockRows, rows - first), read);
        Block& block = m_blocks.emplace_back();
        block.offsets = read.offsets;
        if (m_width <= mostShortColumns)
            storeAs<std::uint16_t>(read.columns, block.columns);
        else
            storeAs<std::int32_t>(read.columns, block.columns);
        if (!storeAs<std::uint16_t>(read.values, block.values) &&
            !storeAs<float>(read.values, block.values))
            storeAs<double>(read.values, block.values);
    }
}

bool HeldRows::areCounts() const {
    return std::ranges::all_of(m_blocks, [](const Block& block) {
        return std::holds_alternative<Buffer<std::uint16_t>>(block.values);
    });
}

void HeldRows::fill(RowBatch& batch) const {
    batch.width = m_width;
    batch.isDense = false;
    batch.areCounts = true;
    batch.offsets.assign(1, 0);
    for (const std::int64_t row : batch.sourceRows) {
        const std::int64_t* offset = &m_blocks[row / m_blockRows].offsets[row % m_blockRows];
        batch.offsets.push_back(batch.offsets.back() + offset[1] - offset[0]);
    }
    batch.columns.clear();
    batch.columns.resize(batch.offsets.back());
    batch.values.clear();
    batch.values.resize(batch.offsets.back());
    for (std::int64_t index = 0; index < batch.rows(); ++index) {
        const Block& block = m_blocks[batch.sourceRows[index] / m_blockRows];
        const std::int64_t from = block.offsets[batch.sourceRows[index] % m_blockRows];
        const std::int64_t to = batch.offsets[index];
        const std::int64_t count = batch.offsets[index + 1] - to;
        const auto copyInto = [&](auto& target) {
            return [&](const auto& held) {
                std::copy_n(held.data() + from, count, target.data() + to);
            };
        };
        std::visit(copyInto(batch.columns), block.columns);
        std::visit(copyInto(batch.values), block.values);
        batch.areCounts &= std::holds_alternative<Buffer<std::uint16_t>>(block.values);
    }
}

} // namespace lloydscope
