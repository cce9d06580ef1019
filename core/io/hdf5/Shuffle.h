#pragma once

#include <cstddef>
#include <span>

namespace lloydscope::hdf5 {

/// Puts together elements of `width` bytes from all their first bytes, all their second, and so on.
/// Bytes left over stay at the end.
void unshuffleBytes(std::span<const std::byte> planes, std::size_t width, std::byte* elements);

/// Turns the eight planes of bits that each plane of bytes was split into back into that plane. A
/// plane has `count` bytes, a multiple of 8.
void unshuffleBits(std::span<const std::byte> bits, std::size_t count, std::byte* planes);

} // namespace lloydscope::hdf5
