#include "core/cuda/CudaEngine.h"

#include "core/cuda/lloyd/DeviceLoop.h"
#include "core/cuda/search/Query.h"
#include "core/cuda/seeding/DeviceBatches.h"
#include "core/cuda/seeding/DeviceSeeding.h"
#include "core/kmeans/Engine.h"

namespace lloydscope {
namespace {

using namespace cuda;

bool supports(const Gpu& gpu, CudaKernel kernel) {
    if (kernel == CudaKernel::Wgmma)
        return gpu.runsHopperCode();
    return kernel != CudaKernel::Mma || gpu.capability() >= 80;
}

/// More threads than this copy no faster.
constexpr int hostThreads = 16;

/// CUDA's current GPU belongs to the thread, so every way into this engine and its parts selects
/// ours.
class CudaEngine : public Engine {
public:
    CudaEngine(const Matrix& matrix, const CudaTuning& tuning, Monitor& monitor)
        : Engine({"cuda", {}, matrix}, hostThreads),
          m_gpu(tuning.device, tuning.memoryLimit),
          m_tuning(tuning),
          m_rows(m_gpu, m_copy, matrix, tuning, monitor) {
        if (!supports(m_gpu, tuning.kernel))
            throw Error("The " + m_gpu.name() + " cannot run the kernel that was asked for.");
        describe().device = m_gpu.name();
    }

    Footprint footprint() const override {
        return {m_gpu.peakBytes(), m_gpu.totalBytes(),
                m_rows.pool() != nullptr ? m_rows.pool()->streamedBytes() : 0};
    }

    Survey survey(Monitor& monitor) override { return on(m_rows).survey(monitor); }
    HostMatrix copyRows(std::span<const std::int64_t> rows) override {
        return on(m_rows).copyRows(rows);
    }
    std::unique_ptr<Engine> makeSibling(const Matrix& rows) override {
        Monitor monitor;
        return makeCudaEngine(rows, siblingTuning(), monitor);
    }

    std::vector<std::int32_t> findNearest(const Matrix& points, Monitor& monitor) override {
        on(m_seeding).end();
        CudaTuning once = m_tuning;
        once.pruning = false;
        NearestSearch search(m_gpu, m_rows, once);
        DeviceArray<float> values(m_gpu);
        DeviceArray<std::int32_t> labels(m_gpu);
        search.begin(int(points.rows), false, monitor);
        search.label({values.assign(floatsOf(points)), points.rows, columns(), Location::Device},
                     {}, labels.fill(rows(), 0xff), monitor);
        return labels.read();
    }

    SeedDistances& beginSeeding(const Matrix& firstSeed, Monitor& monitor) override {
        on(m_seeding).begin(firstSeed, monitor);
        return m_seeding;
    }

    Partition& beginRun(const RunPlan& plan, Monitor& monitor) override {
        on(m_seeding).end();
        m_loop.beginRun(plan, monitor);
        return m_loop;
    }

    std::unique_ptr<MiniBatches> beginBatches(const BatchPlan& plan, Engine& source,
                                              Monitor& monitor) override {
        on(m_seeding).end();
        // The host is through a batch this small before its kernels could be launched.
        if (m_tuning.kernel == CudaKernel::Auto &&
            double(plan.sketch.size) * (plan.k + 8) * (columns() + 8) < 4e6)
            return Engine::beginBatches(plan, source, monitor);
        const bool holdsRows = &source == this && m_rows.pool() == nullptr;
        return makeDeviceBatches(m_gpu, m_copy, m_rows, holdsRows ? nullptr : &source, m_tuning,
                                 plan, monitor);
    }

private:
    /// Leaves a sibling all the memory that this engine can spare.
    CudaTuning siblingTuning() {
        while (m_rows.pool() != nullptr && on(*m_rows.pool()).shrink()) {
        }
        CudaTuning tuning = m_tuning;
        tuning.residence = Residence::Auto;
        tuning.memoryLimit = std::max<std::int64_t>(1, m_gpu.roomBytes());
        return tuning;
    }

    template <typename Part>
    Part& on(Part& part) {
        m_gpu.select();
        return part;
    }

    Gpu m_gpu;
    CudaTuning m_tuning;
    StagedCopy m_copy{m_gpu, workers()};
    DeviceRows m_rows;
    DeviceSeeding m_seeding{*this, m_gpu, m_rows, m_tuning};
    DeviceLoop m_loop{m_gpu, workers(), m_copy, m_rows, m_tuning};
};

} // namespace

bool supportsKernel(int device, CudaKernel kernel) {
    return supports(Gpu(device), kernel);
}

std::unique_ptr<Engine> makeCudaEngine(const Matrix& matrix, const CudaTuning& tuning,
                                       Monitor& monitor) {
    return std::make_unique<CudaEngine>(matrix, tuning, monitor);
}

} // namespace lloydscope
