#pragma once

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

namespace lloydscope {

/// Bytes of host memory that this process can still take: the least of what the system, its
/// control groups (containers, Slurm) and its limits on address space and data allow. `root`
/// goes before the paths /proc and /sys.
double availableMemory(const std::string& root = {});

/// Throws Error, saying that `what` needs more memory than there is, unless `bytes` are available.
/// Linux grants most allocations and kills the process later, so large ones ask here first.
void requireMemory(double bytes, const std::string& what);

/// Whether memory that only buys speed can be spared: it may take half of what is free.
bool canSpare(double bytes);

constexpr std::size_t hugePageBytes = 2 << 20;

/// Memory to release with std::free, aligned for any vector register, and on huge pages if it is
/// large. Throws std::bad_alloc.
void* allocateAligned(std::size_t bytes, std::size_t alignment = 64);

/// Asks for huge pages under memory that nothing has touched yet. Faulting in small ones takes
/// longer than filling them.
void preferHugePages(void* memory, std::size_t bytes);

template <typename T>
struct BufferAllocator {
    using value_type = T; // NOLINT(readability-identifier-naming)

    BufferAllocator() = default;
    template <typename Other>
    explicit BufferAllocator(const BufferAllocator<Other>& /*other*/) {}
    bool operator==(const BufferAllocator&) const = default;

    T* allocate(std::size_t count) { return static_cast<T*>(allocateAligned(count * sizeof(T))); }
    void deallocate(T* values, std::size_t /*count*/) { std::free(values); }
    void construct(T* value) { ::new (static_cast<void*>(value)) T; }
};

/// An aligned vector for millions of plain values. resize() leaves new ones unset, so that several
/// threads can be the first to touch them.
template <typename T>
using Buffer = std::vector<T, BufferAllocator<T>>;

} // namespace lloydscope
