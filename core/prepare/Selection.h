#pragma once

#include "core/base/Communicator.h"
#include "core/base/Monitor.h"
#include "core/matrix/Dataset.h"
#include "core/prepare/DeviceSource.h"

// Which of a source's columns and rows a recipe takes, and how much each row counts.
namespace lloydscope {

/// The source columns that a recipe's `columns`, `range` and `weights` leave, ascending. Throws
/// Error, naming the part that is wrong, also if none is left.
std::vector<std::int32_t> chosenColumns(const Recipe& recipe, const SourceInfo& source);

/// Whether `columns` has an item that chooses, and not only ones that leave out.
bool namesColumns(const Recipe& recipe);

/// Whether `columns` leaves out the annotation that names the rows, as "!name" does. So does a
/// list of columns, unless the names are the first column.
bool leavesOutRowNames(const Recipe& recipe, const SourceInfo& source);

/// A short `columns` text that chooses just these, which ascend; empty for all.
std::string spellColumns(std::span<const std::int32_t> columns, const SourceInfo& source);

namespace prepare {

// Columns

/// Throws Error if `columns` or `range` is misspelt, whatever the source.
void checkColumnSpelling(const Recipe& recipe);

/// The columns of this name or, if there are none and it is not in quotes, the one of this number.
/// "#3" is always a number.
std::vector<std::int32_t> findColumns(const std::string& name, bool isQuoted,
                                      const SourceInfo& source);

/// Where each column lies on the spectral axis. A table whose names are all numbers has such an
/// axis too. Empty if there is none.
std::vector<double> columnPositions(const SourceInfo& source);

/// The columns of `source` that stand for the model's `preparation.columns`, in that order: those
/// of the same names where both have names, else those at the same values of their axis, else those
/// in the same places. Adds a warning where that may be wrong. Throws Error if names or axes
/// do not fit.
std::vector<std::int32_t> matchColumns(const DatasetInfo& model, const SourceInfo& source,
                                       std::vector<std::string>& warnings);

// Rows

/// How a dataset is being made.
struct LoadMode {
    /// Whether the columns, the fill, the steps and the shift are fitted, and not a model's.
    bool fits;
    /// Whether the matrix is kept in memory, which takes a process on its own.
    bool holds;
    Communicator& ranks;
    /// Optional: see loadDataset().
    const Preparation* earlier = nullptr;
    /// Optional, for a matrix that is held: the source on the GPU.
    DeviceSource* device = nullptr;
};

struct RowTotals {
    /// Each kept row's sum over the chosen columns, without its gaps.
    std::vector<double> values;
    /// Whether filling gaps has changed some of these sums.
    bool lackFill = false;
};

/// Decides, in one pass over `info.preparation.columns`, which rows the recipe's `where` and
/// `missing` leave out, and notes that in `info`. When fitting, it also drops the columns that have
/// no value in the rows that meet `where`, and finds the fill. Unless a fill is to be found, each
/// rank reads only its share. Only a matrix that is held gets totals.
///
/// Throws Cancelled, or Error if no row is left or a gap is not allowed.
RowTotals chooseRows(RowSource& source, DatasetInfo& info, const LoadMode& mode, Monitor& monitor);

/// Adds a warning if rows are left out for their gaps.
void warnOfGaps(DatasetInfo& info);

/// Leaves out these ascending source rows, which are all zeros and so have no direction, and counts
/// them in a warning. Throws Error if no row is left.
void leaveOutZeroRows(DatasetInfo& info, std::span<const std::int64_t> zeroRows);

// Weights

/// The source's column that holds the recipe's weights, if one does. Throws Error for a name that
/// the source lacks.
std::optional<int> weightColumn(const Recipe& recipe, const SourceInfo& source);

/// One weight per matrix row, of which each rank reads its share; none if the recipe has none.
/// Throws Cancelled, or Error if one is missing, negative or too large, or if all are 0.
std::vector<float> readWeights(RowSource& source, const DatasetInfo& info, Communicator& ranks,
                               Monitor& monitor);

} // namespace prepare
} // namespace lloydscope
