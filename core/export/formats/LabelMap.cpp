#include "core/base/Error.h"
#include "core/export/ExportJob.h"

#include <tiffio.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <map>
#include <utility>

namespace lloydscope::formats {
namespace {

/// Along an evenly spaced axis in a unit of length; else none.
std::optional<double> pixelsPerCentimetre(const Axis& axis) {
    static const std::map<std::string, double> centimetres{
        {"km", 1e5},          {"m", 100},           {"cm", 1},
        {"mm", 0.1},          {"um", 1e-4},         {"\u00b5m", 1e-4},
        {"\u03bcm", 1e-4},    {"micron", 1e-4},     {"microns", 1e-4},
        {"micrometer", 1e-4}, {"micrometre", 1e-4}, {"nm", 1e-7},
        {"\u00c5", 1e-8},     {"\u212b", 1e-8},     {"angstrom", 1e-8},
        {"Angstrom", 1e-8},   {"pm", 1e-10},        {"meter", 100},
        {"meters", 100},      {"metre", 100}};
    const auto unit = centimetres.find(axis.unit);
    const std::vector<double>& values = axis.values;
    if (unit == centimetres.end() || values.size() < 2)
        return std::nullopt;
    const double step = (values.back() - values.front()) / double(values.size() - 1);
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (!(std::abs(values[index] - values[0] - double(index) * step) <= 0.01 * std::abs(step)))
            return std::nullopt;
    }
    // TIFF stores a fraction of two 32-bit numbers.
    const double density = 1 / (std::abs(step) * unit->second);
    return density > 1e-9 && density < 4e9 ? std::optional(density) : std::nullopt;
}

/// tifffile gives the pages this shape.
std::string shapeNote(const std::vector<Axis>& grid) {
    std::string note = R"({"shape": [)";
    for (const Axis& axis : grid)
        note += std::to_string(axis.length) + (&axis == &grid.back() ? "]}" : ", ");
    return note;
}

using TiffHandle = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

/// Null if it fails.
TiffHandle openQuietly(const std::string& path, const char* mode) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    const auto keepQuiet = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keepQuiet, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keepQuiet, nullptr);
    return {TIFFOpenExt(path.c_str(), mode, options.get()), TIFFClose};
}

class TiffWriter {
public:
    TiffWriter(const std::string& path, std::string name, bool isBig)
        : m_name(std::move(name)), m_tiff(openQuietly(path, isBig ? "w8" : "w")) {
        require(m_tiff != nullptr);
    }

    template <typename Value>
    void set(std::uint32_t tag, Value value) {
        require(TIFFSetField(m_tiff.get(), tag, value) == 1);
    }
    /// libtiff may change the values that it is given.
    void writeStrip(std::uint32_t strip, std::vector<std::int32_t> values) {
        const auto bytes = tmsize_t(values.size() * sizeof(std::int32_t));
        require(TIFFWriteEncodedStrip(m_tiff.get(), strip, values.data(), bytes) == bytes);
    }
    void endPage() { require(TIFFWriteDirectory(m_tiff.get()) == 1); }

private:
    void require(bool hasWorked) const {
        if (!hasWorked)
            refuseToWrite(m_name, errno != 0 ? errno : EIO);
    }

    std::string m_name;
    TiffHandle m_tiff;
};

void describePage(TiffWriter& tiff, const Axis& down, const Axis& across, std::int64_t stripRows) {
    tiff.set(TIFFTAG_IMAGEWIDTH, std::uint32_t(across.length));
    tiff.set(TIFFTAG_IMAGELENGTH, std::uint32_t(down.length));
    tiff.set(TIFFTAG_ROWSPERSTRIP, std::uint32_t(stripRows));
    tiff.set(TIFFTAG_SAMPLESPERPIXEL, 1);
    tiff.set(TIFFTAG_BITSPERSAMPLE, 32);
    tiff.set(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT);
    tiff.set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    tiff.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    tiff.set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    tiff.set(TIFFTAG_ZIPQUALITY, 1);
    const std::optional<double> x = pixelsPerCentimetre(across);
    const std::optional<double> y = pixelsPerCentimetre(down);
    tiff.set(TIFFTAG_RESOLUTIONUNIT, x && y ? RESUNIT_CENTIMETER : RESUNIT_NONE);
    tiff.set(TIFFTAG_XRESOLUTION, x && y ? *x : 1.0);
    tiff.set(TIFFTAG_YRESOLUTION, x && y ? *y : 1.0);
}

bool isLabelMap(const ExistingFile& file) {
    const TiffHandle tiff = openQuietly(file.path, "r");
    const char* note = nullptr;
    const char* software = nullptr;
    // tifffile writes the same note, but signs its files.
    return tiff && TIFFGetField(tiff.get(), TIFFTAG_IMAGEDESCRIPTION, &note) == 1 &&
           note == shapeNote(file.source.grid()) &&
           TIFFGetField(tiff.get(), TIFFTAG_SOFTWARE, &software) == 0;
}

void writeLabelMap(ExportJob& job) {
    const std::string& file = job.request().file;
    const std::vector<std::int32_t>& labels = job.labels();
    const std::vector<Axis> grid = job.info().source.grid();
    const Axis& down = grid[grid.size() - 2];
    const Axis& across = grid.back();
    if (!std::in_range<std::uint32_t>(std::max(down.length, across.length)))
        throw Error("The grid is too long for a TIFF image. Export the labels as .npy instead.");
    const std::int64_t pixels = std::ssize(labels);
    const std::int64_t pagePixels = down.length * across.length;
    const std::int64_t pages = pixels / pagePixels;
    const std::int64_t stripRows =
        std::clamp<std::int64_t>((1 << 16) / across.length, 1, down.length);
    const std::int64_t stripPixels = stripRows * across.length;
    const bool isBig = 4 * pixels + 512 * pages > 4'000'000'000;

    writeAtomically(
        job.destination(), job.monitor(), [&](const std::string& temporary, const ByteSink&) {
            TiffWriter tiff(temporary, file, isBig);
            tiff.set(TIFFTAG_IMAGEDESCRIPTION, shapeNote(grid).c_str());
            for (std::int64_t page = 0; page < pixels; page += pagePixels) {
                describePage(tiff, down, across, stripRows);
                for (std::int64_t first = 0; first < pagePixels; first += stripPixels) {
                    job.monitor().report(Phase::Writing, double(page + first) / double(pixels));
                    const auto start = labels.begin() + page + first;
                    tiff.writeStrip(first / stripPixels,
                                    {start, start + std::min(stripPixels, pagePixels - first)});
                }
                tiff.endPage();
            }
            job.monitor().report(Phase::Writing, 1);
        });
}

std::string labelMapObjection(const SourceInfo& source) {
    return source.axes.size() >= 3 ? "" : "The rows are not the pixels of an image cube.";
}

} // namespace

ExportFormat labelMapFormat() {
    return {.name = "tiff",
            .label = "Label map (TIFF)",
            .help = "Each pixel's cluster, as an integer image.",
            .extensions = {".tif", ".tiff"},
            .objection = labelMapObjection,
            .showsNames = false,
            .write = writeLabelMap,
            .hasSameShape = isLabelMap};
}

} // namespace lloydscope::formats
