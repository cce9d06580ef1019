#include "core/cuda/DeviceLoop.h"

#include "core/cuda/MoveParcel.h"
#include "core/cuda/SlabMoves.h"
#include "core/cuda/SmallRun.h"

#include <algorithm>
#include <utility>

namespace lloydscope::cuda {
namespace {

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
    // Rows too narrow for a half-precision copy have its memory to spare.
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

    m_rows.trimScratch(logBytes());
    m_labels.fill(matrix.rows, 0xff);
    m_limbs.fill(std::size_t(plan.k) * plan.layout.slotCount, 0);
    m_formats.assign(plan.layout.formats);
    m_centroids.resize(m_slotCount * centroidValues);
    m_emptyClusters.resize(plan.k);
    m_records.resize(mostPerBatch + 1);
    claimLog();
    // After the large arrays, because it takes optional memory only if some is left.
    m_assigner.beginRun(plan.k, !isStreamed && !plan.layout.isWeighted, monitor);

    const double most = plan.recordMoves ? m_slotCount - 1 : longestBatch;
    m_batchLimit = int(std::clamp(batchSeconds / m_assigner.estimatedSeconds(), 1.0, most));
    m_counters.resize(m_batchLimit * m_assigner.counters());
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

const float* DeviceLoop::writeCentroids(std::span<const float> centroids) {
    m_centroids.write(slotOffset(0), centroids);
    return m_centroids.data() + slotOffset(0);
}

void DeviceLoop::beginBatch(int iterations) {
    m_batchClock.lap();
    m_harvested = 0;
    claimLog();
    m_records.fill(iterations + 1, 0);
    m_counters.fill(iterations * m_assigner.counters(), 0);
}

Iteration DeviceLoop::iterationAt(int index) const {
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
    m_queued = iterationAt(index);
    m_labelsAreAhead = m_rows.pool() != nullptr;
    m_assigner.assign(m_queued, m_counters.data() + index * m_assigner.counters(), monitor,
                      [&](const Iteration& slab) {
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

void DeviceLoop::readCentroids(int iterationsAhead, std::span<float> centroids) const {
    m_gpu.finish();
    m_courier.download({{Parcel::of(m_centroids.data() + slotOffset(iterationsAhead), centroids)}});
}

std::vector<std::int32_t> DeviceLoop::labels() {
    if (std::exchange(m_labelsAreAhead, false))
        undoLabels(m_gpu, m_queued);
    std::vector<std::int32_t> labels;
    labels.reserve(m_labels.size());
    preferHugePages(labels.data(), m_labels.size() * sizeof(std::int32_t));
    labels.resize(m_labels.size());
    m_gpu.finish();
    m_courier.download({{Parcel::of(m_labels.data(), std::span(labels))}});
    return labels;
}

void DeviceLoop::readHistory(std::span<Step> steps, std::uint32_t logStart, bool labelsAtRest) {
    m_usedCentroids.resize(steps.size() * (m_centroids.size() / m_slotCount));
    const std::span used(m_usedCentroids);
    const std::size_t beforeWrap = std::min(used.size(), m_centroids.size() - slotOffset(0));
    std::vector parcels{Parcel::of(m_centroids.data() + slotOffset(0), used.first(beforeWrap)),
                        Parcel::of(m_centroids.data(), used.subspan(beforeWrap))};

    parcels.push_back(parcelOfMoves(steps, m_log.from(logStart),
                                    {m_labels.data(), m_finished == 0 ? m_labels.size() : 0},
                                    labelsAtRest));
    std::vector untouched{std::as_writable_bytes(std::span(steps.front().labels))};
    for (Step& step : steps)
        untouched.push_back(std::as_writable_bytes(std::span(step.moves)));
    m_courier.download(parcels, untouched);
}

void DeviceLoop::harvest(int end, bool isOver, const StepSink& sink) {
    std::vector<IterationRecord> records(end + 1 - m_harvested);
    m_courier.download({{Parcel::of(m_records.data() + m_harvested, std::span(records))}});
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
    std::vector<Step> steps;
    for (const IterationRecord& record : records) {
        Step& step = steps.emplace_back();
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
    sink(steps, m_usedCentroids);
}

void DeviceLoop::assign(std::span<const float> centroids, Monitor& monitor) {
    monitor.report(Phase::Iterating, 0);
    writeCentroids(centroids);
    beginBatch(1);
    try {
        queueAssign(0, monitor);
        m_gpu.finish(monitor);
    } catch (const Cancelled&) {
        m_assigner.abort();
        throw;
    }
}

Step DeviceLoop::commit() {
    queueUpdate(0, -1);
    m_gpu.finish();
    Step committed;
    harvest(1, true, [&](std::span<Step> steps, std::span<const float>) {
        committed = std::move(steps.front());
    });
    return committed;
}

void DeviceLoop::runBatch(int iterations, int& queued, std::int64_t stopThreshold,
                          const StepSink& sink, Monitor& monitor) {
    m_harvested = 0;
    monitor.report(Phase::Iterating, 0);
    beginBatch(iterations);
    if (m_assigner.isSmall()) {
        runSmall(m_gpu, iterationAt(0), deviceSums(), continuation(0, stopThreshold),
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

void DeviceLoop::iterate(std::span<float> centroids, const Leeway& leeway, const StepSink& sink,
                         Monitor& monitor) {
    writeCentroids(centroids);
    const int start = m_finished;
    const auto readLastUsed = [&] {
        if (m_finished > start)
            readCentroids(m_slotCount - 1, centroids);
    };
    do {
        const int wanted = std::min(m_batchLimit, leeway.iterations - (m_finished - start));
        int queued = 0;
        try {
            runBatch(wanted, queued, leeway.stopThreshold, sink, monitor);
        } catch (const Cancelled&) {
            m_assigner.abort();
            harvest(queued, true, sink);
            readLastUsed();
            throw;
        }
        harvest(queued, true, sink);
    } while (m_finished - start < leeway.iterations && m_latest.moves > leeway.stopThreshold &&
             m_latest.emptyClusters == 0);
    readLastUsed();
}

const ClusterSums& DeviceLoop::sums() {
    if (m_hostSums.k() == 0)
        m_hostSums = ClusterSums(m_plan.layout, m_plan.k);
    m_gpu.finish();
    m_courier.download({{Parcel::of(m_limbs.data(), m_hostSums.limbs())}});
    return m_hostSums;
}

std::vector<std::int64_t> DeviceLoop::counts() const {
    // Each is the last of its cluster's slots.
    const int slots = m_plan.layout.slotCount;
    constexpr std::size_t width = sizeof(std::int64_t);
    std::vector<std::int64_t> counts(m_plan.k);
    check(cudaMemcpy2DAsync(counts.data(), width, m_limbs.data() + slots - 1, slots * width, width,
                            counts.size(), cudaMemcpyDeviceToHost, m_gpu.stream()));
    m_gpu.finish();
    return counts;
}

std::vector<int> DeviceLoop::readMeans(std::span<float> centroids) const {
    readCentroids(0, centroids);
    std::vector<int> empty(m_latest.emptyClusters);
    m_emptyClusters.read(0, empty);
    std::ranges::sort(empty);
    return empty;
}

} // namespace lloydscope::cuda
