#pragma once

#include "core/sources/arrays/FlatStore.h"

#include <cstdio>
#include <mutex>

// Compressed bytes, made readable by position. Everything here throws Failure for damage.
namespace lloydscope {

/// A compressed stream.
class Unpacker {
public:
    virtual ~Unpacker() = default;

    /// Gives the next bytes and returns their number, which is 0 only at the end.
    virtual std::size_t unpack(std::span<char> bytes) = 0;
    /// About how much of the stream has been used, from 0 to 1.
    virtual double share() const = 0;
};

/// For a file under gzip or Zstandard; else null.
std::unique_ptr<Unpacker> openUnpacker(const std::string& file);
/// For a zlib stream in the first `size` bytes of `packed`. It heeds `monitor`, which outlives it.
std::unique_ptr<Unpacker> openZlibUnpacker(array::ByteReader packed, std::int64_t size,
                                           const Monitor& monitor);

/// Up to `count` of a file's first bytes, unpacked if it is compressed. Damage ends them early.
std::string plainHeadOf(const std::string& file, std::size_t count);

/// A stream that is unpacked, as far as it is needed, into a nameless temporary file. For any
/// number of threads. Throws Error if that finds no room.
class Unpacked {
public:
    explicit Unpacked(std::unique_ptr<Unpacker> unpacker);

    /// Returns `end`, or the stream's length if that is less. Reaching the last byte has the
    /// checksum tested.
    std::int64_t reach(std::int64_t end);
    /// Of what has been reached.
    void read(std::int64_t position, std::span<std::byte> bytes) const {
        m_reader.read(position, bytes);
    }
    /// The stream's length, as far as what has been reached lets one guess it.
    double likelyLength() const;

private:
    std::unique_ptr<Unpacker> m_unpacker; ///< Null once it has ended.
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_copy;
    array::RawFile m_reader;
    mutable std::mutex m_mutex;
    std::int64_t m_length = 0;
    std::exception_ptr m_fault; ///< A stream cannot go on after one.
};

/// Reads a stream through an Unpacked, which it keeps.
array::ByteReader unpackingReader(std::unique_ptr<Unpacker> unpacker);

} // namespace lloydscope
