#pragma once

#include "core/cuda/CudaEngine.h"
#include "core/cuda/runtime/DeviceRows.h"
#include "core/cuda/search/AxisOrder.h"
#include "core/cuda/search/Query.h"
#include "core/cuda/search/Screen.h"

#include <cstdint>

namespace lloydscope::cuda {

/// What one row costs a run.
struct RowCosts {
    double seconds = 0;
    /// What the run may take beyond the matrix and its own state.
    double spareBytes = 0;
    /// In the half-precision copy and in a slice's lists; both 0 without a screen.
    double halfBytes = 0;
    double listBytes = 0;
};

struct SlicePlan {
    std::int64_t rows = 0;
    /// Whether each slice is converted to half precision anew, in place of one copy of all rows.
    bool converts = false;
};

/// Short enough for a prompt cancel and for a display's watchdog, long enough to hide the launches.
constexpr double sliceSeconds = 0.025;

/// In fewer dimensions, centroids crowd closer than half precision can tell apart.
constexpr int screenLeastColumns = 6;

/// Whether seeding and iterations may use the half-precision screen on rows this wide.
bool canScreen(const Gpu& gpu, const CudaTuning& tuning, int columns);

/// Finds each row's nearest centroid, for Lloyd's iterations, for seeding or on its own. It chooses
/// the kernels for the shape, owns their memory, and carries bounds from one search to the next.
class NearestSearch {
public:
    NearestSearch(Gpu& gpu, DeviceRows& rows, const CudaTuning& tuning)
        : m_gpu(gpu), m_rows(rows), m_tuning(tuning) {}

    /// For searches among up to `k` centroids. If the run `isSmall`, the caller has a kernel of
    /// its own, and this one makes no copy of the rows.
    void begin(int k, bool isSmall, Monitor& monitor);

    /// A cautious estimate of the time that assigning all rows takes.
    double estimatedSeconds() const { return m_secondsPerRow * double(m_rows.matrix().rows); }
    /// How many zeroed counters a search needs.
    std::size_t counters() const;

    /// Queues the kernels, and gives `query` its pruning state. Long work goes in slices, with
    /// progress and cancel between them. `afterSlab` gets the query with each slab's rows
    /// staged.
    void queue(Query& query, std::uint32_t* counters, Monitor& monitor,
               const std::function<void(const Query&)>& afterSlab);

    /// A whole search without pruning, which brings `labels` up to date: those of a list of up to a
    /// slice of rows, or else of all. All pointers are to GPU memory.
    void label(const Matrix& centroids, RowSet list, std::int32_t* labels, Monitor& monitor);
    /// Makes queued kernels that might run for long give up, and waits for the stream.
    void abort();

private:
    enum class Method { FewColumns, Tiled, Mma, Wgmma };

    Method chooseMethod(int k, bool isSmall) const;
    double secondsPerRow(int k) const;
    RowCosts rowCosts(int k) const;
    void reserveScreen(int k, Monitor& monitor);
    void reservePruning(int k, Monitor& monitor);
    void prepareCentroids(Query& query);
    void queueSlice(const Query& query, RowSet rows, std::uint32_t* counters);
    void screen(RowSet rows, const HalfCentroids& rivals);
    void settleAmbiguousRows();
    /// Whether a saving is worth several more launches. Tests ask for it with short slices.
    bool hasLongPasses() const { return estimatedSeconds() > 1e-3 || m_tuning.sliceRows > 0; }
    bool screens() const { return m_method == Method::Mma || m_method == Method::Wgmma; }

    Gpu& m_gpu;
    DeviceRows& m_rows;
    CudaTuning m_tuning;
    Method m_method = Method::Tiled;
    double m_secondsPerRow = 0;
    SlicePlan m_slices;
    bool m_pruning = false;
    bool m_sortsByAxis = false;
    bool m_started = false;
    Screen m_screen;
    HalfRows m_sliceCopy;
    Movers m_movers;
    HalfCentroids m_halfMovers;
    AxisOrder m_axisOrder{m_gpu, m_rows};

    // For label().
    DeviceArray<SearchRecord> m_record{m_gpu};
    DeviceArray<std::uint32_t> m_log{m_gpu};
    DeviceArray<std::uint32_t> m_counters{m_gpu};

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
    DeviceArray<std::uint32_t> m_ambiguousRows{m_gpu};
    DeviceArray<float> m_limits{m_gpu};
    DeviceArray<std::uint32_t> m_candidates{m_gpu};
    DeviceArray<std::uint32_t> m_leftovers{m_gpu};
};

} // namespace lloydscope::cuda
