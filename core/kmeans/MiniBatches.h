#pragma once

#include "core/base/Parallel.h"
#include "core/kmeans/Sketch.h"

#include <cmath>

// Mini-batch k-means on a sketch. Each cluster keeps the moving averages of its two halves, on
// either side of a plane. Together they give its centroid, and apart they say what a split would
// gain. All that is added up over rows or columns is an integer, and the rest is float32 in the
// order written here, so every engine gets the same bits. Squares are halved throughout.

namespace lloydscope {

/// A range of the sketch, and how to learn from it.
struct Batch {
    /// In the closing pass the lower half holds all that was known before, and the upper one gets
    /// every row. So it ends as the plain mean of that pass.
    enum class Stage { Open, FirstClosing, Closing };

    std::int64_t first = 0;
    int rows = 0;
    Stage stage = Stage::Open;
    /// The share of their mass that the averages keep.
    float decay = 1;
    /// How hard a cluster of more than `meanMass` turns rows away; 0 for not at all.
    float evenness = 0;
    float meanMass = 1;
};

/// The most rows in a Batch, so that their sum fits in an int32.
constexpr int mostBatchRows = 1 << 20;

/// A half that has no rows keeps this mass, so that nothing is divided by zero.
constexpr float leastMass = 0x1p-20F;

struct ClusterState {
    float mass[2] = {leastMass, leastMass};
    /// What the cluster's rows would lose at their second nearest centroids.
    float cost = 0;
    /// Taken from the centroid's score: see bonusOf().
    std::int32_t bonus = 0;

    // Sums over the columns: see WholeColumn.
    std::int32_t square = 0;
    std::int32_t axisSquare = 0;
    std::int32_t threshold = 0;

    LLOYDSCOPE_HOST_DEVICE float total() const { return mass[0] + mass[1]; }
    LLOYDSCOPE_HOST_DEVICE float upperShare() const { return mass[1] / total(); }
    /// What the rows would gain if each half had a centroid.
    LLOYDSCOPE_HOST_DEVICE float gain() const {
        return mass[0] * upperShare() * float(axisSquare) / 2;
    }
    /// A row's score is this less its dot product with the centroid, and lies within 2^24 of 0.
    LLOYDSCOPE_HOST_DEVICE std::int32_t bias() const { return square / 2 - bonus; }

    /// The half of the row at `position` in its batch, from its dot product with the axis.
    LLOYDSCOPE_HOST_DEVICE int halfOf(std::int32_t height, int position, Batch::Stage stage) const {
        return stage != Batch::Stage::Open ? 1
               : 2 * height == threshold   ? position % 2
                                           : int(2 * height > threshold);
    }

    /// The cluster that one half becomes in a split, without the sums over its columns.
    LLOYDSCOPE_HOST_DEVICE ClusterState splitOff(int half) const {
        return {{mass[half] / 2, mass[half] / 2}, 2 * gain(), bonus};
    }
};

/// What a batch has given one cluster, or all together. A row whose two best scores are equal goes
/// to no cluster, since not every engine can tell which is the first.
struct BatchTally {
    std::int32_t counts[2] = {};
    std::int64_t gaps = 0;  ///< Between each row's two best scores.
    std::int64_t error = 0; ///< Only of all together.
};

/// The mean of few rows is noisy, which makes it seem farther from every new row than it is.
/// Hartigan's rule allows for that, and without it small clusters starve in many dimensions. A
/// moving average is a little less noisy than a plain mean of its mass.
LLOYDSCOPE_HOST_DEVICE inline std::int32_t bonusOf(const ClusterState& state, const Batch& batch,
                                                   const BatchTally& all) {
    const float noise = 0.8F * float(all.error) / (state.total() + 1);
    const float crowding = batch.evenness * float(all.gaps) * (state.total() / batch.meanMass - 1);
    const float bonus = (noise - crowding) / float(batch.rows);
    constexpr float most = 0x1p22F;
    return std::int32_t(bonus > most ? most : bonus < -most ? -most : bonus);
}

LLOYDSCOPE_HOST_DEVICE inline float mixHalves(float lower, float upper, float upperShare) {
    return lower + upperShare * (upper - lower);
}

/// Brings one cluster up to date with a batch.
class ClusterUpdate {
public:
    LLOYDSCOPE_HOST_DEVICE ClusterUpdate(ClusterState& state, const Batch& batch,
                                         const BatchTally& own)
        : m_shareBefore(state.upperShare()) {
        const float total = state.total();
        if (batch.stage == Batch::Stage::FirstClosing) {
            m_joins = true;
            state.mass[0] = total;
            state.mass[1] = 0;
        } else if (batch.stage == Batch::Stage::Open && total > 2 &&
                   (state.mass[0] < 1 || state.mass[1] < 1)) {
            // A half that has lost its rows would hide every other split, so both begin anew.
            m_joins = true;
            state.mass[0] = state.mass[1] = total / 2;
        }
        for (int half = 0; half < 2; ++half) {
            const bool forgets = half == 0 || batch.stage == Batch::Stage::Open;
            const float kept = forgets ? state.mass[half] * batch.decay : state.mass[half];
            m_counts[half] = float(own.counts[half]);
            state.mass[half] = (kept > leastMass ? kept : leastMass) + m_counts[half];
            m_rates[half] = 1 / state.mass[half];
        }
        state.cost = state.cost * batch.decay + float(own.gaps);
    }

    /// If not, the averages and all that follows from them stay as they are.
    LLOYDSCOPE_HOST_DEVICE bool movesAverages() const {
        return m_joins || m_counts[0] + m_counts[1] > 0;
    }

    /// For one column, given the sums of the batch's rows in each half.
    LLOYDSCOPE_HOST_DEVICE void move(float& lower, float& upper, std::int32_t lowerSum,
                                     std::int32_t upperSum) const {
        if (m_joins)
            lower = upper = mixHalves(lower, upper, m_shareBefore);
        lower += (float(lowerSum) - m_counts[0] * lower) * m_rates[0];
        upper += (float(upperSum) - m_counts[1] * upper) * m_rates[1];
    }

private:
    bool m_joins = false;
    float m_shareBefore;
    float m_counts[2] = {};
    float m_rates[2] = {};
};

LLOYDSCOPE_HOST_DEVICE inline std::int32_t nearestWhole(float value) {
    constexpr float wholeNumbers = 0x1.8p23F;
    return std::int32_t((value + wholeNumbers) - wholeNumbers);
}

/// One column of a cluster, in the whole numbers that rows meet.
struct WholeColumn {
    std::int32_t point;  ///< The centroid.
    std::int32_t axis;   ///< From the lower half to the upper.
    std::int32_t middle; ///< Twice the point between the halves.

    LLOYDSCOPE_HOST_DEVICE WholeColumn(float lower, float upper, float upperShare)
        : point(nearestWhole(mixHalves(lower, upper, upperShare))),
          axis(nearestWhole(upper - lower)),
          middle(nearestWhole(lower + upper)) {}
};

/// The factor that brings a centroid of this square to the sphere of a spherical run.
LLOYDSCOPE_HOST_DEVICE inline float towardSphere(std::int32_t square, float radius) {
    return square > 0 ? radius / std::sqrt(float(square)) : 0;
}

/// Takes the centroid of `child` to share the rows of `parent`.
struct Split {
    std::int32_t parent;
    std::int32_t child;
};

struct BatchPlan {
    SketchPlan sketch;
    /// At least 2. The first centroids are the sketch's last K rows.
    int k = 0;
    /// That of a spherical run's centroids, in the sketch's units; else 0.
    float radius = 0;
};

/// K clusters that learn from a sketch. The calls may only queue their work.
class MiniBatches {
public:
    virtual ~MiniBatches() = default;

    /// Throws Cancelled; centroids() then still answers.
    virtual void learn(const Batch& batch, Monitor& monitor) = 0;
    /// No cluster may take part twice.
    virtual void split(std::span<const Split> splits) = 0;
    virtual std::vector<ClusterState> states() = 0;
    /// That of the last batch.
    virtual BatchTally tally() = 0;
    /// In the units and the pointType() of the rows.
    virtual HostMatrix centroids() = 0;
};

/// A row's two least scores, and the centroid with the least unless they are equal.
struct RowRank {
    std::int32_t best;
    std::int32_t second;
    std::int32_t cluster;
};

/// The centroids as rows meet them: negated, so that a score is a bias plus a dot product.
struct SketchPoints {
    int k;
    int stride;
    const std::int16_t* values;
    const std::int32_t* biases;
};

/// Ranks consecutive rows of a HostSketch. Several threads call it at once.
using RowRanker = std::function<void(const std::int16_t* rows, const SketchPoints& points,
                                     std::span<RowRank> ranks, const Worker& worker)>;

/// The RowRanker that does just what the definition says.
void rankPlainly(const std::int16_t* rows, const SketchPoints& points, std::span<RowRank> ranks,
                 const Worker& worker);

/// Works on the threads of `source`. That and the plan must outlive it. Throws Cancelled or Error.
std::unique_ptr<MiniBatches> makeHostBatches(Engine& source, const BatchPlan& plan,
                                             RowRanker ranker, Monitor& monitor);

} // namespace lloydscope
