#include "core/io/sparse/HeldColumns.h"

#include "core/data/Memory.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lloydscope::sparse {
namespace {

constexpr double bandValues = 1 << 19;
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

/// A counting sort by row. It visits the columns in order, so they ascend in each row.
template <typename Value>
void HeldColumns::appendBand(const Bulk<Value>& values, std::int64_t first, std::int64_t count,
                             SparseRows& rows) {
    const std::size_t columns = m_cursors.size();
    const auto forEachValue = [&](const auto* upcoming, const auto& use, bool advances) {
        for (std::size_t column = 0; column < columns; ++column) {
            const std::int64_t ahead = m_cursors[std::min(column + prefetchDistance, columns - 1)];
            __builtin_prefetch(m_rows.data() + ahead);
            __builtin_prefetch(upcoming + ahead);
            const std::int64_t end = m_offsets[column + 1];
            std::int64_t index = m_cursors[column];
            for (; index < end && m_rows[index] < first + count; ++index)
                use(m_rows[index] - first, column, index);
            if (advances)
                m_cursors[column] = index;
        }
    };

    std::vector<std::int64_t> next(count + 1, 0);
    next[0] = rows.offsets.back();
    forEachValue(
        m_rows.data(), [&](std::int64_t row, std::size_t, std::int64_t) { ++next[row + 1]; },
        false);
    std::partial_sum(next.begin(), next.end(), next.begin());
    rows.offsets.insert(rows.offsets.end(), next.begin() + 1, next.end());
    rows.columns.resize(next.back());
    rows.values.resize(next.back());
    forEachValue(
        values.data(),
        [&](std::int64_t row, std::size_t column, std::int64_t index) {
            const std::int64_t place = next[row]++;
            rows.columns[place] = std::int32_t(column);
            rows.values[place] = values[index];
        },
        true);
}

} // namespace lloydscope::sparse
