#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace lloydscope {

/// Whether a GPU can be used, and if not, why.
struct GpuStatus {
    bool usable = false;
    std::string name;   ///< When usable.
    std::string reason; ///< When not: a whole sentence.
    std::int64_t totalBytes = 0;
};

/// The first call loads the driver, which can take a second: keep it off the GUI thread.
GpuStatus gpuStatus(int device = 0);

/// Names a GPU on all machines, whatever number it has in a process.
using GpuUuid = std::array<char, 16>;

/// Of the GPUs that this process can see, usable or not, in the order of their numbers.
std::vector<GpuUuid> gpuUuids();

} // namespace lloydscope
