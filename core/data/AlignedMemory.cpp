#include "core/data/AlignedMemory.h"

#include "core/data/Bulk.h"

#include <cstdlib>
#include <new>

namespace lloydscope {

void* allocateAligned(std::size_t bytes, std::size_t alignment) {
    const std::size_t size = (bytes + alignment - 1) / alignment * alignment;
    void* memory = std::aligned_alloc(alignment, size);
    if (memory == nullptr)
        throw std::bad_alloc();
    if (alignment >= hugePageBytes)
        preferHugePages(memory, size);
    return memory;
}

} // namespace lloydscope
