#include "core/sources/images/TiffFile.h"

#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/sources/FileFormat.h"
#include "core/sources/arrays/FlatStore.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstring>

namespace lloydscope::image {
namespace {

using SampleKind = array::NumberFormat::Kind;

int keepTiffError(TIFF* /*tiff*/, void* cause, const char* /*module*/, const char* pattern,
                  va_list values) {
    std::array<char, 200> text{};
    std::vsnprintf(text.data(), text.size(), pattern, values);
    *static_cast<std::string*>(cause) = text.data();
    return 1;
}

/// Makes whole numbers of samples that have up to 16 bits, the highest first.
void widenSamples(const std::byte* packed, int bits, std::int64_t count, int bytes,
                  std::byte* samples) {
    std::uint32_t held = 0;
    for (int heldBits = 0; count > 0; --count, samples += bytes) {
        for (; heldBits < bits; heldBits += 8)
            held = held << 8 | std::uint32_t(*packed++);
        heldBits -= bits;
        const std::uint32_t value = held >> heldBits & ((1U << bits) - 1);
        std::memcpy(samples, &value, bytes);
    }
}

/// One sample of this value, in the first bytes.
std::array<std::byte, 8> sampleOf(double value, array::NumberFormat format) {
    using enum ElementType;
    alignas(double) std::array<std::byte, 8> sample{};
    if (format.isInteger()) {
        std::int64_t number = 0;
        convert(array::NumberFormat(), reinterpret_cast<const std::byte*>(&value), {8}, {1},
                {&number, {1}});
        std::memcpy(sample.data(), &number, sizeof(number));
    } else {
        const ElementType narrow = format.bytes == 2 ? Float16 : Float32;
        convertValues({&value, 1, 1}, format.bytes == 8 ? Float64 : narrow, sample.data());
    }
    return sample;
}

} // namespace

TiffFile::TiffFile(const std::string& file) : m_size(array::RawFile(file).size()) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keepTiffError, &m_cause);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    // A mapped file that shrinks would end the process. The strips stay as they are stored.
    m_tiff.reset(TIFFOpenExt(file.c_str(), "rmc", options.get()));
    if (!m_tiff)
        throw Failure("its first page is cut short or cannot be read: " + m_cause);

    const std::string noData = text(TIFFTAG_GDAL_NODATA);
    if (double value = 0;
        std::from_chars(noData.data(), noData.data() + noData.size(), value).ec == std::errc())
        m_noData = value;
    m_holdsMeasurements = m_noData || description().starts_with("ImageJ=");
}

template <typename T>
T TiffFile::field(std::uint32_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(m_tiff.get(), tag, &value);
    return value;
}

std::string TiffFile::text(std::uint32_t tag) const {
    const TIFFField* known = TIFFFindField(m_tiff.get(), tag, TIFF_ASCII);
    const char* letters = nullptr;
    if (known == nullptr)
        return {};
    // libtiff gives a length too for the tags that it does not know.
    if (std::uint32_t length = 0; TIFFFieldPassCount(known) != 0) {
        TIFFGetField(m_tiff.get(), tag, &length, &letters);
        return letters == nullptr ? "" : std::string(letters, strnlen(letters, length));
    }
    TIFFGetField(m_tiff.get(), tag, &letters);
    return letters == nullptr ? "" : letters;
}

std::string TiffFile::description() const {
    return text(TIFFTAG_IMAGEDESCRIPTION);
}

std::string TiffFile::metadata() const {
    return text(TIFFTAG_GDAL_METADATA);
}

void TiffFile::require(bool hasWorked) const {
    if (!hasWorked)
        throw Failure(m_cause.empty() ? "a page cannot be read" : m_cause);
}

void TiffFile::turnTo(const TiffPage& page) {
    if (m_turnedTo == page.directory)
        return;
    require(TIFFSetSubDirectory(m_tiff.get(), page.directory) == 1);
    if (describePage() != page)
        throw Failure("it changed while it was being opened");
    m_turnedTo = page.directory;
}

TiffFile::Block TiffFile::block() const {
    const bool isTiled = TIFFIsTiled(m_tiff.get()) != 0;
    const auto height = field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    const Block found{isTiled ? field<std::uint32_t>(TIFFTAG_TILELENGTH)
                              : std::min(height, field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP)),
                      field<std::uint32_t>(isTiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH)};
    require(found.height > 0 && found.width > 0);
    return found;
}

std::vector<TiffPage> TiffFile::readPages() {
    std::vector<TiffPage> pages{describePage()};
    while (TIFFLastDirectory(m_tiff.get()) == 0) {
        if (TIFFReadDirectory(m_tiff.get()) != 1)
            throw Failure(formatText("page {} is cut short or cannot be read", pages.size() + 1));
        pages.push_back(describePage());
    }
    return pages;
}

TiffPage TiffFile::describePage() const {
    TiffPage page;
    page.directory = TIFFCurrentDirOffset(m_tiff.get());
    page.isAuxiliary =
        (field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
    TiffShape& shape = page.shape;
    shape.height = field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    shape.width = field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
    shape.samples = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    shape.isPlanar =
        shape.samples > 1 && field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    shape.orientation = std::clamp<int>(field<std::uint16_t>(TIFFTAG_ORIENTATION), 1, 8);

    const int bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const int kind = field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    shape.format = {kind == SAMPLEFORMAT_IEEEFP ? SampleKind::Float
                    : kind == SAMPLEFORMAT_INT  ? SampleKind::Signed
                                                : SampleKind::Unsigned,
                    (bits + 7) / 8};
    const bool isUsual = bits == 16 || bits == 32 || bits == 64 ||
                         (bits == 8 && shape.format.isInteger()) ||
                         (bits > 0 && bits < 16 && shape.format.kind == SampleKind::Unsigned);
    const auto compression = field<std::uint16_t>(TIFFTAG_COMPRESSION);
    const auto [blockHeight, blockWidth] = block();
    const double blockBytes =
        double(blockHeight) * double(blockWidth) * shape.samples * shape.format.bytes;
    if (kind == SAMPLEFORMAT_COMPLEXINT || kind == SAMPLEFORMAT_COMPLEXIEEEFP)
        page.problem = "holds complex numbers";
    else if (!isUsual)
        page.problem = formatText("has an unusual kind of sample, of {} bits", bits);
    else if (field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
        page.problem = "has a volume in one page";
    else if (TIFFIsCODECConfigured(compression) == 0)
        page.problem = formatText("has a compression that libtiff lacks (number {})", compression);
    else if (blockBytes > 1e8 + 4 * shape.bytes())
        page.problem = "has tiles that are far larger than the picture";
    else
        chooseColours(page);
    findSamples(page);
    return page;
}

void TiffFile::chooseColours(TiffPage& page) const {
    TiffShape& shape = page.shape;
    std::uint16_t space = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(m_tiff.get(), TIFFTAG_PHOTOMETRIC, &space);
    const int bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const bool isGrey = space == PHOTOMETRIC_MINISBLACK || space == PHOTOMETRIC_MINISWHITE;
    const bool isOwnCode =
        isGrey ? bits < 8 || space == PHOTOMETRIC_MINISWHITE : space == PHOTOMETRIC_PALETTE;
    const bool wantsConverting =
        space == PHOTOMETRIC_YCBCR || space == PHOTOMETRIC_SEPARATED ||
        space == PHOTOMETRIC_CIELAB ||
        (isOwnCode && bits <= 8 && shape.samples == 1 && !m_holdsMeasurements);
    std::array<char, 1024> objection{};
    page.isConverted = wantsConverting && shape.format.kind == SampleKind::Unsigned &&
                       TIFFRGBAImageOK(m_tiff.get(), objection.data()) != 0;
    if (page.isConverted) {
        shape.samples = isGrey ? 1 : 3;
        shape.format.bytes = 1;
        shape.isPlanar = false;
        shape.isRgb = !isGrey;
        return;
    }
    if (space == PHOTOMETRIC_YCBCR || space == PHOTOMETRIC_LOGL || space == PHOTOMETRIC_LOGLUV)
        page.problem = "has a colour space that cannot be converted";
    shape.isRgb = space == PHOTOMETRIC_RGB && shape.samples >= 3;
    std::uint16_t extras = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(m_tiff.get(), TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    shape.hasAlpha = extras > 0 && shape.samples > (shape.isRgb ? 3 : 1) &&
                     kinds[extras - 1] != EXTRASAMPLE_UNSPECIFIED;
}

/// Also finds out whether the file ends before they do.
void TiffFile::findSamples(TiffPage& page) const {
    TIFF* tiff = m_tiff.get();
    const bool isTiled = TIFFIsTiled(tiff) != 0;
    const std::uint32_t blocks = isTiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    const std::uint64_t start = TIFFGetStrileOffset(tiff, 0);
    const auto size = std::uint64_t(m_size);
    std::uint64_t end = start;
    bool isInOnePiece = !isTiled && !page.isConverted && page.shape.orientation == 1 &&
                        field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
                        field<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB &&
                        field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) == 8 * page.shape.format.bytes;
    for (std::uint32_t index = 0; index < blocks; ++index) {
        const std::uint64_t offset = TIFFGetStrileOffset(tiff, index);
        const std::uint64_t bytes = TIFFGetStrileByteCount(tiff, index);
        const bool isInFile = offset <= size && bytes <= size - offset;
        if (!isInFile && !page.isAuxiliary)
            throw Failure("it is cut short");
        isInOnePiece &= isInFile && offset == end;
        end = offset + bytes;
    }
    if (isInOnePiece && double(end - start) == page.shape.bytes())
        page.start = std::int64_t(start);
}

std::int64_t TiffFile::bandLines(const TiffPage& page) {
    turnTo(page);
    const std::int64_t lines = block().height;
    return lines * std::max<std::int64_t>(1, (1 << 18) / page.shape.width / lines);
}

void TiffFile::decode(const TiffPage& page, std::int64_t first, std::int64_t count,
                      std::byte* samples) {
    turnTo(page);
    const TiffShape& shape = page.shape;
    const auto [height, width] = block();
    const auto nextStart = [&, step = height](std::int64_t line) {
        return std::min(shape.height, (line + step - 1) / step * step);
    };
    const std::int64_t begin = nextStart(first);
    const std::int64_t end = nextStart(first + count);
    if (page.isConverted) {
        if (begin < end)
            decodeConverted(shape, begin, end - begin, samples);
        return;
    }
    for (int plane = 0; plane < (shape.isPlanar ? shape.samples : 1); ++plane) {
        for (std::int64_t line = begin; line < end; line += height) {
            for (std::int64_t column = 0; column < shape.width; column += width)
                decodeBlock(shape, plane, line, column, samples);
        }
    }
}

void TiffFile::decodeConverted(const TiffShape& shape, std::int64_t line, std::int64_t lines,
                               std::byte* samples) {
    if (lines * shape.width > 1 << 22)
        requireMemory(8.0 * double(lines * shape.width), "Decoding a strip of a TIFF image");
    Buffer<std::uint32_t> pixels(lines * shape.width);
    TIFFRGBAImage converter{};
    std::array<char, 1024> objection{};
    if (TIFFRGBAImageBegin(&converter, m_tiff.get(), 1, objection.data()) == 0)
        throw Failure(objection.data());
    converter.req_orientation = converter.orientation;
    converter.row_offset = int(line);
    const int result = TIFFRGBAImageGet(&converter, pixels.data(), shape.width, lines);
    TIFFRGBAImageEnd(&converter);
    require(result != 0);
    // Red is the lowest byte.
    samples += line * shape.width * shape.samples;
    for (const std::uint32_t pixel : pixels) {
        for (int sample = 0; sample < shape.samples; ++sample)
            *samples++ = std::byte(pixel >> 8 * sample);
    }
}

void TiffFile::decodeBlock(const TiffShape& shape, int plane, std::int64_t line,
                           std::int64_t column, std::byte* samples) {
    TIFF* tiff = m_tiff.get();
    const bool isTiled = TIFFIsTiled(tiff) != 0;
    const auto [height, width] = block();
    const int bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const int bytes = shape.format.bytes;
    const std::int64_t perPixel = shape.isPlanar ? 1 : shape.samples;
    const std::int64_t lines = std::min(height, shape.height - line);
    const std::int64_t count = std::min(width, shape.width - column) * perPixel;
    const std::int64_t storedLineBytes = (width * perPixel * bits + 7) / 8;
    const std::int64_t lineBytes = shape.width * perPixel * bytes;
    samples += (plane * shape.height + line) * lineBytes + column * perPixel * bytes;

    const std::uint32_t index = isTiled ? TIFFComputeTile(tiff, column, line, 0, plane)
                                        : TIFFComputeStrip(tiff, line, plane);
    // GDAL stores no block that has no data.
    if (TIFFGetStrileByteCount(tiff, index) == 0) {
        const auto blank = sampleOf(m_noData.value_or(0), shape.format);
        for (std::int64_t row = 0; row < lines; ++row) {
            for (std::int64_t place = 0; place < count; ++place)
                std::memcpy(samples + row * lineBytes + place * bytes, blank.data(), bytes);
        }
        return;
    }
    const bool isDirect = !isTiled && bits == 8 * bytes;
    const std::int64_t wanted = (isTiled ? height : lines) * storedLineBytes;
    if (!isDirect && wanted > std::ssize(m_block)) {
        requireMemory(double(wanted), "Decoding a tile of a TIFF image");
        m_block.resize(wanted);
    }
    const auto read = isTiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    require(read(tiff, index, isDirect ? samples : m_block.data(), wanted) == wanted);
    for (std::int64_t row = 0; row < lines && !isDirect; ++row) {
        const std::byte* stored = &m_block[row * storedLineBytes];
        if (bits == 8 * bytes)
            std::memcpy(samples + row * lineBytes, stored, count * bytes);
        else
            widenSamples(stored, bits, count, bytes, samples + row * lineBytes);
    }
}

} // namespace lloydscope::image
