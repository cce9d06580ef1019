#include "core/sources/images/Image.h"

#include "core/base/Text.h"
#include "core/sources/arrays/ArraySource.h"
#include "core/sources/images/ImageStores.h"

#include <algorithm>

namespace lloydscope::image {
namespace {

MatrixShape shapeOf(const Image& image) {
    MatrixShape shape =
        image.obstacle ? MatrixShape{.obstacle = image.obstacle}
                       : array::measureExtent(image.extent(), {.columnAxis = image.channelAxis});
    shape.layout = image.layout;
    return shape;
}

} // namespace

void Image::setPicture(std::int64_t height, std::int64_t width, int channels) {
    axes = {{"y", "", height, {}}, {"x", "", width, {}}, {"channel", "", channels, {}}};
    channelAxis = 2;
    channelNames = channels < 3 ? std::vector<std::string>{"grey"}
                                : std::vector<std::string>{"red", "green", "blue"};
    hasAlpha = channels % 2 == 0;
    if (hasAlpha)
        channelNames.emplace_back("alpha");
}

array::Extent Image::extent() const {
    array::Extent lengths(axes.size());
    std::ranges::transform(axes, lengths.begin(), &Axis::length);
    return lengths;
}

std::vector<std::string> numberedNames(const std::string& noun, std::int64_t count) {
    std::vector<std::string> names;
    names.reserve(count);
    for (std::int64_t number = 1; number <= count; ++number)
        names.push_back(formatText("{} {}", noun, number));
    return names;
}

bool canNameChannels(std::vector<std::string> names, std::int64_t channels) {
    std::ranges::sort(names);
    return std::ssize(names) == channels && !names.empty() && !names.front().empty() &&
           std::ranges::adjacent_find(names) == names.end();
}

int exifOrientation(std::span<const unsigned char> exif) {
    const auto number = [&](std::size_t place, std::size_t bytes) {
        std::size_t value = 0;
        for (std::size_t index = 0; index < bytes && place + bytes <= exif.size(); ++index)
            value = value << 8 | exif[place + (exif[0] == 'M' ? index : bytes - 1 - index)];
        return value;
    };
    // A directory is a count and entries of 12 bytes: a tag, a type, a length and a value.
    constexpr std::size_t orientationTag = 274;
    const std::size_t directory = number(4, 4);
    for (std::size_t index = 0; index < number(directory, 2); ++index) {
        const std::size_t entry = directory + 2 + 12 * index;
        if (const std::size_t value = number(entry + 8, 2);
            number(entry, 2) == orientationTag && value >= 1 && value <= 8)
            return int(value);
    }
    return 1;
}

MatrixShape ImageFormat::measure(const std::string& file, const std::string& /*field*/,
                                 const ReadOptions& /*reading*/) const {
    return shapeOf(describe(file));
}

std::unique_ptr<RowSource> ImageFormat::openMeasured(SourceInfo info,
                                                     const Monitor& monitor) const {
    Image image = describe(info.file);
    if (const MatrixShape shape = shapeOf(image);
        shape.rows != info.rows || shape.columns != info.columns)
        throw Failure("it changed while it was being opened");
    const int channels = info.columns;
    info.columnNames = std::move(image.channelNames);
    for (std::string& name : info.columnNames) {
        if (name == "Red" || name == "Green" || name == "Blue")
            name[0] = char(name[0] - 'A' + 'a');
    }
    info.notes = std::move(image.notes);
    info.hasFill = image.hasAlpha || image.noData;

    std::unique_ptr<array::Store> store =
        image.samples ? array::openFlatStore(image.samples, image.extent(),
                                             {image.format, image.format.bytes}, monitor)
                      : openDecodedStore(image, info.title(), monitor);
    if (info.hasFill && !info.keepsFill)
        store = withGaps(std::move(store), image, monitor);

    const array::Plan plan{.columnAxis = image.channelAxis, .axes = std::move(image.axes)};
    if (array::storedColumnAxes(store->facts().extent, info, plan) ==
        std::vector{image.channelAxis}) {
        info.subject = Subject::Spectra;
        info.otherFeatures = std::move(image.badChannels);
        if (image.hasAlpha)
            info.otherFeatures.push_back(channels - 1);
    }
    return array::openRows(std::move(store), std::move(info), plan);
}

} // namespace lloydscope::image
