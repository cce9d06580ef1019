#pragma once

#include <cstdint>
#include <string>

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

/// How many GPUs this process can see, usable or not.
int gpuCount();

} // namespace lloydscope
