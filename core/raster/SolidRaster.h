#pragma once

#include "core/raster/DepthMap.h"

namespace lloydscope {

/// Whether a moment has so many moves that a solid view of these points tints them.
bool tintsMoves(const Placement& placement, const Moment& moment);

/// The colour of a row in a solid view, before any light.
inline Rgb solidColour(const RowPaint& paint, std::int64_t row, int label, bool isTinted) {
    return isTinted ? blend(paint.full(row, label), paint.ink, 0.45F) : paint.shown(row, label);
}

/// Each pixel in its point's colour and its `light`, as Rendering::pixels. `labels` has one per
/// matrix row, or none.
std::vector<Rgb> solidImage(const DepthMap& depths, std::span<const std::uint8_t> light,
                            const RowPaint& paint, std::span<const std::int32_t> labels,
                            std::span<const Move> tinted = {});

/// Draws all points of a solid view. It keeps their depths, so another iteration or other colours
/// cost only the pixels, unless they hide or fade other rows. One thread at a time may use it.
class SolidRaster {
public:
    /// Throws Cancelled or Error.
    Rendering draw(const RenderRequest& request, const Monitor& monitor);

private:
    bool showsSameRows(const RenderRequest& request) const;

    /// What the depths are of.
    RenderRequest m_held;
    std::shared_ptr<const DepthMap> m_depths;
    Buffer<std::uint8_t> m_light;
};

} // namespace lloydscope
