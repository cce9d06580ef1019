#include "core/kmeans/Chronicle.h"

#include "core/data/Error.h"
#include "core/data/Stopwatch.h"
#include "core/kmeans/Balance.h"
#include "core/kmeans/Lloyd.h"

#include <algorithm>

namespace lloydscope {

Chronicle::Chronicle(Engine& engine, const RunPlan& plan, Run& run, Monitor& monitor,
                     const IterationListener& listener, Checkpoints* checkpoints)
    : m_engine(engine),
      m_plan(plan),
      m_run(run),
      m_monitor(monitor),
      m_listener(listener),
      m_checkpoints(checkpoints),
      m_recorder(engine, plan.k, run.last.centroids) {}

void Chronicle::begin(std::vector<float> centroids, const Bookmark& bookmark) {
    Descent descent(m_engine, m_plan, std::move(centroids), m_monitor);
    if (m_run.iterations() > 0)
        descent.resume(m_run.iterations(), m_run.history.step(m_run.iterations()));
    m_bookmark = bookmark;
    follow(descent, m_checkpoints != nullptr);
    m_bookmark.reset();
}

void Chronicle::adopt(std::vector<float> centroids) {
    m_bookmark.reset();
    Descent descent(m_engine, m_plan, std::move(centroids), m_monitor);
    leap(descent);
    follow(descent, false);
}

void Chronicle::pause(const Bookmark& bookmark) {
    m_bookmark = bookmark;
    if (m_checkpoints != nullptr && m_checkpoints->iterationsUntilDue(m_run) == 0)
        save();
}

void Chronicle::breakOff() {
    if (m_checkpoints != nullptr && m_bookmark && m_checkpoints->wantsCancelled())
        save();
}

void Chronicle::follow(Descent& descent, bool pauses) {
    int limit = m_run.options.maxIterations;
    const std::int64_t threshold = stopThreshold(m_run.options.stopTolerance(), m_engine.rows());
    if (m_run.options.balanced) {
        limit = balancedIterations(m_run.options);
        descent.balanceBefore(limit);
    }
    const StepSink sink = [this](std::span<Step> steps, std::span<const float> used) {
        append(steps, used);
    };
    try {
        do {
            int leg = pauses ? m_checkpoints->iterationsUntilDue(m_run) : limit;
            if (leg == 0 && descent.iterations() > 0) {
                catchUp(descent);
                save();
            }
            leg = std::min(std::max(leg, 1), limit - descent.iterations());
            m_run.stopReason = descent.run(descent.iterations() + leg, threshold, sink);
        } while (m_run.stopReason == StopReason::Limit && descent.iterations() < limit);
    } catch (const Cancelled&) {
        catchUp(descent);
        throw;
    }
    catchUp(descent);
}

void Chronicle::save() {
    const Stopwatch stopwatch;
    countLabels();
    m_run.bookmark = m_bookmark;
    if (m_bookmark && m_bookmark->starts == 0)
        m_run.stopReason = StopReason::Cancelled;
    m_checkpoints->save(m_run);
    m_run.bookmark.reset();
    m_asideSeconds += stopwatch.seconds();
}

void Chronicle::countLabels() {
    const std::span labels(m_run.last.labels);
    std::vector<std::int64_t>& counts = m_run.last.counts;
    counts.assign(m_plan.k, 0);
    std::mutex mutex;
    const std::int64_t grain = (1 << 20) + 4 * std::int64_t(m_plan.k);
    m_engine.forEachRange(std::ssize(labels), grain, [&](std::int64_t first, std::int64_t end) {
        std::vector<std::int64_t> own(m_plan.k);
        for (const std::int32_t label : labels.subspan(first, end - first))
            ++own[label];
        const std::scoped_lock lock(mutex);
        std::ranges::transform(counts, own, counts.begin(), std::plus());
    });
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
    Step step = stepBetween(m_run.last.labels, m_engine.labels(), m_plan.recordMoves);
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
    m_run.last = {}; // So that the old labels and the new are never both held.
    m_run.last = {m_run.iterations(), m_engine.labels(), descent.centroids(), {}};
    m_asideSeconds += stopwatch.seconds();
}

} // namespace lloydscope
