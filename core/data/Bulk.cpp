#include "core/data/Bulk.h"

#include <sys/mman.h>

namespace lloydscope {

void preferHugePages(void* memory, std::size_t bytes) {
    constexpr std::size_t hugePage = 2 << 20;
    // A refusal only costs time.
    if (std::align(hugePage, hugePage, memory, bytes) != nullptr)
        madvise(memory, bytes / hugePage * hugePage, MADV_HUGEPAGE);
}

} // namespace lloydscope
