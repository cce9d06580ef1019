#pragma once

#include "widgets/picture/Picture.h"

namespace lloydscope {

/// Where a picture's sample of points lies on the screen, to tell what a mark would hide.
class PointCover {
public:
    /// `labels` has one per matrix row, or none. `centres` are those of the clusters. If there are
    /// few, they count as points, so that a cluster which the sample has missed is still seen.
    PointCover(const Picture& picture, std::span<const std::int32_t> labels,
               std::span<const QPointF> centres);

    struct Hidden {
        int points = 0;
        /// Whether they are much of some cluster.
        bool isIsland = false;
    };
    Hidden under(const QRectF& area) const;
    /// Of the sample, in view or not.
    int pointsOf(int cluster) const { return m_totals[cluster]; }

private:
    struct Point {
        QPointF centre;
        int cluster;
    };

    QPoint cellAt(QPointF position) const;

    QSize m_cells;
    std::vector<std::vector<Point>> m_points; ///< By cell, line after line.
    std::vector<int> m_totals;
    mutable std::vector<int> m_counts; ///< Scratch for under(), which leaves it at 0.
};

/// Puts the clusters' names or numbers on their centroids, as many as there is room for. None
/// overlaps another, and one that would hide a small cluster stands beside it, with a line. A
/// centroid without one gets a dot, unless its cluster is no larger than that. `areFaint` has
/// one for each centre, or none.
void drawBadges(Drawing& drawing, const Picture& picture, std::span<const QPointF> centres,
                const PointCover& cover, const std::vector<bool>& areFaint = {});

/// Of a badge without a name, among those of `k` clusters.
double badgeDiameter(const Picture& picture, std::size_t k);

} // namespace lloydscope
