#include "core/io/hdf5/Codecs.h"

#include "core/io/hdf5/Shuffle.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzf.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <vector>

namespace lloydscope::hdf5 {
namespace {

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

} // namespace

const std::array<Codec, 6> codecs{{{1, unpackGzip},
                                   {32000, unpackLzf},
                                   {307, unpackBzip2},
                                   {32015, unpackZstd},
                                   {32004, unpackLz4},
                                   {32008, unpackBitshuffle}}};

} // namespace lloydscope::hdf5
