#pragma once

#include "core/base/Communicator.h"
#include "core/matrix/Matrix.h"
#include "core/matrix/Recipe.h"
#include "core/matrix/RowSource.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace lloydscope {

/// One step of preparation, with what it learned from the data. A run file stores it as it is.
struct FittedStep {
    std::string name; ///< As a recipe spells it: "log1p", "top:2000".
    /// By name: "mean", "components" and so on. docs/run-file.md lists each step's.
    std::map<std::string, std::vector<double>> arrays;

    bool operator==(const FittedStep&) const = default;
};

/// What was fitted to a source, and makes the same of any other row.
struct Preparation {
    /// The source's columns that go in, ascending.
    std::vector<std::int32_t> columns;
    /// What a missing value becomes, for each of those. Empty unless gaps are filled.
    std::vector<double> fill;
    std::vector<FittedStep> steps;

    bool operator==(const Preparation&) const = default;
};

// Between a source's rows and its matrix's. `leftOut` lists the source rows that the matrix lacks,
// ascending.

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
    /// The matrix columns of integers beyond float64's digits, ascending. Their shift is subtracted
    /// in integers.
    std::vector<std::int32_t> integerColumns;
    /// Whether the matrix is float64, because float32 would merge rows: see docs/exactness.md.
    bool isFloat64 = false;
    /// What was left out, and what would make a clustering useless, as whole sentences. They begin
    /// with the source's notes.
    std::vector<std::string> warnings;
    /// Identifies the matrix, its weights, the shift and the rows left out.
    std::string contentHash;

    std::int64_t rows() const { return source.rows - std::ssize(rowsLeftOut); }
    int columns() const { return int(shift.size()); }
    ElementType centroidType() const {
        return isFloat64 ? ElementType::Float64 : ElementType::Float32;
    }
    /// A matrix column's name: the source's for it, or "PC 1".
    std::string columnName(int column) const;
    /// The source row that became the matrix's `row`.
    std::int64_t sourceRow(std::int64_t row) const;
    /// The least range of source rows that holds these matrix rows, of which there must be one.
    RowRange sourceRows(RowRange range) const {
        return {sourceRow(range.first), sourceRow(range.end - 1) + 1};
    }
    /// Spreads equally many values per matrix row over the source's rows. One left out gets `gap`.
    template <typename T>
    std::vector<T> overSourceRows(std::span<const std::type_identity_t<T>> values, T gap) const {
        const std::int64_t each = std::ssize(values) / rows();
        std::vector<T> spread(source.rows * each, gap);
        std::int64_t row = 0;
        for (std::size_t gaps = 0; gaps <= rowsLeftOut.size(); ++gaps) {
            const std::int64_t end = gaps < rowsLeftOut.size() ? rowsLeftOut[gaps] : source.rows;
            std::copy_n(values.data() + (row - gaps) * each, (end - row) * each,
                        spread.data() + row * each);
            row = end + 1;
        }
        return spread;
    }
    std::vector<std::int32_t> sourceLabels(std::span<const std::int32_t> labels) const {
        return overSourceRows(labels, -1);
    }
    /// Whole rows in the matrix's units, such as centroids, with the shift added: in the
    /// source's units, unless the preparation has steps.
    std::vector<double> inSourceUnits(const Matrix& rows) const;
};

/// Finite rows, ready for an engine. Shared between threads as a constant.
struct Dataset {
    DatasetInfo info;
    /// Without rows if the dataset is too large to hold: see scanDataset().
    HostMatrix matrix;
    /// Each matrix row's sum before preparation; empty where that says nothing about a row.
    std::vector<float> rowTotals;
    /// A sparse source's own rows, if memory had room for them: see RowSource::held.
    std::shared_ptr<const HeldRows> sourceRows = {};
    /// Optional: its source's, which may also help with its neighbours and its map.
    std::shared_ptr<const Accelerator> accelerator = {};
};

} // namespace lloydscope
