#include "core/base/Memory.h"
#include "core/sources/images/Image.h"

#include <jpeglib.h>
// This one needs the other's settings.
#include <jerror.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace lloydscope {
namespace image {
namespace {

/// libjpeg's handler of errors must not return. An exception passes through it as longjmp would.
[[noreturn]] void refuseJpeg(j_common_ptr state) {
    if (state->err->msg_code == JWRN_JPEG_EOF)
        throw Failure("it is cut short");
    std::array<char, JMSG_LENGTH_MAX> cause{};
    state->err->format_message(state, cause.data());
    throw Failure(cause.data());
}

/// After these warnings, libjpeg would make up the pixels that it lacks.
void heedJpegWarning(j_common_ptr state, int level) {
    constexpr std::array losses{JWRN_JPEG_EOF, JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE,
                                JWRN_MUST_RESYNC, JWRN_BOGUS_PROGRESSION};
    if (level < 0 && std::ranges::count(losses, state->err->msg_code) > 0)
        refuseJpeg(state);
}

class JpegReader {
public:
    static constexpr std::string_view signature = "\xff\xd8\xff";

    explicit JpegReader(const std::string& file)
        : m_name(file), m_file(std::fopen(file.c_str(), "rbe"), std::fclose) {
        if (!m_file)
            throw Failure("it cannot be opened");
        m_state.err = jpeg_std_error(&m_errors);
        m_errors.error_exit = refuseJpeg;
        m_errors.emit_message = heedJpegWarning;
        jpeg_create_decompress(&m_state);
        jpeg_stdio_src(&m_state, m_file.get());
        jpeg_save_markers(&m_state, JPEG_APP0 + 1, 0xffff);
        jpeg_read_header(&m_state, TRUE);
    }

    Image describe() const {
        Image image{"JPEG"};
        if (m_state.out_color_space == JCS_UNKNOWN || (isCmyk() && isDeep())) {
            image.obstacle = {"has channels that are not those of a usual picture",
                              "Save it as TIFF."};
        }
        image.setPicture(m_state.image_height, m_state.image_width, channels());
        image.format.bytes = isDeep() ? 2 : 1;
        for (auto* marker = m_state.marker_list; marker != nullptr; marker = marker->next) {
            constexpr std::string_view mark("Exif\0\0", 6);
            const std::span bytes(marker->data, marker->data_length);
            if (bytes.size() > mark.size() && std::ranges::equal(mark, bytes.first(mark.size()))) {
                image.orientation = exifOrientation(bytes.subspan(mark.size()));
                break;
            }
        }
        return image;
    }

    void decode(std::span<std::byte> samples, const Monitor& monitor) {
        const std::size_t width = m_state.image_width;
        const std::size_t lineBytes = width * channels() * (isDeep() ? 2 : 1);
        if (lineBytes * m_state.image_height != samples.size())
            throw Failure("it changed while it was being opened");
        // libjpeg then holds all coefficients, and reads the whole file before the first line.
        if (jpeg_has_multiple_scans(&m_state) != FALSE)
            requireMemory(4.0 * double(samples.size()), "Decoding " + m_name);
        m_state.client_data = const_cast<Monitor*>(&monitor);
        m_state.progress = &m_progress;
        m_progress.progress_monitor = [](j_common_ptr state) {
            static_cast<const Monitor*>(state->client_data)->throwIfCancelled();
        };
        jpeg_start_decompress(&m_state);
        std::vector<JSAMPLE> inks(4 * width);
        for (std::size_t first = 0; first < samples.size(); first += lineBytes) {
            if (!isCmyk()) {
                readLine(&samples[first]);
                continue;
            }
            // As Photoshop stores them, and everybody since: 255 is no ink.
            readLine(inks.data());
            for (std::size_t index = 0; index < lineBytes; ++index) {
                const JSAMPLE* pixel = &inks[index / 3 * 4];
                samples[first + index] = std::byte((pixel[index % 3] * pixel[3] + 127) / 255);
            }
        }
    }

private:
    struct State : jpeg_decompress_struct {
        State() : jpeg_decompress_struct{} {}
        State(const State&) = delete;
        State& operator=(const State&) = delete;
        ~State() { jpeg_destroy_decompress(this); }
    };

    bool isCmyk() const { return m_state.out_color_space == JCS_CMYK; }
    bool isDeep() const { return m_state.data_precision > 8; }
    int channels() const { return m_state.num_components == 1 ? 1 : 3; }

    void readLine(void* line) {
        const auto readWith =
            [&]<typename Sample>(JDIMENSION (*read)(j_decompress_ptr, Sample**, JDIMENSION)) {
                auto* start = static_cast<Sample*>(line);
                read(&m_state, &start, 1);
            };
        if (m_state.data_precision > 12)
            readWith(jpeg16_read_scanlines);
        else if (isDeep())
            readWith(jpeg12_read_scanlines);
        else
            readWith(jpeg_read_scanlines);
    }

    std::string m_name;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_file;
    jpeg_error_mgr m_errors{};
    jpeg_progress_mgr m_progress{};
    State m_state;
};

} // namespace
} // namespace image

const FileFormat& jpegFileFormat() {
    static const image::DecodedFormat<image::JpegReader> format;
    return format;
}

} // namespace lloydscope
