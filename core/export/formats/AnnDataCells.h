#pragma once

#include "core/export/formats/AnnDataParts.h"

// Cells and their analysis in an .h5ad file. These throw Cancelled, Error or Failure.
namespace lloydscope::formats {

/// Writes X, obs and var from the job's source into an empty file.
void writeCells(hdf5::DiskFile& file, ExportJob& job);

/// Whether the run has reduced cells to components itself, and so is an analysis to hand on.
bool isAnalysisOfCells(const DatasetInfo& info);
/// Adds the quality, colours, components, neighbours, markers and recipe where scanpy looks for
/// them, and replaces nothing. Components beyond the memory, and the markers of too many clusters,
/// are left out with a warning. `annotation` is the name of that column, if there is one. In a copy
/// of the source, markers go by the source's own index.
void addAnalysis(hid_t annData, hdf5::DiskFile& file, const ObsColumn& clusters,
                 const std::string& annotation, bool isCopy, ExportJob& job);

} // namespace lloydscope::formats
