#pragma once

#include "core/analysis/RowMask.h"
#include "core/base/Monitor.h"
#include "core/matrix/Annotation.h"
#include "core/matrix/Matrix.h"

#include <array>
#include <memory>
#include <optional>
#include <vector>

namespace lloydscope {

struct Move;

/// 0xAARRGGBB, as Qt has it.
using Rgb = std::uint32_t;

constexpr int redOf(Rgb colour) {
    return int(colour >> 16 & 255);
}
constexpr int greenOf(Rgb colour) {
    return int(colour >> 8 & 255);
}
constexpr int blueOf(Rgb colour) {
    return int(colour & 255);
}
constexpr Rgb rgb(int red, int green, int blue, int alpha = 255) {
    return Rgb(alpha) << 24 | Rgb(red) << 16 | Rgb(green) << 8 | Rgb(blue);
}

/// `share` of the way from one colour to the other.
constexpr Rgb blend(Rgb one, Rgb other, float share, int alpha = 255) {
    const auto channel = [&](int (*of)(Rgb)) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative
        return int(float(of(one)) + share * float(of(other) - of(one)) + 0.5F);
    };
    return rgb(channel(redOf), channel(greenOf), channel(blueOf), alpha);
}

/// The colour of rows that have no label yet.
constexpr Rgb unlabelledColour = rgb(132, 143, 160);

/// The colour of a cluster or a category, unless a palette has traded it. The first twelve stay
/// apart under red-green colour blindness.
Rgb clusterColour(int cluster);

/// From dark violet at 0 through blue and green to yellow at 1, in even steps of lightness.
Rgb scaleColour(double share);

/// Lightened, the darkest most, so that it shows on a dark ground.
Rgb forDarkPaper(Rgb colour);

/// How far apart two colours look to whoever tells them apart worst, of a reader with full colour
/// vision, one without red cones and one without green cones. Black to white is 1.
double colourDistance(Rgb one, Rgb other);

/// A colour for every cluster. Its colours are shared, so a copy is cheap.
class Palette {
public:
    /// Beyond this many clusters, colours repeat.
    static constexpr int size = 4096;

    /// With clusterColour().
    Palette();
    /// Trades colours between clusters until those of neighbours differ for every reader:
    /// neighbours by their centroids, and by their `places` in a picture if there are any. Throws
    /// Cancelled.
    static Palette apart(const Matrix& centroids, const Monitor& monitor,
                         const Matrix& places = {});
    /// Whether apart() does anything for so many clusters.
    static bool tradesColours(std::int64_t k);
    Palette forDarkPaper() const;
    /// With these colours for its first clusters.
    Palette beginningWith(std::span<const Rgb> first) const;
    /// For other clusters, each of which has a partner among this one's `k`, or -1. They take their
    /// partners' colours, and the rest take those that follow the `k`.
    Palette matched(std::span<const std::int32_t> partners, int k) const;

    Rgb of(int cluster) const { return (*m_colours)[unsigned(cluster) % size]; }
    /// Whether one is a copy of the other.
    bool operator==(const Palette&) const = default;

private:
    explicit Palette(std::vector<Rgb> colours);

    std::shared_ptr<const std::vector<Rgb>> m_colours;
};

/// A shade for every row, and what the shades mean. Their colours are up to the view.
/// Shared between threads as a constant.
struct Colouring {
    /// The shades below this are the categories, or the levels of the scale from low to high.
    static constexpr std::uint8_t levels = 254;
    /// Shared by the rarest categories, where there are more than levels.
    static constexpr std::uint8_t other = 254;
    static constexpr std::uint8_t missing = 255;

    struct Scale {
        double low = 0;
        double high = 0;
        /// Whether some values lie beyond an end, and have its shade.
        bool clipsLow = false;
        bool clipsHigh = false;
        bool isWhole = false;
    };

    std::string title;
    /// What the values have been through, as in "normalize, log1p"; empty if they are as named.
    std::string steps;
    /// Whether it shows where a gene is, which the chosen cluster must not hide.
    bool isOfGene = false;
    /// One per matrix row.
    std::vector<std::uint8_t> shades;
    /// How many rows have each shade.
    std::vector<std::int64_t> counts;
    /// Those that occur: a few in their file's order, many from the commonest down.
    std::vector<std::string> categories;
    /// One for each of those, where they have colours of their own; else empty.
    std::vector<Rgb> colours;
    std::int64_t otherCategories = 0;
    std::optional<Scale> scale;
};

/// Text gives categories and numbers a scale, which leaves out outliers that would take up most of
/// it. Where `mayBeCodes`, a few distinct integers are categories too. Throws Cancelled.
Colouring colourRows(std::string title, const Annotation& values, bool mayBeCodes,
                     const Monitor& monitor);

/// Gives each matrix row its colour: its shade's if there is a colouring, else its cluster's.
/// A label of -1 stands for no cluster yet. A copy may go to another thread.
struct RowPaint {
    Palette palette;
    /// What lies behind the rows, and what marks them.
    Rgb paper = rgb(255, 255, 255);
    Rgb ink = rgb(0, 0, 0);
    /// A row is faded if it is in another cluster than the chosen one, or outside the selection.
    std::optional<int> chosen;
    std::shared_ptr<const RowMask> selection;

    /// Whether each cluster is hidden, with all its rows; null if none is.
    std::shared_ptr<const std::vector<bool>> hidden;

    /// Multiplies the diameter that suits the number of dots.
    double dotScale = 1;

    /// May be null. Set the paper first.
    void setColouring(std::shared_ptr<const Colouring> colouring);
    const std::shared_ptr<const Colouring>& colouring() const { return m_colouring; }

    bool isDark() const { return greenOf(paper) < 128; }
    Rgb ofShade(std::uint8_t shade) const { return m_shades[shade]; }
    /// Holds until the next colouring is set.
    void setShade(std::uint8_t shade, Rgb colour) { m_shades[shade] = colour; }
    /// Rows of one ink have one colour. It is a shade, or a place in the palette or just after it.
    int inkOf(std::int64_t row, int label) const {
        if (m_colouring)
            return m_colouring->shades[row];
        return label < 0 ? Palette::size : label % Palette::size;
    }
    Rgb ofInk(int number) const {
        if (m_colouring)
            return m_shades[number];
        return number == Palette::size ? unlabelledColour : palette.of(number);
    }
    Rgb full(std::int64_t row, int label) const { return ofInk(inkOf(row, label)); }
    bool hides(int label) const {
        return hidden && std::size_t(label) < hidden->size() && (*hidden)[label];
    }
    bool fadesOtherClusters() const {
        return chosen && !hides(*chosen) && !(m_colouring && m_colouring->isOfGene);
    }
    /// Whether a row's label decides more than its colour.
    bool sortsByLabel() const { return hidden || fadesOtherClusters(); }
    bool fadesAny() const { return fadesOtherClusters() || selection; }
    bool isFaded(std::int64_t row, int label) const {
        // Neither test branches on the row, as rows come in random order.
        const int isOther = fadesOtherClusters() ? int(label != chosen) & int(label >= 0) : 0;
        return (isOther | (selection ? int(!selection->contains(row)) : 0)) != 0;
    }
    Rgb faded(Rgb colour) const;
    Rgb shown(std::int64_t row, int label) const {
        if (hides(label))
            return paper;
        return isFaded(row, label) ? faded(full(row, label)) : full(row, label);
    }
    /// Whether a row that has moved gets a mark.
    bool marks(const Move& move) const;
    /// Under a colouring it is the paper's, since a cluster's colour would pass for a shade.
    Rgb ofCentroid(int cluster) const;

    bool operator==(const RowPaint&) const = default;

private:
    std::shared_ptr<const Colouring> m_colouring;
    std::array<Rgb, 256> m_shades{};
};

} // namespace lloydscope
