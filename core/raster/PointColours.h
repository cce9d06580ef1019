#pragma once

#include "core/base/Memory.h"
#include "core/raster/Rendering.h"

namespace lloydscope {

/// A colour for each point of a placement, for a graphics card that keeps them all. Another
/// iteration changes only the points that have moved. One thread at a time may use it.
class PointColours {
public:
    /// A colour's alpha says how its point is drawn.
    enum Alpha : std::uint8_t { Hidden = 0, Faded = 128, Shown = 255 };

    struct Range {
        std::int64_t first;
        std::int64_t end;
    };

    /// `snapshot` is of the request's run, perhaps beyond the end of its history, or has no labels.
    /// Returns the points that may have changed, in rising order and in whole pages of memory.
    std::vector<Range> update(const RenderRequest& request, const Snapshot& snapshot);
    std::span<const Rgb> colours() const { return m_colours; }

private:
    bool canFollow(const RenderRequest& request, const Snapshot& snapshot) const;

    RenderRequest m_held;
    /// That of the labels that the colours show, and that whose moves they tint; or 0.
    int m_iteration = 0;
    int m_tinted = 0;
    Buffer<Rgb> m_colours;
};

} // namespace lloydscope
