#include "widgets/picture/SolidMarks.h"

#include "core/raster/SolidRaster.h"
#include "widgets/drawing/CloudActor.h"
#include "widgets/picture/Marks.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lloydscope {

SolidMarks::SolidMarks(const Picture& picture, std::shared_ptr<const Snapshot> snapshot,
                       const std::shared_ptr<const Rendering>& rendering)
    : m_picture(picture),
      m_placement(*picture.arrangement.placement),
      m_content(picture.content()),
      m_snapshot(std::move(snapshot)) {
    if (rendering && !picture.flow && rendering->request.view == m_content.view &&
        (rendering->isImage() || picture.isResident())) {
        m_rendering = rendering;
        m_depths = rendering->depths;
    } else {
        placeSample();
    }
}

void SolidMarks::placeSample() {
    // Beside the card's own points, coarse depths are enough to tell which centroids they hide.
    const double ratio =
        m_picture.isResident() && m_picture.needsRendering() ? 0.5 : m_picture.pixelRatio;
    const QSize pixels = (m_picture.size * ratio).expandedTo({1, 1});
    const Viewfinder view{m_content.view.placement, m_picture.camera.map(ratio), pixels.width(),
                          pixels.height(), ratio};
    const RowPaint& paint = m_picture.paint;
    const ScreenMap map = m_picture.camera.map();
    const std::vector<Vector3> places = m_placement.samplePlaces();
    const std::vector<std::int32_t> labels = m_placement.sampleLabels(m_snapshot->labels);
    m_spots.reserve(places.size());
    for (std::size_t index = 0; index < places.size(); ++index) {
        const std::int64_t point = m_placement.sample[index];
        const Vector3& place = places[index];
        const auto [x, y] = map.apply(place);
        const QPointF centre = m_picture.flowed(index, {x, y}) * ratio;
        if (view.pixelAt(centre.x(), centre.y()) < 0 || paint.hides(labels[index]) ||
            (map.cut && map.cut->removes(place)))
            continue;
        const bool isFaded = paint.isFaded(m_placement.row(point), labels[index]);
        m_spots.push_back(
            {point, {centre.x(), centre.y()}, DepthMap::depthOf(map.depth(place), isFaded)});
    }
    const std::int64_t points = std::ssize(m_placement.sample);
    const double diameter = areDots() ? dotDiameter(points) * paint.dotScale * ratio
                                      : closingDiameter(view, points, paint.dotScale);
    m_depths = std::make_shared<const DepthMap>(view, diameter, m_spots);
}

void SolidMarks::draw(Drawing& drawing) const {
    Cloud cloud{m_depths};
    if (m_picture.isResident()) {
        cloud.resident = std::make_shared<const ResidentCloud>(m_content, m_snapshot);
    } else if (m_rendering) {
        cloud.image = imageOf(m_rendering);
    } else if (areDots()) {
        drawing.layers.emplace_back(dots());
    } else {
        const auto sample = std::make_shared<Rendering>();
        sample->request.view = m_depths->view();
        sample->pixels =
            solidImage(*m_depths, m_depths->light(), m_picture.paint, m_snapshot->labels);
        cloud.image = imageOf(sample);
    }
    drawing.layers.emplace_back(std::move(cloud));
    drawing.layers.emplace_back(rings());
}

Dots SolidMarks::dots() const {
    // Their soft edges blend only if the far ones come first.
    std::vector<DepthMap::Spot> spots = m_spots;
    std::ranges::stable_sort(spots, std::greater(), &DepthMap::Spot::depth);
    const double ratio = m_picture.pixelRatio;
    Dots marks{{m_depths->diameter() / ratio}};
    for (const auto& [point, centre, depth] : spots) {
        const std::int64_t row = m_placement.row(point);
        marks.add(Spot{QPointF(centre[0], centre[1]) / ratio, depth},
                  m_picture.paint.shown(row, labelOf(row)));
    }
    return marks;
}

Dots SolidMarks::rings() const {
    const RenderRequest& shown =
        m_rendering && !m_picture.isResident() ? m_rendering->request : m_content;
    const Viewfinder& view = m_depths->view();
    const double diameter = std::max(
        3.0, (areDots() ? m_depths->diameter()
                        : closingDiameter(view, m_placement.points, shown.paint.dotScale)) /
                 view.pixelRatio);
    Dots marks{ringAround(diameter)};
    if (!shown.marksMoves || isSample() || m_picture.flow || tintsMoves(m_placement, shown.moment))
        return marks;
    const ScreenMap map = m_picture.camera.map();
    // A ring has to clear the discs of its point's neighbours on a slanting surface.
    const auto lift = float(3 * diameter * map.depthOfPixel());
    std::vector<std::pair<Spot, QRgb>> rings;
    for (const Move& move : shown.moment.moves()) {
        const std::int64_t point = m_placement.point(move.row);
        if (point < 0 || !shown.paint.marks(move))
            continue;
        const Vector3 place = m_placement.at(point);
        const auto [x, y] = map.apply(place);
        if (m_depths->pixelAt(x, y) >= 0 && !(map.cut && map.cut->removes(place)))
            rings.emplace_back(Spot{{x, y}, map.depth(place) - lift},
                               shown.paint.full(move.row, move.to));
    }
    std::ranges::stable_sort(rings, std::greater(),
                             [](const auto& ring) { return ring.first.depth; });
    for (const auto& [centre, colour] : rings)
        marks.add(centre, colour);
    return marks;
}

std::int64_t SolidMarks::pointAt(QPointF position) const {
    std::int64_t closest = -1;
    std::int64_t foremost = -1;
    double least = pointerReach + 1;
    for (int down = -int(pointerReach); down <= pointerReach; ++down) {
        for (int right = -int(pointerReach); right <= pointerReach; ++right) {
            const std::int64_t pixel = m_depths->pixelAt(position.x() + right, position.y() + down);
            const double gap = std::hypot(right, down);
            if (m_depths->pointAt(pixel) < 0 || gap > pointerReach)
                continue;
            if (gap < least) {
                least = gap;
                closest = pixel;
            }
            if (gap <= 3 && m_depths->depthAt(pixel) < m_depths->depthAt(foremost))
                foremost = pixel;
        }
    }
    // What is seen through a pinhole in a surface is not what was meant.
    const double lead = m_depths->depthAt(closest) - m_depths->depthAt(foremost);
    const bool isThroughHole = !areDots() && lead > 20 * m_picture.camera.map().depthOfPixel();
    return m_depths->pointAt(isThroughHole ? foremost : closest);
}

} // namespace lloydscope
