#pragma once

#include "core/kmeans/Engine.h"

namespace lloydscope {

/// Notes in each step of a run which centroids differ from the step before, on the engine's
/// threads.
class CentroidRecorder {
public:
    /// `last` are the centroids of the run's latest step, if it has one.
    CentroidRecorder(Engine& engine, int k, std::span<const float> last)
        : m_engine(engine), m_k(k), m_last(last.begin(), last.end()) {}

    /// `used` holds the K centroids of each of these next steps.
    void record(std::span<Step> steps, std::span<const float> used);

private:
    Engine& m_engine;
    int m_k;
    Bulk<float> m_last;
};

} // namespace lloydscope
