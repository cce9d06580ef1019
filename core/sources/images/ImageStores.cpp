#include "core/sources/images/ImageStores.h"

#include "core/base/Memory.h"
#include "core/base/Parallel.h"

#include <tbb/collaborative_call_once.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace lloydscope::image {
namespace {

using array::Box;
using array::Extent;
using array::Store;
using array::Target;

/// Cuts a box into tiles of a few megabytes, each with all that the box has of its channels.
array::Tiles tilesOf(const Box& box, int channelAxis) {
    Extent cell = box.size;
    std::int64_t pixels = (1 << 19) / box.size[channelAxis];
    for (int axis = int(cell.size()) - 1; axis >= 0; --axis) {
        if (axis != channelAxis) {
            cell[axis] = std::clamp<std::int64_t>(pixels, 1, box.size[axis]);
            pixels /= cell[axis];
        }
    }
    return {box, cell, box.start};
}

/// Where the samples lie that are seen at each position.
struct View {
    explicit View(const Image& image)
        : extent(image.extent()), strides(array::packedStrides(extent, image.format.bytes)) {
        const auto axisCalled = [&](const char* name) {
            return std::ranges::find(image.axes, name, &Axis::name) - image.axes.begin();
        };
        const auto flip = [&](std::int64_t axis) {
            start += (extent[axis] - 1) * strides[axis];
            strides[axis] = -strides[axis];
        };
        const std::int64_t y = axisCalled("y");
        const std::int64_t x = axisCalled("x");
        if (image.orientation > 4) {
            std::swap(extent[y], extent[x]);
            std::swap(strides[y], strides[x]);
        }
        const int flips = (image.orientation - 1) % 4;
        if (flips == 1 || flips == 2)
            flip(x);
        if (flips == 2 || flips == 3)
            flip(y);
    }

    Extent extent;
    Extent strides; ///< In bytes, as is the start.
    std::int64_t start = 0;
};

class DecodedStore final : public Store {
public:
    DecodedStore(const Image& image, View view, std::string title, const Monitor& monitor)
        : Store(array::Element{image.format, image.format.bytes}.facts(
              view.extent, Extent(view.extent.size(), 1))),
          m_view(std::move(view)),
          m_format(image.format),
          m_channelAxis(image.channelAxis),
          m_decode(image.decode),
          m_title(std::move(title)),
          m_monitor(monitor) {}

    void read(const Box& box, const Target& target) override {
        tbb::collaborative_call_once(m_decoded, [this] {
            const Extent& extent = m_view.extent;
            const std::int64_t bytes = extent[0] * array::packedStrides(extent, m_format.bytes)[0];
            requireMemory(double(bytes), "Decoding " + m_title);
            m_samples.resize(bytes);
            m_decode(m_samples, m_monitor);
        });
        const Extent origin(box.start.size(), 0);
        tilesOf(box, m_channelAxis).forEach(threadCount(), m_monitor, [&](const Box& tile, int) {
            const std::int64_t first =
                m_view.start + array::distance(origin, tile.start, m_view.strides);
            convert(m_format, &m_samples[first], m_view.strides, tile.size,
                    target.within(box, tile));
        });
    }
    bool isConcurrent() const override { return true; }

private:
    View m_view;
    array::NumberFormat m_format;
    int m_channelAxis;
    Decoder m_decode;
    std::string m_title;
    const Monitor& m_monitor;
    tbb::collaborative_once_flag m_decoded;
    Buffer<std::byte> m_samples;
};

/// Tells an image's no-data value, which its header gives as text.
class NoData {
public:
    explicit NoData(const Image& image) : m_value(image.noData.value_or(NAN)) {
        // Programs round the extremes of the float types to six digits.
        if (std::abs(m_value) > 1e38) {
            m_tolerance = std::isfinite(m_value) ? 1e-5 * std::abs(m_value) : 0;
        } else if (!image.format.isInteger() && image.format.bytes < 8) {
            const auto type = image.format.bytes == 2 ? ElementType::Float16 : ElementType::Float32;
            m_value = HostMatrix(Matrix{&m_value, 1, 1}, type).view().at(0, 0);
        }
    }

    bool operator()(double value) const { return std::abs(value - m_value) <= m_tolerance; }

private:
    double m_value;
    double m_tolerance = 0;
};

Store::Facts withoutLongIntegers(Store::Facts facts) {
    facts.hasLongIntegers = false;
    return facts;
}

class GapStore final : public Store {
public:
    GapStore(std::unique_ptr<Store> samples, const Image& image, const Monitor& monitor)
        : Store(withoutLongIntegers(samples->facts())),
          m_samples(std::move(samples)),
          m_channelAxis(image.channelAxis),
          m_hasAlpha(image.hasAlpha),
          m_isNoData(image),
          m_marksWholePixels(image.noData == 0 || image.format.bytes == 1),
          m_monitor(monitor) {}

    void read(const Box& box, const Target& target) override {
        tbb::collaborative_call_once(m_surveyed, [this] { m_hasAlpha = m_hasAlpha && isSeen(); });
        Box wide = box;
        if (m_hasAlpha || m_marksWholePixels) {
            wide.start[m_channelAxis] = 0;
            wide.size[m_channelAxis] = facts().extent[m_channelAxis];
        }
        tilesOf(wide, m_channelAxis).forEach(threadCount(), m_monitor, [&](Box tile, int) {
            Buffer<double> values = pixelsOf(tile);
            const std::int64_t channels = tile.size[m_channelAxis];
            for (std::int64_t first = 0; first < std::ssize(values); first += channels)
                markGaps(std::span(values).subspan(first, channels));

            const Extent strides = pixelStrides(tile, sizeof(double));
            const double* wanted = &values[box.start[m_channelAxis] - wide.start[m_channelAxis]];
            tile.start[m_channelAxis] = box.start[m_channelAxis];
            tile.size[m_channelAxis] = box.size[m_channelAxis];
            convert(array::NumberFormat(), reinterpret_cast<const std::byte*>(wanted), strides,
                    tile.size, target.within(box, tile));
        });
    }
    bool isConcurrent() const override { return true; }

private:
    /// Of values that lie pixel by pixel.
    Extent pixelStrides(const Box& box, std::int64_t step) const {
        Extent pixels = box.size;
        pixels[m_channelAxis] = 1;
        Extent strides = array::packedStrides(pixels, step * box.size[m_channelAxis]);
        strides[m_channelAxis] = step;
        return strides;
    }

    Buffer<double> pixelsOf(const Box& box) const {
        Buffer<double> values(box.size[0] * array::packedStrides(box.size)[0]);
        m_samples->read(box, {values.data(), pixelStrides(box, 1)});
        return values;
    }

    /// Some programs write an alpha channel that they do not use, and leave it all 0.
    bool isSeen() const {
        Box alpha{Extent(facts().extent.size(), 0), facts().extent};
        alpha.start[m_channelAxis] = std::exchange(alpha.size[m_channelAxis], 1) - 1;
        const array::Tiles tiles = tilesOf(alpha, m_channelAxis);
        for (std::int64_t index = 0; index < tiles.count(); ++index) {
            if (std::ranges::any_of(pixelsOf(tiles[index]), [](double value) { return value > 0; }))
                return true;
        }
        return false;
    }

    void markGaps(std::span<double> pixel) const {
        if (m_hasAlpha && pixel.back() == 0)
            std::ranges::fill(pixel, NAN);
        else if (!m_marksWholePixels || std::ranges::all_of(pixel, m_isNoData))
            std::ranges::replace_if(pixel, m_isNoData, double(NAN));
    }

    std::unique_ptr<Store> m_samples; ///< It is concurrent.
    int m_channelAxis;
    bool m_hasAlpha;
    NoData m_isNoData;
    /// 0 and any byte also occur in single channels of real pixels, such as the blue of a yellow.
    bool m_marksWholePixels;
    const Monitor& m_monitor;
    tbb::collaborative_once_flag m_surveyed;
};

} // namespace

std::unique_ptr<Store> openDecodedStore(const Image& image, std::string title,
                                        const Monitor& monitor) {
    return std::make_unique<DecodedStore>(image, View(image), std::move(title), monitor);
}

std::unique_ptr<Store> withGaps(std::unique_ptr<Store> samples, const Image& image,
                                const Monitor& monitor) {
    return std::make_unique<GapStore>(std::move(samples), image, monitor);
}

} // namespace lloydscope::image
