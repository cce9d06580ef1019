#include "core/base/Error.h"
#include "core/export/ExportJob.h"
#include "core/store/OwnFiles.h"

#include <png.h>

#include <algorithm>

namespace lloydscope::formats {
namespace {

/// The keyword and the text of a comment, as they lie in the file.
constexpr std::string_view pngMark("Comment\0Lloydscope labels", 25);

/// libpng's handler of errors must not return. An exception passes through it as its own longjmp
/// would.
struct PngWriter {
    png_structp png = png_create_write_struct(
        PNG_LIBPNG_VER_STRING, nullptr,
        [](png_structp, png_const_charp cause) { throw Failure(cause); },
        [](png_structp, png_const_charp /*warning*/) {});
    png_infop info = png_create_info_struct(png);

    ~PngWriter() { png_destroy_write_struct(&png, &info); }
};

/// The last index is that of the pixels left out, if it is no cluster's.
void setPngPalette(const PngWriter& writer, const Palette& palette, int k, bool hasGaps) {
    std::vector<png_color> colours(hasGaps ? 256 : k);
    for (int cluster = 0; cluster < k; ++cluster) {
        const Rgb colour = palette.of(cluster);
        colours[cluster] = {png_byte(redOf(colour)), png_byte(greenOf(colour)),
                            png_byte(blueOf(colour))};
    }
    png_set_PLTE(writer.png, writer.info, colours.data(), int(colours.size()));
    if (hasGaps) {
        std::vector<png_byte> alphas(256, 255);
        alphas.back() = 0;
        png_set_tRNS(writer.png, writer.info, alphas.data(), int(alphas.size()), nullptr);
    }
}

void writeLabelPng(ExportJob& job) {
    const std::vector<std::int32_t>& labels = job.labels();
    const std::int64_t width = job.info().source.grid().back().length;
    const std::int64_t height = std::ssize(labels) / width;
    const bool hasGaps = !job.info().rowsLeftOut.empty();
    const int values = job.k() + int(hasGaps);
    if (values > 1 << 16)
        throw Error("A PNG image holds at most 65,536 labels. Export them as TIFF instead.");
    const bool isIndexed = values <= 256;

    streamAtomically(job.destination(), job.monitor(), [&](const ByteSink& append) {
        const PngWriter writer;
        const auto& [png, info] = writer;
        png_set_write_fn(
            png, const_cast<ByteSink*>(&append),
            [](png_structp state, png_bytep bytes, size_t count) {
                (*static_cast<const ByteSink*>(png_get_io_ptr(state)))(
                    {reinterpret_cast<const char*>(bytes), count});
            },
            [](png_structp /*state*/) {});
        png_set_IHDR(png, info, width, height, isIndexed ? 8 : 16,
                     isIndexed ? PNG_COLOR_TYPE_PALETTE : PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
                     PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        if (isIndexed) {
            setPngPalette(writer, job.palette(), job.k(), hasGaps);
        } else if (hasGaps) {
            png_color_16 clear{};
            clear.gray = 0xffff;
            png_set_tRNS(png, info, nullptr, 0, &clear);
        }
        png_write_info(png, info);
        png_write_chunk(png, reinterpret_cast<png_const_bytep>("tEXt"),
                        reinterpret_cast<png_const_bytep>(pngMark.data()), pngMark.size());

        // The label -1 has all bits set, and so becomes the last value.
        std::vector<png_byte> line;
        for (std::int64_t row = 0; row < height; ++row) {
            job.monitor().report(Phase::Writing, double(row) / double(height));
            line.clear();
            for (const std::int32_t label : std::span(labels).subspan(row * width, width)) {
                if (!isIndexed)
                    line.push_back(png_byte(label >> 8));
                line.push_back(png_byte(label));
            }
            png_write_row(png, line.data());
        }
        png_write_end(png, nullptr);
        job.monitor().report(Phase::Writing, 1);
    });
}

bool isLabelPng(const ExistingFile& file) {
    const std::string start = startOfFile(file.path);
    return start.starts_with("\x89PNG") && start.find(pngMark) < start.find("IDAT");
}

std::string labelPngObjection(const SourceInfo& source) {
    const std::vector<Axis> grid = source.grid();
    if (grid.empty())
        return labelMapFormat().objection(source);
    const std::int64_t width = grid.back().length;
    const std::int64_t height = grid[grid.size() - 2].length;
    if (width * height != source.rows)
        return "The pixels lie in several planes, and a PNG image has only one.";
    return std::max(width, height) > PNG_USER_WIDTH_MAX ? "The grid is too long for a PNG image."
                                                        : "";
}

} // namespace

ExportFormat labelPngFormat() {
    return {.name = "png",
            .label = "Label map (PNG)",
            .help = "Each pixel's cluster, as an image in the clusters' colours.",
            .extensions = {".png"},
            .objection = labelPngObjection,
            .showsNames = false,
            .write = writeLabelPng,
            .hasSameShape = isLabelPng};
}

} // namespace lloydscope::formats
