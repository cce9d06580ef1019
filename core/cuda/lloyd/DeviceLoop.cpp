#include "core/cuda/lloyd/DeviceLoop.h"

#include "core/base/Memory.h"
#include "core/cuda/runtime/RowPasses.h"

#include <algorithm>
#include <utility>

namespace lloydscope::cuda {
namespace {

/// Asking how much memory is free takes longer than filling less than this.
constexpr std::size_t worthAskingBytes = 64 << 20;

/// `piece` holds `count` entries, from `first` on, of a log in which the steps follow each other.
void unpackMoves(MoveLog piece, std::size_t first, std::size_t count, std::span<Iteration> steps) {
    std::size_t place = 0;
    for (Iteration& step : steps) {
        const auto size = std::size_t(step.reassignments);
        const std::size_t skipped = std::min(first, size);
        const std::size_t taken = std::min(count - place, size - skipped);
        first -= skipped;
        for (std::size_t index = skipped; index < skipped + taken; ++index) {
            const LoggedMove move = piece.read(place++);
            if (move.from < 0)
                step.labels[move.row] = move.to;
            else
                step.moves[index] = {move.row, move.from, move.to};
        }
    }
}

/// Makes room in `steps`, which know their reassignments and follow each other in `log`, and
/// returns the download that fills it. `labels`, in GPU memory, is empty unless the steps begin a
/// run. They are `labelsAtRest` if no further iteration is under way.
Download downloadOfMoves(std::span<Iteration> steps, MoveLog log,
                         std::span<const std::int32_t> labels, bool labelsAtRest) {
    std::size_t entries = 0;
    for (const Iteration& step : steps)
        entries += step.reassignments;
    const std::size_t bytes = labels.size_bytes() + (entries - labels.size()) * sizeof(Move);
    if (bytes > worthAskingBytes)
        requireMemory(double(bytes), "Recording the history");
    steps.front().labels.resize(labels.size());
    for (Iteration& step : steps)
        step.moves.resize(step.reassignments - step.labels.size());

    // If no row has moved since the first step, its labels are half the size of their log.
    if (labelsAtRest && entries == labels.size())
        return Download::of(labels.data(), std::span(steps.front().labels));
    return {log.words, entries, log.wordsPerMove * sizeof(std::uint32_t),
            [steps, log](void* piece, std::size_t first, std::size_t count) {
                unpackMoves({static_cast<std::uint32_t*>(piece), log.wordsPerMove}, first, count,
                            steps);
            }};
}

constexpr int mostPerBatch = 32;
/// A batch is over soon enough for a live picture and a prompt cancel.
constexpr double batchSeconds = 0.04;
/// What recording may spend on a batch's centroids, and on its moves beyond one per row.
constexpr std::int64_t recordedCentroidValues = 4 << 20;
constexpr std::int64_t recordedMoves = 8 << 20;
/// After so many iterations of a batch, their history is fetched while the rest run.
constexpr int marks[] = {1, 3, 9};

} // namespace

void DeviceLoop::beginRun(const RunPlan& plan, Monitor& monitor) {
    const Matrix& matrix = m_rows.matrix();
    const std::int64_t centroidValues = std::int64_t(plan.k) * matrix.columns;
    m_plan = plan;
    m_slot = m_finished = 0;
    m_labelsAreAhead = false;
    m_hostSums = {};
    m_usedCentroids.clear();
    // Rows too short for a half-precision copy have its memory to spare.
    const std::int64_t slack =
        std::max(recordedMoves, matrix.columns < screenLeastColumns ? matrix.rows : 0);
    const bool isStreamed = m_rows.pool() != nullptr;
    const int longestBatch = isStreamed ? 1 : mostPerBatch;
    m_logSlack = !plan.recordMoves ? -1
                 : isStreamed      ? 0
                                   : std::min(slack, mostPerBatch * matrix.rows);
    m_slotCount = plan.recordMoves
                      ? 1 + int(std::clamp<std::int64_t>(recordedCentroidValues / centroidValues, 1,
                                                         longestBatch))
                      : 2;

    m_isSmall =
        !m_isTuned && !isStreamed && !plan.layout.isWeighted && isSmallRun(m_gpu, matrix, plan.k);
    m_rows.trimScratch(logBytes());
    m_labels.fill(matrix.rows, 0xff);
    m_limbs.fill(std::size_t(plan.k) * plan.layout.slotCount, 0);
    m_formats.assign(plan.layout.formats);
    m_centroids.resize(m_slotCount * centroidValues);
    m_emptyClusters.resize(plan.k);
    m_records.resize(mostPerBatch + 1);
    claimLog();
    // After the large arrays, because it takes optional memory only if some is left.
    m_search.begin(plan.k, m_isSmall, monitor);

    const double most = plan.recordMoves ? m_slotCount - 1 : longestBatch;
    m_batchLimit = int(std::clamp(batchSeconds / m_search.estimatedSeconds(), 1.0, most));
    m_counters.resize(m_batchLimit * m_search.counters());
}

std::size_t DeviceLoop::logBytes() const {
    const std::int64_t entries = m_rows.matrix().rows + std::max<std::int64_t>(m_logSlack, 0);
    return entries * MoveLog::wordsFor(m_plan.k) * sizeof(std::uint32_t);
}

void DeviceLoop::claimLog() {
    m_log = {reinterpret_cast<std::uint32_t*>(m_rows.scratch(logBytes())),
             MoveLog::wordsFor(m_plan.k)};
}

std::size_t DeviceLoop::slotOffset(int iterationsAhead) const {
    return (m_slot + iterationsAhead) % m_slotCount * (m_centroids.size() / m_slotCount);
}

const float* DeviceLoop::writeCentroids(const Matrix& centroids) {
    float* target = m_centroids.data() + slotOffset(0);
    Monitor brief;
    if (const std::span values = floatsOf(centroids); values.size() > 1 << 21)
        m_copy.upload(target, std::as_bytes(values), brief);
    else
        m_centroids.write(slotOffset(0), values);
    return target;
}

void DeviceLoop::beginBatch(int iterations) {
    m_batchClock.lap();
    m_harvested = 0;
    claimLog();
    m_records.fill(iterations + 1, 0);
    m_counters.fill(iterations * m_search.counters(), 0);
}

Query DeviceLoop::queryAt(int index) const {
    return {m_rows.matrix(),          m_plan.k,        m_centroids.data() + slotOffset(index),
            m_records.data() + index, m_labels.data(), m_log};
}

DeviceSums DeviceLoop::deviceSums() const {
    DeviceSums sums{m_limbs.data(), m_plan.layout.view()};
    sums.format.formats = m_formats.data();
    return sums;
}

Continuation DeviceLoop::continuation(int index, std::int64_t stopThreshold) const {
    // Very many first labels are fetched faster as they are, before any changes, than from the log.
    const std::int64_t slack = m_finished == 0 ? std::min(m_logSlack, recordedMoves) : m_logSlack;
    return {m_centroids.data() + slotOffset(index + 1), m_emptyClusters.data(), stopThreshold,
            slack};
}

void DeviceLoop::queueAssign(int index, Monitor& monitor) {
    m_queued = queryAt(index);
    m_labelsAreAhead = m_rows.pool() != nullptr;
    m_search.queue(m_queued, m_counters.data() + index * m_search.counters(), monitor,
                   [&](const Query& slab) {
                       if (m_labelsAreAhead) {
                           applyMoves(m_gpu, slab, deviceSums());
                           beginNextSlab(m_gpu, slab);
                       }
                   });
}

void DeviceLoop::queueUpdate(int index, std::int64_t stopThreshold) {
    if (m_labelsAreAhead)
        joinSlabs(m_gpu, m_queued);
    else
        applyMoves(m_gpu, m_queued, deviceSums());
    finishIteration(m_gpu, m_queued, deviceSums(), continuation(index, stopThreshold));
}

void DeviceLoop::readCentroids(int iterationsAhead, HostMatrix& centroids) const {
    m_gpu.finish();
    m_copy.download({{Download::of(m_centroids.data() + slotOffset(iterationsAhead),
                                   std::span(centroids.row<float>(0), centroids.view().size()))}});
}

std::vector<std::int32_t> DeviceLoop::labels() {
    m_gpu.select();
    if (std::exchange(m_labelsAreAhead, false))
        undoLabels(m_gpu, m_queued);
    std::vector<std::int32_t> labels;
    labels.reserve(m_labels.size());
    preferHugePages(labels.data(), m_labels.size() * sizeof(std::int32_t));
    labels.resize(m_labels.size());
    m_gpu.finish();
    m_copy.download({{Download::of(m_labels.data(), std::span(labels))}});
    return labels;
}

void DeviceLoop::readHistory(std::span<Iteration> steps, std::uint32_t logStart,
                             bool labelsAtRest) {
    m_usedCentroids.resize(steps.size() * (m_centroids.size() / m_slotCount));
    const std::span used(m_usedCentroids);
    const std::size_t beforeWrap = std::min(used.size(), m_centroids.size() - slotOffset(0));
    std::vector downloads{Download::of(m_centroids.data() + slotOffset(0), used.first(beforeWrap)),
                          Download::of(m_centroids.data(), used.subspan(beforeWrap))};

    downloads.push_back(downloadOfMoves(steps, m_log.from(logStart),
                                        {m_labels.data(), m_finished == 0 ? m_labels.size() : 0},
                                        labelsAtRest));
    std::vector untouched{std::as_writable_bytes(std::span(steps.front().labels))};
    for (Iteration& step : steps)
        untouched.push_back(std::as_writable_bytes(std::span(step.moves)));
    m_copy.download(downloads, untouched);
}

void DeviceLoop::harvest(int end, bool isOver, const IterationSink& sink) {
    std::vector<IterationRecord> records(end + 1 - m_harvested);
    m_copy.download({{Download::of(m_records.data() + m_harvested, std::span(records))}});
    const auto halted = std::ranges::find_if(records, &IterationRecord::halted);
    const bool labelsAtRest = isOver || halted != records.end();
    records.erase(std::min(halted, records.end() - 1), records.end());
    if (records.empty())
        return;

    m_labelsAreAhead = false;
    const double batchTook = m_batchClock.seconds();
    const auto between = [](const IterationRecord& earlier, const IterationRecord& later) {
        return 1e-9 * double(later.endNanoseconds - earlier.endNanoseconds);
    };
    std::vector<Iteration> steps;
    for (const IterationRecord& record : records) {
        Iteration& step = steps.emplace_back();
        step.reassignments = record.moves;
        WideSum inertia = m_plan.squares;
        inertia.merge(record.inertiaTerms);
        step.inertia = inertia.toDouble();
        step.seconds = m_harvested++ == 0
                           ? std::max(0.0, batchTook - between(record, records.back()))
                           : between(m_latest, record);
        m_latest = record;
    }
    if (m_plan.recordMoves)
        readHistory(steps, records.front().logStart, labelsAtRest);
    m_slot = (m_slot + int(steps.size())) % m_slotCount;
    m_finished += int(steps.size());
    const int columns = m_rows.matrix().columns;
    sink(steps, {m_usedCentroids.data(), std::ssize(m_usedCentroids) / columns, columns});
}

void DeviceLoop::assign(const Matrix& centroids, Monitor& monitor) {
    m_gpu.select();
    monitor.report(Phase::Iterating, 0);
    writeCentroids(centroids);
    beginBatch(1);
    try {
        queueAssign(0, monitor);
        m_gpu.finish(monitor);
    } catch (const Cancelled&) {
        m_search.abort();
        throw;
    }
}

Iteration DeviceLoop::commit() {
    m_gpu.select();
    queueUpdate(0, -1);
    m_gpu.finish();
    Iteration committed;
    harvest(1, true, [&](std::span<Iteration> steps, const Matrix&) {
        committed = std::move(steps.front());
    });
    return committed;
}

void DeviceLoop::runBatch(int iterations, int& queued, std::int64_t stopThreshold,
                          const IterationSink& sink, Monitor& monitor) {
    m_harvested = 0;
    monitor.report(Phase::Iterating, 0);
    beginBatch(iterations);
    if (m_isSmall) {
        runSmall(m_gpu, queryAt(0), deviceSums(), continuation(0, stopThreshold),
                 {m_centroids.data(), m_slot, m_slotCount}, iterations);
        queued = iterations;
    }
    std::size_t marked = 0;
    while (queued < iterations) {
        queueAssign(queued, monitor);
        queueUpdate(queued++, stopThreshold);
        if (m_plan.recordMoves && queued < iterations && marked < m_marks.size() &&
            queued == marks[marked])
            check(cudaEventRecord(m_marks[marked++].get(), m_gpu.stream()));
    }
    for (std::size_t mark = 0; mark < marked; ++mark) {
        await(m_marks[mark], monitor);
        harvest(marks[mark], false, sink);
    }
    m_gpu.finish(monitor);
}

void DeviceLoop::iterate(const RunPlan& /*plan*/, HostMatrix& centroids, const StepLimits& limits,
                         const IterationSink& sink, Monitor& monitor) {
    m_gpu.select();
    writeCentroids(centroids);
    const int start = m_finished;
    const auto readLastUsed = [&] {
        if (m_finished > start + 1)
            readCentroids(m_slotCount - 1, centroids);
    };
    do {
        const int wanted = std::min(m_batchLimit, limits.iterations - (m_finished - start));
        int queued = 0;
        try {
            runBatch(wanted, queued, limits.stopThreshold, sink, monitor);
        } catch (const Cancelled&) {
            m_search.abort();
            harvest(queued, true, sink);
            readLastUsed();
            throw;
        }
        harvest(queued, true, sink);
    } while (m_finished - start < limits.iterations && m_latest.moves > limits.stopThreshold &&
             m_latest.emptyClusters == 0);
    readLastUsed();
}

const ClusterSums& DeviceLoop::sums() {
    m_gpu.select();
    if (m_hostSums.k() == 0)
        m_hostSums = ClusterSums(m_plan.layout, m_plan.k);
    m_gpu.finish();
    m_copy.download({{Download::of(m_limbs.data(), m_hostSums.limbs())}});
    return m_hostSums;
}

std::vector<std::int64_t> DeviceLoop::counts() {
    m_gpu.select();
    // Each is the last of its cluster's slots.
    const int slots = m_plan.layout.slotCount;
    constexpr std::size_t width = sizeof(std::int64_t);
    std::vector<std::int64_t> counts(m_plan.k);
    check(cudaMemcpy2DAsync(counts.data(), width, m_limbs.data() + slots - 1, slots * width, width,
                            counts.size(), cudaMemcpyDeviceToHost, m_gpu.stream()));
    m_gpu.finish();
    return counts;
}

std::vector<int> DeviceLoop::moveToMeans(HostMatrix& centroids, Monitor& /*monitor*/) {
    m_gpu.select();
    readCentroids(0, centroids);
    std::vector<int> empty(m_latest.emptyClusters);
    m_emptyClusters.read(0, empty);
    std::ranges::sort(empty);
    return empty;
}

std::vector<FarRow> DeviceLoop::farthestRows(const Matrix& centroids, int count, Monitor& monitor) {
    m_gpu.select();
    const Matrix& matrix = m_rows.matrix();
    const std::int64_t chunkCount = divideUp(matrix.rows, chunkRows);
    auto* distances =
        reinterpret_cast<double*>(m_rows.scratch((matrix.rows + chunkCount) * sizeof(double)));
    m_rows.measure(writeCentroids(centroids), m_labels.data(), true, distances, monitor);
    findChunkMaxima(m_gpu, distances, nullptr, Weights::Applied, matrix.rows,
                    distances + matrix.rows);
    m_gpu.finish(monitor);

    // The `count` farthest rows lie in the `count` chunks that reach farthest.
    std::vector<double> values(chunkCount);
    m_gpu.read(distances + matrix.rows, std::span(values));
    std::vector<FarRow> chunks;
    for (std::int64_t chunk = 0; chunk < chunkCount; ++chunk) {
        if (values[chunk] > 0)
            chunks.push_back({chunk * chunkRows, values[chunk]});
    }
    keepFarthest(chunks, count);
    const double least = std::ssize(chunks) == count ? chunks.back().distance : 0;

    std::vector<FarRow> far;
    constexpr std::size_t chunksAtOnce = 256;
    for (std::span rest(chunks); !rest.empty();) {
        monitor.throwIfCancelled();
        const std::span some = rest.first(std::min(chunksAtOnce, rest.size()));
        rest = rest.subspan(some.size());
        values.assign(some.size() * chunkRows, 0);
        std::vector<Download> downloads;
        for (const FarRow& chunk : some) {
            const std::size_t size = std::min<std::int64_t>(chunkRows, matrix.rows - chunk.row);
            downloads.push_back(Download::of<double>(
                distances + chunk.row,
                std::span(values).subspan(downloads.size() * chunkRows, size)));
        }
        m_copy.download(downloads);
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (values[index] > 0 && values[index] >= least)
                far.push_back(
                    {some[index / chunkRows].row + std::int64_t(index % chunkRows), values[index]});
        }
        keepFarthest(far, count);
    }
    return far;
}

} // namespace lloydscope::cuda
