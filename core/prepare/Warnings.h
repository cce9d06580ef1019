#pragma once

#include "core/prepare/Steps.h"

// Signs that a clustering would mislead: a few columns decide alone, or the rows' totals do.
namespace lloydscope::prepare {

/// Those that vary, the largest first.
ColumnVariances rankedByVariance(const ColumnVariances& all);

/// How many of the first of `ranked` hold nearly all of the variance, if they are few: at most
/// five, and two thirds of all. Otherwise it is 0.
std::size_t countDominant(const ColumnVariances& ranked);

/// Adds warnings if a few of a table's columns hold nearly all the variance, or identifiers hold
/// much of it. If `found` has only the columns, their variances are the matrix's. Throws Cancelled
/// or Error.
void warnOfDominantColumns(RowSource& source, Dataset& dataset, ColumnVariances found,
                           const Monitor& monitor);

/// Whether the rows could be counts or spectra, going by what the source is and how wide.
bool mayHaveTotals(const DatasetInfo& info);

/// Empties the dataset's totals unless they can be a depth or a brightness.
void dropMeaninglessTotals(Dataset& dataset);

} // namespace lloydscope::prepare
