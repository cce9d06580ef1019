#pragma once

#include "core/analysis/Bands.h"
#include "core/base/Memory.h"
#include "core/raster/Colouring.h"

namespace lloydscope {

/// Three bands of a source as a colour for each matrix row. Shared between threads as a constant.
///
/// A photograph keeps its colours. Any other band is stretched from its 1st to its 99th percentile,
/// over all planes. A gap is dark in its band.
class Composite {
public:
    /// `values` has the three for each matrix row, in the source's units. Throws Cancelled or
    /// Error.
    Composite(const SourceInfo& source, const Bands& bands, Buffer<float> values,
              const Monitor& monitor);

    const Bands& bands() const { return m_bands; }
    const std::array<std::string, 3>& names() const { return m_names; }
    /// Whether these are the source's own colour channels in their places, which need no legend.
    bool isOfOwnChannels() const { return m_isOfOwnChannels; }

    Rgb colour(std::int64_t row) const { return m_colours[row]; }
    /// The colour of each cluster's mean of the three bands. `labels` has one per matrix row, below
    /// `k` or -1. Throws Cancelled.
    std::vector<Rgb> meanColours(std::span<const std::int32_t> labels, int k,
                                 const Monitor& monitor) const;

    /// The values of a band that become 0 and 255.
    struct Stretch {
        double low = 0;
        double high = 255;
    };

private:
    Rgb colourOf(double red, double green, double blue) const;

    Bands m_bands;
    std::array<std::string, 3> m_names;
    bool m_isOfOwnChannels;
    std::array<Stretch, 3> m_stretches;
    Buffer<Rgb> m_colours;
    /// Empty where the colours' channels are the very values.
    Buffer<float> m_values;
};

} // namespace lloydscope
