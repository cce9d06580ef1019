#pragma once

#include "core/data/Matrix.h"
#include "core/data/RowSource.h"

namespace lloydscope {

/// How a matrix relates to its source: all that an export needs, without the values.
struct DatasetInfo {
    SourceInfo source;
    /// The source rows that the matrix lacks, ascending.
    std::vector<std::int64_t> rowsLeftOut;
    /// One per column: a value in the source's units is the matrix's value plus this.
    std::vector<double> shift;
    /// Identifies the matrix, the shift and the rows left out.
    std::string contentHash;

    std::int64_t rows() const { return source.rows - std::ssize(rowsLeftOut); }
    int columns() const { return int(shift.size()); }
    /// The source's name for a column, or "column 0", "column 1" and so on.
    std::string columnName(int column) const;
    /// The source row that became the matrix's `row`.
    std::int64_t sourceRow(std::int64_t row) const;
    /// Spreads one label per matrix row over the source's rows; a row left out gets -1.
    std::vector<std::int32_t> sourceLabels(std::span<const std::int32_t> labels) const;
    /// Whole rows in the matrix's units, such as centroids, in the source's units.
    std::vector<double> inSourceUnits(std::span<const float> values) const;
};

/// Finite float32 rows, ready for an engine. Shared between threads as a constant.
struct Dataset {
    DatasetInfo info;
    HostMatrix matrix;
};

} // namespace lloydscope
