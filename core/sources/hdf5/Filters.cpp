#include "core/sources/hdf5/Filters.h"

#include "core/sources/hdf5/Hdf5.h"

#include <bzlib.h>
#include <dlfcn.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzf.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <limits>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace lloydscope::hdf5 {
namespace {

namespace fs = std::filesystem;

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

/// Puts together elements of `width` bytes from all their first bytes, all their second, and so on.
/// Bytes left over stay at the end.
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

/// Turns the eight planes of bits that each plane of bytes was split into back into that plane. A
/// plane has `count` bytes, a multiple of 8.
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

using Bytes = std::span<const std::byte>;
using Room = std::span<std::byte>;
using FilterValues = std::span<const unsigned>;

std::size_t failure(bool needsRoom, Room plain) {
    return needsRoom ? 4 * plain.size() : 0;
}

std::size_t unpackGzip(Bytes packed, FilterValues /*options*/, Room plain) {
    thread_local const std::unique_ptr<libdeflate_decompressor,
                                       decltype(&libdeflate_free_decompressor)>
        state(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!state)
        throw std::bad_alloc();
    std::size_t size = 0;
    const auto result = libdeflate_zlib_decompress(state.get(), packed.data(), packed.size(),
                                                   plain.data(), plain.size(), &size);
    return result == LIBDEFLATE_SUCCESS ? size
                                        : failure(result == LIBDEFLATE_INSUFFICIENT_SPACE, plain);
}

std::size_t unpackLzf(Bytes packed, FilterValues /*options*/, Room plain) {
    if (packed.empty())
        return 0;
    errno = 0;
    const std::size_t size = lzf_decompress(packed.data(), unsigned(packed.size()), plain.data(),
                                            unsigned(plain.size()));
    return size > 0 ? size : failure(errno == E2BIG, plain);
}

std::size_t unpackBzip2(Bytes packed, FilterValues /*options*/, Room plain) {
    auto size = unsigned(plain.size());
    const int result = BZ2_bzBuffToBuffDecompress(
        reinterpret_cast<char*>(plain.data()), &size,
        const_cast<char*>(reinterpret_cast<const char*>(packed.data())), packed.size(), 0, 0);
    return result == BZ_OK ? size : failure(result == BZ_OUTBUFF_FULL, plain);
}

std::size_t unpackZstd(Bytes packed, FilterValues /*options*/, Room plain) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
    if (!state)
        throw std::bad_alloc();
    const std::size_t size =
        ZSTD_decompressDCtx(state.get(), plain.data(), plain.size(), packed.data(), packed.size());
    if (ZSTD_isError(size) != 0)
        return failure(ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall, plain);
    return size;
}

// The LZ4 and bitshuffle filters write the same frame: the plain size in 8 bytes, a block's in 4,
// and then each block after its own size in 4, all big-endian.

/// Removes and returns the first bytes, or none if there are fewer.
Bytes take(Bytes& rest, std::size_t count) {
    const Bytes taken = rest.first(count <= rest.size() ? count : 0);
    rest = rest.subspan(std::min(count, rest.size()));
    return taken;
}

std::size_t takeNumber(Bytes& rest, std::size_t digits) {
    std::size_t number = 0;
    for (const std::byte digit : take(rest, digits))
        number = number << 8 | std::size_t(digit);
    return number;
}

Bytes takeBlock(Bytes& rest) {
    const std::size_t size = takeNumber(rest, 4);
    return take(rest, size);
}

bool fillByLz4(Bytes block, Room plain) {
    return !block.empty() &&
           LZ4_decompress_safe(reinterpret_cast<const char*>(block.data()),
                               reinterpret_cast<char*>(plain.data()), int(block.size()),
                               int(plain.size())) == std::ssize(plain);
}

std::size_t unpackLz4(Bytes packed, FilterValues /*options*/, Room plain) {
    const std::size_t total = takeNumber(packed, 8);
    const std::size_t blockBytes = takeNumber(packed, 4);
    if (total > plain.size() || blockBytes == 0)
        return blockBytes == 0 ? 0 : total;
    for (std::size_t done = 0; done < total; done += blockBytes) {
        const Room part = plain.subspan(done, std::min(blockBytes, total - done));
        const Bytes block = takeBlock(packed);
        if (block.size() == part.size()) // It would not shrink.
            std::ranges::copy(block, part.begin());
        else if (!fillByLz4(block, part))
            return 0;
    }
    return total;
}

/// The options are two version numbers, an element's bytes, a block's elements and the compressor.
/// Without a compressor there is no frame. Up to seven last elements stay as they are.
std::size_t unpackBitshuffle(Bytes packed, FilterValues options, Room plain) {
    constexpr unsigned byLz4 = 2;
    constexpr unsigned byZstd = 3;
    const auto option = [&](std::size_t index) {
        return index < options.size() ? options[index] : 0;
    };
    const std::size_t width = option(2);
    const bool isCompressed = option(4) == byLz4 || option(4) == byZstd;
    if (width == 0 || (option(4) != 0 && !isCompressed))
        return 0;
    const std::size_t total = isCompressed ? takeNumber(packed, 8) : packed.size();
    std::size_t blockCount = isCompressed ? takeNumber(packed, 4) / width : option(3);
    if (blockCount == 0)
        blockCount = std::max<std::size_t>(128, 8192 / width / 8 * 8);
    if (total > plain.size() || blockCount % 8 != 0)
        return blockCount % 8 != 0 ? 0 : total;

    const std::size_t shuffled = total / width / 8 * 8 * width;
    std::vector<std::byte> planes(std::min(blockCount * width, shuffled));
    for (std::size_t done = 0; done < shuffled; done += planes.size()) {
        const Room part = plain.subspan(done, std::min(planes.size(), shuffled - done));
        const Bytes block = isCompressed ? takeBlock(packed) : take(packed, part.size());
        if ((option(4) == byLz4 && !fillByLz4(block, part)) ||
            (option(4) == byZstd && unpackZstd(block, {}, part) != part.size()))
            return 0;
        unshuffleBits(isCompressed ? part : block, part.size() / width, planes.data());
        unshuffleBytes({planes.data(), part.size()}, width, part.data());
    }
    if (packed.size() < total - shuffled)
        return 0;
    std::ranges::copy(packed.first(total - shuffled), plain.data() + shuffled);
    return total;
}

/// libhdf5 does not tell a filter how large a chunk is, and reads that much from its result however
/// short that is. So the room to spare is kept; untouched, it costs no memory.
template <std::size_t Index>
std::size_t runCodec(unsigned flags, std::size_t optionCount, const unsigned* options,
                     std::size_t bytes, std::size_t* capacity, void** buffer) noexcept try {
    if ((flags & H5Z_FLAG_REVERSE) == 0)
        return 0;
    constexpr std::size_t most = std::numeric_limits<unsigned>::max();
    for (std::size_t room = std::clamp<std::size_t>(4 * bytes, 1 << 20, most);;) {
        std::unique_ptr<void, decltype(&H5free_memory)> plain(H5allocate_memory(room, false),
                                                              H5free_memory);
        if (!plain)
            return 0;
        const std::size_t size = codecs[Index].unpack(
            {static_cast<const std::byte*>(*buffer), bytes}, {options, optionCount},
            {static_cast<std::byte*>(plain.get()), room});
        if (size == 0 || (size > room && room == most))
            return 0;
        if (size <= room) {
            H5free_memory(std::exchange(*buffer, plain.release()));
            *capacity = room;
            return size;
        }
        room = std::min(size, most);
    }
} catch (const std::bad_alloc&) { // Must not unwind through libhdf5.
    return 0;
}

template <std::size_t... Index>
void registerCodecs(std::index_sequence<Index...> /*indices*/) {
    for (const H5Z_class2_t& filter :
         {H5Z_class2_t{H5Z_CLASS_T_VERS, codecs[Index].filter, 0, 1, nullptr, nullptr, nullptr,
                       runCodec<Index>}...}) {
        if (filter.id >= H5Z_FILTER_RESERVED) // libhdf5's own cannot be replaced.
            check(H5Zregister(&filter));
    }
}

/// hdf5plugin is a Python package, though its plug-ins need no Python. It lies below the folder of
/// libhdf5, wherever that has been installed.
void appendPluginFolder() {
    Dl_info library{};
    if (dladdr(reinterpret_cast<void*>(&H5open), &library) == 0)
        return;
    std::error_code absent;
    const fs::path folder = fs::canonical(library.dli_fname, absent).parent_path();
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
        const fs::path plugins = entry.path() / "site-packages/hdf5plugin/plugins";
        if (entry.path().filename().string().starts_with("python") &&
            fs::is_directory(plugins, absent)) {
            check(H5PLappend(plugins.c_str()));
            return;
        }
    }
}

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

const std::array<Codec, 6> codecs{{{1, unpackGzip},
                                   {32000, unpackLzf},
                                   {307, unpackBzip2},
                                   {32015, unpackZstd},
                                   {32004, unpackLz4},
                                   {32008, unpackBitshuffle}}};

void installFilters() {
    static std::once_flag once;
    std::call_once(once, [] {
        registerCodecs(std::make_index_sequence<codecs.size()>());
        appendPluginFolder();
    });
}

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

void ChunkPipeline::unpack(Buffer<std::byte>& chunk, unsigned skipped,
                           Buffer<std::byte>& spare) const {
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
