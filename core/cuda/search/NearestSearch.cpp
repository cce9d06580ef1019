#include "core/cuda/search/NearestSearch.h"

#include "core/cuda/runtime/Gpu.h"
#include "core/cuda/search/Query.h"

#include <algorithm>
#include <utility>

namespace lloydscope::cuda {
namespace {

/// A slice's counters.
enum Counter { OpenRows, CalmRows, Ambiguous, Leftovers, CountersPerSlice };

template <typename... T>
constexpr double bytesPerEntry(const DeviceArray<T>&... /*arrays*/) {
    return (sizeof(T) + ...);
}

/// Whether the centroids that moved are worth scoring apart.
constexpr bool hasManyCentroids(int k) {
    return k > 256;
}

/// The share of a slice's rows that may be ambiguous. It grows with the columns and with K.
double ambiguousShare(int columns, int k) {
    return std::clamp((columns - 64) / 256.0, k > 256 ? 1.0 / 8 : 1.0 / 20, 0.5);
}

/// Slices of about equal length, each a multiple of `wave` rows, that keep to the time and memory.
SlicePlan planSlices(std::int64_t rows, const RowCosts& costs, std::int64_t wave) {
    // The lists may take their memory for any number of rows in this range.
    constexpr double mostRows = 1 << 25;
    constexpr double fewestRows = 1 << 18;
    SlicePlan plan;
    double affordable = mostRows;
    if (costs.listBytes > 0) {
        const double besideCopy =
            (costs.spareBytes - costs.halfBytes) * double(rows) / costs.listBytes;
        const double withoutCopy =
            costs.spareBytes * double(rows) / (costs.halfBytes + costs.listBytes);
        plan.converts = besideCopy < fewestRows && withoutCopy >= fewestRows;
        affordable = std::clamp(plan.converts ? withoutCopy : besideCopy, fewestRows, mostRows);
    }
    const double most = std::min(sliceSeconds / costs.seconds, affordable);
    const std::int64_t longest =
        most >= double(rows) ? rows : std::max(wave, std::int64_t(most) / wave * wave);
    plan.rows = std::min(roundUp(divideUp(rows, divideUp(rows, longest)), wave), rows);
    return plan;
}

} // namespace

bool canScreen(const Gpu& gpu, const CudaTuning& tuning, int columns) {
    return gpu.capability() >= 80 && tuning.kernel != CudaKernel::Plain &&
           columns <= screenColumnLimit;
}

NearestSearch::Method NearestSearch::chooseMethod(int k, bool isSmall) const {
    const int columns = m_rows.matrix().columns;
    const Method direct = columns <= fewColumns ? Method::FewColumns : Method::Tiled;
    if (isSmall || !canScreen(m_gpu, m_tuning, columns))
        return direct;
    if (m_tuning.kernel != CudaKernel::Auto)
        return m_tuning.kernel == CudaKernel::Mma ? Method::Mma : Method::Wgmma;
    if (direct == Method::FewColumns &&
        (columns < screenLeastColumns || std::int64_t(k) * columns < 1024))
        return direct;
    return k > 64 && m_gpu.runsHopperCode() ? Method::Wgmma : Method::Mma;
}

double NearestSearch::secondsPerRow(int k) const {
    // Multiprocessor cycles, on the slowest GPU that uses each method.
    const double columns = m_rows.matrix().columns;
    const double perCentroid = m_method == Method::Wgmma ? std::max(columns, 64.0) / 1500
                               : m_method == Method::Mma ? std::max(columns, 32.0) / 400
                                                         : (2 * columns + 4) / 50;
    return (k * perCentroid + columns / 2 + 2) / (m_gpu.multiprocessors() * 1.5e9);
}

RowCosts NearestSearch::rowCosts(int k) const {
    if (!screens())
        return {m_secondsPerRow};
    const int columns = m_rows.matrix().columns;
    // Beside the matrix, a run may take 0.6 of its size and 32 bytes a row.
    const double allowed = 0.6 * sizeof(float) * columns + 32;
    const double logAndLabel = (MoveLog::wordsFor(k) + 1.0) * sizeof(std::int32_t);
    const double perAmbiguous = bytesPerEntry(m_ambiguousRows, m_limits) +
                                CandidateMask::of(k, columns).words * bytesPerEntry(m_candidates);
    return {.seconds = m_secondsPerRow,
            .spareBytes = allowed - logAndLabel - bytesPerEntry(m_margins) -
                          (m_sortsByAxis ? AxisOrder::bytesPerRow : 0),
            .halfBytes = double(2 * roundUp(columns, 8) + sizeof(RowNorms)),
            .listBytes = bytesPerEntry(m_openRows, m_leftovers) +
                         (hasManyCentroids(k) ? bytesPerEntry(m_calmRows) : 0) +
                         (m_method == Method::Wgmma ? rankingBytes : 0) +
                         ambiguousShare(columns, k) * perAmbiguous};
}

void NearestSearch::begin(int k, bool isSmall, Monitor& monitor) {
    const Matrix& matrix = m_rows.matrix();
    m_method = chooseMethod(k, isSmall);
    m_secondsPerRow = secondsPerRow(k);
    // Pruning takes two launches and 16 bytes a row, which the cheapest passes cannot win back.
    // Nor can a pass that waits for its rows to cross the link, at up to 60 GB/s.
    const double link = m_rows.pool() != nullptr ? double(matrix.rowBytes()) / 60e9 : 0;
    const bool worthwhile =
        estimatedSeconds() > 150e-6 && m_secondsPerRow > std::max(50e-12, link / 2);
    m_pruning = m_tuning.pruning && !isSmall && (worthwhile || m_tuning.kernel != CudaKernel::Auto);
    // Shorter rows have no memory to spare for it.
    m_sortsByAxis = m_pruning && m_method == Method::Wgmma && matrix.columns >= 32 &&
                    m_rows.pool() == nullptr && hasLongPasses() && m_axisOrder.fit(k);
    if (!m_sortsByAxis)
        m_axisOrder.release();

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
    m_screen.windows = {};
    if (m_pruning)
        reservePruning(k, monitor);
}

void NearestSearch::reservePruning(int k, Monitor& monitor) {
    const Matrix& matrix = m_rows.matrix();
    try {
        m_margins.resize(matrix.rows);
        m_openRows.resize(m_slices.rows);
        m_previousCentroids.resize(std::size_t(k) * matrix.columns);
        m_travel.fill(std::size_t(k) + 1, 0);
        if (m_sortsByAxis) {
            m_calmRows.release();
            m_axisOrder.begin(k, m_slices.rows, m_screen.rows.frame, monitor);
            m_screen.windows = m_axisOrder.windows();
            m_screen.centroids.members.list = m_axisOrder.members();
            m_screen.centroids.twins = m_axisOrder.twins();
        } else if (screens() && hasManyCentroids(k) && hasLongPasses()) {
            m_calmRows.resize(m_slices.rows);
            m_halfMovers = m_moverStore.reserve(m_screen.centroids.layout, k, screenCentroidPadding,
                                                matrix.columns);
            m_movers = {m_moverList.resize(k), m_moverFlags.resize(k)};
            m_halfMovers.members.list = m_movers.list;
        }
    } catch (const GpuFull&) {
        m_pruning = m_sortsByAxis = false;
        m_axisOrder.release();
        m_margins.release();
        m_openRows.release();
        m_previousCentroids.release();
        m_calmRows.release();
        m_moverStore.release();
    }
}

void NearestSearch::reserveScreen(int k, Monitor& monitor) {
    const int columns = m_rows.matrix().columns;
    const bool wgmma = m_method == Method::Wgmma;
    m_screen.rows = m_sliceCopy =
        m_slices.converts ? m_rows.reserveHalfRows(m_slices.rows) : m_rows.halfRows(monitor);
    m_screen.centroids =
        m_halfCentroids.reserve(wgmma ? HalfCentroids::Layout::Wgmma : HalfCentroids::Layout::Mma,
                                k, screenCentroidPadding, columns);
    if (wgmma)
        m_rankings.resize(m_slices.rows * rankingBytes);

    const double share = ambiguousShare(columns, k);
    const auto capacity = std::uint32_t(std::min(
        m_slices.rows, std::max<std::int64_t>(1024, std::int64_t(share * double(m_slices.rows)))));
    const CandidateMask mask = CandidateMask::of(k, columns);
    m_screen.ambiguous = {{0, capacity, m_ambiguousRows.resize(capacity)},
                          m_limits.resize(capacity),
                          mask,
                          m_candidates.fill(std::size_t(capacity) * mask.words, 0),
                          {0, std::uint32_t(m_slices.rows), m_leftovers.resize(m_slices.rows)}};
}

std::size_t NearestSearch::counters() const {
    const std::int64_t rows = m_rows.matrix().rows;
    const std::int64_t slab = m_rows.pool() != nullptr ? m_rows.pool()->slabRows() : rows;
    return divideUp(rows, slab) * divideUp(slab, m_slices.rows) * CountersPerSlice;
}

void NearestSearch::prepareCentroids(Query& query) {
    query.abort = m_abort.data();
    if (m_pruning) {
        query.margins = m_margins.data();
        query.travel = m_travel.data();
        if (m_started) {
            measureDrift(m_gpu, query, m_previousCentroids.data(), m_movers);
        } else {
            check(cudaMemcpyAsync(m_previousCentroids.data(), query.centroids,
                                  m_previousCentroids.size() * sizeof(float),
                                  cudaMemcpyDeviceToDevice, m_gpu.stream()));
        }
    }
    if (!screens())
        return;
    m_screen.query = query;
    m_screen.centroids.members.capacity = query.k;
    const auto convert = [&](HalfCentroids& half) {
        half.norms = &query.record->centroidNorms;
        convertCentroids(m_gpu, query.centroids, query.matrix.columns, m_screen.rows.frame, half,
                         &query.record->halted);
    };
    if (m_sortsByAxis)
        m_axisOrder.sortCentroids(query);
    convert(m_screen.centroids);
    if (m_started && m_movers.list != nullptr) {
        m_halfMovers.members.listSize = &query.record->movers;
        convert(m_halfMovers);
    }
}

void NearestSearch::queue(Query& query, std::uint32_t* counters, Monitor& monitor,
                          const std::function<void(const Query&)>& afterSlab) {
    constexpr double slowLink = 10e9;
    const double rowSeconds = std::max(
        m_secondsPerRow, m_rows.pool() != nullptr ? double(query.matrix.rowBytes()) / slowLink : 0);
    const auto rows = double(query.matrix.rows);
    const bool isLong = rowSeconds * rows > sliceSeconds;
    double queued = 0;
    double paced = 0;

    prepareCentroids(query);
    m_rows.forEachSlab([&](const Matrix& staged, RowSet slab) {
        Query part = query;
        part.matrix = m_screen.query.matrix = staged;
        for (std::int64_t done = 0; done < slab.capacity; done += m_slices.rows) {
            if (isLong && (queued - paced) * rowSeconds > sliceSeconds / 3)
                m_gpu.pace(monitor, Phase::Iterating, std::exchange(paced, queued) / rows);
            const RowSet range{std::uint32_t(slab.first + done),
                               std::uint32_t(std::min(m_slices.rows, slab.capacity - done))};
            if (m_slices.converts) {
                m_screen.rows = m_sliceCopy.startingAt(range.first);
                convertRows(m_gpu, staged, m_screen.rows, range);
            }
            queueSlice(part, range, counters);
            counters += CountersPerSlice;
            queued += range.capacity;
        }
        afterSlab(part);
    });
    m_started = true;
}

void NearestSearch::label(const Matrix& centroids, RowSet list, std::int32_t* labels,
                          Monitor& monitor) {
    const Matrix& matrix = m_rows.matrix();
    const bool isList = list.list != nullptr;
    const std::int64_t mostMoves = isList ? m_slices.rows : matrix.rows;
    Query query{matrix,
                int(centroids.rows),
                centroids.row<float>(0),
                m_record.fill(1, 0),
                labels,
                {m_log.resize(mostMoves * MoveLog().wordsPerMove)}};
    m_counters.fill(counters(), 0);
    try {
        if (isList) {
            prepareCentroids(query);
            queueSlice(query, list, m_counters.data());
        } else {
            queue(query, m_counters.data(), monitor, [](const Query&) {});
        }
        m_gpu.finish(monitor);
    } catch (const Cancelled&) {
        abort();
        throw;
    }
    relabel(m_gpu, query, mostMoves);
}

void NearestSearch::queueSlice(const Query& query, RowSet rows, std::uint32_t* counters) {
    const RowSet calm{0, rows.capacity, m_calmRows.data(), counters + CalmRows};
    if (m_pruning && m_started) {
        const RowSet open{0, rows.capacity, m_openRows.data(), counters + OpenRows};
        listOpenRows(m_gpu, query, rows, m_movers, open, calm);
        rows = open;
    }
    if (m_method == Method::FewColumns) {
        assignFewColumns(m_gpu, query, rows);
        return;
    }
    if (screens()) {
        m_screen.ambiguous.rows.listSize = counters + Ambiguous;
        m_screen.ambiguous.leftovers.listSize = counters + Leftovers;
        screen(m_sortsByAxis ? m_axisOrder.sortRows(query, rows) : rows, m_screen.centroids);
        if (m_started && m_movers.list != nullptr)
            screen(calm, m_halfMovers);
        settleAmbiguousRows();
        rows = m_screen.ambiguous.leftovers;
    }
    assignTiled(m_gpu, query, rows);
}

void NearestSearch::screen(RowSet rows, const HalfCentroids& rivals) {
    m_screen.rivals = rivals;
    if (m_method == Method::Mma)
        screenWithMma(m_gpu, m_screen, rows);
    else
        screenWithWgmma(m_gpu, m_screen, rows, m_rankings.data());
}

void NearestSearch::settleAmbiguousRows() {
    Screen second = m_screen;
    if (m_sortsByAxis) {
        // The rankings have been judged, so their memory is free.
        second.ambiguous.limits = reinterpret_cast<float*>(m_rankings.data());
        second.ambiguous.rows =
            m_axisOrder.sortRows(m_screen.query, m_screen.ambiguous.rows, m_screen.ambiguous.limits,
                                 second.ambiguous.limits);
    }
    (m_method == Method::Mma ? collectWithMma : collectWithWgmma)(m_gpu, second);
    recheck(m_gpu, second);
}

void NearestSearch::abort() {
    // A copy from the host needs no multiprocessor, so it gets past the kernels that fill them all.
    const Stream beside = makeStream();
    const int set = 1;
    check(cudaMemcpyAsync(m_abort.data(), &set, sizeof set, cudaMemcpyHostToDevice, beside.get()));
    check(cudaStreamSynchronize(beside.get()));
    m_gpu.finish();
}

} // namespace lloydscope::cuda
