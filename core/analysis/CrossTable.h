#pragma once

#include "core/analysis/RowField.h"
#include "core/base/Monitor.h"
#include "core/matrix/ClusterNames.h"
#include "core/matrix/Dataset.h"

namespace lloydscope {

/// A source's rows sorted into groups: by a run, or by an annotation.
struct Labelling {
    /// One per source row, from 0 to groups - 1; -1 for a row that is in none.
    std::vector<std::int32_t> labels;
    int groups = 0;
    /// A run's groups may have no names; an annotation's all have one.
    ClusterNames names = {};
};

/// `labels` has one per matrix row.
Labelling labellingOf(const DatasetInfo& dataset, std::span<const std::int32_t> labels, int k,
                      ClusterNames names);

/// A group for each value that occurs: texts in their categories' order, and numbers rising. Throws
/// Cancelled, or Error, naming `title`, for numbers that are not whole.
Labelling labellingOf(const Annotation& values, const std::string& title, const Monitor& monitor);

/// The same for a column or an annotation.
Labelling labellingOf(RowSource& source, RowField field, const Monitor& monitor);

/// Removes the group with this name, if there is one, and leaves its rows unlabelled.
void leaveOutGroup(Labelling& labelling, const std::string& name);

/// One label per row of the dataset's matrix.
std::vector<std::int32_t> labelsOfMatrix(const Labelling& labelling, const DatasetInfo& dataset);

/// How many rows each group of one labelling shares with each of another, and how well the two
/// agree. Only rows that both have labelled count. It keeps no empty cell, so it never has more
/// cells than there are rows.
struct CrossTable {
    struct Cell {
        std::int32_t first;
        std::int32_t second;
        std::int64_t rows;

        auto operator<=>(const Cell&) const = default;
    };

    /// Ascending.
    std::vector<Cell> cells;
    /// Per group, the sum of its cells.
    std::vector<std::int64_t> firstTotals;
    std::vector<std::int64_t> secondTotals;
    /// The rows that are labelled by both, by one alone, and by neither.
    std::int64_t rows = 0;
    std::int64_t onlyInFirst = 0;
    std::int64_t onlyInSecond = 0;
    std::int64_t inNeither = 0;

    /// Both are 1 for the same grouping, and NaN without any row in common. The mutual information
    /// is divided by the arithmetic mean of the two entropies.
    double adjustedRandIndex = 0;
    double normalisedMutualInformation = 0;

    /// For each group of the second, its partner in the first, or -1. Pairs are made from the
    /// fullest cell down, and no group is in two.
    std::vector<std::int32_t> partners;

    std::int64_t at(int first, int second) const;
    /// The groups of the second in the order of their partners, and then those that have none.
    std::vector<std::int32_t> matchedOrder() const;
};

/// "700 rows compared; left out: 3 only in FIRST, 2 in neither".
std::string describeRows(const CrossTable& table, const std::string& first,
                         const std::string& second);

/// Both must have equally many labels. Throws Cancelled or Error.
CrossTable crossTabulate(const Labelling& first, const Labelling& second, const Monitor& monitor);

} // namespace lloydscope
