#pragma once

namespace lloydscope::hdf5 {

/// The cause of a Failure, whichever code has undone the filter.
constexpr const char* failedUnpacking = "its compressed data cannot be unpacked";

/// Gives libhdf5 our codecs and, for Blosc, Blosc2 and the rest, the plug-ins of the hdf5plugin
/// package, after any that HDF5_PLUGIN_PATH names. Only the first call does anything.
void installFilters();

} // namespace lloydscope::hdf5
