#include "core/analysis/Shading.h"

#include <tbb/parallel_for.h>

#include <cmath>

namespace lloydscope {
namespace {

using Bins = std::span<const PixelSums<std::int64_t>>;

/// What the discs that reach a pixel add up to.
struct Cover : PixelSums<float> {
    float moved = 0;
};

/// How much of a pixel, at some offset, a point's disc covers.
struct Tap {
    int right;
    int down;
    float weight;
};

std::vector<Tap> discOf(double diameter) {
    if (diameter < 1.3)
        return {{0, 0, 1}};
    std::vector<Tap> taps;
    const int reach = int(std::lround(diameter / 2));
    for (int down = -reach; down <= reach; ++down) {
        for (int right = -reach; right <= reach; ++right) {
            if (const double cover = diameter / 2 + 0.5 - std::hypot(right, down); cover > 0.05)
                taps.push_back({right, down, float(std::min(cover, 1.0))});
        }
    }
    return taps;
}

/// Opacity grows with the logarithm of the count, and is full for the densest twentieth of the
/// pixels. A lone point never falls below a quarter.
class Density {
public:
    Density(Bins bins, const std::vector<Tap>& disc) {
        std::vector<std::int64_t> counts;
        for (std::size_t pixel = 0; pixel < bins.size(); pixel += 13) {
            if (bins[pixel].count > 0)
                counts.push_back(bins[pixel].count);
        }
        if (counts.empty())
            return;
        const auto dense = counts.begin() + std::ssize(counts) * 19 / 20;
        std::ranges::nth_element(counts, dense);
        double area = 0;
        for (const Tap& tap : disc)
            area += tap.weight;
        const double full = std::log(std::max(1.0, double(*dense - 1) * area));
        m_least = float(std::max(0.25, 1 - 0.16 * full));
        m_slope = full > 0 ? float((1 - m_least) / full) : 0;
    }

    float opacity(float count) const {
        return count <= 1 ? count * m_least : std::min(1.0F, m_least + m_slope * std::log(count));
    }

private:
    float m_least = 1;
    float m_slope = 0;
};

void coverLine(Bins bins, std::span<const std::int32_t> moved, const std::vector<Tap>& disc, int y,
               std::span<Cover> line) {
    const int width = int(line.size());
    std::ranges::fill(line, Cover());
    for (const Tap& tap : disc) {
        const std::int64_t start = std::int64_t(y + tap.down) * width;
        if (start < 0 || start >= std::ssize(bins))
            continue;
        for (int x = std::max(0, tap.right); x < std::min(width, width + tap.right); ++x) {
            const auto& sums = bins[start + x];
            if (sums.count == 0)
                continue;
            Cover& cover = line[x - tap.right];
            cover.count += tap.weight * float(sums.count);
            cover.red += tap.weight * float(sums.red);
            cover.green += tap.weight * float(sums.green);
            cover.blue += tap.weight * float(sums.blue);
            cover.moved += moved.empty() ? 0 : tap.weight * float(moved[start + x]);
        }
    }
}

int rounded(float channel) {
    return int(channel + 0.5F); // NOLINT(bugprone-incorrect-roundings): never negative
}

Rgb meanOf(const Cover& cover) {
    return rgb(rounded(cover.red / cover.count), rounded(cover.green / cover.count),
               rounded(cover.blue / cover.count));
}

Rgb mix(Rgb one, Rgb other, float share, float opacity) {
    const auto channel = [&](int (*of)(Rgb)) {
        return rounded(float(of(one)) + share * float(of(other) - of(one)));
    };
    return rgb(channel(redOf), channel(greenOf), channel(blueOf), rounded(255 * opacity));
}

} // namespace

std::vector<Rgb> shade(Bins bins, std::span<const std::int32_t> moved, int width, int height,
                       double diameter, const RowPaint& paint) {
    const std::size_t pixels = std::size_t(width) * height;
    const Bins front = bins.first(pixels);
    const Bins back = bins.subspan(pixels);
    const std::vector<Tap> disc = discOf(diameter);
    const Density frontDensity(front, disc);
    std::vector<Rgb> image(pixels);
    tbb::parallel_for(tbb::blocked_range(0, height), [&](const tbb::blocked_range<int>& lines) {
        std::vector<Cover> shown(width);
        std::vector<Cover> faded(width);
        for (int y = lines.begin(); y < lines.end(); ++y) {
            coverLine(front, moved, disc, y, shown);
            if (!back.empty())
                coverLine(back, {}, disc, y, faded);
            for (int x = 0; x < width; ++x) {
                Rgb& pixel = image[std::size_t(y) * width + x];
                const Cover& cover = shown[x];
                const float opacity = frontDensity.opacity(cover.count);
                if (opacity > 0) {
                    const float share = std::min(1.0F, cover.moved / cover.count);
                    pixel = mix(meanOf(cover), paint.ink, 0.5F * std::sqrt(share), opacity);
                }
                if (const float under = std::min(1.0F, faded[x].count); under > 0) {
                    const float both = opacity + under * (1 - opacity);
                    pixel = mix(paint.faded(meanOf(faded[x])), pixel, opacity / both, both);
                }
            }
        }
    });
    return image;
}

} // namespace lloydscope
