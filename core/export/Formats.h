#pragma once

#include "core/export/ExportJob.h"

// One file in formats/ for each; docs/exports.md describes what they write. All throw Cancelled,
// Error or hdf5::Failure.
namespace lloydscope::formats {

void writeRun(ExportJob& job);
void writeAnnData(ExportJob& job);
void writeTable(ExportJob& job);
void writeLabels(ExportJob& job);
void writeCentroids(ExportJob& job);
void writeMeans(ExportJob& job);
void writeLabelMap(ExportJob& job);
void writeNpy(ExportJob& job);
void writePolyData(ExportJob& job);
void writeClusterRows(ExportJob& job);

/// Why a source's rows are not the observations of an AnnData file; else empty.
std::string annDataObjection(const SourceInfo& source);

} // namespace lloydscope::formats
