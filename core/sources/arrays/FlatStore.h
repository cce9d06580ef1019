#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace lloydscope::array {

/// A file that any number of threads read by position. It takes no lock. Throws hdf5::Failure.
class RawFile {
public:
    explicit RawFile(const std::string& file);
    /// Keeps a copy of the descriptor.
    explicit RawFile(int descriptor);
    RawFile(const RawFile&) = delete;
    RawFile& operator=(const RawFile&) = delete;
    ~RawFile();

    std::int64_t size() const;
    /// Whether it has at least so many bytes that are not holes.
    bool holds(std::int64_t bytes) const;
    /// Fills all of `bytes`.
    void read(std::int64_t position, std::span<std::byte> bytes) const;

private:
    int m_descriptor;
};

} // namespace lloydscope::array
