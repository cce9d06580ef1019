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
/// Asking how much memory is free takes longer than filling less than this.
constexpr std::size_t worthAskingBytes = 64 << 20;

/// `piece` holds `count` entries, from `first` on, of a log in which the steps follow each other.
void unpackMoves(MoveLog piece, std::size_t first, std::size_t count, std::span<Step> steps) {
    std::size_t place = 0;
    for (Step& step : steps) {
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

} // namespace

void DeviceLoop::beginRun(const RunPlan& plan, Monitor& monitor) {
    const Matrix& matrix = m_rows.matrix();
    const std::int64_t centroidValues = std::int64_t(plan.k) * matrix.columns;
    m_plan = plan;
    m_slot = m_finished = 0;
    m_hostSums = {};
    m_usedCentroids.clear();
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
    m_rows.trimScratch(logBytes());
    claimLog();
    // After the large arrays, because it takes optional memory only if some is left.
    m_assigner.beginRun(plan.k, monitor);

    const double most = plan.recordMoves ? m_slotCount - 1 : mostPerBatch;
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

void DeviceLoop::readCentroids(int iterationsAhead, std::span<float> centroids) const {
    m_courier.download({{Parcel::of(m_centroids.data() + slotOffset(iterationsAhead), centroids)}});
}

std::vector<std::int32_t> DeviceLoop::labels() const {
    std::vector<std::int32_t> labels;
    labels.reserve(m_labels.size());
    preferHugePages(labels.data(), m_labels.size() * sizeof(std::int32_t));
    labels.resize(m_labels.size());
    m_courier.download({{Parcel::of(m_labels.data(), std::span(labels))}});
    return labels;
}

void DeviceLoop::readHistory(std::span<Step> steps) {
    m_usedCentroids.resize(steps.size() * (m_centroids.size() / m_slotCount));
    const std::span used(m_usedCentroids);
    const std::size_t beforeWrap = std::min(used.size(), m_centroids.size() - slotOffset(0));
    std::vector parcels{Parcel::of(m_centroids.data() + slotOffset(0), used.first(beforeWrap)),
                        Parcel::of(m_centroids.data(), used.subspan(beforeWrap))};

    std::size_t moves = 0;
    for (const Step& step : steps)
        moves += step.reassignments;
    const std::size_t labels = m_finished == 0 ? m_labels.size() : 0;
    const std::size_t bytes = labels * sizeof(std::int32_t) + (moves - labels) * sizeof(Move);
    if (bytes > worthAskingBytes)
        requireMemory(double(bytes), "Recording the history");
    steps.front().labels.resize(labels);
    for (Step& step : steps)
        step.moves.resize(step.reassignments - step.labels.size());
    if (moves == labels) {
        // No row has moved since, and labels are half the size of their log.
        parcels.push_back(Parcel::of(m_labels.data(), std::span(steps.front().labels)));
    } else {
        parcels.push_back({m_log.words, moves, m_log.wordsPerMove * sizeof(std::uint32_t),
                           [&](void* piece, std::size_t first, std::size_t count) {
                               unpackMoves({static_cast<std::uint32_t*>(piece), m_log.wordsPerMove},
                                           first, count, steps);
                           }});
    }
    m_courier.download(parcels);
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
    std::vector<Step> steps;
    for (const IterationRecord& record : records) {
        Step& step = steps.emplace_back();
        step.reassignments = record.moves;
        WideSum inertia = m_plan.squares;
        inertia.merge(record.inertiaTerms);
        step.inertia = inertia.toDouble();
        step.seconds = &record == &records.front()
                           ? std::max(0.0, batchTook - between(record, records.back()))
                           : between(m_latest, record);
        m_latest = record;
    }
    if (m_plan.recordMoves)
        readHistory(steps);
    m_slot = (m_slot + int(steps.size())) % m_slotCount;
    m_finished += int(steps.size());
    sink(steps, m_usedCentroids);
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
    harvest(1, [&](std::span<Step> steps, std::span<const float>) {
        committed = std::move(steps.front());
    });
    return committed;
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
    readCentroids(0, centroids);
    std::vector<int> empty(m_latest.emptyClusters);
    m_emptyClusters.read(0, empty);
    std::ranges::sort(empty);
    return empty;
}

} // namespace lloydscope::cuda
