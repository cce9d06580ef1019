#include "core/kmeans/HistoryRecorder.h"

#include "core/base/Error.h"
#include "core/kmeans/Lloyd.h"

#include <algorithm>
#include <cstring>

namespace lloydscope {
namespace {

// After a fast start, a large run would spend most of its time on rows that cross a border to and
// fro and gain next to nothing. So it also ends once so many iterations gain less than the
// tolerance. Below so many rows x columns x K, a run first gets a number of iterations.
constexpr int levellingSpan = 4;
constexpr double leastLevellingWork = 0x1p31;
constexpr int iterationsBeforeLevelling = 100;

} // namespace

HistoryRecorder::HistoryRecorder(Engine& engine, const RunPlan& plan, Run& run, Monitor& monitor,
                                 const IterationListener& listener, Checkpoints* checkpoints)
    : m_engine(engine),
      m_plan(plan),
      m_run(run),
      m_monitor(monitor),
      m_listener(listener),
      m_checkpoints(checkpoints),
      m_lastCentroids(run.last.centroids) {}

void HistoryRecorder::begin(HostMatrix centroids, const Bookmark& bookmark) {
    Descent descent(m_engine, m_plan, std::move(centroids), m_monitor);
    if (m_run.iterations() > 0)
        descent.resume(m_run.iterations(), m_run.history.step(m_run.iterations()));
    m_bookmark = bookmark;
    follow(descent, m_run.options.iterationLimit(), m_checkpoints != nullptr);
    m_bookmark.reset();
}

void HistoryRecorder::beginAfter(Start start, const Bookmark& bookmark) {
    m_monitor.setPatient(true);
    Descent descent(m_engine, m_plan, std::move(start.centroids), m_monitor);
    try {
        descent.run(1, -1, sink());
        // No checkpoint may go on from here, as it would not end with the bits of a whole run.
        if (start.isCut)
            throw Cancelled();
    } catch (const Cancelled&) {
        // A GPU may finish the iteration although it is abandoned.
        updateLast(descent);
        throw;
    }
    m_monitor.setPatient(false);
    m_bookmark = bookmark;
    follow(descent, m_run.options.iterationLimit(), m_checkpoints != nullptr);
    m_bookmark.reset();
}

void HistoryRecorder::adopt(HostMatrix centroids, int limit) {
    m_bookmark.reset();
    Descent descent(m_engine, m_plan, std::move(centroids), m_monitor);
    recordImprovement(descent);
    follow(descent, limit, false);
}

void HistoryRecorder::saveIfDue(const Bookmark& bookmark) {
    m_bookmark = bookmark;
    if (m_checkpoints != nullptr && m_checkpoints->iterationsUntilDue(m_run) == 0)
        save();
}

void HistoryRecorder::saveAfterCancel() {
    if (m_checkpoints != nullptr && m_bookmark && m_checkpoints->wantsCancelled())
        save();
}

IterationSink HistoryRecorder::sink() {
    return [this](std::span<Iteration> steps, const Matrix& used) { append(steps, used); };
}

bool HistoryRecorder::hasLevelledOff() const {
    const int now = m_run.iterations();
    return now > levellingSpan && now % levellingSpan == 1 &&
           m_run.history.step(now - levellingSpan).inertia - m_run.inertia() <=
               m_run.options.tolerance * m_run.inertia();
}

void HistoryRecorder::follow(Descent& descent, int limit, bool saves) {
    const Options& options = m_run.options;
    const std::int64_t threshold = stopThreshold(options.stopTolerance(), m_engine.rows());
    if (options.balanced)
        descent.balanceBefore(limit);
    const bool mayLevelOff = options.init == Init::Auto && options.stopTolerance() > 0 &&
                             !options.refine && options.restarts == 1;
    const bool isLarge =
        double(m_engine.rows()) * m_engine.columns() * m_plan.k >= leastLevellingWork;
    const int levelsAfter = isLarge ? 0 : iterationsBeforeLevelling;
    try {
        do {
            if (mayLevelOff && m_run.iterations() > levelsAfter && hasLevelledOff()) {
                m_run.stopReason = StopReason::Converged;
                break;
            }
            int leg = saves ? m_checkpoints->iterationsUntilDue(m_run) : limit;
            if (leg == 0 && descent.iterations() > 0) {
                updateLast(descent);
                save();
            }
            leg = std::min(std::max(leg, 1), limit - descent.iterations());
            if (const int done = m_run.iterations(); mayLevelOff) {
                leg = std::min(leg, std::max(levelsAfter + 1 - done,
                                             levellingSpan - (done - 1) % levellingSpan));
            }
            m_run.stopReason = descent.run(descent.iterations() + leg, threshold, sink());
        } while (m_run.stopReason == StopReason::Limit && descent.iterations() < limit);
    } catch (const Cancelled&) {
        updateLast(descent);
        throw;
    }
    updateLast(descent);
}

void HistoryRecorder::save() {
    const Stopwatch stopwatch;
    countLabels();
    m_run.bookmark = m_bookmark;
    if (m_bookmark && m_bookmark->starts == 0)
        m_run.stopReason = StopReason::Cancelled;
    m_checkpoints->save(m_run);
    m_run.bookmark.reset();
    m_asideSeconds += stopwatch.seconds();
}

void HistoryRecorder::countLabels() {
    const std::span labels(m_run.last.labels);
    std::vector<std::int64_t>& counts = m_run.last.counts;
    counts.assign(m_plan.k, 0);
    std::mutex mutex;
    const std::int64_t grain = (1 << 20) + 4 * std::int64_t(m_plan.k);
    m_engine.workers().forEachRange(
        std::ssize(labels), grain, [&](std::int64_t first, std::int64_t end) {
            std::vector<std::int64_t> own(m_plan.k);
            for (const std::int32_t label : labels.subspan(first, end - first))
                ++own[label];
            const std::scoped_lock lock(mutex);
            std::ranges::transform(counts, own, counts.begin(), std::plus());
        });
}

void HistoryRecorder::append(std::span<Iteration> steps, const Matrix& used) {
    if (m_plan.recordMoves)
        noteChangedCentroids(steps, used);
    for (Iteration& step : steps) {
        m_run.history.append(std::move(step));
        if (m_listener)
            m_listener(m_run.history);
    }
}

/// `used` holds the K centroids of each of these next steps.
void HistoryRecorder::noteChangedCentroids(std::span<Iteration> steps, const Matrix& used) {
    const int k = m_plan.k;
    const std::int64_t grain = 1 + 131072 / used.columns;
    const Matrix last = m_lastCentroids;
    std::vector<std::uint8_t> changed(used.rows);
    m_engine.workers().forEachRange(used.rows, grain, [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t index = first; index < end; ++index) {
            changed[index] = (index < k && last.rows == 0) ||
                             std::memcmp(used.address(index),
                                         index < k ? last.address(index) : used.address(index - k),
                                         used.rowBytes()) != 0;
        }
    });

    // Where each changed centroid goes within its step.
    std::vector<std::int32_t> places(used.rows);
    for (std::int64_t start = 0; Iteration& step : steps) {
        for (int cluster = 0; cluster < k; ++cluster) {
            places[start + cluster] = int(step.changedClusters.size());
            if (changed[start + cluster] != 0)
                step.changedClusters.push_back(cluster);
        }
        step.changedCentroids = {std::ssize(step.changedClusters), used.columns, used.type};
        start += k;
    }
    if (m_lastCentroids.empty())
        m_lastCentroids = {k, used.columns, used.type};
    m_engine.workers().forEachRange(used.rows, grain, [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t index = first; index < end; ++index) {
            if (changed[index] != 0)
                steps[index / k].changedCentroids.setRows(places[index], used.slice(index, 1));
            if (index >= used.rows - k)
                m_lastCentroids.setRows(index % k, used.slice(index, 1));
        }
    });
}

/// Turns the descent's first iteration into moves from where the run stands.
void HistoryRecorder::recordImprovement(Descent& descent) {
    const Stopwatch stopwatch;
    descent.run(1, -1);
    Iteration step =
        iterationBetween(m_run.last.labels, descent.partition().labels(), m_plan.recordMoves);
    step.kind = IterationKind::Improve;
    step.k = m_plan.k;
    step.inertia = descent.inertia();
    step.seconds = stopwatch.seconds();
    append({&step, 1}, descent.centroids());
}

void HistoryRecorder::updateLast(const Descent& descent) {
    if (m_run.last.iteration == m_run.iterations())
        return;
    const Stopwatch stopwatch;
    m_run.last = {}; // So that the old labels and the new are never both held.
    m_run.last = {m_run.iterations(), descent.partition().labels(), descent.centroids(), {}};
    m_asideSeconds += stopwatch.seconds();
}

} // namespace lloydscope
