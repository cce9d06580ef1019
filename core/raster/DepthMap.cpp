#include "core/raster/DepthMap.h"

#include "core/base/Parallel.h"

#include <atomic>
#include <utility>

namespace lloydscope {
namespace {

/// Threads take this many lines of pixels at a time.
constexpr int bandLines = 32;

} // namespace

EyeDome::EyeDome(const Viewfinder& view, double diameter)
    : distance(int(std::lround(std::max(2 * view.pixelRatio, diameter / 2 + 1)))),
      halfDepth(float(double(halfSlope) * distance * view.map.depthOfPixel())) {}

double closingDiameter(const Viewfinder& view, std::int64_t points, double dotScale) {
    const Box& box = view.placement->box;
    const double scale = magnitude(view.map.downward);
    double surface = 0;
    for (int axis = 0; axis < 3; ++axis)
        surface += (box.side(axis) * scale) * (box.side((axis + 1) % 3) * scale);
    // Where discs cover a surface five times over at random, under 1 % of it stays open.
    const double diameter =
        std::sqrt(5 * surface / (0.785 * double(std::max<std::int64_t>(points, 1))));
    return std::min(diameter, 8 * view.pixelRatio) * dotScale;
}

DepthMap::DepthMap(Viewfinder view, double diameter)
    : m_view(std::move(view)), m_diameter(diameter), m_keys(m_view.pixels()) {
    std::ranges::fill(m_keys, noKey);
}

DepthMap::DepthMap(const Viewfinder& view, double diameter, const RowPaint& paint,
                   std::span<const std::int32_t> labels, const Monitor& monitor)
    : DepthMap(view, diameter) {
    constexpr std::int64_t block = 1024;
    const Placement& placement = *view.placement;
    const bool sorts = paint.hidden || paint.fadesAny();
    const auto addPoints = [&](std::int64_t first, std::int64_t end) {
        monitor.throwIfCancelled();
        std::array<double, block> x{};
        std::array<double, block> y{};
        std::array<float, block> depths{};
        std::array<std::int64_t, block> pixels{};
        for (; first < end; first += block) {
            const auto count = std::size_t(std::min(block, end - first));
            placement.toScreen(view.map, first, {x.data(), count}, {y.data(), count}, depths);
            for (std::size_t index = 0; index < count; ++index) {
                pixels[index] = view.pixelAt(x[index], y[index]);
                __builtin_prefetch(m_keys.data() + std::max<std::int64_t>(pixels[index], 0));
            }
            for (std::size_t index = 0; index < count; ++index) {
                if (pixels[index] < 0)
                    continue;
                const std::int64_t point = first + std::int64_t(index);
                const std::int64_t row = sorts ? placement.row(point) : 0;
                const int label = sorts && !labels.empty() ? labels[row] : -1;
                if (!sorts)
                    add(pixels[index], depths[index], point);
                else if (!paint.hides(label))
                    add(pixels[index], depthOf(depths[index], paint.isFaded(row, label)), point);
            }
        }
    };
    Workers(0).forEachRange(placement.points, 64 * block, addPoints);
    spread();
}

DepthMap::DepthMap(const Viewfinder& view, double diameter, std::span<const Spot> spots)
    : DepthMap(view, diameter) {
    for (const auto& [point, centre, depth] : spots) {
        if (const std::int64_t pixel = view.pixelAt(centre[0], centre[1]); pixel >= 0)
            add(pixel, depth, point);
    }
    spread();
}

void DepthMap::add(std::int64_t pixel, float depth, std::int64_t point) {
    const auto step = std::int32_t(std::min(depth * depthSteps, depthSteps - 2));
    const std::uint64_t key = std::uint64_t(step) << pointBits | std::uint64_t(point);
    const std::atomic_ref held(m_keys[pixel]);
    std::uint64_t seen = held.load(std::memory_order_relaxed);
    while (key < seen && !held.compare_exchange_weak(seen, key, std::memory_order_relaxed)) {
    }
}

void DepthMap::spread() {
    const double radius = m_diameter / 2 + 0.5;
    const int reach = int(radius);
    if (reach == 0)
        return;
    std::vector<int> halfWidths(reach + 1);
    for (int down = 0; down <= reach; ++down)
        halfWidths[down] = int(std::sqrt(radius * radius - down * down));

    const int width = m_view.width;
    const int height = m_view.height;
    std::vector<std::vector<std::pair<int, std::uint64_t>>> centres(height);
    Workers workers(0);
    workers.forEachRange(height, bandLines, [&](std::int64_t top, std::int64_t bottom) {
        for (std::int64_t y = top; y < bottom; ++y) {
            for (int x = 0; x < width; ++x) {
                if (const std::uint64_t key = m_keys[y * width + x]; key != noKey)
                    centres[y].emplace_back(x, key);
            }
        }
    });
    workers.forEachRange(height, bandLines, [&](std::int64_t top, std::int64_t bottom) {
        for (int y = int(top); y < bottom; ++y) {
            std::uint64_t* line = &m_keys[std::size_t(y) * width];
            for (int from = std::max(0, y - reach); from < std::min(height, y + reach + 1);
                 ++from) {
                const int half = halfWidths[std::abs(from - y)];
                for (const auto& [centre, key] : centres[from]) {
                    const int end = std::min(width, centre + half + 1);
                    for (int x = std::max(0, centre - half); x < end; ++x)
                        line[x] = std::min(line[x], key);
                }
            }
        }
    });
}

Buffer<std::uint8_t> DepthMap::light() const {
    const EyeDome dome(m_view, m_diameter);
    const int straight = dome.distance;
    const int slanted = dome.slanted();
    const std::array<std::pair<int, int>, 8> ring{{{straight, 0},
                                                   {-straight, 0},
                                                   {0, straight},
                                                   {0, -straight},
                                                   {slanted, slanted},
                                                   {-slanted, slanted},
                                                   {slanted, -slanted},
                                                   {-slanted, -slanted}}};
    const int width = m_view.width;
    const int height = m_view.height;
    Buffer<std::uint8_t> light(m_view.pixels());
    Workers(0).forEachRange(height, bandLines, [&](std::int64_t top, std::int64_t bottom) {
        for (int y = int(top); y < bottom; ++y) {
            for (int x = 0; x < width; ++x) {
                const std::int64_t pixel = std::int64_t(y) * width + x;
                light[pixel] = 255;
                if (m_keys[pixel] == noKey)
                    continue;
                const float depth = depthAt(pixel);
                std::array<float, ring.size()> shadows{};
                std::ranges::transform(ring, shadows.begin(), [&](std::pair<int, int> step) {
                    return depthAt(std::int64_t(std::clamp(y + step.second, 0, height - 1)) *
                                       width +
                                   std::clamp(x + step.first, 0, width - 1));
                });
                for (float& shadow : shadows) {
                    const float behind = (depth - shadow + std::abs(depth - shadow)) / 2;
                    shadow = behind / (behind + dome.halfDepth);
                }
                const float shadow = std::accumulate(shadows.begin(), shadows.end(), 0.0F) / 8;
                light[pixel] = std::uint8_t(255 * (1 - EyeDome::strength * shadow));
            }
        }
    });
    return light;
}

} // namespace lloydscope
