#include "core/cpu/Buffer.h"

#include "core/data/AlignedMemory.h"
#include "core/data/Memory.h"

namespace lloydscope::cpu {

void* allocateAligned(std::size_t bytes) {
    constexpr std::size_t cacheLine = 64;
    return lloydscope::allocateAligned(bytes + 1,
                                       bytes >= 2 * hugePageBytes ? hugePageBytes : cacheLine);
}

bool canSpare(double bytes) {
    constexpr double worthAsking = 16 << 20;
    return bytes < worthAsking || bytes < availableMemory() / 2;
}

} // namespace lloydscope::cpu
