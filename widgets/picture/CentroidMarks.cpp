#include "widgets/picture/CentroidMarks.h"

#include "core/analysis/Voronoi.h"
#include "core/data/Text.h"

#include <QObject>

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

// Beyond these, the marks would bury the points.
constexpr std::size_t mostBadges = 64;
constexpr int mostTrails = 256;

/// The paths may lag behind a live run.
int iterationOf(const Picture& picture) {
    return std::min(picture.moment.iteration(), picture.paths.iterations());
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
    Lines lines{places.size() <= mostTrails ? 1.4 : 0.9, picture.colours->faintInk};
    for (const auto& [from, to] : voronoiBorders(places, view))
        lines.add(onScreen(map, {from[0], from[1], 0}), onScreen(map, {to[0], to[1], 0}),
                  camera.viewport());
    return lines;
}

void drawTrails(Drawing& drawing, const Picture& picture, std::span<const Vector3> places) {
    const ScreenMap map = picture.camera.map();
    const QRectF area(QPointF(), picture.size);
    const int last = iterationOf(picture);
    Lines trails{places.size() <= mostBadges ? 2 : 1.3, picture.colours->ink};
    Dots stops{{5.5, 1.5}};
    for (int cluster = 0; cluster < std::ssize(places); ++cluster) {
        if (picture.paint.chosen.value_or(cluster) != cluster)
            continue;
        QPointF from = onScreen(map, picture.paths.at(1)[cluster]);
        for (int iteration = 2; iteration <= last + 1; ++iteration) {
            const QPointF to = onScreen(
                map, iteration > last ? places[cluster] : picture.paths.at(iteration)[cluster]);
            const double length = QLineF(from, to).length();
            // Legs too short to be seen are joined, and stops that would run together left out.
            if (length < 1.5 && iteration <= last)
                continue;
            trails.add(from, to, area);
            if (length > 6 && places.size() <= mostBadges && area.contains(from))
                stops.add(from, picture.colours->paper.rgb());
            from = to;
        }
    }
    drawing.layers.emplace_back(Lines{trails.width + 2, picture.colours->paper, trails.lines});
    drawing.layers.emplace_back(std::move(trails));
    drawing.layers.emplace_back(std::move(stops));
}

} // namespace

std::vector<Vector3> centroidPlaces(const Picture& picture) {
    if (picture.seeds)
        return *picture.seeds;
    const std::span now = picture.paths.at(iterationOf(picture));
    const std::span next = picture.paths.at(iterationOf(picture) + 1);
    std::vector<Vector3> places(now.begin(), now.end());
    for (std::size_t cluster = 0; picture.glide > 0 && cluster < next.size(); ++cluster) {
        for (int axis = 0; cluster < places.size() && axis < 3; ++axis)
            places[cluster][axis] =
                std::lerp(now[cluster][axis], next[cluster][axis], picture.glide);
    }
    return places;
}

DotSize centroidSize(std::size_t k) {
    if (k <= mostBadges)
        return {k <= 32 ? 25.0 : 22.0, 1.6, 1.8};
    return k <= mostTrails ? DotSize{12, 1.4, 1.3} : DotSize{6, 1.2};
}

void drawCentroids(Drawing& drawing, const Picture& picture) {
    const std::vector<Vector3> places = centroidPlaces(picture);
    if ((picture.showsBorders || picture.seeds) && picture.hasBorders())
        drawing.layers.emplace_back(borders(picture, places));
    if (picture.showsTrails && !picture.seeds && places.size() <= mostTrails &&
        !picture.paths.at(1).empty())
        drawTrails(drawing, picture, places);
    if (!picture.showsCentroids && !picture.seeds)
        return;

    const ScreenMap map = picture.camera.map();
    std::vector<int> farToNear;
    for (int cluster = 0; cluster < std::ssize(places); ++cluster) {
        const QPointF centre = onScreen(map, places[cluster]);
        if (centre.x() >= 0 && centre.y() >= 0 && QRectF(QPointF(), picture.size).contains(centre))
            farToNear.push_back(cluster);
    }
    std::ranges::stable_sort(farToNear, {},
                             [&](int cluster) { return picture.camera.nearness(places[cluster]); });
    Dots discs{centroidSize(places.size())};
    for (const int cluster : farToNear)
        discs.add(onScreen(map, places[cluster]), picture.paint.ofCentroid(cluster));

    // Only those that no nearer one covers carry their number.
    for (std::ptrdiff_t index = 0; places.size() <= mostBadges && index < std::ssize(farToNear);
         ++index) {
        const QPointF centre = discs.centres[index];
        const auto covers = [&](QPointF nearer) {
            return QLineF(nearer, centre).length() < 0.7 * discs.size.diameter;
        };
        if (std::none_of(discs.centres.begin() + index + 1, discs.centres.end(), covers))
            drawing.badges.push_back(
                {farToNear[index], centre, theme::inkOn(discs.colours[index])});
    }
    drawing.layers.emplace_back(std::move(discs));
}

QString centroidOmission(const Picture& picture) {
    constexpr int mostCentroids = CentroidPaths::mostCentroids;
    if (picture.moment.k() > mostCentroids)
        return QObject::tr("No centroids above K = %1").arg(formatCount(mostCentroids).c_str());
    if (picture.moment.k() > mostTrails && picture.showsTrails)
        return QObject::tr("No trails above K = %1").arg(mostTrails);
    return {};
}

} // namespace lloydscope
