#pragma once

#include "core/cuda/Assigner.h"
#include "core/cuda/Update.h"
#include "core/data/Stopwatch.h"

#include <array>

namespace lloydscope::cuda {

/// The iteration members of Engine, on the GPU.
///
/// Short iterations are queued in batches, so that they cost no round trip. The centroids live in a
/// ring of slots: an iteration reads one and writes the means to the next.
class DeviceLoop {
public:
    DeviceLoop(Gpu& gpu, Courier& courier, DeviceRows& rows, const CudaTuning& tuning)
        : m_gpu(gpu), m_courier(courier), m_rows(rows), m_assigner(gpu, rows, tuning) {}

    void beginRun(const RunPlan& plan, Monitor& monitor);
    void assign(std::span<const float> centroids, Monitor& monitor);
    Step commit();
    void iterate(std::span<float> centroids, const Leeway& leeway, const StepSink& sink,
                 Monitor& monitor);

    const ClusterSums& sums();
    std::vector<std::int64_t> counts() const;
    std::vector<std::int32_t> labels();
    const std::int32_t* deviceLabels() const { return m_labels.data(); }
    /// Fetches the means that the last iteration found, and returns its empty clusters.
    std::vector<int> readMeans(std::span<float> centroids) const;
    /// Puts centroids in the slot that the next iteration reads.
    const float* writeCentroids(std::span<const float> centroids);

private:
    std::size_t slotOffset(int iterationsAhead) const;
    Iteration iterationAt(int index) const;
    DeviceSums deviceSums() const;
    Continuation continuation(int index, std::int64_t stopThreshold) const;
    std::size_t logBytes() const;
    void claimLog();
    void beginBatch(int iterations);
    void queueAssign(int index, Monitor& monitor);
    void queueUpdate(int index, std::int64_t stopThreshold);
    /// Queues a batch and waits for it. `queued` counts its iterations, in case of a cancel.
    void runBatch(int iterations, int& queued, std::int64_t stopThreshold, const StepSink& sink,
                  Monitor& monitor);
    /// Passes to `sink` the batch's iterations before `end` that ran and have not been passed yet.
    /// They must be over; later ones may be under way unless the batch `isOver`.
    void harvest(int end, bool isOver, const StepSink& sink);
    /// Fetches the moves of `steps`, and the centroids that they used into m_usedCentroids.
    void readHistory(std::span<Step> steps, std::uint32_t logStart, bool labelsAtRest);
    void readCentroids(int iterationsAhead, std::span<float> centroids) const;

    Gpu& m_gpu;
    Courier& m_courier;
    DeviceRows& m_rows;
    Assigner m_assigner;

    RunPlan m_plan;
    int m_batchLimit = 1;
    int m_slotCount = 2;
    int m_slot = 0;
    std::int64_t m_logSlack = -1;
    MoveLog m_log;
    int m_finished = 0;
    int m_harvested = 0; ///< In this batch.
    IterationRecord m_latest{};
    Iteration m_queued;
    /// Whether streamed rows have taken the labels of an iteration that does not count yet.
    bool m_labelsAreAhead = false;
    std::array<Event, 3> m_marks{makeEvent(), makeEvent(), makeEvent()};
    Stopwatch m_batchClock;
    ClusterSums m_hostSums;
    Bulk<float> m_usedCentroids;

    DeviceArray<std::int32_t> m_labels{m_gpu, 0.3};
    DeviceArray<float> m_centroids{m_gpu};
    DeviceArray<std::int64_t> m_limbs{m_gpu};
    DeviceArray<ColumnFormat> m_formats{m_gpu};
    DeviceArray<std::int32_t> m_emptyClusters{m_gpu};
    DeviceArray<IterationRecord> m_records{m_gpu};
    DeviceArray<std::uint32_t> m_counters{m_gpu};
};

} // namespace lloydscope::cuda
