#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

namespace lloydscope {

/// Throws Error for a recipe that no source could follow, such as one with an unknown step.
void checkSpelling(const Recipe& recipe);

/// Reads a whole source, chooses its rows and columns, and fits and applies the preparation. The
/// bits depend on the values alone: not on how they are stored, the threads or the processor.
///
/// A column whose digits float32 would lose (map coordinates, timestamps) is shifted; the shift is
/// 0 where all values are exact in float32.
///
/// Throws Cancelled, or Error when the recipe does not suit the source, no row is left, or the
/// values do not fit in float32 or in memory.
Dataset loadDataset(RowSource& source, const Recipe& recipe, Monitor& monitor);

/// Treats the rows `within` that meet `where` as `model` was treated, but weighs and fits nothing.
/// Columns are matched by name where both have names. Throws as loadDataset does, and for a model
/// whose parts do not fit together.
Dataset replayDataset(RowSource& source, const DatasetInfo& model, const std::string& where,
                      Monitor& monitor, const RowChoice& within = {});

/// The same for a dataset's own source, rows and weights, which give it again bit for bit.
Dataset repeatDataset(RowSource& source, const DatasetInfo& earlier, Monitor& monitor);

/// A warning with its remedy if these labels, one per matrix row, do little but sort the rows by
/// their totals; else empty.
std::string totalsWarning(const Dataset& dataset, std::span<const std::int32_t> labels);

} // namespace lloydscope
