#pragma once

#include "core/base/Communicator.h"
#include "core/base/Monitor.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/RowFeed.h"

// From a source and a recipe to a dataset, whose matrix is either held or read again when needed.
namespace lloydscope {

/// Throws Error for a recipe that no source could follow, such as one with an unknown step.
void checkSpelling(const Recipe& recipe);

/// Reads a whole source, chooses its rows and columns, and fits and applies the preparation. The
/// bits depend on the values alone: not on how they are stored, the threads or the processor.
///
/// A column whose digits float32 would lose (map coordinates, timestamps) is shifted; the shift is
/// 0 where all values are exact in float32. Rows that float32 would still merge become float64, and
/// a narrow type stays where the recipe changes no value.
///
/// Where an `earlier` preparation of these rows has the same steps, it keeps what they learned. So
/// a run resumes on its own matrix, even if another release fitted the steps.
///
/// Throws Cancelled, or Error when the recipe does not suit the source, no row is left, or the
/// values do not fit in float32 or in memory.
Dataset loadDataset(RowSource& source, const Recipe& recipe, Monitor& monitor,
                    const Preparation* earlier = nullptr);

/// Treats the rows `within` that meet `where` as `model` was treated, but weighs and fits nothing.
/// Columns are matched by name where both have names. Throws as loadDataset does, and for a model
/// whose parts do not fit together. For one that ends in the step spectral, see Spectral.h.
Dataset replayDataset(RowSource& source, const DatasetInfo& model, const std::string& where,
                      Monitor& monitor, const RowChoice& within = {});

/// The same for a dataset's own source, rows and weights, which give it again bit for bit.
Dataset repeatDataset(RowSource& source, const DatasetInfo& earlier, Monitor& monitor);

/// A dataset without its matrix, and the way to its rows.
struct ScannedDataset {
    std::shared_ptr<const Dataset> dataset;
    /// Reads from the source, which must outlive it.
    std::unique_ptr<RowFeed> feed;
    /// This rank's share of the rows, which the feed keeps; or none.
    Matrix held;
};

/// As loadDataset or, with a `model`, as replayDataset; but it holds only a few bytes a row. It
/// gives the same bits, and no warnings that need a look at all values together. It does not take
/// the step spectral.
///
/// Each rank reads its share of the rows. Only fitting needs them all, in order: for
/// `missing` = mean and the steps that learn from the data. A share of up to `holdBytes` is held.
ScannedDataset scanDataset(RowSource& source, const Recipe& recipe, const DatasetInfo* model,
                           Communicator& ranks, double holdBytes, Monitor& monitor,
                           const Preparation* earlier = nullptr);

/// The rows of a dataset that this source has given. Both must outlive the feed.
std::unique_ptr<RowFeed> openFeed(RowSource& source, const DatasetInfo& info,
                                  std::vector<float> weights = {});

/// Keeps work on this source within so many bytes; 0 for what is free.
void limitMemory(RowSource& source, std::int64_t bytes);

/// The most that its rows may take if they are held, where so many processes share the machine.
double roomForRows(const RowSource& source, int sharers = 1);

/// The memory that loadDataset or, with a `model`, replayDataset takes at its peak, roughly.
double memoryToLoad(const RowSource& source, const Recipe& recipe, const DatasetInfo* model);

/// A warning with its remedy if these labels, one per matrix row, do little but sort the rows by
/// their totals; else empty.
std::string totalsWarning(const Dataset& dataset, std::span<const std::int32_t> labels);

namespace prepare {

/// Without what only describes the rows that it was fitted to, and changes no row.
Preparation transferable(Preparation preparation);

} // namespace prepare
} // namespace lloydscope
