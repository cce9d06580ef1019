#pragma once

#include "core/sources/FileFormat.h"
#include "core/sources/arrays/FlatStore.h"

// What the formats of images share. Everything here throws Failure, and a `monitor` outlives what
// is opened with it.
namespace lloydscope::image {

/// Fills all samples of an image. It throws Cancelled or Failure, and may then be called again.
using Decoder = std::function<void(std::span<std::byte> samples, const Monitor& monitor)>;

/// An image as its header describes it. Its samples lie one after another, the last axis fastest.
struct Image {
    std::string layout; ///< For people: "PNG".
    std::optional<Obstacle> obstacle = {};

    /// As stored. The picture's own are called "y" and "x".
    std::vector<Axis> axes = {};
    int channelAxis = 0;
    std::vector<std::string> channelNames = {}; ///< One per channel, or none.
    /// Those that are not clustered unless the user asks for it, ascending and without alpha.
    std::vector<std::int32_t> badChannels = {};
    bool hasAlpha = false; ///< As the last channel.
    std::optional<double> noData = {};
    std::vector<std::string> notes = {};

    array::NumberFormat format = {array::NumberFormat::Kind::Unsigned, 1};
    /// Where the file has the samples as they are; else they come from `decode`.
    array::ByteReader samples = {};
    Decoder decode = {};
    /// How decoded samples are turned to be seen, from 1 to 8 as in EXIF and TIFF.
    int orientation = 1;

    /// Makes it a picture of grey or red, green and blue, with or without alpha.
    void setPicture(std::int64_t height, std::int64_t width, int channels);
    array::Extent extent() const;
};

/// "band 1", "band 2" and so on.
std::vector<std::string> numberedNames(const std::string& noun, std::int64_t count);

/// Whether they can name so many channels: each has its own.
bool canNameChannels(std::vector<std::string> names, std::int64_t channels);

/// Of an EXIF block, from its byte-order mark on; 1 if it has none.
int exifOrientation(std::span<const unsigned char> exif);

/// A format whose file is one image. Its pixels are the rows, and its channels the columns.
class ImageFormat : public SingleMatrixFormat {
public:
    ImageFormat() : SingleMatrixFormat(Traits{.hasFill = true}) {}

private:
    /// Reads no samples.
    virtual Image describe(const std::string& file) const = 0;

    MatrixShape measure(const std::string& file, const std::string& field,
                        const ReadOptions& reading) const final;
    std::unique_ptr<RowSource> openMeasured(SourceInfo info, const Monitor& monitor) const final;
};

/// A format that a library decodes whole. A `Reader` is made from the file's name, and has a
/// `signature`, describe() and decode().
template <typename Reader>
class DecodedFormat final : public ImageFormat {
public:
    bool recognises(const std::string& file) const override {
        return headOf(file, Reader::signature.size()) == Reader::signature;
    }

private:
    Image describe(const std::string& file) const override {
        Image image = Reader(file).describe();
        image.decode = [file](std::span<std::byte> samples, const Monitor& monitor) {
            Reader(file).decode(samples, monitor);
        };
        return image;
    }
};

} // namespace lloydscope::image
