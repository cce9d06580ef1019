#pragma once

#include "core/data/Annotation.h"
#include "core/data/Monitor.h"
#include "core/io/hdf5/Hdf5.h"

// Names and annotations as datasets of our own files. Everything here throws Failure or Cancelled.
namespace lloydscope::hdf5 {

/// UTF-8 strings of one length, which are compressed and covered by a checksum. Where a few long
/// ones would make that mostly padding, they have their own lengths.
void writeNames(hid_t file, const std::string& path, std::span<const std::string> names,
                const Monitor& monitor);
/// Takes at most `most` names, and requires that the dataset holds text.
std::vector<std::string> readNames(hid_t file, const std::string& path, std::int64_t most,
                                   const Monitor& monitor);

/// One value per row, in its own type. A missing text is empty, and a missing integer the least.
void writeAnnotation(hid_t file, const std::string& path, const Annotation& values,
                     const Monitor& monitor);
/// The most bytes that writeAnnotation adds to a file.
double storedBytes(const Annotation& values);

/// A dataset of UTF-8 strings that have their own lengths, as anndata wants them.
Handle writeVariableTexts(hid_t file, const std::string& path, std::span<const char* const> texts,
                          const Monitor& monitor);

} // namespace lloydscope::hdf5
