#include "core/kmeans/Descent.h"

#include "core/data/Error.h"

#include <algorithm>

namespace lloydscope {

Descent::Descent(Engine& engine, RunPlan plan, std::vector<float> seeds, Monitor& monitor)
    : m_engine(engine), m_plan(std::move(plan)), m_monitor(monitor), m_next(std::move(seeds)) {
    engine.beginRun(m_plan, monitor);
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
        try {
            m_engine.iterate(m_plan, m_next, {limit - before, threshold}, counting, m_monitor);
        } catch (const Cancelled&) {
            // Centroids count only once an iteration has assigned the rows to them.
            if (m_iterations > before)
                m_centroids = m_next;
            throw;
        }
        m_centroids = m_next;
    }
}

/// Moves centroids to their means, and those of empty clusters to the rows that are served worst.
void Descent::updateCentroids() {
    const std::vector<int> empty = m_engine.moveToMeans(m_next, m_monitor);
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

} // namespace lloydscope
