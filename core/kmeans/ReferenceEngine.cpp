#include "core/kmeans/ReferenceEngine.h"

#include "core/kmeans/ExactDistance.h"
#include "core/kmeans/HostEngine.h"

#include <algorithm>

namespace lloydscope {
namespace {

class ReferenceEngine : public HostEngine {
public:
    using HostEngine::HostEngine;

    std::string name() const override { return "reference"; }
    std::string device() const override { return "CPU, reference engine"; }

    Survey survey(Monitor& monitor) override {
        Survey survey(columns());
        forEachRow(monitor, [&](std::int64_t row) {
            survey.addRow(matrix().row(row), matrix().weight(row));
        });
        survey.addWeights(weights());
        return survey;
    }

    void beginSeeding(std::span<const float> firstSeed, Monitor& monitor) override {
        m_seedDistances.resize(rows());
        forEachRow(monitor,
                   [&](std::int64_t row) { m_seedDistances[row] = distance(row, firstSeed, 0); });
    }

    double largestSeedDistance() override {
        double largest = 0;
        for (std::int64_t row = 0; row < rows(); ++row)
            largest = std::max(largest, weighted(m_seedDistances[row], matrix().weights, row));
        return largest;
    }

    std::uint64_t weighRows(double scale) override {
        m_scale = scale;
        std::uint64_t total = 0;
        for (std::int64_t row = 0; row < rows(); ++row)
            total += share(row, m_seedDistances[row]);
        return total;
    }

    std::vector<float> drawRows(std::span<const std::uint64_t> offsets) override {
        std::vector<std::int64_t> drawn;
        for (const std::uint64_t offset : offsets) {
            std::int64_t row = -1;
            for (std::uint64_t total = 0; total <= offset;) {
                ++row;
                total += share(row, m_seedDistances[row]);
            }
            drawn.push_back(row);
        }
        return copyRows(drawn);
    }

    std::vector<std::uint64_t> tryCandidates(std::span<const float> candidates,
                                             Monitor& monitor) override {
        m_candidates.assign(candidates.begin(), candidates.end());
        std::vector<std::uint64_t> gains(candidates.size() / columns());
        forEachRow(monitor, [&](std::int64_t row) {
            const double before = m_seedDistances[row];
            for (int index = 0; index < std::ssize(gains); ++index) {
                const double after = std::min(before, distance(row, candidates, index));
                gains[index] += share(row, before) - share(row, after);
            }
        });
        return gains;
    }

    void acceptCandidate(int index, Monitor& monitor) override {
        forEachRow(monitor, [&](std::int64_t row) {
            m_seedDistances[row] =
                std::min(m_seedDistances[row], distance(row, m_candidates, index));
        });
    }

    void beginRun(const RunPlan& plan, Monitor& /*monitor*/) override {
        m_plan = plan;
        m_labels.assign(rows(), -1);
        m_seedDistances = {};
        endProposals();
    }

    void assign(std::span<const float> centroids, Monitor& monitor) override {
        m_nearest.assign(rows(), 0);
        m_sums = ClusterSums(m_plan.layout, m_plan.k);
        forEachRow(monitor, [&](std::int64_t row) {
            if (row % 256 == 0)
                monitor.report(Phase::Iterating, double(row) / double(rows()));
            double least = distance(row, centroids, 0);
            for (int cluster = 1; cluster < m_plan.k; ++cluster) {
                if (const double other = distance(row, centroids, cluster); other < least) {
                    least = other;
                    m_nearest[row] = cluster;
                }
            }
            m_sums.add(m_nearest[row], matrix().row(row), 1, matrix().weight(row));
        });
    }

    Step commit() override {
        Step step = stepBetween(m_labels, m_nearest, m_plan.recordMoves);
        m_labels = m_nearest;
        return step;
    }

    const ClusterSums& sums() override { return m_sums; }
    std::vector<std::int32_t> labels() override { return m_labels; }

    std::vector<FarRow> farthestRows(std::span<const float> centroids, int count,
                                     Monitor& monitor) override {
        std::vector<FarRow> far;
        forEachRow(monitor, [&](std::int64_t row) {
            const double own =
                weighted(distance(row, centroids, m_labels[row]), matrix().weights, row);
            if (own > 0)
                far.push_back({row, own});
        });
        keepFarthest(far, count);
        return far;
    }

private:
    std::unique_ptr<Engine> makeSibling(const Matrix& rows) override {
        return makeReferenceEngine(rows);
    }

    double distance(std::int64_t row, std::span<const float> points, std::int64_t index) const {
        return exactDistance(matrix().row(row), &points[index * columns()], columns());
    }

    std::uint64_t share(std::int64_t row, double seedDistance) const {
        return seedWeight(weighted(seedDistance, matrix().weights, row), m_scale);
    }

    template <typename Work>
    void forEachRow(Monitor& monitor, Work work) const {
        for (std::int64_t row = 0; row < rows(); ++row) {
            monitor.throwIfCancelled();
            work(row);
        }
    }

    std::vector<double> m_seedDistances;
    std::vector<float> m_candidates;
    double m_scale = 0;

    RunPlan m_plan;
    std::vector<std::int32_t> m_labels;
    std::vector<std::int32_t> m_nearest;
    ClusterSums m_sums;
};

} // namespace

std::unique_ptr<Engine> makeReferenceEngine(const Matrix& matrix) {
    return std::make_unique<ReferenceEngine>(matrix);
}

} // namespace lloydscope
