#include "core/sources/hdf5/Filters.h"
#include "tests/fuzz/Target.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzf.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

// An input is a Settings, then a chunk as a file would store it.
namespace lloydscope::fuzz {
namespace {

using namespace hdf5;

enum CodecPlace : std::uint8_t { Gzip, Lzf, Bzip2, Zstandard, Lz4, Bitshuffle, NoCodec };
enum Extra : std::uint8_t { Shuffle = 1, ChecksumFirst = 2, ChecksumLast = 4 };

struct Settings {
    std::uint8_t codec = NoCodec;
    std::uint8_t extras = 0;
    std::uint8_t width = 4;
    std::uint8_t bitshuffleBlock = 0;
    std::uint8_t bitshuffleCompressor = 0;
    std::uint8_t skipped = 0;
    std::uint16_t chunkBytes = 256;
};

/// The libraries have no sanitizer in them, so a margin shows what they write beyond their room.
void unpackAlone(const Codec& codec, std::span<const std::byte> packed,
                 std::span<const unsigned> options, std::size_t room) {
    constexpr std::size_t margin = 64;
    constexpr std::byte mark{0xA5};
    std::vector<std::byte> plain(room + 2 * margin, mark);
    codec.unpack(packed, options, std::span(plain).subspan(margin, room));
    expect(std::ranges::count(std::span(plain).first(margin), mark) == margin);
    expect(std::ranges::count(std::span(plain).last(margin), mark) == margin);
}

bool run(std::string_view input) {
    Settings settings;
    if (input.size() < sizeof settings)
        return false;
    std::memcpy(&settings, input.data(), sizeof settings);
    const auto packed = std::as_bytes(std::span(input).subspan(sizeof settings));
    const std::array<unsigned, 5> options{0, 0, settings.width, settings.bitshuffleBlock,
                                          settings.bitshuffleCompressor};
    silence();
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    const auto add = [&](H5Z_filter_t filter, std::span<const unsigned> values = {}) {
        check(H5Pset_filter(creation, filter, H5Z_FLAG_OPTIONAL, values.size(), values.data()));
    };
    if ((settings.extras & ChecksumFirst) != 0)
        add(H5Z_FILTER_FLETCHER32);
    if ((settings.extras & Shuffle) != 0)
        add(H5Z_FILTER_SHUFFLE, std::span(options).subspan(2, 1));
    if (settings.codec < codecs.size()) {
        add(codecs[settings.codec].filter, options);
        unpackAlone(codecs[settings.codec], packed, options, settings.chunkBytes);
    }
    if ((settings.extras & ChecksumLast) != 0)
        add(H5Z_FILTER_FLETCHER32);
    const auto pipeline = ChunkPipeline::of(creation, settings.chunkBytes);
    if (!pipeline)
        return false;
    Buffer<std::byte> chunk(packed.begin(), packed.end());
    Buffer<std::byte> spare;
    try {
        pipeline->unpack(chunk, settings.skipped, spare);
    } catch (const Failure&) {
        return false;
    }
    expect(chunk.size() == settings.chunkBytes);
    return true;
}

std::string compressed(CodecPlace codec, std::string plain) {
    std::string packed(1024, '\0');
    auto size = unsigned(packed.size());
    if (codec == Gzip) {
        libdeflate_compressor* compressor = libdeflate_alloc_compressor(6);
        size =
            libdeflate_zlib_compress(compressor, plain.data(), plain.size(), packed.data(), size);
        libdeflate_free_compressor(compressor);
    } else if (codec == Lzf) {
        size = lzf_compress(plain.data(), plain.size(), packed.data(), size);
    } else if (codec == Bzip2) {
        BZ2_bzBuffToBuffCompress(packed.data(), &size, plain.data(), plain.size(), 1, 0, 0);
    } else if (codec == Zstandard) {
        size = ZSTD_compress(packed.data(), size, plain.data(), plain.size(), 3);
    } else {
        size = LZ4_compress_default(plain.data(), packed.data(), int(plain.size()), int(size));
    }
    return packed.substr(0, size);
}

std::string bigEndian(std::size_t number, int bytes) {
    std::string digits;
    while (bytes-- > 0)
        digits += char(number >> (8 * bytes));
    return digits;
}

/// Two blocks in the frame of the LZ4 and bitshuffle filters.
std::string framed(CodecPlace codec, const std::string& plain) {
    const std::size_t half = plain.size() / 2;
    std::string frame = bigEndian(plain.size(), 8) + bigEndian(half, 4);
    for (const std::size_t start : {std::size_t(0), half}) {
        const std::string block = compressed(codec, plain.substr(start, half));
        frame += bigEndian(block.size(), 4) + block;
    }
    return frame;
}

std::vector<std::string> seeds() {
    std::string plain;
    for (int index = 0; index < Settings().chunkBytes; ++index)
        plain += char(index % 4 == 0 ? index % 24 : 0);
    const std::string zerosWithChecksum(plain.size() + 4, '\0');
    const auto seed = [](const Settings& settings, const std::string& chunk) {
        return std::string(reinterpret_cast<const char*>(&settings), sizeof settings) + chunk;
    };
    return {
        seed({.codec = Gzip, .extras = Shuffle}, compressed(Gzip, plain)),
        seed({.codec = Lzf, .extras = Shuffle, .width = 8}, compressed(Lzf, plain)),
        seed({.codec = Lzf, .extras = ChecksumFirst}, compressed(Lzf, zerosWithChecksum)),
        seed({.codec = Lzf, .skipped = 1}, plain),
        seed({.codec = Bzip2}, compressed(Bzip2, plain)),
        seed({.codec = Zstandard}, compressed(Zstandard, plain)),
        seed({.codec = Lz4}, framed(Lz4, plain)),
        seed({.codec = Bitshuffle, .width = 3, .bitshuffleBlock = 16}, plain),
        seed({.codec = Bitshuffle, .bitshuffleCompressor = 2}, framed(Lz4, plain)),
        seed({.codec = Bitshuffle, .bitshuffleCompressor = 3}, framed(Zstandard, plain)),
        seed({.extras = Shuffle | ChecksumLast, .width = 2}, zerosWithChecksum),
    };
}

} // namespace

constinit const Target chunks{"chunks", run, seeds, true};

} // namespace lloydscope::fuzz
