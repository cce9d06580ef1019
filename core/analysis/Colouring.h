#pragma once

#include "core/data/Annotation.h"
#include "core/data/Monitor.h"

#include <optional>

namespace lloydscope {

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
    /// One per matrix row.
    std::vector<std::uint8_t> shades;
    /// How many rows have each shade.
    std::vector<std::int64_t> counts;
    /// Those that occur: a few in their file's order, many from the commonest down.
    std::vector<std::string> categories;
    std::int64_t otherCategories = 0;
    std::optional<Scale> scale;
};

/// Text gives categories and numbers a scale, which leaves out outliers that would take up most of
/// it. Where `mayBeCodes`, a few distinct integers are categories too. Throws Cancelled.
Colouring colourRows(std::string title, const Annotation& values, bool mayBeCodes,
                     const Monitor& monitor);

} // namespace lloydscope
