#pragma once

#include "core/data/Projection.h"
#include "core/kmeans/History.h"

#include <QRgb>

#include <optional>

namespace lloydscope {

/// Round marks: three coordinates and one colour each.
struct Dots {
    std::vector<float> coordinates;
    std::vector<QRgb> colours;

    void add(const float* position, QRgb colour) {
        coordinates.insert(coordinates.end(), position, position + 3);
        colours.push_back(colour);
    }
};

/// What one iteration says about the points of a cloud.
class PointMarks {
public:
    /// No label for any point.
    explicit PointMarks(std::shared_ptr<const PointCloud> cloud = std::make_shared<PointCloud>());

    const PointCloud& cloud() const { return *m_cloud; }

    /// `labels` has one per matrix row, or none. `moves` brought them about.
    void assign(std::span<const std::int32_t> labels, std::span<const Move> moves);

    /// One per point, from `palette`, which has one per cluster.
    std::vector<QRgb> colours(std::span<const QRgb> palette) const;
    /// The points that have just moved; with `only`, into or out of that cluster.
    Dots moved(std::span<const QRgb> palette, std::optional<int> only) const;
    Dots members(int cluster, QRgb colour) const;

private:
    std::shared_ptr<const PointCloud> m_cloud;
    std::vector<std::int32_t> m_labels;
    /// With points in place of rows.
    std::vector<Move> m_moves;
};

} // namespace lloydscope
