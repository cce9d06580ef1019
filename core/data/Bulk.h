#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace lloydscope {

/// Asks for huge pages under memory that nothing has touched yet. Faulting in small ones takes
/// longer than filling them.
void preferHugePages(void* memory, std::size_t bytes);

template <typename T>
struct BulkAllocator {
    using value_type = T; // NOLINT(readability-identifier-naming)

    BulkAllocator() = default;
    template <typename Other>
    explicit BulkAllocator(const BulkAllocator<Other>& /*other*/) {}
    bool operator==(const BulkAllocator&) const = default;

    T* allocate(std::size_t count) {
        T* values = std::allocator<T>().allocate(count);
        preferHugePages(values, count * sizeof(T));
        return values;
    }
    void deallocate(T* values, std::size_t count) { std::allocator<T>().deallocate(values, count); }
    void construct(T* value) { ::new (static_cast<void*>(value)) T; }
};

/// A vector for millions of plain values. resize() leaves new ones unset, so that several threads
/// can be the first to touch them.
template <typename T>
using Bulk = std::vector<T, BulkAllocator<T>>;

} // namespace lloydscope
