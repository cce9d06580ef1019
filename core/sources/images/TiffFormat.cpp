#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/sources/images/Image.h"
#include "core/sources/images/TiffStack.h"

#include <algorithm>
#include <array>

namespace lloydscope {
namespace image {
namespace {

using Writer = TiffStack::Writer;

/// Keeps the pages that are like the largest. Thumbnails and masks go without a note.
void keepMainPages(std::vector<TiffPage>& pages, Image& image) {
    if (!std::ranges::all_of(pages, &TiffPage::isAuxiliary))
        std::erase_if(pages, std::mem_fn(&TiffPage::isAuxiliary));
    const auto pixels = [](const TiffPage& page) {
        return double(page.shape.height) * double(page.shape.width);
    };
    const TiffShape main = std::ranges::max_element(pages, {}, pixels)->shape;
    const auto others = std::erase_if(pages, [&](const auto& page) { return page.shape != main; });
    if (others > 0) {
        image.notes.push_back(formatText("Pages of another size or type than the largest are "
                                         "skipped: {} of {}.",
                                         others, others + pages.size()));
    }
}

/// Makes the stack and the pages agree. Past 4 GB, ImageJ describes only the first page, and the
/// others follow it.
void fitStack(TiffStack& stack, const std::vector<TiffPage>& pages, std::int64_t fileSize,
              Image& image) {
    const auto found = double(pages.size());
    const TiffPage& first = pages.front();
    const bool listsAll = stack.writer == Writer::ImageJ || stack.writer == Writer::Tifffile;
    if (stack.pages() > found && listsAll) {
        if (found > 1 || !first.start ||
            stack.pages() * first.shape.bytes() > double(fileSize - *first.start))
            throw Failure(
                formatText("it is cut short, and lacks some of its {} pages", stack.pages()));
    } else if (stack.pages() < found && stack.writer == Writer::Ome) {
        image.notes.emplace_back("The file has several images, and only the first is read.");
    } else if (stack.pages() != found) {
        if (stack.writer == Writer::Ome)
            image.notes.emplace_back("The file is one of a set, and only its own pages are read.");
        stack = {};
        if (found > 1)
            stack.axes = {{"page", "", std::ssize(pages), {}}};
    }
}

void nameSamples(Image& image, const TiffShape& shape, const std::string& metadata) {
    std::vector<std::string>& names = image.channelNames = gdalBandNames(metadata, shape.samples);
    image.hasAlpha = shape.hasAlpha;
    if (canNameChannels(names, shape.samples)) {
        // GDAL marks any fourth band of bytes as alpha, such as the near infrared.
        image.hasAlpha &= names.back() == "alpha" || names.back() == "Alpha";
    } else {
        names = numberedNames("band", shape.samples);
        if (shape.isRgb)
            std::ranges::copy(std::array{"red", "green", "blue"}, names.begin());
        else if (shape.samples == 1 + int(shape.hasAlpha))
            names.front() = "grey";
    }
    if (image.hasAlpha)
        names.back() = "alpha";
}

/// The channels are a page's samples. If it has only one, they run along an axis of the stack.
void arrangeAxes(Image& image, const TiffStack& stack, const TiffShape& shape,
                 const std::string& metadata) {
    std::vector<Axis>& axes = image.axes = stack.axes;
    axes.push_back({"y", "", shape.height, {}});
    axes.push_back({"x", "", shape.width, {}});
    const auto placeOf = [&](const char* name) {
        return int(std::ranges::find(axes, name, &Axis::name) - axes.begin());
    };
    if (shape.samples > 1 || stack.axes.empty()) {
        const char* name = placeOf("channel") < std::ssize(axes) ? "sample" : "channel";
        image.channelAxis = int(shape.isPlanar ? stack.axes.size() : axes.size());
        axes.insert(axes.begin() + image.channelAxis, {name, "", shape.samples, {}});
        nameSamples(image, shape, metadata);
        return;
    }
    for (const char* name : {"z", "page", "time", "channel"}) {
        if (placeOf(name) < std::ssize(axes))
            image.channelAxis = placeOf(name);
    }
    const Axis& channels = axes[image.channelAxis];
    const bool isNamed =
        channels.name == "channel" && canNameChannels(stack.channelNames, channels.length);
    image.channelNames =
        isNamed ? stack.channelNames : numberedNames(channels.name, channels.length);
    // tifffile makes a page of each line of an array whose bands come last.
    if (stack.writer == Writer::Tifffile && axes.size() == 3 && channels.name == "page" &&
        shape.width < shape.height && shape.width != channels.length &&
        (2 * shape.width <= channels.length || shape.height == channels.length)) {
        image.notes.push_back(formatText("The columns are the {} pages. If this is a cube with its "
                                         "{} bands last, choose those ⟦option feature-axis 2⟧.",
                                         channels.length, shape.width));
    }
}

/// `pages` may have only the first.
array::ByteReader readerOfPages(std::shared_ptr<const array::RawFile> file,
                                const std::vector<TiffPage>& pages) {
    std::vector<std::int64_t> starts;
    starts.reserve(pages.size());
    for (const TiffPage& page : pages)
        starts.push_back(page.start.value_or(0));
    if (starts.size() == 1)
        return readerOf(std::move(file), starts[0]);
    return [file = std::move(file), starts, pageBytes = std::int64_t(pages[0].shape.bytes())](
               std::int64_t position, std::span<std::byte> bytes) {
        while (!bytes.empty()) {
            const std::int64_t count =
                std::min(std::ssize(bytes), pageBytes - position % pageBytes);
            file->read(starts[position / pageBytes] + position % pageBytes, bytes.first(count));
            position += count;
            bytes = bytes.subspan(count);
        }
    };
}

void decodePages(const std::string& file, const std::vector<TiffPage>& pages,
                 std::span<std::byte> samples, const Monitor& monitor) {
    const TiffShape& shape = pages[0].shape;
    const std::int64_t lines = TiffFile(file).bandLines(pages[0]);
    std::vector<std::optional<TiffFile>> readers(threadCount());
    array::Tiles({{0, 0}, {std::ssize(pages), shape.height}}, {1, lines}, {0, 0})
        .forEach(threadCount(), monitor, [&](const array::Box& band, int worker) {
            std::optional<TiffFile>& reader = readers[worker];
            (reader ? *reader : reader.emplace(file))
                .decode(pages[band.start[0]], band.start[1], band.size[1],
                        &samples[band.start[0] * std::int64_t(shape.bytes())]);
        });
}

class TiffFormat final : public ImageFormat {
public:
    bool recognises(const std::string& file) const override {
        using namespace std::string_view_literals;
        constexpr std::array marks{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};
        return std::ranges::count(marks, headOf(file, 4)) > 0;
    }

private:
    Image describe(const std::string& file) const override {
        TiffFile tiff(file);
        const std::string description = tiff.description();
        const std::string metadata = tiff.metadata();
        std::vector<TiffPage> pages = tiff.readPages();
        Image image{"TIFF"};
        keepMainPages(pages, image);
        for (const TiffPage& page : pages) {
            if (!page.problem.empty()) {
                image.obstacle = {page.problem, "Save it as a plain TIFF file, or as .npy."};
                return image;
            }
        }
        const TiffShape shape = pages[0].shape;
        auto bytes = std::make_shared<const array::RawFile>(file);
        TiffStack stack = readTiffStack(description, shape);
        fitStack(stack, pages, bytes->size(), image);
        pages.resize(std::min(pages.size(), std::size_t(stack.pages())));
        arrangeAxes(image, stack, shape, metadata);

        image.noData = tiff.noData();
        image.format = shape.format;
        image.orientation = shape.orientation;
        if (std::ranges::all_of(pages, [](const auto& page) { return page.start.has_value(); })) {
            image.format.isSwapped = tiff.isSwapped() && shape.format.bytes > 1;
            image.samples = readerOfPages(std::move(bytes), pages);
        } else {
            image.decode = std::bind_front(decodePages, file, std::move(pages));
        }
        return image;
    }
};

} // namespace
} // namespace image

const FileFormat& tiffFileFormat() {
    static const image::TiffFormat format;
    return format;
}

} // namespace lloydscope
