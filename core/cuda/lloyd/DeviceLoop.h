#pragma once

#include "core/base/Monitor.h"
#include "core/cuda/lloyd/Update.h"
#include "core/cuda/search/NearestSearch.h"

#include <array>

namespace lloydscope::cuda {

/// Lloyd's iterations on the GPU. One serves all runs of an engine, and keeps its memory.
///
/// Short iterations are queued in batches, so that they cost no round trip. The centroids live in a
/// ring of slots: an iteration reads one and writes the means to the next.
class DeviceLoop : public Partition {
public:
    DeviceLoop(Gpu& gpu, Workers& threads, StagedCopy& copy, DeviceRows& rows,
               const CudaTuning& tuning)
        : Partition(threads),
          m_gpu(gpu),
          m_copy(copy),
          m_rows(rows),
          m_search(gpu, rows, tuning),
          m_isTuned(tuning.kernel != CudaKernel::Auto || tuning.sliceRows != 0) {}

    void beginRun(const RunPlan& plan, Monitor& monitor);

    void assign(const Matrix& centroids, Monitor& monitor) override;
    Iteration commit() override;
    const ClusterSums& sums() override;
    std::vector<std::int32_t> labels() override;
    std::vector<FarRow> farthestRows(const Matrix& centroids, int count, Monitor& monitor) override;
    std::vector<std::int64_t> counts() override;
    /// Fetches the means that the last iteration found.
    std::vector<int> moveToMeans(HostMatrix& centroids, Monitor& monitor) override;
    void iterate(const RunPlan& plan, HostMatrix& centroids, const StepLimits& limits,
                 const IterationSink& sink, Monitor& monitor) override;

private:
    /// Puts centroids in the slot that the next iteration reads.
    const float* writeCentroids(const Matrix& centroids);
    std::size_t slotOffset(int iterationsAhead) const;
    Query queryAt(int index) const;
    DeviceSums deviceSums() const;
    Continuation continuation(int index, std::int64_t stopThreshold) const;
    std::size_t logBytes() const;
    void claimLog();
    void beginBatch(int iterations);
    void queueAssign(int index, Monitor& monitor);
    void queueUpdate(int index, std::int64_t stopThreshold);
    /// Queues a batch and waits for it. `queued` counts its iterations, in case of a cancel.
    void runBatch(int iterations, int& queued, std::int64_t stopThreshold,
                  const IterationSink& sink, Monitor& monitor);
    /// Passes to `sink` the batch's iterations before `end` that ran and have not been passed yet.
    /// They must be over; later ones may be under way unless the batch `isOver`.
    void harvest(int end, bool isOver, const IterationSink& sink);
    /// Fetches the moves of `steps`, and the centroids that they used into m_usedCentroids.
    void readHistory(std::span<Iteration> steps, std::uint32_t logStart, bool labelsAtRest);
    void readCentroids(int iterationsAhead, HostMatrix& centroids) const;

    Gpu& m_gpu;
    StagedCopy& m_copy;
    DeviceRows& m_rows;
    NearestSearch m_search;
    bool m_isTuned;
    /// Whether the run is so small that launches would take longer than their work.
    bool m_isSmall = false;

    RunPlan m_plan;
    int m_batchLimit = 1;
    int m_slotCount = 2;
    int m_slot = 0;
    std::int64_t m_logSlack = -1;
    MoveLog m_log;
    int m_finished = 0;
    int m_harvested = 0; ///< In this batch.
    IterationRecord m_latest{};
    Query m_queued;
    /// Whether streamed rows have taken the labels of an iteration that does not count yet.
    bool m_labelsAreAhead = false;
    std::array<Event, 3> m_marks{makeEvent(), makeEvent(), makeEvent()};
    Stopwatch m_batchClock;
    ClusterSums m_hostSums;
    Buffer<float> m_usedCentroids;

    DeviceArray<std::int32_t> m_labels{m_gpu, 0.3};
    DeviceArray<float> m_centroids{m_gpu};
    DeviceArray<std::int64_t> m_limbs{m_gpu};
    DeviceArray<ColumnFormat> m_formats{m_gpu};
    DeviceArray<std::int32_t> m_emptyClusters{m_gpu};
    DeviceArray<IterationRecord> m_records{m_gpu};
    DeviceArray<std::uint32_t> m_counters{m_gpu};
};

} // namespace lloydscope::cuda
