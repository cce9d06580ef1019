#pragma once

#include "core/data/Bulk.h"
#include "core/io/sparse/StoredLines.h"

namespace lloydscope::sparse {

/// Compressed columns in memory, which give their rows. Turning the whole matrix would take a
/// second copy or a second pass over the file, so each band of rows is turned when it is asked for.
class HeldColumns {
public:
    /// Reads all of `stored`. Throws Error if that does not fit in memory.
    HeldColumns(StoredLines& stored, const SourceInfo& info, const Monitor& monitor);

    /// Cheapest where the last read ended.
    void read(std::int64_t first, std::int64_t count, SparseRows& rows);

private:
    void keepValues(std::span<const double> values, const std::string& work);
    template <typename Value>
    void appendBand(const Bulk<Value>& values, std::int64_t first, std::int64_t count,
                    SparseRows& rows);

    const Monitor& m_monitor;
    std::int64_t m_bandRows;
    std::vector<std::int64_t> m_offsets;
    Bulk<std::int32_t> m_rows;
    /// The values are narrow for as long as that loses nothing, as with counts of any type.
    Bulk<float> m_narrow;
    Bulk<double> m_wide;
    /// For each column, its first value that is not above the row `m_cursorRow`.
    std::vector<std::int64_t> m_cursors;
    std::int64_t m_cursorRow = -1;
};

} // namespace lloydscope::sparse
