#include "core/kmeans/MiniBatches.h"

#include "core/base/Text.h"
#include "core/kmeans/Engine.h"

#include <algorithm>
#include <climits>
#include <numeric>

namespace lloydscope {
namespace {

std::int32_t wholeProduct(const std::int16_t* one, const std::int16_t* other, int count) {
    std::int32_t sum = 0;
    for (int column = 0; column < count; ++column)
        sum += one[column] * other[column];
    return sum;
}

class HostBatches : public MiniBatches {
public:
    HostBatches(Engine& source, const BatchPlan& plan, RowRanker ranker, Monitor& monitor)
        : m_source(source),
          m_plan(plan),
          m_ranker(std::move(ranker)),
          m_sketch(source, plan.sketch, monitor),
          m_stride(m_sketch.stride()),
          m_states(plan.k),
          m_biases(plan.k) {
        const std::int64_t values = std::int64_t(plan.k) * m_stride;
        requireMemory(16 * double(values), "Starting " + formatCount(plan.k, "cluster"));
        m_averages.resize(2 * values);
        m_points.resize(values);
        m_axes.resize(values);
        const std::int16_t* seeds = m_sketch.read(plan.sketch.size - plan.k, plan.k);
        forEachCluster(plan.k, [&](int cluster) {
            for (int half = 0; half < 2; ++half)
                std::copy_n(seeds + offset(cluster), m_stride, average(cluster, half));
            roundCluster(cluster);
        });
    }

    void learn(const Batch& batch, Monitor& monitor) override {
        const std::int16_t* rows = m_sketch.read(batch.first, batch.rows);
        rank(rows, batch.rows, monitor);
        sortByCluster();

        // A run of the sorted rows is a like share of the work, however uneven the clusters are.
        const std::int64_t work = std::int64_t(batch.rows + m_plan.k) * (m_stride + 16);
        const std::int64_t parts = std::min<std::int64_t>(1 + work / 32768, m_plan.k);
        const auto clusterAt = [&](std::int64_t part) {
            const auto before = [&](const int& start) {
                return start + (&start - m_starts.data());
            };
            return int(std::ranges::lower_bound(
                           m_starts, (m_starts.back() + m_plan.k) * part / parts, {}, before) -
                       m_starts.begin());
        };
        std::vector<BatchTally> tallies(parts);
        m_source.workers().forEach({parts, 4 * double(work)}, [&](std::int64_t part,
                                                                  const Worker&) {
            std::vector<std::int32_t> sums(2 * std::size_t(m_stride));
            for (int cluster = clusterAt(part), end = clusterAt(part + 1); cluster < end; ++cluster)
                update(cluster, rows, batch, sums, tallies[part]);
        });

        m_tally = {};
        for (const BatchTally& tally : tallies) {
            m_tally.gaps += tally.gaps;
            m_tally.error += tally.error;
        }
        for (ClusterState& state : m_states)
            state.bonus = bonusOf(state, batch, m_tally);
    }

    void split(std::span<const Split> splits) override {
        forEachCluster(std::ssize(splits), [&](int index) {
            const auto [parent, child] = splits[index];
            m_states[child] = m_states[parent].splitOff(1);
            m_states[parent] = m_states[parent].splitOff(0);
            std::copy_n(average(parent, 1), m_stride, average(child, 0));
            std::copy_n(average(parent, 1), m_stride, average(child, 1));
            std::copy_n(average(parent, 0), m_stride, average(parent, 1));
            roundCluster(parent);
            roundCluster(child);
        });
    }

    std::vector<ClusterState> states() override { return m_states; }
    BatchTally tally() override { return m_tally; }

    HostMatrix centroids() override {
        const SketchPlan& sketch = m_plan.sketch;
        HostMatrix all(m_plan.k, m_source.columns(), pointType(m_source.facts().matrix.type));
        forEachCluster(m_plan.k, [&](int cluster) {
            const float share = m_states[cluster].upperShare();
            withPointType(all.type(), [&]<typename T>(T) {
                T* centroid = all.row<T>(cluster);
                for (int column = 0; column < all.columns(); ++column) {
                    const float value =
                        mixHalves(average(cluster, 0)[column], average(cluster, 1)[column], share);
                    centroid[column] = T(fromSketch(value, sketch.centre[column], sketch.factor));
                }
            });
        });
        return all;
    }

private:
    std::int64_t offset(std::int64_t row) const { return row * m_stride; }
    float* average(int cluster, int half) { return &m_averages[offset(2LL * cluster + half)]; }

    template <typename Work>
    void forEachCluster(std::int64_t count, const Work& work) {
        m_source.workers().forEachRange(count, clusterGrain(m_stride),
                                        [&](std::int64_t first, std::int64_t end) {
                                            for (auto item = int(first); item < end; ++item)
                                                work(item);
                                        });
    }

    void rank(const std::int16_t* rows, int count, Monitor& monitor) {
        std::ranges::transform(m_states, m_biases.begin(), &ClusterState::bias);
        const SketchPoints points{m_plan.k, m_stride, m_points.data(), m_biases.data()};
        m_ranks.resize(count);
        const std::int64_t each = std::int64_t(m_plan.k) * (m_stride + 16);
        // A ranker reads all points for each item, so items are large while every thread gets some.
        const std::int64_t spread = count / (64LL * 4 * m_source.workers().count());
        const std::int64_t grain =
            64 * std::max(1 + 8192 / each, std::min<std::int64_t>(1 + spread, 4));
        const Pass pass{(count - 1) / grain + 1, double(each) * count / 4, &monitor};
        m_source.workers().forEach(pass, [&](std::int64_t item, const Worker& worker) {
            const std::int64_t first = item * grain;
            m_ranker(rows + offset(first), points,
                     std::span(m_ranks).subspan(first, std::min(grain, count - first)), worker);
        });
    }

    /// Lists the positions of each cluster's rows, from its entry in m_starts to the next.
    void sortByCluster() {
        m_starts.assign(m_plan.k + 1, 0);
        for (const RowRank& rank : m_ranks)
            m_starts[rank.cluster] += int(rank.best < rank.second);
        std::inclusive_scan(m_starts.begin(), m_starts.end(), m_starts.begin());
        m_sorted.resize(m_ranks.size());
        for (int position = int(m_ranks.size()) - 1; position >= 0; --position) {
            if (const RowRank& rank = m_ranks[position]; rank.best < rank.second)
                m_sorted[--m_starts[rank.cluster]] = position;
        }
    }

    /// `sums` is scratch for both halves.
    void update(int cluster, const std::int16_t* rows, const Batch& batch,
                std::span<std::int32_t> sums, BatchTally& all) {
        const int stride = m_stride;
        ClusterState& state = m_states[cluster];
        BatchTally own;
        std::int64_t error = 0;
        std::ranges::fill(sums, 0);
        for (int index = m_starts[cluster]; index < m_starts[cluster + 1]; ++index) {
            const int position = m_sorted[index];
            const std::int16_t* row = rows + offset(position);
            const int half = state.halfOf(wholeProduct(row, &m_axes[offset(cluster)], stride),
                                          position, batch.stage);
            std::int32_t* sum = &sums[offset(half)];
            for (int column = 0; column < stride; ++column)
                sum[column] += row[column];
            ++own.counts[half];
            own.gaps += m_ranks[position].second - m_ranks[position].best;
            error += m_ranks[position].best + state.bonus + wholeProduct(row, row, stride) / 2;
        }
        all.gaps += own.gaps;
        all.error += error;

        const ClusterUpdate change(state, batch, own);
        if (!change.movesAverages())
            return;
        float* lower = average(cluster, 0);
        float* upper = average(cluster, 1);
        for (int column = 0; column < stride; ++column)
            change.move(lower[column], upper[column], sums[column], sums[stride + column]);
        roundCluster(cluster);
    }

    void roundCluster(int cluster) {
        const int stride = m_stride;
        ClusterState& state = m_states[cluster];
        const float share = state.upperShare();
        const float* lower = average(cluster, 0);
        const float* upper = average(cluster, 1);
        std::int16_t* point = &m_points[offset(cluster)];
        std::int16_t* axis = &m_axes[offset(cluster)];
        std::int32_t threshold = 0;
        for (int column = 0; column < stride; ++column) {
            const WholeColumn own(lower[column], upper[column], share);
            point[column] = std::int16_t(-own.point);
            axis[column] = std::int16_t(own.axis);
            threshold += axis[column] * std::int16_t(own.middle);
        }
        if (m_plan.radius > 0) {
            const float factor = towardSphere(wholeProduct(point, point, stride), m_plan.radius);
            for (int column = 0; column < stride; ++column)
                point[column] = std::int16_t(nearestWhole(float(point[column]) * factor));
        }
        state.square = wholeProduct(point, point, stride);
        state.axisSquare = wholeProduct(axis, axis, stride);
        state.threshold = threshold;
    }

    Engine& m_source;
    const BatchPlan& m_plan;
    RowRanker m_ranker;
    HostSketch m_sketch;
    int m_stride;

    std::vector<ClusterState> m_states;
    Buffer<float> m_averages;
    Buffer<std::int16_t> m_points;
    Buffer<std::int16_t> m_axes;
    std::vector<std::int32_t> m_biases;
    BatchTally m_tally;

    // Of the batch under way.
    Buffer<RowRank> m_ranks;
    std::vector<int> m_starts;
    Buffer<int> m_sorted;
};

} // namespace

void rankPlainly(const std::int16_t* rows, const SketchPoints& points, std::span<RowRank> ranks,
                 const Worker& worker) {
    for (RowRank& rank : ranks) {
        worker.throwIfCancelled();
        rank = {INT_MAX, INT_MAX, 0};
        for (int cluster = 0; cluster < points.k; ++cluster) {
            const std::int16_t* point = points.values + std::int64_t(cluster) * points.stride;
            const std::int32_t score =
                points.biases[cluster] + wholeProduct(rows, point, points.stride);
            if (score < rank.best)
                rank = {score, rank.best, cluster};
            else
                rank.second = std::min(rank.second, score);
        }
        rows += points.stride;
    }
}

std::unique_ptr<MiniBatches> makeHostBatches(Engine& source, const BatchPlan& plan,
                                             RowRanker ranker, Monitor& monitor) {
    return std::make_unique<HostBatches>(source, plan, std::move(ranker), monitor);
}

} // namespace lloydscope
