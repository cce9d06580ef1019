#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

// Between a source's rows and its matrix's. `leftOut` lists the source rows that the matrix lacks,
// ascending.
namespace lloydscope {

/// The source row that became the matrix's `row`.
inline std::int64_t sourceRowOf(std::int64_t row, std::span<const std::int64_t> leftOut) {
    // The matrix rows before a gap are its source row less the gaps before it.
    const auto after = std::ranges::partition_point(
        leftOut, [&](const std::int64_t& gap) { return gap - (&gap - leftOut.data()) <= row; });
    return row + (after - leftOut.begin());
}

/// The matrix row that a source row became; for one left out, the row that follows it.
inline std::int64_t matrixRowOf(std::int64_t sourceRow, std::span<const std::int64_t> leftOut) {
    return sourceRow - (std::ranges::lower_bound(leftOut, sourceRow) - leftOut.begin());
}

/// Tells the rows left out during a pass over source rows, without a search for each.
class LeftOutCursor {
public:
    /// `leftOut` must outlive it.
    explicit LeftOutCursor(std::span<const std::int64_t> leftOut, std::int64_t firstRow = 0)
        : m_ahead(std::ranges::lower_bound(leftOut, firstRow), leftOut.end()) {}

    /// Must be asked once for each row from `firstRow` on, in order.
    bool skips(std::int64_t sourceRow) {
        if (m_ahead.empty() || m_ahead.front() != sourceRow)
            return false;
        m_ahead = m_ahead.subspan(1);
        return true;
    }

private:
    std::span<const std::int64_t> m_ahead;
};

} // namespace lloydscope
