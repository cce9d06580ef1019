#pragma once

#include "core/export/ExportJob.h"
#include "core/store/Hdf5Output.h"

// The elements of an .h5ad file in the encoding of anndata 0.8, and what an analysis of cells adds
// to one. These throw Cancelled, Error or Failure.
namespace lloydscope::formats {

/// A categorical column for obs.
struct ObsColumn {
    std::string name;
    /// One per observation, each an index into `categories`; -1 is missing.
    std::span<const std::int32_t> codes;
    std::vector<std::string> categories;
};

void declare(hid_t object, const char* encoding, const char* version = "0.2.0");
/// As h5py stores a bool.
hdf5::Handle boolType();
void declareUnordered(hid_t object);
hdf5::Handle requireGroup(hid_t parent, const std::string& name);
hdf5::Handle writeCategories(hid_t group, const std::string& path,
                             std::span<const std::string> names, const Monitor& monitor);
hdf5::Handle writeCodes(hid_t group, const std::string& path, const ObsColumn& column,
                        const Monitor& monitor);
/// A group of codes and categories.
void addAsGroup(hid_t obs, const std::string& stored, const ObsColumn& column,
                const Monitor& monitor);
void appendToOrder(hid_t obs, const std::string& name);

/// Writes X, obs and var from the job's source into an empty file.
void writeCells(hdf5::DiskFile& file, ExportJob& job);

/// Whether the run has reduced cells to components itself, and so is an analysis to hand on.
bool isAnalysisOfCells(const DatasetInfo& info);
/// Adds the quality, colours, components, neighbours, markers and recipe where scanpy looks for
/// them, and replaces nothing. What cannot be had becomes a warning.
void addAnalysis(hid_t annData, hdf5::DiskFile& file, const ObsColumn& clusters, ExportJob& job);

} // namespace lloydscope::formats
