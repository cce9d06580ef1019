#pragma once

#include "core/kmeans/Engine.h"
#include "core/kmeans/Run.h"
#include "core/kmeans/Stability.h"

#include <map>

namespace lloydscope {

/// The silhouette compares every row with every other, so beyond this it takes a fixed sample.
constexpr std::int64_t mostSilhouetteRows = 10'000;

/// The run with one K. A score is NaN where it is not defined.
struct SweepPoint {
    int k = 0;
    double inertia = 0;
    double calinskiHarabasz = 0;
    double silhouette = std::numeric_limits<double>::quiet_NaN();
    double stability = std::numeric_limits<double>::quiet_NaN();
    double separation = std::numeric_limits<double>::quiet_NaN();
    /// The share of the sample's rows in each pair of a cluster of the K before, or 0 for the first
    /// K, and one of this K. Empty above mostStableK.
    std::map<std::pair<int, int>, double> flows = {};
};

/// A cluster with this Jaccard index or more is stable, by Hennig's rule of thumb.
constexpr double leastStability = 0.75;
/// A few clusters of a fine choice may be cut from one group, as the states of a cell type are.
constexpr double leastSeparation = 0.8;

struct Sweep {
    /// With a point's K, these give its run again.
    Options options;
    std::string engine;
    std::string device;
    std::vector<SweepPoint> points;
    std::int64_t rows = 0;
    /// Fewer than `rows` if the silhouettes are a sample's.
    std::int64_t silhouetteRows = 0;
    std::vector<std::string> warnings;

    /// The coarse choice: the first K with the highest silhouette.
    std::optional<int> suggestedK() const;
    /// The largest K above that whose clusters are all stable, and most of them separate.
    std::optional<int> fineK() const;
};

/// Called on the running thread after each K. Only its inertia and Calinski-Harabasz are known by
/// then.
using SweepListener = std::function<void(const Sweep&)>;

/// "2:20", "5:50:5" in steps or "4,8,16", or several joined by commas: ascending and distinct.
/// Throws Error.
std::vector<int> parseKs(std::string_view text);

/// Runs and scores each of the ascending `ks`, on all rows. Throws Cancelled or Error.
Sweep runSweep(Engine& engine, std::span<const int> ks, Options options,
               const SampleEngineMaker& makeEngine, Monitor& monitor,
               const SweepListener& listener = {});

} // namespace lloydscope
