#include "widgets/picture/CentroidMarks.h"

#include "core/data/Text.h"
#include "widgets/Theme.h"
#include "widgets/picture/Dots.h"

#include <QLineF>

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

// Beyond these, the marks would bury the points, and projecting them would stall the window.
constexpr int mostBadges = 50;
constexpr int mostTrails = 256;
constexpr int mostCentroids = 5000;

} // namespace

void CentroidMarks::place(const History& history, const Snapshot& snapshot,
                          const Projection& projection) {
    begin(history, snapshot);
    for (std::size_t cluster = 0; cluster < m_places.size(); ++cluster)
        m_places[cluster] =
            projection.apply(&snapshot.centroids[cluster * projection.centre.size()]);
    if (m_hasTrails)
        m_trails.extend(history, m_iteration, projection);
}

void CentroidMarks::place(const History& history, const Snapshot& snapshot,
                          const std::shared_ptr<const Placement>& placement) {
    begin(history, snapshot);
    if (m_places.empty())
        return;
    const MemberMeans members(placement, snapshot.labels, m_k);
    for (int cluster = 0; cluster < m_k; ++cluster)
        m_places[cluster] = members.of(cluster);
    if (m_hasTrails)
        m_trails.extend(history, m_iteration, placement);
}

void CentroidMarks::paint(Scene& scene, const RowPaint& paint, const Box& box,
                          bool withTrails) const {
    Dots discs;
    for (int cluster = 0; cluster < std::ssize(m_places); ++cluster)
        discs.add(m_places[cluster].data(), paint.ofCentroid(cluster));
    scene.setDots(Scene::DotLayer::Centroids, discs.coordinates, discs.colours, size());

    std::vector<float> lines = withTrails && m_hasTrails
                                   ? m_trails.lines(m_iteration, paint.chosen())
                                   : std::vector<float>();
    Dots stops;
    // Stops that lie closer would run together into a thick line.
    const double shortestLeg = box.longestSide() / 150;
    for (std::size_t start = 0; m_k <= mostBadges && start < lines.size(); start += 6) {
        const float* leg = &lines[start];
        if (std::hypot(leg[3] - leg[0], leg[4] - leg[1], leg[5] - leg[2]) > shortestLeg)
            stops.add(leg, theme::paper.rgb());
    }
    scene.setDots(Scene::DotLayer::TrailStops, stops.coordinates, stops.colours, {5.5, 1.5});
    scene.setTrails(std::move(lines));
}

std::vector<Lettering::Badge> CentroidMarks::badges(const Camera& camera,
                                                    const RowPaint& paint) const {
    if (m_k > mostBadges)
        return {};
    std::vector<std::pair<double, Lettering::Badge>> farToNear;
    for (int cluster = 0; cluster < m_k; ++cluster) {
        const std::array<float, 3>& at = m_places[cluster];
        const Vector3 centroid{at[0], at[1], at[2]};
        if (std::isfinite(centroid[0] + centroid[1] + centroid[2]))
            farToNear.push_back(
                {camera.nearness(centroid),
                 {cluster, camera.toScreen(centroid), inkOn(paint.ofCentroid(cluster))}});
    }
    std::ranges::stable_sort(farToNear, {}, [](const auto& entry) { return entry.first; });

    std::vector<Lettering::Badge> uncovered;
    for (auto entry = farToNear.begin(); entry != farToNear.end(); ++entry) {
        const auto covers = [&](const auto& nearer) {
            return QLineF(nearer.second.centre, entry->second.centre).length() <
                   0.7 * size().diameter;
        };
        if (std::none_of(entry + 1, farToNear.end(), covers))
            uncovered.push_back(entry->second);
    }
    return uncovered;
}

QString CentroidMarks::omission(bool withTrails) const {
    if (m_k > mostCentroids)
        return QObject::tr("No centroids above K = %1").arg(formatCount(mostCentroids).c_str());
    if (m_k > mostTrails && withTrails)
        return QObject::tr("No trails above K = %1").arg(mostTrails);
    return {};
}

void CentroidMarks::begin(const History& history, const Snapshot& snapshot) {
    m_k = snapshot.k();
    m_iteration = snapshot.iteration;
    m_places.resize(m_k <= mostCentroids ? m_k : 0);
    m_hasTrails = m_k <= mostTrails && history.canStep();
}

Scene::DotSize CentroidMarks::size() const {
    if (m_k <= mostBadges)
        return {25, 1.6, 1.8};
    return m_k <= mostTrails ? Scene::DotSize{12, 1.4, 1.3} : Scene::DotSize{6, 1.2};
}

} // namespace lloydscope
