#pragma once

#include "core/base/Monitor.h"
#include "core/raster/Colouring.h"

#include <span>

namespace lloydscope {

/// What one pixel shows of its rows that are faded, or of those that are not.
struct PixelTally {
    float rows = 0;
    /// The commonest ink, of equals the lowest, and how many rows have it. On a scale, it is the
    /// mean level of so many rows; without any, the ink of a missing value.
    float ink = 0;
    float votes = 0;
};

/// How many rows of each ink lie in each pixel. The counts are exact, so a row can be taken out
/// again, and the order of the changes does not matter.
class PixelCounts {
public:
    /// Rows to add and to take out. Each thread needs its own.
    class Changes {
    public:
        explicit Changes(std::int64_t pixels) : m_tiles(tilesFor(pixels)) {}

        /// `ink` is a RowPaint::inkOf().
        void note(std::int64_t pixel, int ink, bool isFaded, bool leaves = false) {
            m_tiles[pixel / tilePixels].push_back(std::uint32_t(pixel % tilePixels) << 16 |
                                                  (int(isFaded) * fadedKey + ink) << 1 |
                                                  int(leaves));
        }

    private:
        friend class PixelCounts;
        std::vector<std::vector<std::uint32_t>> m_tiles;
    };

    PixelCounts() = default;
    /// Without any rows. `hasScale` says that the inks are the levels of a colouring's scale.
    PixelCounts(std::int64_t pixels, bool hasFaded, bool hasScale);

    /// Takes in the changes, on all cores, and empties them. After Cancelled the counts are wrong.
    void apply(std::span<Changes> changes, const Monitor& monitor);

    /// One per pixel. There are no faded ones unless that was asked for.
    std::span<const PixelTally> shown() const { return m_shown; }
    std::span<const PixelTally> faded() const { return m_faded; }
    bool hasScale() const { return m_hasScale; }
    /// The distinct pairs of a pixel and an ink. apply() may copy them all.
    std::int64_t size() const;

private:
    /// A tile's changes are sorted within a core's own cache.
    static constexpr int tilePixels = 4096;
    static constexpr int fadedKey = 2 * Palette::size;
    static std::size_t tilesFor(std::int64_t pixels) {
        return (pixels + tilePixels - 1) / tilePixels;
    }

    struct Count {
        std::uint16_t pixel; ///< Within its tile.
        std::uint16_t key;   ///< The ink, plus fadedKey if it is faded.
        std::uint32_t rows;
    };

    void applyToTile(std::size_t tile, std::span<Changes> changes,
                     std::span<std::int64_t> rowsOfKey);
    PixelTally tallyOf(std::span<const Count> counts, bool ofFaded) const;

    /// By pixel.
    std::vector<std::vector<Count>> m_tiles;
    std::vector<PixelTally> m_shown;
    std::vector<PixelTally> m_faded;
    bool m_hasScale = false;
};

} // namespace lloydscope
