#pragma once

#include "core/kmeans/History.h"
#include "core/raster/Geometry.h"
#include "core/raster/Placement.h"

#include <span>
#include <vector>

namespace lloydscope {

/// Where one run's centroids lie in one placement, through the passes and the iterations. The
/// places are shared, so a copy is cheap and may go to another thread.
class CentroidPaths {
public:
    /// Beyond this K, their marks would bury the points.
    static constexpr int mostCentroids = 5000;

    CentroidPaths() = default;
    explicit CentroidPaths(std::shared_ptr<const Placement> placement)
        : m_placement(std::move(placement)) {}

    /// About how many operations extend() would take; 0 if there is nothing to do, as on a map
    /// that is still settling.
    double workToExtend(const Moment& moment) const;
    /// Takes in what it lacks of the moment's history. Where centroids lie at their rows' mean, a
    /// pass has places only once a moment has brought its labels. Throws Cancelled.
    void extend(const Moment& moment, const Monitor& monitor);

    int iterations() const { return int(m_places.size()); }
    /// One per cluster, and NaN for one none of whose rows has a place. Empty for a moment's
    /// position that is not known, and above mostCentroids.
    std::span<const Vector3> at(int position) const;
    /// The same for one snapshot by itself. Throws Cancelled.
    static std::vector<Vector3> placesIn(std::shared_ptr<const Placement> placement,
                                         const Snapshot& snapshot, const Monitor& monitor) {
        return CentroidPaths(std::move(placement)).placesOf(snapshot, monitor);
    }

private:
    struct Sum {
        Vector3 coordinates{};
        std::int64_t rows = 0;
    };

    bool lacksMeansOfPass(const Moment& moment) const;
    void takePasses(const Moment& moment, const Monitor& monitor);
    /// Does nothing for the point -1.
    void add(std::int64_t point, int cluster, int sign);
    void addAll(std::span<const std::int32_t> labels, int k, const Monitor& monitor);
    std::vector<Vector3> means() const;
    std::vector<Vector3> placesAfter(const RecordedIteration& step, const Monitor& monitor);
    std::vector<Vector3> placesOf(const Snapshot& snapshot, const Monitor& monitor);

    std::shared_ptr<const Placement> m_placement;
    std::vector<std::shared_ptr<const std::vector<Vector3>>> m_places;
    std::vector<std::shared_ptr<const std::vector<Vector3>>> m_passPlaces;
    /// The sums of each cluster's points in the last iteration, if the centroids are not projected.
    std::vector<Sum> m_sums;
    /// On a map, the labels of the placement's sample in that iteration.
    std::vector<std::int32_t> m_sampleLabels;
};

/// The borders between the cells of `sites` in the plane of the first two coordinates, each once,
/// as far as they lie in the box. Of sites that coincide, the first has the cell.
std::vector<std::array<Vector2, 2>> voronoiBorders(std::span<const Vector3> sites, const Box& box);

} // namespace lloydscope
