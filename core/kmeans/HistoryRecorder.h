#pragma once

#include "core/kmeans/CentroidRecorder.h"
#include "core/kmeans/Checkpoints.h"
#include "core/kmeans/Descent.h"

namespace lloydscope {

/// Adds descents to a run's history: the first, and one from each improvement.
class Chronicle {
public:
    /// The arguments must outlive it. `checkpoints` may be null.
    Chronicle(Engine& engine, const RunPlan& plan, Run& run, Monitor& monitor,
              const IterationListener& listener, Checkpoints* checkpoints);

    // These two throw Cancelled. Either way, the run's `last` is then its last iteration, but for
    // counts.

    /// The first descent: from the seeds, or from the last centroids of a run that it is to finish.
    void begin(std::vector<float> centroids, const Bookmark& bookmark);
    void adopt(std::vector<float> centroids);

    /// Saves a checkpoint between two descents, if one is due.
    void pause(const Bookmark& bookmark);
    /// After a cancel: saves a checkpoint if one is wanted, and the run stands where one can be.
    void breakOff();
    /// Completes the run's `last`.
    void countLabels();
    /// What fetching each descent's last labels and saving checkpoints has taken.
    double asideSeconds() const { return m_asideSeconds; }

private:
    void follow(Descent& descent, bool pauses);
    void save();
    void append(std::span<Step> steps, std::span<const float> used);
    void leap(Descent& descent);
    void catchUp(const Descent& descent);

    Engine& m_engine;
    const RunPlan& m_plan;
    Run& m_run;
    Monitor& m_monitor;
    const IterationListener& m_listener;
    Checkpoints* m_checkpoints;
    CentroidRecorder m_recorder;
    /// Leads on from where the run stands. None in the descent from an improvement.
    std::optional<Bookmark> m_bookmark;
    double m_asideSeconds = 0;
};

} // namespace lloydscope
