#pragma once

#include "core/cuda/CudaEngine.h"
#include "core/cuda/DeviceRows.h"
#include "core/cuda/HalfCentroidStore.h"
#include "core/cuda/Pruning.h"
#include "core/cuda/SlicePlan.h"

namespace lloydscope::cuda {

/// In fewer dimensions, centroids crowd closer than half precision can tell apart.
constexpr int screenLeastColumns = 6;

/// Whether seeding and iterations may use the half-precision screen on rows this wide.
bool canScreen(const Gpu& gpu, const CudaTuning& tuning, int columns);

/// Chooses the kernels for a run's shape, owns their memory, and queues those that find an
/// iteration's moves.
class Assigner {
public:
    Assigner(Gpu& gpu, DeviceRows& rows, const CudaTuning& tuning)
        : m_gpu(gpu), m_rows(rows), m_tuning(tuning) {}

    void beginRun(int k, bool mayBeSmall, Monitor& monitor);

    /// Whether the run is so small that launches would take longer than their work.
    bool isSmall() const { return m_small; }

    /// A cautious estimate of the time that assigning all rows takes.
    double estimatedSeconds() const { return m_secondsPerRow * double(m_rows.matrix().rows); }
    /// How many zeroed counters an iteration needs.
    std::size_t counters() const;

    /// Queues the kernels, and gives `iteration` its pruning state. Long work goes in slices, with
    /// progress and cancel between them. `afterSlab` gets the iteration with each slab's rows
    /// staged.
    void assign(Iteration& iteration, std::uint32_t* counters, Monitor& monitor,
                const std::function<void(const Iteration&)>& afterSlab);

    /// The same for a list of up to a slice of rows, without pruning. K may be below the run's.
    void assignList(Iteration& iteration, RowSet list, std::uint32_t* counters);

    /// Makes queued kernels that might run for long give up, and waits for the stream.
    void abort();

private:
    enum class Method { Narrow, Tiled, Mma, Wgmma };

    Method chooseMethod(int k) const;
    double secondsPerRow(int k) const;
    RowCosts rowCosts(int k) const;
    void reserveScreen(int k, Monitor& monitor);
    void reservePruning(int k);
    void prepareCentroids(Iteration& iteration);
    void assignSlice(const Iteration& iteration, RowSet rows, std::uint32_t* counters);
    void screen(RowSet rows, const HalfCentroids& rivals);
    bool screens() const { return m_method == Method::Mma || m_method == Method::Wgmma; }

    Gpu& m_gpu;
    DeviceRows& m_rows;
    CudaTuning m_tuning;
    Method m_method = Method::Tiled;
    double m_secondsPerRow = 0;
    SlicePlan m_slices;
    bool m_small = false;
    bool m_pruning = false;
    bool m_started = false;
    Screen m_screen;
    HalfRows m_sliceCopy;
    Movers m_movers;
    HalfCentroids m_halfMovers;

    DeviceArray<int> m_abort{m_gpu};
    DeviceArray<float> m_margins{m_gpu, 0.15};
    DeviceArray<float> m_travel{m_gpu};
    DeviceArray<float> m_previousCentroids{m_gpu};
    DeviceArray<std::uint32_t> m_openRows{m_gpu};
    DeviceArray<std::uint32_t> m_calmRows{m_gpu};
    DeviceArray<std::uint32_t> m_moverList{m_gpu};
    DeviceArray<std::uint8_t> m_moverFlags{m_gpu};
    HalfCentroidStore m_moverStore{m_gpu};
    HalfCentroidStore m_halfCentroids{m_gpu};
    DeviceArray<std::byte> m_rankings{m_gpu};
    DeviceArray<std::uint32_t> m_doubtfulRows{m_gpu};
    DeviceArray<float> m_limits{m_gpu};
    DeviceArray<std::uint32_t> m_candidateCounts{m_gpu};
    DeviceArray<std::int32_t> m_candidates{m_gpu};
    DeviceArray<std::uint32_t> m_leftovers{m_gpu};
};

} // namespace lloydscope::cuda
