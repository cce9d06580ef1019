#include "core/io/hdf5/ChunkPipeline.h"

#include "core/io/hdf5/Filters.h"
#include "core/io/hdf5/Shuffle.h"

#include <algorithm>
#include <span>

namespace lloydscope::hdf5 {
namespace {

using Bytes = std::span<const std::byte>;

constexpr std::size_t checksumBytes = 4;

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
        Filter& filter = pipeline.m_filters.emplace_back();
        std::size_t options = filter.options.size();
        filter.id = check(H5Pget_filter2(creation, position, nullptr, &options,
                                         filter.options.data(), 0, nullptr, nullptr));
        const auto codec = std::ranges::find(codecs, filter.id, &Codec::filter);
        if (codec != codecs.end()) {
            filter.codec = &*codec;
            ++compressors;
        } else if (filter.id != H5Z_FILTER_FLETCHER32 &&
                   (filter.id != H5Z_FILTER_SHUFFLE || filter.options[0] == 0)) {
            return std::nullopt;
        }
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
                throw Failure("its data does not match its checksum");
            chunk.resize(chunk.size() - checksumBytes);
            continue;
        }
        spare.clear();
        if (filter.id == H5Z_FILTER_SHUFFLE) {
            spare.resize(chunk.size());
            unshuffleBytes(chunk, filter.options[0], spare.data());
        } else {
            spare.resize(m_chunkBytes + position * checksumBytes);
            const std::size_t size = filter.codec->unpack(chunk, filter.options, spare);
            if (size == 0 || size > spare.size())
                throw Failure(failedUnpacking);
            spare.resize(size);
        }
        chunk.swap(spare);
    }
    if (chunk.size() != m_chunkBytes)
        throw Failure(failedUnpacking);
}

} // namespace lloydscope::hdf5
