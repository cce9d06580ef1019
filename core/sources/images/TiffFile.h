#pragma once

#include "core/sources/arrays/Store.h"

#include <tiffio.h>

#include <optional>
#include <span>
#include <string>

// The pages of a TIFF file, through libtiff. Everything here throws Failure.
namespace lloydscope::image {

/// What a page decodes to. Pages that agree in it make one stack.
struct TiffShape {
    std::int64_t height = 0;
    std::int64_t width = 0;
    int samples = 1; ///< Per pixel.
    array::NumberFormat format = {};
    bool isPlanar = false; ///< Each sample has a plane of its own.
    bool isRgb = false;    ///< The first three samples are.
    bool hasAlpha = false; ///< The last one is.
    int orientation = 1;

    bool operator==(const TiffShape&) const = default;
    double bytes() const { return double(height) * double(width) * samples * format.bytes; }
};

struct TiffPage {
    std::uint64_t directory = 0; ///< Its place in the file.
    TiffShape shape;
    /// It is a thumbnail, a level of a pyramid or a mask.
    bool isAuxiliary = false;
    /// libtiff turns its palette, its few bits or its colour space into grey or RGB bytes.
    bool isConverted = false;
    /// Where all its samples lie in one piece, in the file's byte order, if they do.
    std::optional<std::int64_t> start;
    /// Why it cannot be read, as a phrase that follows "it"; else empty.
    std::string problem;

    bool operator==(const TiffPage&) const = default;
};

/// For one thread at a time.
class TiffFile {
public:
    explicit TiffFile(const std::string& file);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    // Of the first page, and so only before any of the functions further down.

    std::string description() const;
    /// GDAL's XML.
    std::string metadata() const;
    std::optional<double> noData() const { return m_noData; }
    bool isSwapped() const { return TIFFIsByteSwapped(m_tiff.get()) != 0; }

    std::vector<TiffPage> readPages();

    /// How many lines of a page are best decoded at a time.
    std::int64_t bandLines(const TiffPage& page);
    /// Decodes those that begin within `count` lines from `first` on. `samples` is the whole
    /// page's, in this processor's byte order.
    void decode(const TiffPage& page, std::int64_t first, std::int64_t count, std::byte* samples);

private:
    /// A strip or a tile.
    struct Block {
        std::int64_t height;
        std::int64_t width;
    };

    template <typename T>
    T field(std::uint32_t tag) const;
    std::string text(std::uint32_t tag) const;
    void require(bool hasWorked) const;
    void turnTo(const TiffPage& page);
    Block block() const;

    TiffPage describePage() const;
    void chooseColours(TiffPage& page) const;
    void findSamples(TiffPage& page) const;
    void decodeConverted(const TiffShape& shape, std::int64_t line, std::int64_t lines,
                         std::byte* samples);
    void decodeBlock(const TiffShape& shape, int plane, std::int64_t line, std::int64_t column,
                     std::byte* samples);

    std::string m_cause; ///< libtiff's last error.
    std::unique_ptr<TIFF, decltype(&TIFFClose)> m_tiff{nullptr, TIFFClose};
    std::int64_t m_size;
    std::optional<double> m_noData;
    /// A palette only says how to show measurements.
    bool m_holdsMeasurements = false;
    std::optional<std::uint64_t> m_turnedTo;
    std::vector<std::byte> m_block;
};

} // namespace lloydscope::image
