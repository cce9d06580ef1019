#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace lloydscope {

/// Creates a private file in TMPDIR that is gone once its descriptor is closed; -1 if that fails.
int openNamelessFile();

/// A file without a name, in $TMPDIR or else /var/tmp, that takes over bytes from memory. It is
/// gone once nothing refers to it, even after a crash. One thread at a time may add to it.
class SpillFile {
public:
    /// Bytes of the file, mapped for reading from any thread.
    class Region {
    public:
        Region(void* address, std::size_t bytes) : m_address(address), m_bytes(bytes) {}
        Region(const Region&) = delete;
        Region& operator=(const Region&) = delete;
        ~Region();

        const std::byte* data() const { return static_cast<const std::byte*>(m_address); }
        /// Gives back the memory that reading has taken. The bytes stay readable.
        void release() const;

    private:
        void* m_address;
        std::size_t m_bytes;
    };

    SpillFile();
    SpillFile(const SpillFile&) = delete;
    SpillFile& operator=(const SpillFile&) = delete;
    ~SpillFile();

    /// The parts, one after the other. Null if the disk does not take them.
    std::unique_ptr<Region> add(const std::vector<std::span<const std::byte>>& parts);

private:
    int m_descriptor;
    std::size_t m_size = 0;
};

} // namespace lloydscope
