#include "core/kmeans/Descent.h"

#include "core/data/Error.h"
#include "core/kmeans/Balance.h"
#include "core/kmeans/SquaredDistance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lloydscope {

RunPlan planRun(const Options& options, const Survey& survey) {
    return {options.k, SumLayout(survey), survey.squares, options.history, options.spherical};
}

Descent::Descent(Engine& engine, RunPlan plan, std::vector<float> seeds, Monitor& monitor)
    : m_engine(engine), m_plan(std::move(plan)), m_monitor(monitor), m_next(std::move(seeds)) {
    putOnSphere();
    engine.beginRun(m_plan, monitor);
}

void Descent::resume(int iteration, const StepSummary& summary) {
    run(1, -1);
    m_iterations = iteration;
    m_last = summary;
}

StopReason Descent::run(int limit, std::int64_t threshold, const StepSink& sink) {
    const StepSink counting = [&](std::span<Step> steps, std::span<const float> used) {
        for (Step& step : steps) {
            step.kind = m_iterations++ == 0 ? StepKind::Start : StepKind::Lloyd;
            step.k = m_plan.k;
        }
        m_last = static_cast<const StepSummary&>(steps.back());
        if (sink)
            sink(steps, used);
    };
    for (;;) {
        const int before = m_iterations;
        if (before > 0 && m_last.reassignments <= threshold)
            return StopReason::Converged;
        if (before >= limit)
            return StopReason::Limit;
        if (before > 0)
            updateCentroids();
        // An engine that runs ahead knows only plain means.
        const bool isPlain = !m_plan.spherical && before + 1 >= m_lastBalanced;
        try {
            m_engine.iterate(m_plan, m_next, {isPlain ? limit - before : 1, threshold}, counting,
                             m_monitor);
        } catch (const Cancelled&) {
            // Centroids count only once an iteration has assigned the rows to them.
            if (m_iterations > before)
                m_centroids = m_next;
            throw;
        }
        m_centroids = m_next;
    }
}

void Descent::updateCentroids() {
    const std::vector<int> empty = m_engine.moveToMeans(m_next, m_monitor);
    refill(empty);
    if (m_iterations < m_lastBalanced) {
        const std::span weights = m_engine.weights();
        const double total = weights.empty() ? double(m_engine.rows())
                                             : std::accumulate(weights.begin(), weights.end(), 0.0);
        rebalance(m_next, m_engine.counts(), inertia() / total);
    }
    putOnSphere();
}

/// Moves the centroids of empty clusters to the rows that are served worst.
void Descent::refill(std::span<const int> empty) {
    if (empty.empty())
        return;
    std::vector<std::int64_t> rows;
    for (const FarRow& far : m_engine.farthestRows(m_next, int(empty.size()), m_monitor))
        rows.push_back(far.row);
    const std::vector<float> values = m_engine.copyRows(rows);
    const std::size_t columns = m_engine.columns();
    for (std::size_t index = 0; index < rows.size(); ++index)
        std::copy_n(&values[index * columns], columns, &m_next[empty[index] * columns]);
}

void Descent::putOnSphere() {
    if (!m_plan.spherical)
        return;
    const int columns = m_engine.columns();
    const std::vector<float> origin(columns);
    m_engine.forEachRange(
        m_plan.k, clusterGrain(columns), [&](std::int64_t first, std::int64_t end) {
            for (std::int64_t start = first * columns; start < end * columns; start += columns) {
                const std::span centroid(&m_next[start], columns);
                const double length =
                    std::sqrt(squaredDistance(centroid.data(), origin.data(), columns));
                if (length == 0 && m_centroids.empty()) {
                    centroid[0] = 1; // A seed of zeros takes an axis.
                } else if (length == 0) {
                    // Rows that cancel out point nowhere, so their centroid stays.
                    std::copy_n(&m_centroids[start], columns, centroid.begin());
                } else if (std::abs(length - 1) > 0x1p-23) {
                    // Otherwise it has been scaled already, and keeps its bits.
                    for (float& value : centroid)
                        value = float(value / length);
                }
            }
        });
}

} // namespace lloydscope
