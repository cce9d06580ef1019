#pragma once

#include "core/cuda/DeviceRows.h"
#include "core/cuda/HalfCentroidStore.h"
#include "core/cuda/SeedingKernels.h"

namespace lloydscope::cuda {

/// The seeding members of Engine, on the GPU. Holds the rows' scratch memory from begin() on.
class DeviceSeeding {
public:
    DeviceSeeding(Gpu& gpu, DeviceRows& rows, bool useScreen)
        : m_gpu(gpu), m_rows(rows), m_useScreen(useScreen) {}

    void begin(std::span<const float> firstSeed, Monitor& monitor);
    double largestDistance();
    std::uint64_t weighRows(double scale);
    std::vector<float> drawRows(std::span<const std::uint64_t> offsets);
    std::vector<std::uint64_t> tryCandidates(std::span<const float> candidates, Monitor& monitor);
    void acceptCandidate(int index);
    Trial drawAndTry(std::span<const std::uint64_t> offsets, Monitor& monitor);

private:
    void queueDraw(std::span<const std::uint64_t> offsets);
    void queueTrial(Monitor& monitor);
    std::vector<std::uint64_t> readGains() const;

    Gpu& m_gpu;
    DeviceRows& m_rows;
    bool m_useScreen;
    int m_trials = 0;
    SeedState m_state;
    DeviceArray<float> m_candidates{m_gpu};
    HalfCentroidStore m_halfCandidates{m_gpu};
    DeviceArray<double> m_chunkMaxima{m_gpu};
    DeviceArray<std::uint64_t> m_chunkWeights{m_gpu};
    DeviceArray<std::uint64_t> m_gains{m_gpu};
};

} // namespace lloydscope::cuda
