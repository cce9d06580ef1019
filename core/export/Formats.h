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

/// How the files of three formats begin, or what else they are known by.
std::string npyHeader(std::int64_t rows);
constexpr std::string_view polyDataStart = R"(<?xml version="1.0"?>
<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<PolyData>
<FieldData>
<Array Name="axis_names" )";
bool isLabelMap(const std::string& file, const SourceInfo& source);

/// Why a source's rows are not the observations of an AnnData file; else empty.
std::string annDataObjection(const SourceInfo& source);

} // namespace lloydscope::formats
