#include "core/cpu/Buffer.h"

#include "core/data/Bulk.h"
#include "core/data/Memory.h"

#include <new>

namespace lloydscope::cpu {

void* allocateAligned(std::size_t bytes) {
    constexpr std::size_t cacheLine = 64;
    constexpr std::size_t hugePage = 2 << 20;
    const std::size_t alignment = bytes >= 2 * hugePage ? hugePage : cacheLine;
    const std::size_t size = (bytes / alignment + 1) * alignment;
    void* memory = std::aligned_alloc(alignment, size);
    if (memory == nullptr)
        throw std::bad_alloc();
    if (alignment == hugePage)
        preferHugePages(memory, size);
    return memory;
}

bool canSpare(double bytes) {
    constexpr double worthAsking = 16 << 20;
    return bytes < worthAsking || bytes < availableMemory() / 2;
}

} // namespace lloydscope::cpu
