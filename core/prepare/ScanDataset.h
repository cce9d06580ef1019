#pragma once

#include "core/data/Dataset.h"
#include "core/data/RowFeed.h"

namespace lloydscope {

/// A dataset without its matrix, and the way to its rows.
struct ScannedDataset {
    std::shared_ptr<const Dataset> dataset;
    /// Reads from the source, which must outlive it.
    std::unique_ptr<RowFeed> feed;
    /// This member's share of the rows, which the feed keeps; or none.
    Matrix held;
};

/// As loadDataset or, with a `model`, as replayDataset; but it holds only a few bytes a row. It
/// gives the same bits, and no warnings that need a look at all values together.
///
/// Each member of the team reads its share of the rows. Only fitting needs them all, in order: for
/// `missing` = mean and the steps that learn from the data. A share of up to `holdBytes` is held.
ScannedDataset scanDataset(RowSource& source, const Recipe& recipe, const DatasetInfo* model,
                           Team& team, double holdBytes, Monitor& monitor);

/// The rows of a dataset that this source has given. Both must outlive the feed.
std::unique_ptr<RowFeed> openFeed(RowSource& source, const DatasetInfo& info,
                                  std::vector<float> weights = {});

/// Keeps work on this source within so many bytes; 0 for what is free.
void limitMemory(RowSource& source, std::int64_t bytes);

/// The most that its rows may take if they are held, where so many processes share the machine.
double roomForRows(const RowSource& source, int sharers = 1);

/// The memory that loadDataset or, with a `model`, replayDataset takes at its peak, roughly.
double memoryToLoad(const RowSource& source, const Recipe& recipe, const DatasetInfo* model);

} // namespace lloydscope
