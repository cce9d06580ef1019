#include "core/kmeans/Chronicle.h"

#include "core/data/Error.h"
#include "core/data/Stopwatch.h"
#include "core/kmeans/Balance.h"
#include "core/kmeans/Lloyd.h"

namespace lloydscope {

Chronicle::Chronicle(Engine& engine, const RunPlan& plan, Run& run, Monitor& monitor,
                     const IterationListener& listener)
    : m_engine(engine),
      m_plan(plan),
      m_run(run),
      m_monitor(monitor),
      m_listener(listener),
      m_recorder(engine, plan.k) {}

void Chronicle::descendFrom(std::vector<float> centroids) {
    Descent descent(m_engine, m_plan, std::move(centroids), m_monitor);
    if (m_run.iterations() > 0)
        leap(descent);
    int limit = m_run.options.maxIterations;
    const std::int64_t threshold = stopThreshold(m_run.options.stopTolerance(), m_engine.rows());
    if (m_run.options.balanced) {
        limit = balancedIterations(m_run.options);
        descent.balanceBefore(limit);
    }
    try {
        m_run.stopReason = descent.run(
            limit, threshold,
            [this](std::span<Step> steps, std::span<const float> used) { append(steps, used); });
    } catch (const Cancelled&) {
        catchUp(descent);
        throw;
    }
    catchUp(descent);
}

void Chronicle::append(std::span<Step> steps, std::span<const float> used) {
    if (m_plan.recordMoves)
        m_recorder.record(steps, used);
    for (Step& step : steps) {
        m_run.history.append(std::move(step));
        if (m_listener)
            m_listener(m_run.history);
    }
}

/// Turns the descent's first iteration into moves from where the run stands.
void Chronicle::leap(Descent& descent) {
    const Stopwatch stopwatch;
    descent.run(1, -1);
    Step step;
    const std::vector<std::int32_t> labels = m_engine.labels();
    for (std::int64_t row = 0; row < std::ssize(labels); ++row) {
        if (labels[row] == m_run.last.labels[row])
            continue;
        ++step.reassignments;
        if (m_plan.recordMoves)
            step.moves.push_back({row, m_run.last.labels[row], labels[row]});
    }
    step.kind = StepKind::Improve;
    step.k = m_plan.k;
    step.inertia = descent.inertia();
    step.seconds = stopwatch.seconds();
    append({&step, 1}, descent.centroids());
}

void Chronicle::catchUp(const Descent& descent) {
    if (m_run.last.iteration == m_run.iterations())
        return;
    const Stopwatch stopwatch;
    m_run.last = {m_run.iterations(), m_engine.labels(), descent.centroids(), {}};
    m_fetchingSeconds += stopwatch.seconds();
}

} // namespace lloydscope
