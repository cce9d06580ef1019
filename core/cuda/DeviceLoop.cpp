#include "core/cuda/DeviceLoop.h"

#include "core/cuda/SmallRun.h"
#include "core/data/Memory.h"

#include <algorithm>

namespace lloydscope::cuda {
namespace {

constexpr int mostPerBatch = 32;
/// A batch is over soon enough for a live picture and a prompt cancel.
constexpr double batchSeconds = 0.04;
/// What recording may spend on a batch's centroids, and on its moves beyond one per row.
constexpr std::int64_t recordedCentroidValues = 4 << 20;
constexpr std::int64_t recordedMoves = 4 << 20;

} // namespace

void DeviceLoop::beginRun(const RunPlan& plan, Monitor& monitor) {
    const Matrix& matrix = m_rows.matrix();
    const std::int64_t centroidValues = std::int64_t(plan.k) * matrix.columns;
    m_plan = plan;
    m_slot = m_finished = 0;
    m_hostSums = {};
    m_logSlack = plan.recordMoves ? std::min(recordedMoves, mostPerBatch * matrix.rows) : -1;
    m_slotCount = plan.recordMoves
                      ? 1 + int(std::clamp<std::int64_t>(recordedCentroidValues / centroidValues, 1,
                                                         mostPerBatch))
                      : 2;

    m_labels.fill(matrix.rows, 0xff);
    m_limbs.fill(std::size_t(plan.k) * plan.layout.slotCount, 0);
    m_formats.assign(plan.layout.formats);
    m_centroids.resize(m_slotCount * centroidValues);
    m_emptyClusters.resize(plan.k);
    m_records.resize(mostPerBatch + 1);
    claimLog();
    // Last, because it takes optional memory only if some is left.
    m_assigner.beginRun(plan.k, monitor);

    const double most = plan.recordMoves ? m_slotCount - 1 : mostPerBatch;
    m_batchLimit = int(std::clamp(batchSeconds / m_assigner.estimatedSeconds(), 1.0, most));
    m_counters.resize(m_batchLimit * m_assigner.counters());
}

void DeviceLoop::claimLog() {
    const std::int64_t entries = m_rows.matrix().rows + std::max<std::int64_t>(m_logSlack, 0);
    m_log.wordsPerMove = MoveLog::wordsFor(m_plan.k);
    m_log.words = reinterpret_cast<std::uint32_t*>(
        m_rows.scratch(entries * m_log.wordsPerMove * sizeof(std::uint32_t)));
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
    claimLog();
    m_records.fill(iterations + 1, 0);
    m_counters.fill(iterations * m_assigner.counters(), 0);
}

Iteration DeviceLoop::iterationAt(int index) const {
    return {m_rows.matrix(),          m_plan.k,        m_centroids.data() + slotOffset(index),
            m_records.data() + index, m_labels.data(), m_log};
}

DeviceSums DeviceLoop::deviceSums() const {
    return {m_limbs.data(), m_formats.data(), m_plan.layout.slotCount};
}

Continuation DeviceLoop::continuation(int index, std::int64_t stopThreshold) const {
    return {m_centroids.data() + slotOffset(index + 1), m_emptyClusters.data(), stopThreshold,
            m_logSlack};
}

void DeviceLoop::queueAssign(int index, Monitor& monitor) {
    m_queued = iterationAt(index);
    m_assigner.assign(m_queued, m_counters.data() + index * m_assigner.counters(), monitor);
}

void DeviceLoop::queueUpdate(int index, std::int64_t stopThreshold) {
    applyMoves(m_gpu, m_queued, deviceSums());
    finishIteration(m_gpu, m_queued, deviceSums(), continuation(index, stopThreshold));
}

void DeviceLoop::readMoves(Step& step, const IterationRecord& record) const {
    if (m_finished == 0) {
        step.labels = labels();
        return;
    }
    requireMemory(double(record.moves) * (sizeof(Move) + sizeof(LoggedMove)),
                  "Recording the history");
    std::vector<std::uint32_t> words(std::size_t(record.moves) * m_log.wordsPerMove);
    m_gpu.read(m_log.from(record.logStart).words, std::span(words));
    step.moves.reserve(record.moves);
    for (std::size_t place = 0; place < record.moves; ++place) {
        const LoggedMove move = MoveLog{words.data(), m_log.wordsPerMove}.read(place);
        step.moves.push_back({move.row, move.from, move.to});
    }
}

int DeviceLoop::harvest(int queued, const StepSink& sink) {
    std::vector<IterationRecord> records(queued);
    m_records.read(0, records);
    records.erase(std::ranges::find_if(records, &IterationRecord::halted), records.end());
    if (records.empty())
        return 0;

    const double batchTook = m_batchClock.seconds();
    const auto between = [](const IterationRecord& earlier, const IterationRecord& later) {
        return 1e-9 * double(later.endNanoseconds - earlier.endNanoseconds);
    };
    std::vector<float> centroids(m_plan.recordMoves ? m_centroids.size() / m_slotCount : 0);
    for (const IterationRecord& record : records) {
        Step step;
        step.reassignments = record.moves;
        WideSum inertia = m_plan.squares;
        inertia.merge(record.inertiaTerms);
        step.inertia = inertia.toDouble();
        step.seconds = &record == &records.front()
                           ? std::max(0.0, batchTook - between(record, records.back()))
                           : between(m_latest, record);
        if (m_plan.recordMoves) {
            readMoves(step, record);
            m_centroids.read(slotOffset(0), centroids);
        }
        m_latest = record;
        m_slot = (m_slot + 1) % m_slotCount;
        ++m_finished;
        sink(std::move(step), centroids);
    }
    return int(records.size());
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
    Step committed;
    harvest(1, [&](Step&& step, std::span<const float>) { committed = std::move(step); });
    return committed;
}

void DeviceLoop::iterate(std::span<float> centroids, const Leeway& leeway, const StepSink& sink,
                         Monitor& monitor) {
    writeCentroids(centroids);
    const int start = m_finished;
    const auto readLastUsed = [&] {
        if (m_finished > start)
            m_centroids.read(slotOffset(m_slotCount - 1), centroids);
    };
    do {
        // The first labels must be read before another iteration changes them.
        const int wanted = m_plan.recordMoves && m_finished == 0
                               ? 1
                               : std::min(m_batchLimit, leeway.iterations - (m_finished - start));
        int queued = 0;
        try {
            monitor.report(Phase::Iterating, 0);
            beginBatch(wanted);
            if (m_assigner.isSmall()) {
                runSmall(m_gpu, iterationAt(0), deviceSums(), continuation(0, leeway.stopThreshold),
                         {m_centroids.data(), m_slot, m_slotCount}, wanted);
                queued = wanted;
            }
            for (; queued < wanted; ++queued) {
                queueAssign(queued, monitor);
                queueUpdate(queued, leeway.stopThreshold);
            }
            m_gpu.finish(monitor);
        } catch (const Cancelled&) {
            m_assigner.abort();
            harvest(queued, sink);
            readLastUsed();
            throw;
        }
        harvest(queued, sink);
    } while (m_finished - start < leeway.iterations && m_latest.moves > leeway.stopThreshold &&
             m_latest.emptyClusters == 0);
    readLastUsed();
}

const ClusterSums& DeviceLoop::sums() {
    if (m_hostSums.k() == 0)
        m_hostSums = ClusterSums(m_plan.layout, m_plan.k);
    m_limbs.read(0, m_hostSums.limbs());
    return m_hostSums;
}

std::vector<int> DeviceLoop::readMeans(std::span<float> centroids) const {
    m_centroids.read(slotOffset(0), centroids);
    std::vector<int> empty(m_latest.emptyClusters);
    m_emptyClusters.read(0, empty);
    std::ranges::sort(empty);
    return empty;
}

} // namespace lloydscope::cuda
