#pragma once

#include "core/io/hdf5/Hdf5.h"
#include "core/io/runfile/Workspace.h"

// The parts of the run file that its writer and reader share; docs/run-file.md is the
// specification. Everything here throws hdf5::Failure or Cancelled.
//
// A run's `file` may also be a group of a workspace, so its paths never begin with a slash.
namespace lloydscope::runformat {

constexpr const char* name = "lloydscope-run";
constexpr std::int64_t version = 1;

/// Whether the file says that it is a run file, of whichever version.
bool isRunFile(hid_t file);

void writeRun(hid_t file, const DatasetInfo& dataset, const Run& run, const Snapshot& shown,
              const PointCloud& preview, const RunDetails& details, const ClusterNames& names,
              Monitor& monitor);
SavedRun readRun(hid_t file, Monitor& monitor);

/// The group /workspace, with all runs but the one shown.
void writeWorkspace(hid_t file, const Workspace& workspace, Monitor& monitor);

/// Each entry of optionTable() as a root attribute.
void writeOptions(hid_t file, const Options& options);
/// An option that is newer than the file keeps its default.
Options readOptions(hid_t file);

void writeBookmark(hid_t file, const Bookmark& bookmark);
std::optional<Bookmark> readBookmark(hid_t file);

/// Notes or warnings about the dataset, without the cells that they quote.
std::vector<std::string> withoutCells(std::vector<std::string> sentences,
                                      const DatasetInfo& dataset);

/// The group /source, and the address as root attributes.
void writeSource(hid_t file, const DatasetInfo& dataset, const Monitor& monitor);
SourceInfo readSource(hid_t file, const Monitor& monitor);

/// The recipe as root attributes, and the group /model but for its centroids.
void writeModel(hid_t file, const DatasetInfo& dataset, const Monitor& monitor);
/// All of a DatasetInfo but the rows left out, which the labels tell.
DatasetInfo readModel(hid_t file, SourceInfo source, const Monitor& monitor);

/// Those of /row_names, /distances and /means that `details` has. A column that was left out
/// gets no mean, since that of a small cluster gives its values away.
void writeDetails(hid_t file, const DatasetInfo& dataset, const RunDetails& details,
                  const Monitor& monitor);
RunDetails readDetails(hid_t file, const DatasetInfo& dataset, int k, const Monitor& monitor);
void writeClusterNames(hid_t file, const ClusterNames& names, int k, const Monitor& monitor);
ClusterNames readClusterNames(hid_t file, int k, const Monitor& monitor);

/// The group /history, for a matrix of this shape.
void writeHistory(hid_t file, const History& history, std::int64_t rows, int columns,
                  Monitor& monitor);
/// Fills the run's history and its last snapshot. `shown` is what the file holds as its result,
/// which the steps must lead through.
void readHistory(hid_t file, const Snapshot& shown, int columns, Run& run, Monitor& monitor);

/// Throws Failure with `fault` unless the condition holds.
inline void require(bool condition, const char* fault) {
    if (!condition)
        throw hdf5::Failure(fault);
}

/// Throws Failure unless `label`, which the dataset `path` holds, is one of `k` clusters.
inline void requireCluster(std::int32_t label, int k, const char* path) {
    if (label < 0 || label >= k) {
        throw hdf5::Failure(std::string(path) + " holds the label " + std::to_string(label) +
                            ", but K is " + std::to_string(k));
    }
}

} // namespace lloydscope::runformat
