#pragma once

#include "core/analysis/Placement.h"
#include "core/kmeans/Moment.h"

namespace lloydscope {

/// Where one run's centroids lie in one placement, through the iterations. Those are shared, so a
/// copy is cheap and may go to another thread.
class CentroidPaths {
public:
    /// Beyond this K, their marks would bury the points.
    static constexpr int mostCentroids = 5000;

    CentroidPaths() = default;
    explicit CentroidPaths(std::shared_ptr<const Placement> placement)
        : m_placement(std::move(placement)) {}

    /// About how many operations extend() would take; 0 if there is nothing to do.
    double workToExtend(const Moment& moment) const;
    /// Takes in the iterations of the moment's history that it lacks. Throws Cancelled.
    void extend(const Moment& moment, const Monitor& monitor);

    int iterations() const { return int(m_places.size()); }
    /// One per cluster, and NaN for one none of whose rows has a place. Empty for an iteration that
    /// is not known, and above mostCentroids.
    std::span<const Vector3> at(int iteration) const;

private:
    struct Sum {
        Vector3 coordinates{};
        std::int64_t rows = 0;
    };

    /// Does nothing for the point -1.
    void add(std::int64_t point, int cluster, int sign);
    void addAll(std::span<const std::int32_t> labels, int k, const Monitor& monitor);
    std::vector<Vector3> means() const;
    std::vector<Vector3> placesAfter(const RecordedStep& step, const Monitor& monitor);
    std::vector<Vector3> placesOf(const Snapshot& snapshot, const Monitor& monitor);

    std::shared_ptr<const Placement> m_placement;
    std::vector<std::shared_ptr<const std::vector<Vector3>>> m_places;
    /// Of the members in the last iteration, where the centroids are not projected.
    std::vector<Sum> m_sums;
};

} // namespace lloydscope
