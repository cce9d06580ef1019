#include "core/raster/Composite.h"

#include "core/base/Parallel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace lloydscope {
namespace {

/// Calls `work` with a part's number and ranges of its rows. The parts follow from the counts
/// alone, so sums do not depend on the threads.
template <typename Work>
void forRowsInParts(std::int64_t rows, std::int64_t parts, const Monitor& monitor,
                    const Work& work) {
    constexpr std::int64_t step = 1 << 16;
    parallelFor(parts, [&](std::int64_t part) {
        const std::int64_t end = rows * (part + 1) / parts;
        for (std::int64_t first = rows * part / parts; first < end; first += step) {
            monitor.throwIfCancelled();
            work(part, first, std::min(end, first + step));
        }
    });
}

constexpr std::int64_t mostImageParts = 32;

/// Of the finite ones among some values.
struct BandExtent {
    float least = std::numeric_limits<float>::infinity();
    float greatest = -least;
    bool isWhole = true;
    bool hasGaps = false;

    void add(const BandExtent& other) {
        least = std::min(least, other.least);
        greatest = std::max(greatest, other.greatest);
        isWhole &= other.isWhole;
        hasGaps |= other.hasGaps;
    }
};

std::array<BandExtent, 3> extentsOf(std::span<const float> values, const Monitor& monitor) {
    std::vector<std::array<BandExtent, 3>> parts(mostImageParts);
    const auto measure = [&](std::int64_t part, std::int64_t first, std::int64_t end) {
        for (int band = 0; band < 3; ++band) {
            BandExtent extent = parts[part][band];
            for (std::int64_t row = first; row < end; ++row) {
                if (const float value = values[3 * row + band]; std::isfinite(value))
                    extent.add({value, value, value == std::floor(value)});
                else
                    extent.hasGaps = true;
            }
            parts[part][band] = extent;
        }
    };
    forRowsInParts(std::ssize(values) / 3, mostImageParts, monitor, measure);
    std::array<BandExtent, 3> extents;
    for (const auto& part : parts) {
        for (int band = 0; band < 3; ++band)
            extents[band].add(part[band]);
    }
    return extents;
}

/// The value that is white, if the source is a photograph: 1, 255, or the like for more bits.
std::optional<double> whiteOf(const SourceInfo& source, const BandExtent& all) {
    if (!hasColourChannels(source) || all.least < 0 || all.greatest > 65'535 ||
        (all.greatest > 1 && !all.isWhole))
        return std::nullopt;
    const double white =
        all.greatest <= 1 ? 1 : std::max(256U, std::bit_ceil(unsigned(all.greatest) + 1)) - 1;
    // Deep grey images are measurements, and so are dim arrays that do not say what they hold.
    const bool isPhotograph = hasNamedChannels(source) ? source.columns >= 3 || white == 255
                                                       : white <= 255 && all.greatest > white / 4;
    return isPhotograph ? std::optional(white) : std::nullopt;
}

Composite::Stretch stretchOf(std::span<const float> values, int band, const BandExtent& extent) {
    std::vector<float> sample;
    for (const std::int64_t row : sampleRows(std::ssize(values) / 3, 100'000)) {
        if (const float value = values[3 * row + band]; std::isfinite(value))
            sample.push_back(value);
    }
    std::ranges::sort(sample);
    const std::size_t tail = sample.size() / 100;
    if (!sample.empty() && sample[tail] < sample[sample.size() - 1 - tail])
        return {sample[tail], sample[sample.size() - 1 - tail]};
    return {extent.least, extent.greatest};
}

} // namespace

Composite::Composite(const SourceInfo& source, const Bands& bands, Buffer<float> values,
                     const Monitor& monitor)
    : m_bands(bands),
      m_isOfOwnChannels(hasColourChannels(source) && bands == trueColourBands(source)),
      m_values(std::move(values)) {
    const std::array extents = extentsOf(m_values, monitor);
    BandExtent all;
    for (const BandExtent& extent : extents)
        all.add(extent);
    const std::optional<double> white = whiteOf(source, all);
    for (int band = 0; band < 3; ++band) {
        m_names[band] = source.columnName(bands[band]);
        m_stretches[band] = white ? Stretch{0, *white} : stretchOf(m_values, band, extents[band]);
    }

    m_colours.resize(m_values.size() / 3);
    const auto paint = [this](std::int64_t /*part*/, std::int64_t first, std::int64_t end) {
        for (std::int64_t row = first; row < end; ++row)
            m_colours[row] =
                colourOf(m_values[3 * row], m_values[3 * row + 1], m_values[3 * row + 2]);
    };
    forRowsInParts(std::ssize(m_colours), mostImageParts, monitor, paint);
    if (white == 255 && !all.hasGaps)
        m_values = Buffer<float>();
}

Rgb Composite::colourOf(double red, double green, double blue) const {
    const auto level = [](double value, const Stretch& stretch) {
        const double share = (value - stretch.low) / (stretch.high - stretch.low);
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative
        return std::isfinite(share) ? int(255 * std::clamp(share, 0.0, 1.0) + 0.5) : 0;
    };
    return rgb(level(red, m_stretches[0]), level(green, m_stretches[1]),
               level(blue, m_stretches[2]));
}

std::vector<Rgb> Composite::meanColours(std::span<const std::int32_t> labels, int k,
                                        const Monitor& monitor) const {
    struct Sums {
        std::array<double, 3> values{};
        std::array<double, 3> counts{};
    };
    // A part has to have many more rows than clusters to be worth its memory.
    const std::int64_t parts =
        std::clamp<std::int64_t>(std::ssize(labels) / (16 * (k + 4096LL)), 1, mostImageParts);
    std::vector sums(parts, std::vector<Sums>(k));
    const auto add = [&](std::int64_t part, std::int64_t first, std::int64_t end) {
        for (std::int64_t row = first; row < end; ++row) {
            if (labels[row] < 0)
                continue;
            Sums& own = sums[part][labels[row]];
            for (int band = 0; band < 3; ++band) {
                const float value = m_values.empty()
                                        ? float(m_colours[row] >> (16 - 8 * band) & 255)
                                        : m_values[3 * row + band];
                if (std::isfinite(value)) {
                    own.values[band] += value;
                    ++own.counts[band];
                }
            }
        }
    };
    forRowsInParts(std::ssize(labels), parts, monitor, add);

    std::vector<Rgb> colours(k);
    for (int cluster = 0; cluster < k; ++cluster) {
        const auto mean = [&](int band) {
            double sum = 0;
            double count = 0;
            for (const std::vector<Sums>& part : sums) {
                sum += part[cluster].values[band];
                count += part[cluster].counts[band];
            }
            return sum / count;
        };
        colours[cluster] = colourOf(mean(0), mean(1), mean(2));
    }
    return colours;
}

} // namespace lloydscope
