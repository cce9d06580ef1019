#include "core/io/hdf5/Shuffle.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace lloydscope::hdf5 {
namespace {

/// With a constant width the compiler interleaves whole vectors.
template <typename Width>
void interleave(const std::byte* __restrict planes, std::size_t count, Width width,
                std::byte* __restrict elements) {
    for (std::size_t index = 0; index < count; ++index) {
        for (std::size_t plane = 0; plane < width; ++plane)
            elements[index * width + plane] = planes[plane * count + index];
    }
}

/// Exchanges the bits under `mask` with those `distance` places higher.
std::uint64_t exchange(std::uint64_t word, std::uint64_t mask, int distance) {
    const std::uint64_t differing = (word ^ word >> distance) & mask;
    return word ^ differing ^ differing << distance;
}

} // namespace

void unshuffleBytes(std::span<const std::byte> planes, std::size_t width, std::byte* elements) {
    const std::size_t count = planes.size() / width;
    if (width == 2)
        interleave(planes.data(), count, std::integral_constant<std::size_t, 2>(), elements);
    else if (width == 4)
        interleave(planes.data(), count, std::integral_constant<std::size_t, 4>(), elements);
    else if (width == 8)
        interleave(planes.data(), count, std::integral_constant<std::size_t, 8>(), elements);
    else
        interleave(planes.data(), count, width, elements);
    std::ranges::copy(planes.subspan(count * width), elements + count * width);
}

void unshuffleBits(std::span<const std::byte> bits, std::size_t count, std::byte* planes) {
    static_assert(std::endian::native == std::endian::little);
    for (std::size_t start = 0; start < bits.size(); start += count)
        unshuffleBytes(bits.subspan(start, count), 8, planes + start);
    // Each word is now 8 x 8 bits, to be transposed: in squares of 2, then of 4, then as a whole.
    for (std::size_t start = 0; start < bits.size(); start += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, planes + start, 8);
        word = exchange(word, 0x00aa'00aa'00aa'00aa, 7);
        word = exchange(word, 0x0000'cccc'0000'cccc, 14);
        word = exchange(word, 0x0000'0000'f0f0'f0f0, 28);
        std::memcpy(planes + start, &word, 8);
    }
}

} // namespace lloydscope::hdf5
