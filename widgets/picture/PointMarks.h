#pragma once

#include "core/data/Projection.h"
#include "core/kmeans/History.h"
#include "widgets/picture/Dots.h"
#include "widgets/picture/RowPaint.h"

namespace lloydscope {

/// What one iteration says about the points of a cloud.
class PointMarks {
public:
    /// No label for any point.
    explicit PointMarks(std::shared_ptr<const PointCloud> cloud = std::make_shared<PointCloud>());

    const PointCloud& cloud() const { return *m_cloud; }

    /// `labels` has one per matrix row, or none. `moves` brought them about.
    void assign(std::span<const std::int32_t> labels, std::span<const Move> moves);

    /// One per point.
    std::vector<QRgb> colours(const RowPaint& paint) const;
    /// The points that have just moved; with a chosen cluster, into or out of that.
    Dots moved(const RowPaint& paint) const;
    /// The points of the chosen cluster.
    Dots chosen(const RowPaint& paint) const;

private:
    std::shared_ptr<const PointCloud> m_cloud;
    std::vector<std::int32_t> m_labels;
    /// With points in place of rows.
    std::vector<Move> m_moves;
};

} // namespace lloydscope
