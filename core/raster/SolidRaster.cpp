#include "core/raster/SolidRaster.h"

#include "core/base/Parallel.h"
#include "core/base/Text.h"

namespace lloydscope {

bool tintsMoves(const Placement& placement, const Moment& moment) {
    return placement.points > dotBudget && moment.moves().size() > mostRings;
}

std::vector<Rgb> solidImage(const DepthMap& depths, std::span<const std::uint8_t> light,
                            const RowPaint& paint, std::span<const std::int32_t> labels,
                            std::span<const Move> tinted) {
    RowMask moved(tinted.empty() ? 0 : std::ssize(labels));
    for (const Move& move : tinted)
        moved.insertIf(paint.marks(move), move.row);

    const Placement& placement = *depths.view().placement;
    std::vector<Rgb> image(depths.view().pixels());
    Workers(0).forEachRange(std::ssize(image), 1 << 15, [&](std::int64_t pixel, std::int64_t end) {
        for (; pixel < end; ++pixel) {
            const std::int64_t point = depths.pointAt(pixel);
            if (point < 0)
                continue;
            const std::int64_t row = placement.row(point);
            const Rgb colour = solidColour(paint, row, labels.empty() ? -1 : labels[row],
                                           !tinted.empty() && moved.contains(row));
            const int lit = light[pixel];
            image[pixel] = rgb(redOf(colour) * lit / 255, greenOf(colour) * lit / 255,
                               blueOf(colour) * lit / 255);
        }
    });
    return image;
}

Rendering SolidRaster::draw(const RenderRequest& request, const Monitor& monitor) {
    const Viewfinder& view = request.view;
    const auto snapshot = request.moment.snapshot(monitor);
    if (!showsSameRows(request)) {
        *this = {};
        // The depths, the discs' centres and the images.
        requireMemory(40.0 * double(view.pixels()),
                      formatText("A picture of {} x {} pixels", view.width, view.height));
        m_depths = std::make_shared<const DepthMap>(
            view, closingDiameter(view, view.placement->points, request.paint.dotScale),
            request.paint, snapshot->labels, monitor);
        m_held = request;
    }
    Rendering rendering;
    rendering.request = request;
    rendering.depths = m_depths;
    if (!request.wantsImage)
        return rendering;
    if (m_light.empty())
        m_light = m_depths->light();
    const bool tints = request.marksMoves && tintsMoves(*view.placement, request.moment);
    rendering.pixels = solidImage(*m_depths, m_light, request.paint, snapshot->labels,
                                  tints ? request.moment.moves() : std::span<const Move>());
    if (tints)
        request.moment.history().release(request.moment.iteration());
    return rendering;
}

bool SolidRaster::showsSameRows(const RenderRequest& request) const {
    const RowPaint& held = m_held.paint;
    const RowPaint& paint = request.paint;
    if (m_held.view != request.view || held.selection != paint.selection ||
        held.dotScale != paint.dotScale)
        return false;
    return (!held.sortsByLabel() && !paint.sortsByLabel()) ||
           (held == paint && m_held.moment == request.moment);
}

} // namespace lloydscope
