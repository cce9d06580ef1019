#pragma once

#include <string>

namespace lloydscope {

/// Bytes of host memory that this process can still take: the least of what the system, its
/// control groups (containers, Slurm) and its limits on address space and data allow. `root`
/// goes before the paths /proc and /sys.
double availableMemory(const std::string& root = {});

/// Throws Error, saying that `what` needs more memory than there is, unless `bytes` are available.
/// Linux grants most allocations and kills the process later, so large ones ask here first.
void requireMemory(double bytes, const std::string& what);

} // namespace lloydscope
