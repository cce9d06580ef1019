#include "core/cuda/CudaEngine.h"

#include "core/cuda/DeviceLoop.h"
#include "core/cuda/DeviceProposals.h"
#include "core/cuda/DeviceSeeding.h"
#include "core/cuda/DirectAssign.h"
#include "core/cuda/FarthestRows.h"
#include "core/kmeans/Proposals.h"

#include <ranges>

namespace lloydscope {
namespace {

using namespace cuda;

bool supports(const Gpu& gpu, CudaKernel kernel) {
    if (kernel == CudaKernel::Wgmma)
        return gpu.runsHopperCode();
    return kernel != CudaKernel::Mma || gpu.capability() >= 80;
}

/// Routes each question to the part that answers it. CUDA's current GPU belongs to the thread, so
/// every way in selects ours.
class RoutingEngine : public Engine {
public:
    RoutingEngine(const Matrix& matrix, const CudaTuning& tuning, Monitor& monitor)
        : m_gpu(tuning.device, tuning.memoryLimit),
          m_tuning(tuning),
          m_rows(m_gpu, m_courier, matrix, tuning, monitor),
          m_seeding(m_gpu, m_rows,
                    m_rows.pool() == nullptr && canScreen(m_gpu, tuning, matrix.columns) &&
                        (matrix.columns > narrowColumns || tuning.kernel != CudaKernel::Auto)),
          m_loop(m_gpu, m_courier, m_rows, tuning) {
        if (!supports(m_gpu, tuning.kernel))
            throw Error("The " + m_gpu.name() + " cannot run the kernel that was asked for.");
    }

    std::string name() const override { return "cuda"; }
    std::string device() const override { return m_gpu.name(); }
    std::int64_t rows() const override { return m_rows.matrix().rows; }
    int columns() const override { return m_rows.matrix().columns; }
    std::span<const float> weights() const override { return m_rows.hostWeights(); }
    Footprint footprint() const override {
        return {m_gpu.peakBytes(), m_gpu.totalBytes(),
                m_rows.pool() != nullptr ? m_rows.pool()->streamedBytes() : 0};
    }

    Survey survey(Monitor& monitor) override { return on(m_rows).survey(monitor); }
    std::vector<float> copyRows(std::span<const std::int64_t> rows) override {
        return on(m_rows).copyRows(rows);
    }
    std::unique_ptr<Engine> makeSibling(const Matrix& rows) override {
        Monitor monitor;
        return makeCudaEngine(rows, siblingTuning(), monitor);
    }
    /// One sibling serves all parts, since starting one takes longer than a short run.
    void forEachPart(std::span<const std::vector<std::int64_t>> parts,
                     const PartWork& work) override {
        if (m_rows.pool() != nullptr || !weights().empty()) {
            Engine::forEachPart(parts, work);
            return;
        }
        DeviceArray<float> values(on(m_gpu));
        values.resize(std::ranges::max(parts | std::views::transform(std::ranges::size)) *
                      columns());
        Monitor monitor;
        RoutingEngine sibling({values.data(), 1, columns(), Location::Device}, siblingTuning(),
                              monitor);
        for (std::size_t part = 0; part < parts.size(); ++part) {
            m_rows.gather(parts[part], values);
            m_gpu.finish();
            sibling.m_rows.setRowCount(std::ssize(parts[part]));
            work(part, sibling);
        }
        m_gpu.noteBorrowed(sibling.m_gpu.peakBytes());
    }

    void beginSeeding(std::span<const float> firstSeed, Monitor& monitor) override {
        on(m_seeding).begin(firstSeed, monitor);
    }
    double largestSeedDistance() override { return on(m_seeding).largestDistance(); }
    std::uint64_t weighRows(double scale) override { return on(m_seeding).weighRows(scale); }
    std::vector<float> drawRows(std::span<const std::uint64_t> offsets) override {
        return on(m_seeding).drawRows(offsets);
    }
    std::vector<std::uint64_t> tryCandidates(std::span<const float> candidates,
                                             Monitor& monitor) override {
        return on(m_seeding).tryCandidates(candidates, monitor);
    }
    void acceptCandidate(int index, Monitor& /*monitor*/) override {
        on(m_seeding).acceptCandidate(index);
    }

    void beginProposals(const ProposalPlan& plan, Monitor& monitor) override {
        m_proposals = std::make_unique<DeviceProposals>(m_gpu, on(m_rows), m_tuning, plan, monitor);
    }
    std::vector<Proposal> propose(std::span<const std::uint64_t> offsets,
                                  std::span<const float> seeds, Monitor& monitor) override {
        std::vector<Proposal> proposals = on(*m_proposals).propose(offsets, seeds, monitor);
        if (m_rows.pool() != nullptr)
            measureProposals(*this, proposals, seeds, monitor);
        return proposals;
    }

    void beginRun(const RunPlan& plan, Monitor& monitor) override {
        on(m_proposals).reset();
        on(m_loop).beginRun(plan, monitor);
    }
    void assign(std::span<const float> centroids, Monitor& monitor) override {
        on(m_loop).assign(centroids, monitor);
    }
    Step commit() override { return on(m_loop).commit(); }
    const ClusterSums& sums() override { return on(m_loop).sums(); }
    std::vector<std::int32_t> labels() override { return on(m_loop).labels(); }
    std::vector<FarRow> farthestRows(std::span<const float> centroids, int count,
                                     Monitor& monitor) override {
        const float* onDevice = on(m_loop).writeCentroids(centroids);
        return findFarthestRows(m_gpu, m_rows, onDevice, m_loop.deviceLabels(), count, monitor);
    }
    Trial drawAndTry(std::span<const std::uint64_t> offsets, Monitor& monitor) override {
        return on(m_seeding).drawAndTry(offsets, monitor);
    }
    std::vector<std::int64_t> counts() override { return on(m_loop).counts(); }
    std::vector<int> moveToMeans(std::span<float> centroids, Monitor& /*monitor*/) override {
        return on(m_loop).readMeans(centroids);
    }
    void iterate(const RunPlan& /*plan*/, std::span<float> centroids, const Leeway& leeway,
                 const StepSink& sink, Monitor& monitor) override {
        on(m_loop).iterate(centroids, leeway, sink, monitor);
    }

    void forEachRange(std::int64_t count, std::int64_t grain, const RangeWork& work) override {
        m_courier.crew().forEach(divideUp(count, grain), [&](std::int64_t range) {
            work(range * grain, std::min(count, (range + 1) * grain));
        });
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
    Courier m_courier{m_gpu};
    DeviceRows m_rows;
    DeviceSeeding m_seeding;
    std::unique_ptr<DeviceProposals> m_proposals;
    DeviceLoop m_loop;
};

} // namespace

bool supportsKernel(int device, CudaKernel kernel) {
    return supports(Gpu(device), kernel);
}

std::unique_ptr<Engine> makeCudaEngine(const Matrix& matrix, const CudaTuning& tuning,
                                       Monitor& monitor) {
    return std::make_unique<RoutingEngine>(matrix, tuning, monitor);
}

} // namespace lloydscope
