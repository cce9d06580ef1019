#include "core/io/hdf5/ChunkPipeline.h"

#include "core/io/hdf5/Filters.h"

#include <libdeflate.h>
#include <lzf.h>

#include <algorithm>
#include <span>

namespace lloydscope::hdf5 {
namespace {

using Bytes = std::span<const std::byte>;

constexpr std::size_t checksumBytes = 4;

/// Returns the number of bytes, or 0 for damage.
std::size_t inflate(Bytes packed, std::span<std::byte> plain) {
    thread_local const std::unique_ptr<libdeflate_decompressor,
                                       decltype(&libdeflate_free_decompressor)>
        decompressor(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!decompressor)
        throw std::bad_alloc();
    std::size_t size = 0;
    const auto result = libdeflate_zlib_decompress(decompressor.get(), packed.data(), packed.size(),
                                                   plain.data(), plain.size(), &size);
    return result == LIBDEFLATE_SUCCESS ? size : 0;
}

/// With a constant width the compiler interleaves whole vectors.
template <typename Width>
void interleave(const std::byte* __restrict planes, std::size_t count, Width width,
                std::byte* __restrict elements) {
    for (std::size_t index = 0; index < count; ++index) {
        for (std::size_t plane = 0; plane < width; ++plane)
            elements[index * width + plane] = planes[plane * count + index];
    }
}

void unshuffle(Bytes planes, std::size_t width, std::byte* elements) {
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

/// Two running sums of big-endian 16-bit words follow the data, as little-endian words. Before
/// HDF5 1.6.3 they could be big-endian.
bool passesFletcher(Bytes chunk) {
    if (chunk.size() < checksumBytes)
        return false;
    constexpr std::uint64_t modulus = 65535;
    const auto word = [](std::byte high, std::byte low) {
        return std::uint64_t(high) << 8 | std::uint64_t(low);
    };
    const Bytes data = chunk.first(chunk.size() - checksumBytes);
    std::uint64_t sum = 0;
    std::uint64_t sumOfSums = 0;
    for (std::size_t index = 0; index < data.size(); index += 2) {
        sum += word(data[index], index + 1 < data.size() ? data[index + 1] : std::byte(0));
        sumOfSums += sum;
        if (index % (1 << 20) == 0) {
            sum %= modulus;
            sumOfSums %= modulus;
        }
    }
    const Bytes tail = chunk.last(checksumBytes);
    const auto agrees = [&](int high, int low) {
        return word(tail[high], tail[low]) % modulus == sum % modulus &&
               word(tail[2 + high], tail[2 + low]) % modulus == sumOfSums % modulus;
    };
    return agrees(1, 0) || agrees(0, 1);
}

} // namespace

std::optional<ChunkPipeline> ChunkPipeline::of(hid_t creation, std::size_t chunkBytes) {
    ChunkPipeline pipeline;
    pipeline.m_chunkBytes = chunkBytes;
    int compressors = 0;
    const unsigned count = check(H5Pget_nfilters(creation));
    for (unsigned position = 0; position < count; ++position) {
        unsigned option = 0;
        std::size_t options = 1;
        const H5Z_filter_t id = check(
            H5Pget_filter2(creation, position, nullptr, &options, &option, 0, nullptr, nullptr));
        if (id == H5Z_FILTER_DEFLATE || id == lzfFilter)
            ++compressors;
        else if (id != H5Z_FILTER_FLETCHER32 && (id != H5Z_FILTER_SHUFFLE || option == 0))
            return std::nullopt;
        pipeline.m_filters.push_back({id, option});
    }
    // The size between two compressors is not known.
    return compressors > 1 ? std::nullopt : std::optional(pipeline);
}

void ChunkPipeline::unpack(Bulk<std::byte>& chunk, unsigned skipped, Bulk<std::byte>& spare) const {
    for (std::size_t position = m_filters.size(); position-- > 0;) {
        const Filter& filter = m_filters[position];
        if ((skipped >> position & 1U) != 0)
            continue;
        if (filter.id == H5Z_FILTER_FLETCHER32) {
            if (!passesFletcher(chunk))
                throw Failure(failedChecksum);
            chunk.resize(chunk.size() - checksumBytes);
            continue;
        }
        spare.clear();
        if (filter.id == H5Z_FILTER_SHUFFLE) {
            spare.resize(chunk.size());
            unshuffle(chunk, filter.firstOption, spare.data());
        } else {
            spare.resize(m_chunkBytes + position * checksumBytes);
            spare.resize(filter.id == lzfFilter
                             ? lzf_decompress(chunk.data(), unsigned(chunk.size()), spare.data(),
                                              unsigned(spare.size()))
                             : inflate(chunk, spare));
        }
        chunk.swap(spare);
        if (chunk.empty())
            break;
    }
    if (chunk.size() != m_chunkBytes)
        throw Failure(failedUnpacking);
}

} // namespace lloydscope::hdf5
