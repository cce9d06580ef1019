#include "core/cuda/seeding/DeviceBatches.h"

#include "core/cuda/search/NearestSearch.h"
#include "core/cuda/seeding/BatchKernels.h"

#include <algorithm>

namespace lloydscope::cuda {
namespace {

class DeviceBatches : public MiniBatches {
public:
    DeviceBatches(Gpu& gpu, StagedCopy& copy, DeviceRows& rows, Engine* source,
                  const CudaTuning& tuning, const BatchPlan& plan, Monitor& monitor)
        : m_gpu(gpu), m_copy(copy), m_rows(rows), m_plan(plan) {
        const int columns = rows.matrix().columns;
        const bool hasTensorCores = canScreen(gpu, tuning, columns);
        const bool wgmma =
            hasTensorCores && gpu.runsHopperCode() && tuning.kernel != CudaKernel::Mma;
        m_rank = wgmma ? rankWithWgmma : hasTensorCores ? rankWithMma : rankDirectly;
        // Multiprocessor cycles, on the slowest GPU that uses each method.
        const double cycles = std::max(columns, 64) / (wgmma ? 1500.0 : hasTensorCores ? 400 : 20);
        m_secondsPerRow = (plan.k * cycles + columns) / (gpu.multiprocessors() * 1.5e9);
        const std::int64_t wave = std::int64_t(gpu.multiprocessors()) * 128;
        m_sliceRows = tuning.sliceRows > 0
                          ? tuning.sliceRows
                          : roundUp(std::int64_t(sliceSeconds / m_secondsPerRow) + 1, wave);
        m_sliceRows = std::min({m_sliceRows, plan.sketch.size, 8 * wave});

        reserveClusters(wgmma ? HalfCentroids::Layout::Wgmma : HalfCentroids::Layout::Mma);
        m_screen.rows.stride = int(roundUp(columns, 8));
        if (source != nullptr)
            takeSketchOf(*source, monitor);
        else
            makeSketch();
        for (std::int64_t done = 0; done < plan.k; done += m_sliceRows) {
            const RowSet seeds =
                stage(plan.sketch.size - plan.k + done, std::min(m_sliceRows, plan.k - done));
            seedClusters(gpu, m_clusters, m_screen.rows, seeds, int(done));
        }
    }

    ~DeviceBatches() override { m_rows.returnHalfValues(); }

    void learn(const Batch& batch, Monitor& monitor) override {
        m_gpu.select();
        m_turn = 1 - m_turn;
        for (std::int64_t done = 0; done < batch.rows; done += m_sliceRows) {
            if (m_queuedSeconds > sliceSeconds / 2) {
                m_queuedSeconds = 0;
                m_gpu.pace(monitor, Phase::Seeding, 0);
            }
            const RowSet rows = stage(batch.first + done, std::min(m_sliceRows, batch.rows - done));
            m_rank(m_gpu, m_screen, rows, m_rankings.data());
            tallyRows(m_gpu, m_clusters, m_screen.rows, rows, m_rankings.data(), int(done),
                      batch.stage, total(m_turn));
            m_queuedSeconds += m_secondsPerRow * rows.capacity;
        }
        updateClusters(m_gpu, m_clusters, batch, total(m_turn), total(1 - m_turn));
    }

    void split(std::span<const Split> splits) override {
        m_gpu.select();
        if (!splits.empty())
            splitClusters(m_gpu, m_clusters, m_splits.assign(splits), int(splits.size()));
    }

    std::vector<ClusterState> states() override {
        m_gpu.select();
        m_queuedSeconds = 0;
        return m_states.read();
    }

    BatchTally tally() override {
        m_gpu.select();
        BatchTally all;
        m_gpu.read(total(m_turn), std::span(&all, 1));
        return all;
    }

    HostMatrix centroids() override {
        m_gpu.select();
        writeCentroids(m_gpu, m_clusters, m_centre.data(), m_plan.sketch.factor,
                       m_centroids.data());
        HostMatrix all(m_clusters.k, m_clusters.columns);
        m_gpu.finish();
        const std::span values(all.row<float>(0), m_centroids.size());
        m_copy.download({{Download::of(m_centroids.data(), values)}},
                        {{std::as_writable_bytes(values)}});
        return all;
    }

private:
    BatchTally* total(int turn) const { return m_tallies.data() + m_plan.k + turn; }

    void reserveClusters(HalfCentroids::Layout layout) {
        const int k = m_plan.k;
        const int columns = m_rows.matrix().columns;
        const std::size_t values = std::size_t(k) * columns;
        const HalfCentroids points = m_points.reserve(layout, k, screenCentroidPadding, columns);
        check(cudaMemsetAsync(points.values, 0,
                              sizeof *points.values * points.paddedK * points.paddedColumns,
                              m_gpu.stream()));
        m_clusters = {.k = k,
                      .columns = columns,
                      .radius = m_plan.radius,
                      .states = m_states.resize(k),
                      .averages = m_averages.resize(2 * values),
                      .sums = m_sums.resize(2 * values),
                      .axes = m_axes.resize(values),
                      .tallies = m_tallies.fill(std::size_t(k) + 2, 0),
                      .points = points};
        m_centroids.resize(values);
        m_splits.resize(k / 2);
        m_centre.assign(m_plan.sketch.centre);
        m_rankings.resize(m_sliceRows * rankingBytes);
        m_screen.query.matrix = m_rows.matrix();
        m_screen.query.k = k;
        m_screen.query.record = m_record.fill(1, 0);
        m_screen.centroids = m_screen.rivals = points;
    }

    void makeSketch() {
        const SketchPlan& sketch = m_plan.sketch;
        const std::span listed = std::as_bytes(std::span(sketch.rows));
        std::byte* list = listed.empty() ? nullptr : m_rows.scratch(listed.size());
        Monitor brief;
        m_copy.upload(list, listed, brief);
        m_screen.rows.values = m_rows.borrowHalfValues(sketch.size * m_screen.rows.stride);
        sketchRows(m_gpu, m_rows.matrix(),
                   {sketch.size, reinterpret_cast<const std::int64_t*>(list), sketch.places,
                    m_centre.data(), sketch.factor},
                   m_screen.rows);
    }

    /// It stays on the host unless the GPU has room for all of it.
    void takeSketchOf(Engine& source, Monitor& monitor) {
        m_onHost = std::make_unique<HostSketch>(source, m_plan.sketch, monitor);
        m_gpu.limitToWhatIsFree();
        while (m_rows.pool() != nullptr && m_rows.pool()->shrink()) {
        }
        const std::int64_t size = m_plan.sketch.size;
        const std::int64_t fitting = m_gpu.roomBytes() / (m_screen.rows.stride * 2LL);
        m_sliceRows = std::clamp<std::int64_t>(fitting / 8, 1, m_sliceRows);
        m_staged.resize(m_sliceRows * m_onHost->stride());
        const bool holdsAll = size + m_sliceRows <= fitting;
        m_screen.rows.values =
            m_sketch.resize((holdsAll ? size : m_sliceRows) * m_screen.rows.stride);
        for (std::int64_t first = 0; holdsAll && first < size; first += m_sliceRows) {
            monitor.throwIfCancelled();
            upload(first, std::min(m_sliceRows, size - first), first);
        }
        if (holdsAll)
            m_onHost.reset();
    }

    void upload(std::int64_t first, std::int64_t count, std::int64_t place) {
        const int stride = m_onHost->stride();
        m_staged.write(0, {m_onHost->read(first, count), std::size_t(count * stride)});
        HalfRows target = m_screen.rows;
        target.values += place * target.stride;
        adoptSketchRows(m_gpu, m_staged.data(), stride, count, target);
    }

    /// Where up to a slice of the sketch's rows lie on the GPU, until the next call.
    RowSet stage(std::int64_t first, std::int64_t count) {
        if (m_onHost)
            upload(first, count, 0);
        return {std::uint32_t(m_onHost ? 0 : first), std::uint32_t(count)};
    }

    Gpu& m_gpu;
    StagedCopy& m_copy;
    DeviceRows& m_rows;
    const BatchPlan& m_plan;
    void (*m_rank)(const Gpu&, const Screen&, RowSet, void*) = nullptr;
    double m_secondsPerRow = 0;
    double m_queuedSeconds = 0;
    std::int64_t m_sliceRows = 0;
    /// Batches take turns with two tallies of all clusters, so that one can be cleared meanwhile.
    int m_turn = 0;
    Screen m_screen;
    DeviceClusters m_clusters;
    std::unique_ptr<HostSketch> m_onHost;

    HalfCentroidStore m_points{m_gpu};
    DeviceArray<ClusterState> m_states{m_gpu};
    DeviceArray<float> m_averages{m_gpu};
    DeviceArray<std::int32_t> m_sums{m_gpu};
    DeviceArray<std::int16_t> m_axes{m_gpu};
    DeviceArray<BatchTally> m_tallies{m_gpu};
    DeviceArray<float> m_centroids{m_gpu};
    DeviceArray<Split> m_splits{m_gpu};
    DeviceArray<double> m_centre{m_gpu};
    DeviceArray<SearchRecord> m_record{m_gpu};
    DeviceArray<std::byte> m_rankings{m_gpu};
    DeviceArray<std::int16_t> m_staged{m_gpu};
    DeviceArray<std::uint16_t> m_sketch{m_gpu};
};

} // namespace

std::unique_ptr<MiniBatches> makeDeviceBatches(Gpu& gpu, StagedCopy& copy, DeviceRows& rows,
                                               Engine* source, const CudaTuning& tuning,
                                               const BatchPlan& plan, Monitor& monitor) {
    return std::make_unique<DeviceBatches>(gpu, copy, rows, source, tuning, plan, monitor);
}

} // namespace lloydscope::cuda
