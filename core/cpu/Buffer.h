#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace lloydscope::cpu {

/// Memory to release with std::free, aligned for any vector. Throws std::bad_alloc.
void* allocateAligned(std::size_t bytes);

/// Whether memory that only buys speed can be spared: it may take half of what is free.
bool canSpare(double bytes);

/// An aligned array whose values start unset, so that each page is first touched by the thread
/// that works on it.
template <typename T>
class Buffer {
public:
    Buffer() = default;
    explicit Buffer(std::int64_t size)
        : m_values(static_cast<T*>(allocateAligned(size * sizeof(T)))) {}

    T* data() const { return m_values.get(); }
    T& operator[](std::int64_t index) const { return data()[index]; }

private:
    struct Free {
        void operator()(T* values) const { std::free(values); }
    };
    std::unique_ptr<T, Free> m_values;
};

} // namespace lloydscope::cpu
