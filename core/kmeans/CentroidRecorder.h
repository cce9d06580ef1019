#pragma once

#include "core/kmeans/Engine.h"

namespace lloydscope {

/// Notes in each step of a run which centroids differ from the step before, on the engine's
/// threads.
class CentroidRecorder {
public:
    CentroidRecorder(Engine& engine, int k) : m_engine(engine), m_k(k) {}

    /// `used` holds the K centroids of each of these next steps.
    void record(std::span<Step> steps, std::span<const float> used);

private:
    Engine& m_engine;
    int m_k;
    Bulk<float> m_last;
};

} // namespace lloydscope
