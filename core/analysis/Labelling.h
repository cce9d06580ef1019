#pragma once

#include "core/analysis/RowField.h"
#include "core/data/ClusterNames.h"
#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

namespace lloydscope {

/// A source's rows sorted into groups: by a run, or by an annotation.
struct Labelling {
    /// One per source row, from 0 to groups - 1; -1 for a row that is in none.
    std::vector<std::int32_t> labels;
    int groups = 0;
    /// A run's may lack any; an annotation's has all.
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

/// If a group has this name, its rows become those of none.
void leaveOutGroup(Labelling& labelling, const std::string& name);

/// One label per row of the dataset's matrix.
std::vector<std::int32_t> labelsOfMatrix(const Labelling& labelling, const DatasetInfo& dataset);

} // namespace lloydscope
