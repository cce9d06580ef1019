#include "core/kmeans/Engines.h"

#include <algorithm>
#include <atomic>

namespace lloydscope {
namespace {

constexpr std::int64_t referencePieceRows = 256;

/// Calls `work(row, values, worker)` for each row, with its values in the pointType().
template <typename Work>
void forEachRow(Engine& engine, Monitor& monitor, std::optional<Phase> phase, const Work& work) {
    const Matrix& matrix = engine.facts().matrix;
    const Pass pass{(matrix.rows - 1) / referencePieceRows + 1, 100 * double(matrix.size()),
                    &monitor, phase};
    engine.workers().forEach(pass, [&](std::int64_t piece, const Worker& worker) {
        withPointType(matrix.type, [&]<typename T>(T) {
            RowReader<T> rows(matrix);
            const std::int64_t end = std::min(matrix.rows, (piece + 1) * referencePieceRows);
            for (std::int64_t row = piece * referencePieceRows; row < end; ++row) {
                worker.throwIfCancelled();
                work(row, rows[row], worker);
            }
        });
    });
}

template <Real T>
double distanceTo(const T* row, const Matrix& points, std::int64_t index) {
    return exactDistance(row, points.row<T>(index), points.columns);
}

class ReferenceSeeding : public HostSeedDistances {
public:
    ReferenceSeeding(Engine& engine, const Matrix& firstSeed, Monitor& monitor)
        : HostSeedDistances(engine, referencePieceRows) {
        forEachRow(engine, monitor, {}, [&](std::int64_t row, const auto* values, const Worker&) {
            m_distances[row] = distanceTo(values, firstSeed, 0);
        });
    }

    std::vector<std::uint64_t> tryCandidates(const Matrix& candidates, Monitor& monitor) override {
        m_candidates = HostMatrix(candidates);
        std::vector<std::uint64_t> gains(candidates.rows);
        forEachRow(m_engine, monitor, {}, [&](std::int64_t row, const auto* values, const Worker&) {
            const double before = m_distances[row];
            for (int index = 0; index < candidates.rows; ++index) {
                if (const double after = distanceTo(values, candidates, index); after < before)
                    std::atomic_ref(gains[index]) += share(row, before) - share(row, after);
            }
        });
        return gains;
    }

    void acceptCandidate(int index, Monitor& monitor) override {
        forEachRow(m_engine, monitor, {}, [&](std::int64_t row, const auto* values, const Worker&) {
            m_distances[row] = std::min(m_distances[row], distanceTo(values, m_candidates, index));
        });
        weighRows(m_scale);
    }

private:
    HostMatrix m_candidates;
};

std::vector<std::int32_t> measureEveryPair(Engine& engine, const Matrix& points, Monitor& monitor) {
    std::vector<std::int32_t> nearest(engine.rows());
    forEachRow(engine, monitor, Phase::Iterating,
               [&](std::int64_t row, const auto* values, const Worker&) {
                   double least = distanceTo(values, points, 0);
                   for (int point = 1; point < points.rows; ++point) {
                       if (const double other = distanceTo(values, points, point); other < least) {
                           least = other;
                           nearest[row] = point;
                       }
                   }
               });
    return nearest;
}

class ReferencePartition : public Partition {
public:
    ReferencePartition(Engine& engine, RunPlan plan)
        : Partition(engine.workers()),
          m_engine(engine),
          m_plan(std::move(plan)),
          m_labels(engine.rows(), -1) {}

    void assign(const Matrix& centroids, Monitor& monitor) override {
        m_nearest = measureEveryPair(m_engine, centroids, monitor);
        m_sums = ClusterSums(m_plan.layout, m_plan.k);
        std::vector<ClusterSums> parts(workers().count(), m_sums);
        forEachRow(m_engine, monitor, {},
                   [&](std::int64_t row, const auto* values, const Worker& worker) {
                       parts[worker.index()].add(m_nearest[row], values, 1, weight(row));
                   });
        for (const ClusterSums& part : parts)
            m_sums.merge(part);
    }

    Iteration commit() override {
        Iteration step = iterationBetween(m_labels, m_nearest, m_plan.recordMoves);
        m_labels = std::move(m_nearest);
        return step;
    }

    const ClusterSums& sums() override { return m_sums; }
    std::vector<std::int32_t> labels() override { return m_labels; }

    std::vector<FarRow> farthestRows(const Matrix& centroids, int count,
                                     Monitor& monitor) override {
        std::vector<FarRow> far(m_engine.rows());
        forEachRow(m_engine, monitor, {}, [&](std::int64_t row, const auto* values, const Worker&) {
            far[row] = {row, distanceTo(values, centroids, m_labels[row]) * weight(row)};
        });
        std::erase_if(far, [](const FarRow& row) { return row.distance == 0; });
        keepFarthest(far, count);
        return far;
    }

private:
    float weight(std::int64_t row) const { return m_engine.facts().matrix.weight(row); }

    Engine& m_engine;
    RunPlan m_plan;
    std::vector<std::int32_t> m_labels;
    std::vector<std::int32_t> m_nearest;
    ClusterSums m_sums;
};

class ReferenceEngine : public Engine {
public:
    ReferenceEngine(const Matrix& matrix, int threads)
        : Engine({"reference", "CPU, reference engine", matrix}, threads) {}

    Survey survey(Monitor& monitor) override {
        std::vector<Survey> parts(workers().count(), Survey(columns()));
        forEachRow(*this, monitor, {},
                   [&](std::int64_t row, const auto* values, const Worker& worker) {
                       parts[worker.index()].addRow(values, facts().matrix.weight(row));
                   });
        Survey all(columns());
        for (const Survey& part : parts)
            all.merge(part);
        all.addWeights(weights());
        return all;
    }

    HostMatrix copyRows(std::span<const std::int64_t> rows) override {
        return facts().matrix.copyRows(rows);
    }

    std::unique_ptr<Engine> makeSibling(const Matrix& rows) override {
        return makeReferenceEngine(rows, workers().count());
    }

    std::vector<std::int32_t> findNearest(const Matrix& points, Monitor& monitor) override {
        return measureEveryPair(*this, points, monitor);
    }

    SeedDistances& beginSeeding(const Matrix& firstSeed, Monitor& monitor) override {
        m_partition.reset();
        return m_seeding.emplace(*this, firstSeed, monitor);
    }

    Partition& beginRun(const RunPlan& plan, Monitor& /*monitor*/) override {
        m_seeding.reset();
        return m_partition.emplace(*this, plan);
    }

private:
    std::optional<ReferenceSeeding> m_seeding;
    std::optional<ReferencePartition> m_partition;
};

} // namespace

std::unique_ptr<Engine> makeReferenceEngine(const Matrix& matrix, int threads) {
    return std::make_unique<ReferenceEngine>(matrix, threads);
}

} // namespace lloydscope
