#include "core/raster/PointColours.h"

#include "core/base/Parallel.h"
#include "core/raster/SolidRaster.h"

namespace lloydscope {
namespace {

constexpr std::int64_t pagePoints = 1024;

std::vector<PointColours::Range> rangesOf(const std::vector<bool>& pages, std::int64_t points) {
    std::vector<PointColours::Range> ranges;
    for (std::int64_t page = 0; page < std::ssize(pages); ++page) {
        if (!pages[page])
            continue;
        if (page == 0 || !pages[page - 1])
            ranges.push_back({page * pagePoints, 0});
        ranges.back().end = std::min(points, (page + 1) * pagePoints);
    }
    return ranges;
}

} // namespace

std::vector<PointColours::Range> PointColours::update(const RenderRequest& request,
                                                      const Snapshot& snapshot) {
    const Placement& placement = *request.view.placement;
    const RowPaint& paint = request.paint;
    const History& history = request.moment.history();
    const std::span labels(snapshot.labels);
    const auto colour = [&](std::int64_t point, std::int64_t row, bool isTinted) {
        const int label = labels.empty() ? -1 : labels[row];
        const Alpha alpha = paint.hides(label) ? Hidden : paint.isFaded(row, label) ? Faded : Shown;
        m_colours[point] = (solidColour(paint, row, label, isTinted) & 0xffffff) | Rgb(alpha) << 24;
    };
    const bool tints = request.marksMoves && snapshot.iteration == request.moment.iteration() &&
                       tintsMoves(placement, request.moment);
    const int tinted = tints ? snapshot.iteration : 0;
    const bool follows = canFollow(request, snapshot);
    if (follows && snapshot.iteration == m_iteration && tinted == m_tinted)
        return {};

    std::vector<bool> pages((placement.points + pagePoints - 1) / pagePoints, !follows);
    const auto colourMoves = [&](int iteration, bool areTinted) {
        for (const Move& move : history.step(iteration).moves) {
            if (const std::int64_t point = placement.point(move.row); point >= 0) {
                colour(point, move.row, areTinted && paint.marks(move));
                pages[point / pagePoints] = true;
            }
        }
        history.release(iteration);
    };
    if (follows) {
        if (m_tinted > 0)
            colourMoves(m_tinted, false);
        const auto [earlier, later] = std::minmax(m_iteration, snapshot.iteration);
        for (int iteration = earlier + 1; iteration <= later; ++iteration)
            colourMoves(iteration, false);
    } else {
        m_colours.resize(placement.points);
        Workers(0).forEachRange(placement.points, 1 << 16,
                                [&](std::int64_t point, std::int64_t end) {
                                    for (; point < end; ++point)
                                        colour(point, placement.row(point), false);
                                });
    }
    if (tints)
        colourMoves(tinted, true);
    m_held = request;
    m_iteration = snapshot.iteration;
    m_tinted = tinted;
    return rangesOf(pages, placement.points);
}

bool PointColours::canFollow(const RenderRequest& request, const Snapshot& snapshot) const {
    const Moment& moment = request.moment;
    if (m_held.view.placement != request.view.placement || m_held.paint != request.paint ||
        !m_held.moment.isSameRun(moment))
        return false;
    if (m_iteration == snapshot.iteration)
        return m_iteration > 0 || m_held.moment == moment;
    // One thread follows the moves, where all share the colouring of every point.
    return m_iteration > 0 && snapshot.iteration > 0 && moment.history().canStep() &&
           std::max(m_iteration, snapshot.iteration) <= moment.history().iterations() &&
           movesBetween(moment.history(), m_iteration, snapshot.iteration) <
               request.view.placement->points / 20;
}

} // namespace lloydscope
