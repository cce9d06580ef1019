#pragma once

#include "core/data/Matrix.h"
#include "core/data/Preparation.h"
#include "core/data/Recipe.h"
#include "core/data/RowSource.h"
#include "core/data/Team.h"

namespace lloydscope {

/// How a matrix relates to its source: all that an export needs, without the values.
struct DatasetInfo {
    SourceInfo source;
    Recipe recipe;
    Preparation preparation;
    /// The source rows that the matrix lacks, ascending.
    std::vector<std::int64_t> rowsLeftOut;
    /// How many of those fail the recipe's `where` or `within`. The others have gaps or, for the
    /// cosine, only zeros.
    std::int64_t rowsFiltered = 0;
    /// One per matrix column; or empty, if its columns are just the source's.
    std::vector<std::string> columnNames;
    /// One per matrix column: a prepared value is the matrix's value plus this.
    std::vector<double> shift;
    /// What was left out, and what would make a clustering useless, as whole sentences. They begin
    /// with the source's notes.
    std::vector<std::string> warnings;
    /// Identifies the matrix, its weights, the shift and the rows left out.
    std::string contentHash;

    std::int64_t rows() const { return source.rows - std::ssize(rowsLeftOut); }
    int columns() const { return int(shift.size()); }
    /// A matrix column's name: the source's for it, or "PC 1".
    std::string columnName(int column) const;
    /// The source row that became the matrix's `row`.
    std::int64_t sourceRow(std::int64_t row) const;
    /// The least range of source rows that holds these matrix rows, of which there must be one.
    RowRange sourceRows(RowRange range) const {
        return {sourceRow(range.first), sourceRow(range.end - 1) + 1};
    }
    /// Spreads one label per matrix row over the source's rows; a row left out gets -1.
    std::vector<std::int32_t> sourceLabels(std::span<const std::int32_t> labels) const;
    /// Whole rows in the matrix's units, such as centroids, with the shift added: in the
    /// source's units, unless the preparation has steps.
    std::vector<double> inSourceUnits(std::span<const float> values) const;
};

/// Finite float32 rows, ready for an engine. Shared between threads as a constant.
struct Dataset {
    DatasetInfo info;
    /// Without rows if the dataset is too large to hold: see ScanDataset.h.
    HostMatrix matrix;
    /// Each matrix row's sum before preparation; empty where that says nothing about a row.
    std::vector<float> rowTotals;
};

} // namespace lloydscope
