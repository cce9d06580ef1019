#include "core/kmeans/History.h"

#include "core/kmeans/Moment.h"
#include "core/kmeans/SpillFile.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// A process can map only some ten thousand regions.
constexpr double smallestSpilledStep = 1 << 16;

void startOver(Snapshot& snapshot, const History& history) {
    const RecordedStep& start = history.step(1);
    snapshot.iteration = 1;
    if (snapshot.labels.empty()) {
        // Faulting in small pages would take longer than all the rest, and a window waits for this.
        snapshot.labels.reserve(start.labels.size());
        preferHugePages(snapshot.labels.data(), start.labels.size_bytes());
    }
    snapshot.labels.assign(start.labels.begin(), start.labels.end());
    history.release(1);
    snapshot.counts.assign(start.k, 0);
    for (const std::int32_t label : snapshot.labels)
        ++snapshot.counts[label];
}

/// Returns the number of moves.
std::int64_t stepOnce(Snapshot& snapshot, const History& history, bool isForward) {
    const int iteration = isForward ? ++snapshot.iteration : snapshot.iteration--;
    const std::span moves = history.step(iteration).moves;
    for (const Move& move : moves) {
        const std::int32_t to = isForward ? move.to : move.from;
        snapshot.labels[move.row] = to;
        --snapshot.counts[isForward ? move.from : move.to];
        ++snapshot.counts[to];
    }
    history.release(iteration);
    return std::ssize(moves);
}

/// Touches only those that changed between the two iterations. There are none at iteration 0.
void windCentroids(std::vector<float>& centroids, const History& history, int from, int to) {
    const RecordedStep& start = history.step(1);
    const std::size_t columns = start.changedCentroids.size() / start.k;
    centroids.resize(start.changedCentroids.size());
    std::vector<bool> isStale(start.k);
    int stale = 0;
    for (int iteration = std::min(from, to) + 1; iteration <= std::max(from, to) && stale < start.k;
         ++iteration) {
        for (const int cluster : history.step(iteration).changedClusters) {
            stale += isStale[cluster] ? 0 : 1;
            isStale[cluster] = true;
        }
        history.release(iteration);
    }
    // Each comes from the latest step that changed it.
    for (int iteration = to; stale > 0; --iteration) {
        const RecordedStep& step = history.step(iteration);
        for (std::size_t index = 0; index < step.changedClusters.size(); ++index) {
            const int cluster = step.changedClusters[index];
            if (!isStale[cluster])
                continue;
            std::copy_n(&step.changedCentroids[index * columns], columns,
                        &centroids[cluster * columns]);
            isStale[cluster] = false;
            --stale;
        }
        history.release(iteration);
    }
}

template <typename T>
void pointInto(const std::byte*& bytes, std::span<const T>& values) {
    values = {reinterpret_cast<const T*>(bytes), values.size()};
    bytes += values.size_bytes();
}

} // namespace

struct History::Entry {
    RecordedStep step;
    /// One of these holds what `step` points to.
    Step held;
    std::unique_ptr<SpillFile::Region> spilled;
};

const RecordedStep& History::step(int iteration) const {
    return m_steps.at(iteration - 1)->step;
}

void History::append(Step step) {
    const auto entry = std::make_shared<Entry>();
    const Step& held = entry->held = std::move(step);
    RecordedStep& view = entry->step;
    view = {held, held.changedClusters, held.changedCentroids, held.moves, held.labels};

    // The moves come first, as they have the widest alignment.
    const std::vector parts{std::as_bytes(view.moves), std::as_bytes(view.labels),
                            std::as_bytes(view.changedClusters),
                            std::as_bytes(view.changedCentroids)};
    double bytes = 0;
    for (const std::span part : parts)
        bytes += double(part.size());
    if (m_bytesInMemory + bytes > m_budget && bytes >= smallestSpilledStep && !m_failedToSpill) {
        if (!m_spill)
            m_spill = std::make_shared<SpillFile>();
        entry->spilled = m_spill->add(parts);
        m_failedToSpill = !entry->spilled;
    }
    if (entry->spilled) {
        const std::byte* next = entry->spilled->data();
        pointInto(next, view.moves);
        pointInto(next, view.labels);
        pointInto(next, view.changedClusters);
        pointInto(next, view.changedCentroids);
        entry->held = {};
    } else {
        m_bytesInMemory += bytes;
    }
    m_steps.push_back(entry);
}

void History::release(int iteration) const {
    if (const auto& region = m_steps.at(iteration - 1)->spilled)
        region->release();
}

void seek(Snapshot& snapshot, const History& history, int iteration) {
    seekToward(snapshot, history, iteration, std::numeric_limits<std::int64_t>::max());
}

void seekToward(Snapshot& snapshot, const History& history, int iteration, std::int64_t moves) {
    const int before = snapshot.iteration;
    // Copying labels in order costs a fraction of changing as many at random.
    const std::int64_t restart = history.step(1).reassignments / 4;
    if (before == 0 ||
        restart + movesBetween(history, 1, iteration) < movesBetween(history, before, iteration)) {
        startOver(snapshot, history);
        moves -= restart;
    }
    while (snapshot.iteration != iteration && moves > 0)
        moves -= stepOnce(snapshot, history, snapshot.iteration < iteration);
    windCentroids(snapshot.centroids, history, before, snapshot.iteration);
}

std::vector<float> centroidsAt(const History& history, int iteration) {
    std::vector<float> centroids;
    windCentroids(centroids, history, 0, iteration);
    return centroids;
}

} // namespace lloydscope
