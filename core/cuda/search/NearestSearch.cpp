#include "core/cuda/Assigner.h"

#include "core/cuda/DirectAssign.h"
#include "core/cuda/SmallRun.h"

#include <algorithm>
#include <utility>

namespace lloydscope::cuda {
namespace {

/// A slice's counters.
enum Counter { OpenRows, CalmRows, DoubtfulRows, Leftovers, CountersPerSlice };

template <typename... T>
constexpr double bytesPerEntry(const DeviceArray<T>&... /*arrays*/) {
    return (sizeof(T) + ...);
}

/// Whether the centroids that moved are worth scoring apart.
constexpr bool hasManyCentroids(int k) {
    return k > 256;
}

/// The share of a slice's rows that may be doubtful. It grows with the columns and with K.
double doubtShare(int columns, int k) {
    return std::clamp((columns - 64) / 256.0, k > 256 ? 1.0 / 8 : 1.0 / 20, 0.5);
}

} // namespace

bool canScreen(const Gpu& gpu, const CudaTuning& tuning, int columns) {
    return gpu.capability() >= 80 && tuning.kernel != CudaKernel::Plain &&
           columns <= screenColumnLimit;
}

Assigner::Method Assigner::chooseMethod(int k) const {
    const int columns = m_rows.matrix().columns;
    const Method direct = columns <= narrowColumns ? Method::Narrow : Method::Tiled;
    if (m_small || !canScreen(m_gpu, m_tuning, columns))
        return direct;
    if (m_tuning.kernel != CudaKernel::Auto)
        return m_tuning.kernel == CudaKernel::Mma ? Method::Mma : Method::Wgmma;
    if (direct == Method::Narrow &&
        (columns < screenLeastColumns || std::int64_t(k) * columns < 1024))
        return direct;
    return k > 64 && m_gpu.runsHopperCode() ? Method::Wgmma : Method::Mma;
}

double Assigner::secondsPerRow(int k) const {
    // Multiprocessor cycles, on the slowest GPU that uses each method.
    const double columns = m_rows.matrix().columns;
    const double perCentroid = m_method == Method::Wgmma ? std::max(columns, 64.0) / 1500
                               : m_method == Method::Mma ? std::max(columns, 32.0) / 400
                                                         : (2 * columns + 4) / 50;
    return (k * perCentroid + columns / 2 + 2) / (m_gpu.multiprocessors() * 1.5e9);
}

RowCosts Assigner::rowCosts(int k) const {
    if (!screens())
        return {m_secondsPerRow};
    const int columns = m_rows.matrix().columns;
    // Beside the matrix, a run may take 0.6 of its size and 32 bytes a row.
    const double allowed = 0.6 * sizeof(float) * columns + 32;
    const double logAndLabel = (MoveLog::wordsFor(k) + 1.0) * sizeof(std::int32_t);
    const double perDoubt = bytesPerEntry(m_doubtfulRows, m_limits, m_candidateCounts) +
                            Doubts::candidateLimit * bytesPerEntry(m_candidates);
    return {.seconds = m_secondsPerRow,
            .spareBytes = allowed - logAndLabel - bytesPerEntry(m_margins),
            .halfBytes = double(2 * roundUp(columns, 8) + sizeof(RowNorms)),
            .listBytes = bytesPerEntry(m_openRows, m_leftovers) +
                         (hasManyCentroids(k) ? bytesPerEntry(m_calmRows) : 0) +
                         (m_method == Method::Wgmma ? rankingBytes : 0) +
                         doubtShare(columns, k) * perDoubt};
}

void Assigner::beginRun(int k, bool mayBeSmall, Monitor& monitor) {
    const Matrix& matrix = m_rows.matrix();
    m_small = mayBeSmall && m_tuning.kernel == CudaKernel::Auto && m_tuning.sliceRows == 0 &&
              isSmallRun(m_gpu, matrix, k);
    m_method = chooseMethod(k);
    m_secondsPerRow = secondsPerRow(k);
    const std::int64_t wave = std::int64_t(m_gpu.multiprocessors()) * 128;
    m_slices = m_tuning.sliceRows > 0 ? SlicePlan{m_tuning.sliceRows}
                                      : planSlices(matrix.rows, rowCosts(k), wave);
    if (const SlabPool* pool = m_rows.pool()) {
        const std::int64_t timely = roundUp(std::int64_t(sliceSeconds / m_secondsPerRow) + 1, wave);
        m_slices = {std::min(pool->slabRows(), m_tuning.sliceRows > 0 ? m_slices.rows : timely),
                    screens()};
    }
    m_started = false;

    m_abort.fill(1, 0);
    if (screens())
        reserveScreen(k, monitor);

    m_movers = {};
    // Pruning takes two launches and 16 bytes a row, which the cheapest passes cannot win back.
    // Nor can a pass that waits for its rows to cross the link, at up to 60 GB/s.
    const double link = m_rows.pool() != nullptr ? sizeof(float) * matrix.columns / 60e9 : 0;
    const bool worthwhile =
        estimatedSeconds() > 150e-6 && m_secondsPerRow > std::max(50e-12, link / 2);
    m_pruning = m_tuning.pruning && !m_small && (worthwhile || m_tuning.kernel != CudaKernel::Auto);
    if (m_pruning)
        reservePruning(k);
}

void Assigner::reservePruning(int k) {
    const Matrix& matrix = m_rows.matrix();
    try {
        m_margins.resize(matrix.rows);
        m_openRows.resize(m_slices.rows);
        m_previousCentroids.resize(std::size_t(k) * matrix.columns);
        m_travel.fill(std::size_t(k) + 1, 0);
        // Scoring the movers apart takes three more launches.
        if (screens() && hasManyCentroids(k) &&
            (estimatedSeconds() > 1e-3 || m_tuning.sliceRows > 0)) {
            m_calmRows.resize(m_slices.rows);
            m_halfMovers = m_moverStore.reserve(m_screen.centroids.layout, k, screenCentroidPadding,
                                                matrix.columns);
            m_movers = {m_moverList.resize(k), m_moverFlags.resize(k)};
            m_halfMovers.members.list = m_movers.list;
        }
    } catch (const GpuFull&) {
        m_pruning = false;
        m_margins.release();
        m_openRows.release();
        m_previousCentroids.release();
        m_calmRows.release();
        m_moverStore.release();
    }
}

void Assigner::reserveScreen(int k, Monitor& monitor) {
    const int columns = m_rows.matrix().columns;
    const bool wgmma = m_method == Method::Wgmma;
    m_screen.rows = m_sliceCopy =
        m_slices.converts ? m_rows.reserveHalfRows(m_slices.rows) : m_rows.halfRows(monitor);
    m_screen.centroids =
        m_halfCentroids.reserve(wgmma ? HalfCentroids::Layout::Wgmma : HalfCentroids::Layout::Mma,
                                k, screenCentroidPadding, columns);
    if (wgmma)
        m_rankings.resize(m_slices.rows * rankingBytes);

    const double share = doubtShare(columns, k);
    const auto capacity = std::uint32_t(std::min(
        m_slices.rows, std::max<std::int64_t>(1024, std::int64_t(share * double(m_slices.rows)))));
    m_screen.doubts = {{0, capacity, m_doubtfulRows.resize(capacity)},
                       m_limits.resize(capacity),
                       m_candidateCounts.resize(capacity),
                       m_candidates.resize(std::size_t(capacity) * Doubts::candidateLimit),
                       {0, std::uint32_t(m_slices.rows), m_leftovers.resize(m_slices.rows)}};
}

std::size_t Assigner::counters() const {
    const std::int64_t rows = m_rows.matrix().rows;
    const std::int64_t slab = m_rows.pool() != nullptr ? m_rows.pool()->slabRows() : rows;
    return divideUp(rows, slab) * divideUp(slab, m_slices.rows) * CountersPerSlice;
}

void Assigner::prepareCentroids(Iteration& iteration) {
    iteration.abort = m_abort.data();
    if (m_pruning) {
        iteration.margins = m_margins.data();
        iteration.travel = m_travel.data();
        if (m_started) {
            measureDrift(m_gpu, iteration, m_previousCentroids.data(), m_movers);
        } else {
            check(cudaMemcpyAsync(m_previousCentroids.data(), iteration.centroids,
                                  m_previousCentroids.size() * sizeof(float),
                                  cudaMemcpyDeviceToDevice, m_gpu.stream()));
        }
    }
    if (!screens())
        return;
    m_screen.iteration = iteration;
    m_screen.centroids.members.capacity = iteration.k;
    const auto convert = [&](HalfCentroids& half) {
        half.norms = &iteration.record->centroidNorms;
        convertCentroids(m_gpu, iteration.centroids, iteration.matrix.columns, m_screen.rows.frame,
                         half, &iteration.record->halted);
    };
    convert(m_screen.centroids);
    if (m_started && m_movers.list != nullptr) {
        m_halfMovers.members.listSize = &iteration.record->movers;
        convert(m_halfMovers);
    }
}

void Assigner::assign(Iteration& iteration, std::uint32_t* counters, Monitor& monitor,
                      const std::function<void(const Iteration&)>& afterSlab) {
    constexpr double slowLink = 10e9;
    const double rowSeconds = std::max(
        m_secondsPerRow, m_rows.pool() != nullptr ? 4.0 * iteration.matrix.columns / slowLink : 0);
    const auto rows = double(iteration.matrix.rows);
    const bool isLong = rowSeconds * rows > sliceSeconds;
    double queued = 0;
    double paced = 0;

    prepareCentroids(iteration);
    m_rows.forEachSlab([&](const Matrix& staged, RowSet slab) {
        Iteration part = iteration;
        part.matrix = m_screen.iteration.matrix = staged;
        for (std::int64_t done = 0; done < slab.capacity; done += m_slices.rows) {
            if (isLong && (queued - paced) * rowSeconds > sliceSeconds / 3)
                m_gpu.pace(monitor, Phase::Iterating, std::exchange(paced, queued) / rows);
            const RowSet range{std::uint32_t(slab.first + done),
                               std::uint32_t(std::min(m_slices.rows, slab.capacity - done))};
            if (m_slices.converts) {
                m_screen.rows = m_sliceCopy.startingAt(range.first);
                convertRows(m_gpu, staged, m_screen.rows, range);
            }
            assignSlice(part, range, counters);
            counters += CountersPerSlice;
            queued += range.capacity;
        }
        afterSlab(part);
    });
    m_started = true;
}

void Assigner::assignList(Iteration& iteration, RowSet list, std::uint32_t* counters) {
    prepareCentroids(iteration);
    assignSlice(iteration, list, counters);
}

void Assigner::assignSlice(const Iteration& iteration, RowSet rows, std::uint32_t* counters) {
    const RowSet calm{0, rows.capacity, m_calmRows.data(), counters + CalmRows};
    if (m_pruning && m_started) {
        const RowSet open{0, rows.capacity, m_openRows.data(), counters + OpenRows};
        listOpenRows(m_gpu, iteration, rows, m_movers, open, calm);
        rows = open;
    }
    if (m_method == Method::Narrow) {
        assignNarrow(m_gpu, iteration, rows);
        return;
    }
    if (screens()) {
        m_screen.doubts.rows.listSize = counters + DoubtfulRows;
        m_screen.doubts.leftovers.listSize = counters + Leftovers;
        screen(rows, m_screen.centroids);
        if (m_started && m_movers.list != nullptr)
            screen(calm, m_halfMovers);
        (m_method == Method::Mma ? collectWithMma : collectWithWgmma)(m_gpu, m_screen);
        recheck(m_gpu, m_screen);
        rows = m_screen.doubts.leftovers;
    }
    assignTiled(m_gpu, iteration, rows);
}

void Assigner::screen(RowSet rows, const HalfCentroids& rivals) {
    m_screen.rivals = rivals;
    if (m_method == Method::Mma)
        screenWithMma(m_gpu, m_screen, rows);
    else
        screenWithWgmma(m_gpu, m_screen, rows, m_rankings.data());
}

void Assigner::abort() {
    // A copy from the host needs no multiprocessor, so it gets past the kernels that fill them all.
    const Stream beside = makeStream();
    const int set = 1;
    check(cudaMemcpyAsync(m_abort.data(), &set, sizeof set, cudaMemcpyHostToDevice, beside.get()));
    check(cudaStreamSynchronize(beside.get()));
    m_gpu.finish();
}

} // namespace lloydscope::cuda
