#pragma once

#include "core/sources/hdf5/Hdf5.h"

#include <string_view>

// A script says what an HDF5 file holds. libhdf5 writes the file, so that is well formed whatever
// the script says, and a fuzzer's time goes into our readers. Each line makes or replaces one
// thing:
//
//   PATH TYPE SHAPE VALUE...        a dataset; the values repeat until it is full
//   PATH@NAME TYPE SHAPE VALUE...   an attribute
//   PATH group | gone | link TARGET | hard TARGET
//
// TYPE   i1 to i8, u1 to u8, f2 to f8, each also after ">"; bool, enum; s and S8 for text of any
// and
//        of fixed length; bytes; ref, refs; f4*3 for an array; a:f4,b:S8 for a compound
// SHAPE  "-" for a scalar, "null", 6x4, or 6x4/2x2 in compressed chunks
//
// In a word, %20 stands for that byte. A large dataset is left unwritten.
namespace lloydscope::fuzz {

/// Skips the lines that libhdf5 refuses.
void applyScript(hid_t file, std::string_view script);

} // namespace lloydscope::fuzz
