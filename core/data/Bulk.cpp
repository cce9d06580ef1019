#include "core/data/Bulk.h"

#include "core/data/AlignedMemory.h"

#include <sys/mman.h>

namespace lloydscope {

void preferHugePages(void* memory, std::size_t bytes) {
    // A refusal only costs time.
    if (std::align(hugePageBytes, hugePageBytes, memory, bytes) != nullptr)
        madvise(memory, bytes / hugePageBytes * hugePageBytes, MADV_HUGEPAGE);
}

} // namespace lloydscope
