#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

namespace lloydscope::prepare {

struct ColumnVariances {
    /// The source's numbers for them.
    std::vector<std::int32_t> columns;
    std::vector<double> variances;
};

/// Over a fixed sample of a large matrix.
std::vector<double> columnVariances(const Matrix& matrix, const Monitor& monitor);

/// Those that vary, the largest first.
ColumnVariances rankedByVariance(const ColumnVariances& all);

/// How many of the first of `ranked` hold nearly all of the variance, if they are few: at most
/// five, and two thirds of all. Otherwise it is 0.
std::size_t countDominant(const ColumnVariances& ranked);

/// Adds warnings if a few of a table's columns hold nearly all the variance, or identifiers hold
/// much of it. Throws Cancelled or Error.
void warnOfDominantColumns(RowSource& source, DatasetInfo& info, const ColumnVariances& found,
                           const Monitor& monitor);

/// Whether the rows could be counts or spectra, going by what the source is and how wide.
bool mayHaveTotals(const DatasetInfo& info);

/// Empties the dataset's totals unless they can be a depth or a brightness.
void keepTellingTotals(Dataset& dataset);

} // namespace lloydscope::prepare
