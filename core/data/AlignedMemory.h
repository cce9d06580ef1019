#pragma once

#include <cstddef>

namespace lloydscope {

constexpr std::size_t hugePageBytes = 2 << 20;

/// Memory to release with std::free, on huge pages if it is aligned to them. Its size is rounded up
/// to the alignment. Throws std::bad_alloc.
void* allocateAligned(std::size_t bytes, std::size_t alignment);

} // namespace lloydscope
