#include "widgets/picture/Marks.h"

#include "core/raster/CentroidGeometry.h"
#include "core/raster/DepthMap.h"
#include "widgets/Texts.h"
#include "widgets/picture/Badges.h"

#include <QObject>

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <unordered_map>

namespace lloydscope {
namespace {

// Beyond these, the marks would bury the points.
constexpr std::size_t mostBoldTrails = 64;
constexpr int mostTrails = 256;

/// The paths may lag behind a live run.
int positionOf(const Picture& picture) {
    return std::min(picture.moment.position(), picture.paths.iterations());
}

QPointF onScreen(const ScreenMap& map, const Vector3& place) {
    const auto [x, y] = map.apply(place);
    return {x, y};
}

/// Under the cosine only a centroid's direction counts, also while it glides or is being placed.
void moveOntoCircle(Vector3& place, std::span<const double> centre) {
    const double angle = std::atan2(place[1] + centre[1], place[0] + centre[0]);
    place = {std::cos(angle) - centre[0], std::sin(angle) - centre[1], 0};
}

Lines borders(const Picture& picture, std::vector<Vector3> places) {
    if (const Placement& placement = *picture.arrangement.placement;
        placement.isCosine && placement.projection) {
        for (Vector3& place : places)
            moveOntoCircle(place, placement.projection->centre);
    }
    const Camera& camera = picture.camera;
    const Box view{camera.fromScreen(camera.viewport().bottomLeft()),
                   camera.fromScreen(camera.viewport().topRight())};
    const ScreenMap map = camera.map();
    Lines lines{(places.size() <= mostTrails ? 1.4 : 0.9) * picture.markScale,
                picture.colours->faintInk};
    for (const auto& [from, to] : voronoiBorders(places, view))
        lines.add(onScreen(map, {from[0], from[1], 0}), onScreen(map, {to[0], to[1], 0}),
                  camera.viewport());
    return lines;
}

/// On a map, and into a small cluster, a trail is a hairline that hides next to nothing.
void drawTrails(Drawing& drawing, const Picture& picture, std::span<const Vector3> places,
                const PointCover& cover) {
    const ScreenMap map = picture.camera.map();
    const QRectF area(QPointF(), picture.size);
    const History& history = picture.moment.history();
    const int last = positionOf(picture);
    int first = last;
    while (!picture.paths.at(first - 1).empty())
        --first;
    const double width = (places.size() <= mostBoldTrails ? 2 : 1.3) * picture.markScale;
    Lines passes{1, picture.colours->faintInk};
    std::array<Lines, 2> bold{{{width, picture.colours->ink}, {width, picture.colours->errorInk}}};
    std::array<Lines, 2> thin{{{0.8, picture.colours->ink}, {0.8, picture.colours->errorInk}}};
    // A trail lies a little nearer than its halo, and its stops nearer still.
    const auto lift = float(3 * map.depthOfPixel());
    const auto spotOf = [&](const Vector3& place) {
        return Spot{onScreen(map, place), map.isSolid() ? map.depth(place) - 2 * lift : 0};
    };
    const auto legsTo = [&](int position, bool isThin) -> Lines& {
        if (position <= 1)
            return passes;
        const bool isRepair = position <= history.iterations() &&
                              history.step(position).kind == IterationKind::Improve;
        return (isThin ? thin : bold)[isRepair ? 1 : 0];
    };
    Dots stops{{5.5, 1.5}};
    for (int cluster = 0; cluster < std::ssize(places); ++cluster) {
        const int chosen = picture.paint.chosen.value_or(cluster);
        if (picture.paint.hides(cluster) || (chosen != cluster && !picture.paint.hides(chosen)))
            continue;
        const QPointF end = onScreen(map, places[cluster]);
        const bool isThin =
            picture.scales().isMap || (std::isfinite(end.x() + end.y()) &&
                                       cover.under({end - QPointF(6, 6), QSizeF(12, 12)}).isIsland);
        Spot from = spotOf(picture.paths.at(first)[cluster]);
        for (int position = first + 1; position <= last + 1; ++position) {
            const Spot to =
                spotOf(position > last ? places[cluster] : picture.paths.at(position)[cluster]);
            const double length = QLineF(from.at, to.at).length();
            // Legs too short to be seen are joined, and stops that would run together left out.
            if (length < 1.5)
                continue;
            legsTo(position, isThin).add(from, to, area);
            if (length > 6 && position > 1 && !isThin && places.size() <= mostBoldTrails &&
                area.contains(from.at))
                stops.add(Spot{from.at, from.depth - 2 * lift}, picture.colours->paper.rgb());
            from = to;
        }
    }
    drawing.layers.emplace_back(passes);
    drawing.layers.insert(drawing.layers.end(), thin.begin(), thin.end());
    for (const Lines& legs : bold) {
        Lines halo{width + 2, picture.colours->paper, legs.lines, legs.depths};
        for (float& depth : halo.depths | std::views::join)
            depth += lift;
        drawing.layers.emplace_back(std::move(halo));
        drawing.layers.emplace_back(legs);
    }
    drawing.layers.emplace_back(std::move(stops));
    // Once more without depths, so that what the points hide stays faintly in sight.
    for (std::size_t kind = 0; map.isSolid() && kind < bold.size(); ++kind) {
        Lines faint{0.7 * width, bold[kind].colour, std::move(bold[kind].lines)};
        faint.lines.insert(faint.lines.end(), thin[kind].lines.begin(), thin[kind].lines.end());
        faint.colour.setAlphaF(0.3F);
        drawing.layers.emplace_back(std::move(faint));
    }
}

/// Whether most of what lies in front of a centroid is of other clusters. Nearly every centroid
/// lies behind some of its own rows, and then its badge names what is seen there.
bool isBehindOthers(const Picture& picture, const DepthMap& front, int cluster,
                    const Vector3& place, std::span<const std::int32_t> labels) {
    const ScreenMap map = picture.camera.map();
    if (map.cut && map.cut->removes(place))
        return true;
    const QPointF centre = onScreen(map, place);
    const float depth = map.depth(place) - float(4 * map.depthOfPixel());
    int hiding = 0;
    for (const int down : {-5, 0, 5}) {
        for (const int right : {-5, 0, 5}) {
            const std::int64_t pixel = front.pixelAt(centre.x() + right, centre.y() + down);
            hiding +=
                int(front.depthAt(pixel) < depth &&
                    labels[picture.arrangement.placement->row(front.pointAt(pixel))] != cluster);
        }
    }
    return hiding >= 5;
}

/// Stands in for the centroids' places while the points move: the means of the sample's members.
std::vector<QPointF> movingCentres(const Picture& picture, std::span<const std::int32_t> labels) {
    const Placement& placement = *picture.arrangement.placement;
    const int k = picture.moment.k();
    if (labels.empty() || k > CentroidPaths::mostCentroids)
        return {};
    const ScreenMap map = picture.camera.map();
    std::vector<QPointF> centres(k);
    std::vector<int> members(k);
    const std::vector<Vector3> places = placement.samplePlaces();
    const std::vector<std::int32_t> clusters = placement.sampleLabels(labels);
    for (std::size_t index = 0; index < places.size(); ++index) {
        if (const int label = clusters[index]; label >= 0 && label < k) {
            centres[label] += picture.flowed(index, onScreen(map, places[index]));
            ++members[label];
        }
    }
    for (int cluster = 0; cluster < k; ++cluster)
        centres[cluster] *= members[cluster] > 0 ? 1.0 / members[cluster] : NAN;
    return centres;
}

} // namespace

QImage imageOf(const std::shared_ptr<const Rendering>& rendering) {
    using Owner = std::shared_ptr<const Rendering>;
    const Viewfinder& view = rendering->request.view;
    return {reinterpret_cast<const uchar*>(rendering->pixels.data()),
            view.width,
            view.height,
            QImage::Format_ARGB32,
            [](void* owner) { delete static_cast<Owner*>(owner); },
            new Owner(rendering)};
}

DotSize ringAround(double diameter) {
    const double rim = std::clamp(diameter / 5, 0.8, 1.6);
    return {diameter + 2 * rim + 0.5, rim};
}

PointMarks::PointMarks(const Picture& picture, const Rendering* rendering)
    : m_picture(picture),
      m_placement(*picture.arrangement.placement),
      m_rendering(rendering && rendering->request.view.placement.get() == &m_placement ? rendering
                                                                                       : nullptr),
      m_isRendered(m_rendering && !picture.flow &&
                   m_rendering->request.view == picture.renderRequest().view) {}

void PointMarks::draw(Drawing& drawing, std::span<const std::int32_t> labels,
                      const std::shared_ptr<const Rendering>& owner) const {
    const RowPaint& paint = m_picture.paint;
    double diameter =
        dotDiameter(m_isRendered ? m_rendering->pointsInView : std::ssize(m_placement.sample));
    if (isImage()) {
        drawing.layers.emplace_back(imageOf(owner));
    } else {
        const std::vector<Dot> shown = dots();
        // A sample is seen only while it moves, and small squares are drawn twice as fast.
        diameter = isSample() && std::ssize(shown) > dotBudget / 2
                       ? 2
                       : std::min(dotDiameter(std::ssize(shown)), 2 * diameter);
        diameter *= paint.dotScale;
        Dots marks{{diameter}};
        for (const bool faded : {true, false}) {
            for (const Dot& dot : shown) {
                const std::int64_t row = m_placement.row(dot.point);
                const int label = labels.empty() ? -1 : labels[row];
                if (paint.isFaded(row, label) == faded && !paint.hides(label))
                    marks.add(dot.centre, paint.shown(row, label));
            }
        }
        drawing.layers.emplace_back(std::move(marks));
    }
    drawing.layers.emplace_back(rings(std::max(diameter, 2.0)));
}

std::int64_t PointMarks::pointAt(QPointF position, std::span<const std::int32_t> labels) const {
    constexpr double reach = pointerReach;
    std::int64_t nearest = -1;
    double least = reach;
    const auto offer = [&](std::int64_t point, QPointF centre) {
        if (const double gap = QLineF(centre, position).length(); point >= 0 && gap <= least) {
            nearest = point;
            least = gap;
        }
    };
    if (!isImage()) {
        for (const Dot& dot : dots()) {
            if (labels.empty() || !m_picture.paint.hides(labels[m_placement.row(dot.point)]))
                offer(dot.point, dot.centre);
        }
        return nearest;
    }
    const Viewfinder& view = m_rendering->request.view;
    const QRect around = QRectF((position - QPointF(reach, reach)) * view.pixelRatio,
                                QSizeF(2 * reach, 2 * reach) * view.pixelRatio)
                             .toAlignedRect() &
                         QRect(0, 0, view.width, view.height);
    for (int y = around.top(); y <= around.bottom(); ++y) {
        for (int x = around.left(); x <= around.right(); ++x)
            offer((*m_rendering->pointAt)[std::size_t(y) * view.width + x],
                  QPointF(x + 0.5, y + 0.5) / view.pixelRatio);
    }
    return nearest;
}

std::vector<PointMarks::Dot> PointMarks::place(std::span<const std::int64_t> points) const {
    const ScreenMap map = m_picture.camera.map();
    const QRectF area(QPointF(), m_picture.size);
    std::vector<Dot> placed;
    placed.reserve(points.size());
    for (std::size_t index = 0; const std::int64_t point : points) {
        if (const QPointF centre = m_picture.flowed(index++, onScreen(map, m_placement.at(point)));
            centre.x() >= 0 && centre.y() >= 0 && area.contains(centre))
            placed.push_back({point, centre});
    }
    return placed;
}

std::vector<PointMarks::Dot> PointMarks::dots() const {
    if (m_isRendered)
        return place(m_rendering->points);
    // Zoomed in, few of the fixed sample are in view. The last rendering has more from around here.
    if (!m_rendering || m_picture.flow || 2 * m_rendering->pointsInView > m_placement.points)
        return place(m_placement.sample);
    std::vector<std::int64_t> points = m_rendering->points;
    points.insert(points.end(), m_placement.sample.begin(), m_placement.sample.end());
    return place(points);
}

Dots PointMarks::rings(double diameter) const {
    Dots marks{ringAround(diameter)};
    if (!m_picture.showsMoves || m_picture.seedsChosen || m_picture.trial || isSample() ||
        m_picture.flow ||
        (m_isRendered && !isImage() && m_rendering->request.moment != m_picture.moment))
        return marks;
    const RowPaint& paint = isImage() ? m_rendering->request.paint : m_picture.paint;
    std::vector<std::int64_t> points;
    std::unordered_map<std::int64_t, QRgb> colours;
    for (const Move& move : m_isRendered ? m_rendering->moves : m_picture.moment.moves()) {
        const std::int64_t point = m_placement.point(move.row);
        if (point >= 0 && paint.marks(move)) {
            points.push_back(point);
            colours[point] = paint.full(move.row, move.to);
        }
    }
    for (const Dot& dot : place(points))
        marks.add(dot.centre, colours[dot.point]);
    return marks;
}

void markRow(Drawing& drawing, QPointF centre) {
    Lines hairs{4, drawing.colours->paper};
    for (const QPointF way : {QPointF(1, 0), QPointF(0, 1), QPointF(-1, 0), QPointF(0, -1)})
        hairs.add(centre + 6 * way, centre + 16 * way, QRectF(QPointF(), drawing.size));
    drawing.layers.emplace_back(hairs);
    drawing.layers.emplace_back(Lines{2, drawing.colours->ink, hairs.lines});
}

std::vector<Vector3> centroidPlaces(const Picture& picture) {
    if (picture.seeds)
        return *picture.seeds;
    if (picture.moment.k() == 0)
        return {};
    if (picture.seedsChosen) {
        int first = 1;
        while (!picture.paths.at(first - 1).empty())
            --first;
        const std::span seeds = picture.paths.at(first);
        return {seeds.begin(),
                seeds.begin() + std::min<std::int64_t>(*picture.seedsChosen, std::ssize(seeds))};
    }
    const std::span now = picture.paths.at(positionOf(picture));
    const std::span next = picture.paths.at(positionOf(picture) + 1);
    std::vector<Vector3> places(now.begin(), now.end());
    for (std::size_t cluster = 0; picture.glide > 0 && cluster < next.size(); ++cluster) {
        for (int axis = 0; cluster < places.size() && axis < 3; ++axis)
            places[cluster][axis] =
                std::lerp(now[cluster][axis], next[cluster][axis], picture.glide);
    }
    return places;
}

void drawCentroids(Drawing& drawing, const Picture& picture, std::span<const std::int32_t> labels,
                   const DepthMap* front) {
    if (picture.flow || picture.arrangement.placement->isSettling) {
        const std::vector<QPointF> centres = movingCentres(picture, labels);
        if (picture.showsCentroids)
            drawBadges(drawing, picture, centres, PointCover(picture, labels, centres));
        return;
    }
    const std::vector<Vector3> places = centroidPlaces(picture);
    if (places.empty())
        return;
    std::vector<QPointF> centres(places.size());
    std::ranges::transform(places, centres.begin(),
                           std::bind_front(onScreen, picture.camera.map()));
    const PointCover cover(picture, picture.seeds ? labels.first(0) : labels, centres);
    if ((picture.showsBorders || picture.seeds) && picture.hasBorders())
        drawing.layers.emplace_back(borders(picture, places));
    if (picture.showsTrails && !picture.seeds && !picture.seedsChosen &&
        places.size() <= mostTrails && !picture.paths.at(1).empty())
        drawTrails(drawing, picture, places, cover);
    if (!picture.showsCentroids && !picture.seeds)
        return;
    std::vector<bool> areFaint(places.size());
    for (int cluster = 0;
         front != nullptr && !picture.seeds && !labels.empty() && cluster < std::ssize(places);
         ++cluster)
        areFaint[cluster] = isBehindOthers(picture, *front, cluster, places[cluster], labels);
    drawBadges(drawing, picture, centres, cover, areFaint);
}

std::vector<QPointF> presentPlaces(const Picture& picture, const Placement& other) {
    const Placement& own = *picture.arrangement.placement;
    const bool hasSameSample = own.sample == other.sample && own.rows == other.rows;
    const ScreenMap map = picture.camera.map();
    std::vector<QPointF> places(other.sample.size(), QPointF(NAN, NAN));
    for (std::size_t index = 0; index < places.size(); ++index) {
        if (const std::int64_t point = own.point(other.row(other.sample[index])); point >= 0) {
            const QPointF target = onScreen(map, own.at(point));
            places[index] = hasSameSample ? picture.flowed(index, target) : target;
        }
    }
    return places;
}

QString centroidOmission(const Picture& picture) {
    constexpr int mostCentroids = CentroidPaths::mostCentroids;
    if (picture.moment.k() > mostCentroids)
        return QObject::tr("No centroids above K = %1").arg(countText(mostCentroids));
    if (picture.moment.k() > mostTrails && picture.showsTrails)
        return QObject::tr("No trails above K = %1").arg(mostTrails);
    return {};
}

} // namespace lloydscope
