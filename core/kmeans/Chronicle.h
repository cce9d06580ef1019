#pragma once

#include "core/kmeans/CentroidRecorder.h"
#include "core/kmeans/Descent.h"

namespace lloydscope {

/// Adds descents to a run's history: the first, and one from each improvement.
class Chronicle {
public:
    /// The arguments must outlive it.
    Chronicle(Engine& engine, const RunPlan& plan, Run& run, Monitor& monitor,
              const IterationListener& listener);

    /// Throws Cancelled. Either way, the run's `last` is then its last iteration, but for counts.
    void descendFrom(std::vector<float> centroids);
    /// What fetching each descent's last labels has taken.
    double fetchingSeconds() const { return m_fetchingSeconds; }

private:
    void append(std::span<Step> steps, std::span<const float> used);
    void leap(Descent& descent);
    void catchUp(const Descent& descent);

    Engine& m_engine;
    const RunPlan& m_plan;
    Run& m_run;
    Monitor& m_monitor;
    const IterationListener& m_listener;
    CentroidRecorder m_recorder;
    double m_fetchingSeconds = 0;
};

} // namespace lloydscope
