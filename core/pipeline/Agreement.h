#pragma once

#include "core/pipeline/Request.h"

// Ranks add up each other's sums, which gives wrong labels unless all do the same with the same
// data. Every rank calls these checks in the same order, and all throw the same Error.
namespace lloydscope {

/// Must come before any other exchange.
void requireSameVersion(Communicator& ranks);

/// Names, each with its value. All ranks list the same names.
using NamedTexts = std::vector<std::pair<std::string, std::string>>;

void requireSameValues(const NamedTexts& own, Communicator& ranks);

// All of a request, but for the options that describe a rank's machine and the names of its input
// files.
void requireSameRequest(const ClusterRequest& request, Communicator& ranks);
void requireSameRequest(const AssignRequest& request, Communicator& ranks);
void requireSameRequest(const SweepRequest& request, Communicator& ranks);

/// The matrix, the rows chosen of it, and the `model` that prepares them, if there is one. Where
/// ranks have opened different copies of the files, each copy is read in full.
void requireSameSource(const SourceInfo& source, const RowChoice& within, const DatasetInfo* model,
                       Communicator& ranks, Monitor& monitor);

/// The centroids that were given, if any, and the `checkpoint` to go on from, if there is one.
void requireSameStart(std::span<const double> centroids, const Run* checkpoint,
                      Communicator& ranks);

} // namespace lloydscope
