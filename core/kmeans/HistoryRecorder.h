#pragma once

#include "core/kmeans/Descent.h"
#include "core/kmeans/Engine.h"
#include "core/kmeans/FastStart.h"
#include "core/kmeans/Run.h"

namespace lloydscope {

/// Adds descents to a run's history: the first, and one from each improvement.
class HistoryRecorder {
public:
    /// The arguments must outlive it. `checkpoints` may be null.
    HistoryRecorder(Engine& engine, const RunPlan& plan, Run& run, Monitor& monitor,
                    const IterationListener& listener, Checkpoints* checkpoints);

    // These three throw Cancelled. Either way, the run's `last` is then its last iteration, but for
    // counts.

    /// The first descent: from the seeds, or from the last centroids of a run that it is to finish.
    void begin(HostMatrix centroids, const Bookmark& bookmark);
    /// The same after a fast start. A cancel waits for its first iteration, which keeps that work.
    void beginAfter(Start start, const Bookmark& bookmark);
    /// The descent from an improvement, of up to `limit` iterations.
    void adopt(HostMatrix centroids, int limit);

    /// Saves a checkpoint between two descents, if one is due.
    void saveIfDue(const Bookmark& bookmark);
    /// After a cancel: saves a checkpoint if one is wanted, and the run stands where one can be.
    void saveAfterCancel();
    /// Completes the run's `last`.
    void countLabels();
    /// What fetching each descent's last labels and saving checkpoints has taken.
    double asideSeconds() const { return m_asideSeconds; }

private:
    void follow(Descent& descent, int limit, bool saves);
    bool hasLevelledOff() const;
    IterationSink sink();
    void save();
    void append(std::span<Iteration> steps, const Matrix& used);
    void noteChangedCentroids(std::span<Iteration> steps, const Matrix& used);
    void recordImprovement(Descent& descent);
    void updateLast(const Descent& descent);

    Engine& m_engine;
    const RunPlan& m_plan;
    Run& m_run;
    Monitor& m_monitor;
    const IterationListener& m_listener;
    Checkpoints* m_checkpoints;
    HostMatrix m_lastCentroids; ///< Those of the latest step.
    /// Leads on from where the run stands. None in the descent from an improvement.
    std::optional<Bookmark> m_bookmark;
    double m_asideSeconds = 0;
};

} // namespace lloydscope
