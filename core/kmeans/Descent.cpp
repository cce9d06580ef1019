#include "core/kmeans/Descent.h"

#include "core/base/Error.h"
#include "core/kmeans/Balance.h"
#include "core/kmeans/Distance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lloydscope {

RunPlan planRun(const Options& options, const Survey& survey) {
    return {options.k,       SumLayout(survey), survey.squares,
            options.history, options.spherical, options.leastShift};
}

void putOnSphere(HostMatrix& centroids, const HostMatrix& before, Workers& workers) {
    const int columns = centroids.columns();
    const auto scale = [&]<typename T>(std::int64_t cluster, const T* origin) {
        const std::span centroid(centroids.row<T>(cluster), columns);
        const double length = std::sqrt(squaredDistance<T>(centroid.data(), origin, columns));
        if (length == 0 && before.empty()) {
            centroid[0] = 1; // A seed of zeros takes an axis.
        } else if (length == 0) {
            // Rows that cancel out point nowhere, so their centroid stays.
            centroids.setRows(cluster, before.slice(cluster, 1));
        } else if (std::abs(length - 1) > 0x1p-23) {
            // Otherwise it has been scaled already, and keeps its bits.
            for (T& value : centroid)
                value = T(value / length);
        }
    };
    workers.forEachRange(centroids.rows(), clusterGrain(columns),
                         [&](std::int64_t first, std::int64_t end) {
                             withPointType(centroids.type(), [&](auto zero) {
                                 const std::vector origin(columns, zero);
                                 for (std::int64_t cluster = first; cluster < end; ++cluster)
                                     scale(cluster, origin.data());
                             });
                         });
}

Descent::Descent(Engine& engine, RunPlan plan, HostMatrix seeds, Monitor& monitor)
    : m_engine(engine),
      m_plan(std::move(plan)),
      m_partition(engine.beginRun(m_plan, monitor)),
      m_monitor(monitor),
      m_next(std::move(seeds)) {
    if (m_plan.spherical)
        putOnSphere(m_next, m_centroids, m_engine.workers());
}

void Descent::resume(int iteration, const IterationSummary& summary) {
    run(1, -1);
    m_iterations = iteration;
    m_last = summary;
}

StopReason Descent::run(int limit, std::int64_t threshold, const IterationSink& sink) {
    const IterationSink counting = [&](std::span<Iteration> steps, const Matrix& used) {
        for (Iteration& step : steps) {
            step.kind = m_iterations++ == 0 ? IterationKind::Start : IterationKind::Lloyd;
            step.k = m_plan.k;
        }
        m_last = static_cast<const IterationSummary&>(steps.back());
        if (sink)
            sink(steps, used);
    };
    for (;;) {
        const int before = m_iterations;
        if (before > 0 && (m_last.reassignments <= threshold || m_hasSettled))
            return StopReason::Converged;
        if (before >= limit)
            return StopReason::Limit;
        if (before > 0)
            updateCentroids();
        // An engine that runs ahead knows only plain means.
        const bool isPlain =
            !m_plan.spherical && m_plan.leastShift < 0 && before + 1 >= m_lastBalanced;
        try {
            m_partition.iterate(m_plan, m_next, {isPlain ? limit - before : 1, threshold}, counting,
                                m_monitor);
        } catch (const Cancelled&) {
            // Centroids count only once an iteration has assigned the rows to them.
            if (m_iterations > before)
                m_centroids = m_next;
            throw;
        }
        m_hasSettled = before > 0 && m_plan.leastShift >= 0 && shift() <= m_plan.leastShift;
        m_centroids = m_next;
    }
}

double Descent::shift() const {
    double squares = 0;
    for (int cluster = 0; cluster < m_plan.k; ++cluster)
        squares += squaredDistance(m_centroids, cluster, m_next, cluster);
    return squares;
}

void Descent::updateCentroids() {
    const std::vector<int> empty = m_partition.moveToMeans(m_next, m_monitor);
    refill(empty);
    if (m_iterations < m_lastBalanced) {
        const std::span weights = m_engine.weights();
        const double total = weights.empty() ? double(m_engine.rows())
                                             : std::accumulate(weights.begin(), weights.end(), 0.0);
        rebalance(m_next, m_partition.counts(), inertia() / total);
    }
    if (m_plan.spherical)
        putOnSphere(m_next, m_centroids, m_engine.workers());
}

/// Moves the centroids of empty clusters to the rows that are served worst.
void Descent::refill(std::span<const int> empty) {
    if (empty.empty())
        return;
    std::vector<std::int64_t> rows;
    for (const FarRow& far : m_partition.farthestRows(m_next, int(empty.size()), m_monitor))
        rows.push_back(far.row);
    const HostMatrix values = m_engine.copyRows(rows);
    for (std::int64_t index = 0; index < values.rows(); ++index)
        m_next.setRows(empty[index], values.slice(index, 1));
}

} // namespace lloydscope
