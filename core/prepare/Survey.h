#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

namespace lloydscope::prepare {

struct RowTotals {
    /// Each kept row's sum over the chosen columns, without its gaps.
    std::vector<double> values;
    /// Whether filling gaps has changed some of these sums.
    bool lackFill = false;
};

/// Decides, in one pass over `info.preparation.columns`, which rows the recipe's `where` and
/// `missing` leave out, and notes that in `info`. If `fits`, it also drops the columns that have no
/// value in the rows that meet `where`, and finds the fill.
///
/// Throws Cancelled, or Error if no row is left or a gap is not allowed.
RowTotals surveyRows(RowSource& source, DatasetInfo& info, bool fits, Monitor& monitor);

/// The same without totals. Unless a fill is to be found, each member reads only its share.
void surveyShare(RowSource& source, DatasetInfo& info, bool fits, Team& team, Monitor& monitor);

/// Adds a warning if rows are left out for their gaps.
void warnOfGaps(DatasetInfo& info);

} // namespace lloydscope::prepare
