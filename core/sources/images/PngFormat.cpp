#include "core/sources/images/Image.h"

#include <png.h>

#include <fstream>

namespace lloydscope {
namespace image {
namespace {

/// Reads the header, and has libpng give whole bytes and no palette.
class PngReader {
public:
    static constexpr std::string_view signature = "\x89PNG";

    explicit PngReader(const std::string& file) : m_stream(file, std::ios::binary) {
        png_set_read_fn(m_state.png, &m_stream, [](png_structp png, png_bytep to, size_t count) {
            if (!static_cast<std::ifstream*>(png_get_io_ptr(png))
                     ->read(reinterpret_cast<char*>(to), std::streamsize(count)))
                throw Failure("it is cut short");
        });
        png_read_info(m_state.png, m_state.info);
        png_set_expand(m_state.png);
        m_passes = png_set_interlace_handling(m_state.png);
        png_read_update_info(m_state.png, m_state.info);
    }

    Image describe() const {
        const auto& [png, info] = m_state;
        Image image{"PNG"};
        image.setPicture(png_get_image_height(png, info), png_get_image_width(png, info),
                         png_get_channels(png, info));
        image.format.bytes = png_get_bit_depth(png, info) / 8;
        image.format.isSwapped = image.format.bytes > 1;
        png_uint_32 length = 0;
        if (png_bytep exif = nullptr; png_get_eXIf_1(png, info, &length, &exif) != 0)
            image.orientation = exifOrientation({exif, length});
        return image;
    }

    void decode(std::span<std::byte> samples, const Monitor& monitor) {
        const std::size_t lineBytes = png_get_rowbytes(m_state.png, m_state.info);
        if (lineBytes * png_get_image_height(m_state.png, m_state.info) != samples.size())
            throw Failure("it changed while it was being opened");
        for (int pass = 0; pass < m_passes; ++pass) {
            for (std::size_t first = 0; first < samples.size(); first += lineBytes) {
                monitor.throwIfCancelled();
                png_read_row(m_state.png, reinterpret_cast<png_bytep>(&samples[first]), nullptr);
            }
        }
    }

private:
    /// libpng's handler of errors must not return. An exception passes through it as its own
    /// longjmp would.
    struct State {
        png_structp png = png_create_read_struct(
            PNG_LIBPNG_VER_STRING, nullptr,
            [](png_structp, png_const_charp cause) { throw Failure(cause); },
            [](png_structp, png_const_charp /*warning*/) {});
        png_infop info = png_create_info_struct(png);

        ~State() { png_destroy_read_struct(&png, &info, nullptr); }
    };

    std::ifstream m_stream;
    State m_state;
    int m_passes = 1;
};

} // namespace
} // namespace image

const FileFormat& pngFileFormat() {
    static const image::DecodedFormat<image::PngReader> format;
    return format;
}

} // namespace lloydscope
