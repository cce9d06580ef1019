#pragma once

#include "core/matrix/Annotation.h"
#include "core/matrix/Matrix.h"
#include "core/matrix/Quality.h"
#include "core/matrix/SourceInfo.h"

namespace lloydscope {

/// Of a column's finite values in the rows seen.
struct ColumnSummary {
    std::int64_t missing = 0;
    double minimum = 0;
    double maximum = 0;
    double mean = 0;
    double variance = 0;
    bool isWhole = true;
    /// A table's column that numbers, identifies or labels rows, and measures nothing.
    bool isIdentifier = false;
};

/// What a user sees of a source before choosing a recipe.
struct Overview {
    SourceInfo source;
    /// All rows or, of a large source, a fixed sample of blocks.
    std::int64_t rowsSeen = 0;
    std::vector<ColumnSummary> columns;
    /// Of the rows seen. Columns without any value make no gap.
    std::int64_t rowsWithGaps = 0;
    /// Those of them that have no value at all.
    std::int64_t emptyRows = 0;
    /// The share of the values seen that are not 0.
    double density = 1;
    /// Whether each row seen has the length 1, as far as half precision keeps that.
    bool hasUnitRows = false;
    /// For each row seen, if they are cells whose values are neither logged nor scaled.
    std::vector<RowQuality> quality;
    /// Whether it is a table of counts that has to be turned, for its cells to be clustered.
    bool hasGenesInRows = false;

    /// The first rows: their values row by row, and each of the source's annotations.
    std::int64_t headRows = 0;
    std::vector<double> head;
    std::vector<Annotation> headAnnotations;
    bool isExactInFloat = false;
    ElementType narrowType = ElementType::Float32; ///< See RowSource::narrowType().
};

} // namespace lloydscope
