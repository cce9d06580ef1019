#include "core/raster/Colouring.h"

#include "core/analysis/RowField.h"
#include "core/analysis/Statistics.h"
#include "core/kmeans/History.h"
#include "core/raster/Geometry.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <set>

namespace lloydscope {
namespace {

/// From the colour-blind-safe sets of Masataka Okabe and Kei Ito, and of Paul Tol.
constexpr std::array<Rgb, 12> firstColours = {0xff0072b2, 0xffe69f00, 0xff009e73, 0xffcc79a7,
                                              0xff56b4e9, 0xffd55e00, 0xff332288, 0xffddcc77,
                                              0xff882255, 0xff99ddcc, 0xff225522, 0xffffaabb};

using Matrix3 = std::array<Vector3, 3>;

Vector3 times(const Matrix3& matrix, const Vector3& vector) {
    return {dot(matrix[0], vector), dot(matrix[1], vector), dot(matrix[2], vector)};
}

int toSrgb(double linear) {
    linear = std::clamp(linear, 0.0, 1.0);
    return int(std::lround(
        255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055)));
}

Vector3 toLinear(Rgb colour) {
    const auto linear = [](int channel) {
        return channel <= 10 ? channel / 255.0 / 12.92
                             : std::pow((channel / 255.0 + 0.055) / 1.055, 2.4);
    };
    return {linear(redOf(colour)), linear(greenOf(colour)), linear(blueOf(colour))};
}

/// Björn Ottosson's Oklab, in which equal steps look equal.
Rgb fromOklab(double lightness, double a, double b) {
    const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return rgb(toSrgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
               toSrgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
               toSrgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s));
}

Vector3 toOklab(const Vector3& linear) {
    constexpr Matrix3 toCones{{{0.4122214708, 0.5363325363, 0.0514459929},
                               {0.2119034982, 0.6806995451, 0.1073969566},
                               {0.0883024619, 0.2817188376, 0.6299787005}}};
    constexpr Matrix3 toLab{{{0.2104542553, 0.7936177850, -0.0040720468},
                             {1.9779984951, -2.4285922050, 0.4505937099},
                             {0.0259040371, 0.7827717662, -0.8086757660}}};
    const Vector3 cones = times(toCones, linear);
    return times(toLab, {std::cbrt(cones[0]), std::cbrt(cones[1]), std::cbrt(cones[2])});
}

/// A colour in Oklab as each of the three readers sees it, by the model of Machado, Oliveira and
/// Fernandes (2009).
Matrix3 sightsOf(Rgb colour) {
    constexpr Matrix3 withoutRed{{{0.152286, 1.052583, -0.204868},
                                  {0.114503, 0.786281, 0.099216},
                                  {-0.003882, -0.048116, 1.051998}}};
    constexpr Matrix3 withoutGreen{{{0.367322, 0.860646, -0.227968},
                                    {0.280085, 0.672501, 0.047413},
                                    {-0.011820, 0.042940, 0.968881}}};
    const Vector3 linear = toLinear(colour);
    return {toOklab(linear), toOklab(times(withoutRed, linear)),
            toOklab(times(withoutGreen, linear))};
}

double distance(const Matrix3& one, const Matrix3& other) {
    double least = 1;
    for (int reader = 0; reader < 3; ++reader) {
        const Vector3 gap = minus(one[reader], other[reader]);
        least = std::min(least, dot(gap, gap));
    }
    return std::sqrt(least);
}

/// Adds each cluster's six nearest to its list, and it to theirs. Of very many wide centroids only
/// the first columns are compared.
void addNeighbours(const Matrix& centroids, std::vector<std::vector<int>>& neighbours,
                   const Monitor& monitor) {
    const int k = int(centroids.rows);
    const int columns = int(std::min<double>(centroids.columns, 1e9 / (1.0 + k) / (1.0 + k)));
    std::vector<std::pair<double, int>> others;
    for (int cluster = 0; cluster < k; ++cluster) {
        monitor.throwIfCancelled();
        others.clear();
        for (int other = 0; other < k; ++other) {
            if (other != cluster)
                others.emplace_back(withPointType(centroids.type,
                                                  [&]<typename T>(T) {
                                                      return squaredDistance(
                                                          centroids.row<T>(cluster),
                                                          centroids.row<T>(other), columns);
                                                  }),
                                    other);
        }
        constexpr int nearest = 6;
        std::ranges::partial_sort(others, others.begin() + nearest);
        for (const auto& [gap, other] : std::span(others).first(nearest)) {
            neighbours[cluster].push_back(other);
            neighbours[other].push_back(cluster);
        }
    }
}

std::vector<Rgb> usualColours() {
    std::vector<Rgb> colours(Palette::size);
    for (int cluster = 0; cluster < Palette::size; ++cluster)
        colours[cluster] = clusterColour(cluster);
    return colours;
}

constexpr std::size_t fewCategories = 16;

/// Integers as text, in rising order; none if there are more than a few distinct ones.
std::optional<Annotation> asCategories(const Annotation& integers) {
    std::set<std::int64_t> distinct;
    for (const std::int64_t value : integers.codes) {
        if (value != Annotation::missing && distinct.insert(value).second &&
            distinct.size() > fewCategories)
            return std::nullopt;
    }
    const std::vector<std::int64_t> rising(distinct.begin(), distinct.end());
    Annotation texts = integers;
    texts.type = Annotation::Type::Text;
    for (const std::int64_t value : rising)
        texts.categories.push_back(std::to_string(value));
    for (std::int64_t& code : texts.codes) {
        if (code != Annotation::missing)
            code = std::ranges::lower_bound(rising, code) - rising.begin();
    }
    return texts;
}

void shadeCategories(const Annotation& texts, Colouring& colouring) {
    std::vector<std::int64_t> rows(texts.categories.size());
    for (const std::int64_t code : texts.codes) {
        if (code != Annotation::missing)
            ++rows[code];
    }
    std::vector<std::size_t> order;
    for (std::size_t code = 0; code < rows.size(); ++code) {
        if (rows[code] > 0)
            order.push_back(code);
    }
    if (order.size() > fewCategories)
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return rows[at]; });

    std::vector<std::uint8_t> shadeOf(rows.size(), Colouring::other);
    for (std::size_t rank = 0; rank < order.size() && rank < Colouring::levels; ++rank) {
        shadeOf[order[rank]] = std::uint8_t(rank);
        colouring.categories.push_back(texts.categories[order[rank]]);
    }
    colouring.otherCategories = std::ssize(order) - std::ssize(colouring.categories);
    for (std::int64_t row = 0; row < texts.size(); ++row) {
        if (texts.codes[row] != Annotation::missing)
            colouring.shades[row] = shadeOf[texts.codes[row]];
    }
}

Colouring::Scale fitScale(const ValueSpread& spread) {
    const double low = spread.quantile(0.005);
    const double high = spread.quantile(0.995);
    const double bulk = high - low;
    const bool clipsLow = bulk > 0 && low - spread.minimum > bulk / 2;
    const bool clipsHigh = bulk > 0 && spread.maximum - high > bulk / 2;
    return {clipsLow ? low : spread.minimum, clipsHigh ? high : spread.maximum, clipsLow, clipsHigh,
            spread.isWhole};
}

void shadeNumbers(const Annotation& numbers, Colouring& colouring, const Monitor& monitor) {
    const ValueSpread spread(numbers);
    if (spread.count == 0)
        return;
    const Colouring::Scale& scale = colouring.scale.emplace(fitScale(spread));
    const double half = scale.high / 2 - scale.low / 2;
    for (std::int64_t row = 0; row < numbers.size(); ++row) {
        if (row % 65'536 == 0)
            monitor.throwIfCancelled();
        if (const double value = numbers.number(row); std::isfinite(value)) {
            const double share = half > 0 ? (value / 2 - scale.low / 2) / half : 0;
            colouring.shades[row] =
                std::uint8_t(std::lround(std::clamp(share, 0.0, 1.0) * (Colouring::levels - 1)));
        }
    }
}

} // namespace

Rgb clusterColour(int cluster) {
    if (cluster < std::ssize(firstColours))
        return firstColours[cluster];
    // Irrational strides never repeat, and spread any run of clusters evenly.
    const auto stride = [cluster](double step) { return std::fmod(cluster * step, 1.0); };
    const double hue = 2 * std::numbers::pi * stride(std::numbers::phi);
    const double lightness = 0.42 + 0.44 * stride(std::numbers::sqrt2);
    const double chroma = 0.09 + 0.075 * stride(std::numbers::sqrt3);
    return fromOklab(lightness, chroma * std::cos(hue), chroma * std::sin(hue));
}

Rgb scaleColour(double share) {
    const double hue = std::lerp(305.0, 98.0, share) * std::numbers::pi / 180;
    // Screens cannot show a strong teal, which lies near the middle.
    const double chroma = 0.085 + 0.27 * (share - 0.45) * (share - 0.45);
    return fromOklab(std::lerp(0.3, 0.87, share), chroma * std::cos(hue), chroma * std::sin(hue));
}

Rgb forDarkPaper(Rgb colour) {
    const Vector3 lab = toOklab(toLinear(colour));
    return fromOklab(0.24 + 0.74 * lab[0], lab[1], lab[2]);
}

double colourDistance(Rgb one, Rgb other) {
    return distance(sightsOf(one), sightsOf(other));
}

Palette::Palette() {
    static const Palette usual(usualColours());
    *this = usual;
}

Palette::Palette(std::vector<Rgb> colours)
    : m_colours(std::make_shared<const std::vector<Rgb>>(std::move(colours))) {}

Palette Palette::apart(const Matrix& centroids, const Monitor& monitor, const Matrix& places) {
    if (!tradesColours(centroids.rows))
        return {};
    const int k = int(centroids.rows);
    // Few clusters also need colours that none of them has.
    const int choices = std::max(k, 128);
    std::vector<std::vector<int>> neighbours(choices);
    addNeighbours(centroids, neighbours, monitor);
    addNeighbours(places, neighbours, monitor);
    std::vector<Rgb> colours = *Palette().m_colours;
    std::vector<Matrix3> sights(choices);
    std::transform(colours.begin(), colours.begin() + choices, sights.begin(), sightsOf);

    // A clash costs the more, the closer the two colours are.
    const auto clashes = [&](int cluster) {
        constexpr double enough = 0.11;
        double cost = 0;
        for (const int other : neighbours[cluster]) {
            const double lack = std::max(0.0, enough - distance(sights[cluster], sights[other]));
            cost += lack * lack * lack;
        }
        return cost;
    };
    std::mt19937 generator(1);
    for (int round = 0; round < 300; ++round) {
        monitor.throwIfCancelled();
        for (int cluster = 0; cluster < k; ++cluster) {
            const double own = clashes(cluster);
            if (own == 0)
                continue;
            const int partner = int(generator() % unsigned(round < 100 ? k : choices));
            const double before = own + clashes(partner);
            std::swap(sights[cluster], sights[partner]);
            if (clashes(cluster) + clashes(partner) < before)
                std::swap(colours[cluster], colours[partner]);
            else
                std::swap(sights[cluster], sights[partner]);
        }
    }
    return Palette(std::move(colours));
}

bool Palette::tradesColours(std::int64_t k) {
    return k > std::ssize(firstColours) && k <= size;
}

Palette Palette::matched(std::span<const std::int32_t> partners, int k) const {
    std::vector<Rgb> colours = *m_colours;
    for (std::size_t cluster = 0; cluster < std::min(partners.size(), colours.size()); ++cluster)
        colours[cluster] = of(partners[cluster] >= 0 ? partners[cluster] : k++);
    return Palette(std::move(colours));
}

Palette Palette::beginningWith(std::span<const Rgb> first) const {
    std::vector<Rgb> colours = *m_colours;
    std::copy_n(first.begin(), std::min(first.size(), colours.size()), colours.begin());
    return Palette(std::move(colours));
}

Palette Palette::forDarkPaper() const {
    std::vector<Rgb> colours(size);
    std::ranges::transform(*m_colours, colours.begin(), lloydscope::forDarkPaper);
    return Palette(std::move(colours));
}

Colouring colourRows(std::string title, const Annotation& values, bool mayBeCodes,
                     const Monitor& monitor) {
    Colouring colouring;
    colouring.title = std::move(title);
    colouring.shades.assign(values.size(), Colouring::missing);
    const std::optional<Annotation> codes = mayBeCodes && values.type == Annotation::Type::Integer
                                                ? asCategories(values)
                                                : std::nullopt;
    if (codes)
        shadeCategories(*codes, colouring);
    else if (values.type == Annotation::Type::Text)
        shadeCategories(values, colouring);
    else
        shadeNumbers(values, colouring, monitor);
    colouring.counts.resize(Colouring::missing + 1);
    for (const std::uint8_t shade : colouring.shades)
        ++colouring.counts[shade];
    return colouring;
}

void RowPaint::setColouring(std::shared_ptr<const Colouring> colouring) {
    m_colouring = std::move(colouring);
    for (int shade = 0; m_colouring && shade < Colouring::levels; ++shade) {
        const Rgb colour = m_colouring->scale ? scaleColour(shade / (Colouring::levels - 1.0))
                           : shade < std::ssize(m_colouring->colours) ? m_colouring->colours[shade]
                                                                      : clusterColour(shade);
        m_shades[shade] = isDark() ? forDarkPaper(colour) : colour;
    }
    m_shades[Colouring::other] = unlabelledColour;
    m_shades[Colouring::missing] = isDark() ? rgb(78, 82, 90) : rgb(200, 200, 200);
}

Rgb RowPaint::faded(Rgb colour) const {
    const int ground = isDark() ? 40 : 238;
    const auto fade = [ground](int channel) { return ground + (channel - ground) / 6; };
    return rgb(fade(redOf(colour)), fade(greenOf(colour)), fade(blueOf(colour)));
}

bool RowPaint::marks(const Move& move) const {
    return !hides(move.to) && !(isFaded(move.row, move.from) && isFaded(move.row, move.to));
}

Rgb RowPaint::ofCentroid(int cluster) const {
    const Rgb colour = m_colouring ? paper : palette.of(cluster);
    return chosen && !hides(*chosen) && cluster != *chosen ? faded(colour) : colour;
}

} // namespace lloydscope
