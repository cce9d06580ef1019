#include "widgets/picture/Badges.h"

#include <QFontMetricsF>
#include <QVarLengthArray>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lloydscope {
namespace {

constexpr double cellSide = 16;
/// With more clusters than this, only some get a badge, with room between them.
constexpr std::size_t fewClusters = 64;
constexpr std::size_t mostOfManyBadges = 40;

QRectF around(QPointF centre, QSizeF size) {
    return {centre - QPointF(size.width(), size.height()) / 2, size};
}

/// QRectF::contains() is slow for so many points, and true for NaN.
inline bool isWithin(const QRectF& area, QPointF point) {
    const int sides = int(point.x() >= area.left()) + int(point.x() <= area.right()) +
                      int(point.y() >= area.top()) + int(point.y() <= area.bottom());
    return sides == 4;
}

class BadgePlacer {
public:
    BadgePlacer(const Drawing& drawing, const QRectF& room, const PointCover& cover, double spacing)
        : m_badges(drawing.badges), m_room(room), m_cover(cover), m_spacing(spacing) {}

    /// On the centre if it can be, and else where it hides the fewest points. Null for nowhere.
    QRectF find(QPointF centre, QSizeF size, bool mayGiveWay) const {
        const QRectF own = around(centre, size);
        const bool hidesIsland = m_cover.under(own).isIsland;
        if (!hidesIsland && isFree(own))
            return own;
        QRectF best;
        double least = 0;
        for (const double gap : {7.0, 16.0, 30.0}) {
            for (int turn = 0; (hidesIsland || mayGiveWay) && turn < 8; ++turn) {
                const double angle = (turn - 2) * std::numbers::pi / 4;
                const QRectF area = own.translated(std::cos(angle) * (size.width() / 2 + gap),
                                                   std::sin(angle) * (size.height() / 2 + gap));
                if (!isFree(area))
                    continue;
                const auto [points, isIsland] = m_cover.under(area.adjusted(-2, -2, 2, 2));
                const double cost = std::sqrt(points) + gap / 8;
                if (!isIsland && (best.isNull() || cost < least)) {
                    best = area;
                    least = cost;
                }
            }
        }
        return best;
    }

private:
    bool isFree(const QRectF& area) const {
        const QRectF wider = area.adjusted(-m_spacing, -m_spacing, m_spacing, m_spacing);
        return m_room.contains(area) && std::ranges::none_of(m_badges, [&](const Badge& other) {
                   return other.area.intersects(wider);
               });
    }

    const std::vector<Badge>& m_badges;
    QRectF m_room;
    const PointCover& m_cover;
    double m_spacing;
};

} // namespace

PointCover::PointCover(const Picture& picture, std::span<const std::int32_t> labels,
                       std::span<const QPointF> centres)
    : m_cells(int(picture.size.width() / cellSide) + 1, int(picture.size.height() / cellSide) + 1),
      m_points(std::size_t(m_cells.width()) * m_cells.height()),
      m_totals(centres.size()),
      m_counts(centres.size()) {
    const QRectF view(QPointF(), picture.size);
    const auto add = [&](QPointF centre, int cluster) {
        if (cluster < 0 || cluster >= std::ssize(m_totals))
            return;
        ++m_totals[cluster];
        if (isWithin(view, centre)) {
            const QPoint cell = cellAt(centre);
            m_points[cell.y() * m_cells.width() + cell.x()].push_back({centre, cluster});
        }
    };
    const Placement& placement = *picture.arrangement.placement;
    const ScreenMap map = picture.camera.map();
    const std::vector<Vector3> places = placement.samplePlaces();
    const std::vector<std::int32_t> clusters = placement.sampleLabels(labels);
    for (std::size_t index = 0; index < places.size(); ++index) {
        const auto [x, y] = map.apply(places[index]);
        add(picture.flowed(index, {x, y}), clusters[index]);
    }
    const bool mayMissClusters = !labels.empty() && picture.rows > std::ssize(placement.sample);
    for (int cluster = 0; mayMissClusters && centres.size() <= 256 && cluster < std::ssize(centres);
         ++cluster)
        add(centres[cluster], cluster);
}

PointCover::Hidden PointCover::under(const QRectF& area) const {
    // Which points are within cannot be predicted, so they are picked out without a branch.
    QVarLengthArray<int, 2048> clusters;
    const QRect cells(cellAt(area.topLeft()), cellAt(area.bottomRight()));
    Hidden hidden;
    for (int line = cells.top(); line <= cells.bottom(); ++line) {
        for (int cell = cells.left(); cell <= cells.right(); ++cell) {
            const std::vector<Point>& points = m_points[line * m_cells.width() + cell];
            clusters.resize(hidden.points + std::ssize(points));
            int* next = clusters.data() + hidden.points;
            for (const auto& [centre, cluster] : points) {
                *next = cluster;
                next += int(isWithin(area, centre));
            }
            hidden.points = int(next - clusters.data());
        }
    }
    clusters.resize(hidden.points);
    for (const int cluster : clusters)
        hidden.isIsland |= 2 * ++m_counts[cluster] > m_totals[cluster];
    for (const int cluster : clusters)
        m_counts[cluster] = 0;
    return hidden;
}

QPoint PointCover::cellAt(QPointF position) const {
    return {int(std::clamp(position.x() / cellSide, 0.0, m_cells.width() - 1.0)),
            int(std::clamp(position.y() / cellSide, 0.0, m_cells.height() - 1.0))};
}

double badgeDiameter(const Picture& picture, std::size_t k) {
    return (k <= 32 && !picture.scales().isMap ? 25 : 22) * picture.markScale;
}

void drawBadges(Drawing& drawing, const Picture& picture, std::span<const QPointF> centres,
                const PointCover& cover, const std::vector<bool>& areFaint) {
    const auto isFaint = [&](int cluster) { return !areFaint.empty() && areFaint[cluster]; };
    const QRectF room = drawing.frame.isNull() ? QRectF(QPointF(), picture.size) : drawing.frame;
    const bool areFew = centres.size() <= fewClusters;
    std::vector<int> order;
    for (int cluster = 0; cluster < std::ssize(centres); ++cluster) {
        if (isWithin(room, centres[cluster]) && !picture.paint.hides(cluster))
            order.push_back(cluster);
    }
    // Sizes change from step to step, so they decide only where not all can have a badge.
    std::ranges::stable_sort(order, std::greater(), [&](int cluster) {
        return std::tuple(picture.paint.chosen == cluster, !isFaint(cluster),
                          picture.names.contains(cluster), areFew ? 0 : cover.pointsOf(cluster));
    });

    const QFontMetricsF font(Badge::fontLike(picture.font, picture.markScale));
    const double diameter = badgeDiameter(picture, centres.size());
    const BadgePlacer placer(drawing, room, cover, areFew ? 0 : 24);
    Lines leaders{1.2, picture.colours->ink};
    Dots dots{centres.size() <= 256 && !picture.scales().isMap ? DotSize{12, 1.4, 1.3}
                                                               : DotSize{6, 1.2}};
    Dots faintDots{{4}};
    for (const int cluster : order) {
        const QPointF centre = centres[cluster];
        const QRgb colour = picture.paint.ofCentroid(cluster);
        const bool isNamed =
            picture.names.contains(cluster) && !picture.seeds && picture.badgesHaveNames;
        QString text;
        QRectF area;
        if (areFew || isNamed || (!picture.seeds && drawing.badges.size() < mostOfManyBadges)) {
            text = isNamed ? font.elidedText(QString::fromStdString(picture.names.at(cluster)),
                                             Qt::ElideRight, picture.isFigure ? room.width() : 150)
                           : QString::number(cluster);
            const double width =
                font.horizontalAdvance(text) + (isNamed ? 18 : 13) * picture.markScale;
            const QSizeF size(!isNamed && cluster < 100 ? diameter : std::max(diameter, width),
                              diameter);
            // A seed is dragged by its disc, which must therefore stay on it.
            area = picture.seeds
                       ? around(centre, size)
                       : placer.find(centre, size, (areFew || isNamed) && !isFaint(cluster));
        }
        if (!area.isNull())
            drawing.badges.push_back({cluster, text, area, colour, isFaint(cluster)});
        if (area.contains(centre))
            continue;
        if (isFaint(cluster))
            faintDots.add(centre, picture.paint.faded(colour));
        else if (!cover.under(around(centre, {dots.size.diameter, dots.size.diameter})).isIsland &&
                 (area.isNull() || !picture.scales().isMap))
            dots.add(centre, colour);
        if (!area.isNull()) {
            const QLineF leader(centre, area.center());
            leaders.add(leader.pointAt(4 / leader.length()), leader.p2(), room);
        }
    }
    drawing.layers.emplace_back(std::move(faintDots));
    drawing.layers.emplace_back(std::move(leaders));
    drawing.layers.emplace_back(std::move(dots));
}

} // namespace lloydscope
