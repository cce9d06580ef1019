#pragma once

#include "app/cli/Arguments.h"
#include "core/data/Dataset.h"
#include "core/data/Monitor.h"
#include "core/kmeans/Run.h"

// Ranks add up each other's sums, which gives wrong labels unless all do the same with the same
// data. Every rank calls these checks in the same order, and all throw the same Error.
namespace lloydscope::cli {

/// The program's version, the subcommand, and its options except those that describe a rank's
/// machine or name an input file. `words` are the arguments that `request` was parsed from.
void requireSameRequest(const Request& request, std::span<const char* const> words, Team& team);

/// The matrix, the rows chosen of it, and the `model` that prepares them, if there is one. Where
/// ranks have opened different copies of the files, each copy is read in full.
void requireSameSource(const SourceInfo& source, const RowChoice& within, const DatasetInfo* model,
                       Team& team, Monitor& monitor);

/// The centroids that were given, if any, and the `checkpoint` to go on from, if there is one.
void requireSameStart(std::span<const float> centroids, const Run* checkpoint, Team& team);

} // namespace lloydscope::cli
