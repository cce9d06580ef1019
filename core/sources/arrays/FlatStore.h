#pragma once

#include "core/base/Monitor.h"
#include "core/sources/arrays/Store.h"

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace lloydscope::array {

/// A file that any number of threads read by position. It takes no lock. Throws Failure.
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

/// Fills `bytes` from a position on. It is called from several threads at once.
using ByteReader = std::function<void(std::int64_t position, std::span<std::byte> bytes)>;

/// Reads a file from `start` on, and keeps it open.
ByteReader readerOf(std::shared_ptr<const RawFile> file, std::int64_t start = 0);

/// Elements that lie one after another, uncompressed, the last axis fastest. `monitor` outlives the
/// store.
std::unique_ptr<Store> openFlatStore(ByteReader reader, const Extent& extent,
                                     const Element& element, const Monitor& monitor);

} // namespace lloydscope::array
