#pragma once

#include "core/sources/hdf5/Hdf5.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/store/RunFile.h"

#include <algorithm>
#include <functional>

// What the files that write and read a run file share; docs/run-file.md is the specification.
// Everything here throws Failure or Cancelled.
//
// A run's `file` may also be a group of a workspace, so its paths never begin with a slash.
namespace lloydscope::runformat {

/// The newest that can be read. A file is written in the oldest that has all that it needs.
constexpr std::int64_t version = 2;

inline std::int64_t versionFor(const DatasetInfo& dataset) {
    const std::vector<FittedStep>& steps = dataset.preparation.steps;
    const bool hasNewStep = std::ranges::any_of(steps, [](const FittedStep& step) {
        return step.name.starts_with("spectral") || step.name.starts_with("hvg") ||
               step.name.starts_with("harmony");
    });
    return dataset.isFloat64 || !dataset.integerColumns.empty() || hasNewStep ? 2 : 1;
}

/// In format 1, `auto` is a plain seeding.
inline std::int64_t versionFor(const DatasetInfo& dataset, const Run& run) {
    return run.options.init == Init::Auto ? 2 : versionFor(dataset);
}

inline hid_t storedType(ElementType type) {
    return type == ElementType::Float64 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
}

/// All but its map.
void writeListed(hid_t file, const ListedRun& listed, Monitor& monitor);
SavedRun readRun(hid_t file, Monitor& monitor);
/// Only a checkpoint has one.
std::optional<Bookmark> readBookmark(hid_t file);
ClusterNames readClusterNames(hid_t file, int k, const Monitor& monitor);

/// The group /workspace, with all runs but the one shown.
void writeWorkspace(hid_t file, const Workspace& workspace, Monitor& monitor);
/// The group /workspace/annotations, which is absent if there are none.
void writeAnnotations(hid_t file, const OwnAnnotations& annotations, const Monitor& monitor);
OwnAnnotations readAnnotations(hid_t file, const Monitor& monitor);

/// The groups /source and /model, but for the centroids, and the address and the recipe as root
/// attributes.
void writeDataset(hid_t file, const DatasetInfo& dataset, const Monitor& monitor);
/// All of a DatasetInfo but the rows left out, which the labels tell.
DatasetInfo readDataset(hid_t file, const Monitor& monitor);
/// Notes or warnings about the dataset, without their hints and the cells that they quote.
std::vector<std::string> withoutCells(std::vector<std::string> sentences,
                                      const DatasetInfo& dataset);

/// The group /map.
void writeMap(hid_t file, const DatasetInfo& dataset, const RowMap& map, const Monitor& monitor);
RowMap readMap(hid_t file, const DatasetInfo& dataset, const Monitor& monitor);

/// The group /history, for a matrix of so many rows.
void writeHistory(hid_t file, const History& history, std::int64_t rows, Monitor& monitor);
/// Fills the run's history and its last snapshot. `shown` is what the file holds as its result,
/// which the iterations must lead through.
void readHistory(hid_t file, const Snapshot& shown, Run& run, Monitor& monitor);

/// A broken link counts, so that reading it reports the damage.
inline bool hasLink(hid_t file, const char* path) {
    return hdf5::check(H5Lexists(file, path, H5P_DEFAULT)) > 0;
}

/// Whether the values rise strictly, from at least `least` to below `end`.
template <typename Values>
bool riseWithin(const Values& values, std::int64_t least, std::int64_t end) {
    return values.empty() ||
           (values.front() >= least && values.back() < end &&
            std::ranges::adjacent_find(values, std::greater_equal()) == values.end());
}

/// Whether these source rows rise strictly, and the dataset has them all.
inline bool areClusteredRows(const std::vector<std::int64_t>& rows, const DatasetInfo& dataset) {
    return riseWithin(rows, 0, dataset.source.rows) &&
           std::ranges::none_of(rows, [&](std::int64_t row) {
               return std::ranges::binary_search(dataset.rowsLeftOut, row);
           });
}

/// Throws Failure with `fault` unless the condition holds.
inline void require(bool condition, const char* fault) {
    if (!condition)
        throw Failure(fault);
}

/// Throws Failure unless `label`, which the dataset `path` holds, is one of `k` clusters.
inline void requireCluster(std::int32_t label, int k, const char* path) {
    if (label < 0 || label >= k) {
        throw Failure(std::string(path) + " holds the label " + std::to_string(label) +
                      ", but K is " + std::to_string(k));
    }
}

} // namespace lloydscope::runformat
