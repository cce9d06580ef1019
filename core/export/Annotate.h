#pragma once

#include "core/matrix/OwnAnnotation.h"
#include "core/raster/Colouring.h"
#include "core/store/RunFile.h"

// How names become an annotation. Each function leaves it tidy, and takes a few passes over the
// rows. The annotation must fit the dataset's source.

namespace lloydscope {

/// One iteration of a run. It refers to its parts.
struct Clusters {
    const DatasetInfo& dataset;
    const Snapshot& shown;
    /// A new group takes its cluster's colour, unless another group has that.
    const Palette& palette;
    /// See OwnAnnotation::depths.
    int depth = 0;
};

/// How many runs a dataset lies within. `runs` are those of its list.
int depthOf(const DatasetInfo& dataset, std::span<const ListedRun> runs);

/// Follows a change of the clusters' names. A cluster's rows take its new name, except those that
/// were named more finely and do not have its old one. Returns how many those are.
std::int64_t nameClusters(OwnAnnotation& annotation, const Clusters& clusters,
                          const ClusterNames& before, const ClusterNames& after);
/// Gives the rows that are in no group the name of their cluster, if it has one.
void nameGaps(OwnAnnotation& annotation, const Clusters& clusters, const ClusterNames& names);
/// Gives all these source rows the name. An empty one takes them out of their groups.
void nameRows(OwnAnnotation& annotation, std::span<const std::int64_t> sourceRows,
              const OwnAnnotation::Group& group, int depth);

/// For each cluster, the name of the group that has more than half of its rows. Throws Cancelled or
/// Error.
ClusterNames namesByOverlap(const OwnAnnotation& annotation, const DatasetInfo& dataset,
                            const Snapshot& shown, const Monitor& monitor);

/// Those that it has and, for rows that have none, what the names of its runs' clusters make. Among
/// runs of one depth, the one shown goes first, and then the latest.
OwnAnnotations annotationsOf(const Workspace& workspace);

} // namespace lloydscope
