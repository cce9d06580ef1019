#include "core/kmeans/History.h"

#include "core/base/SpillFile.h"

#include <algorithm>
#include <utility>

namespace lloydscope {
namespace {

/// A process can map only some ten thousand regions.
constexpr double smallestSpilledStep = 1 << 16;

void startOver(Snapshot& snapshot, const History& history) {
    const RecordedIteration& start = history.step(1);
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
void windCentroids(HostMatrix& centroids, const History& history, int from, int to) {
    const RecordedIteration& start = history.step(1);
    if (centroids.empty())
        centroids =
            HostMatrix(start.k, start.changedCentroids.columns, start.changedCentroids.type);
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
        const RecordedIteration& step = history.step(iteration);
        for (std::int64_t index = 0; index < std::ssize(step.changedClusters); ++index) {
            const int cluster = step.changedClusters[index];
            if (!isStale[cluster])
                continue;
            centroids.setRows(cluster, step.changedCentroids.slice(index, 1));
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
    RecordedIteration step;
    /// One of these holds what `step` points to.
    Iteration held;
    std::unique_ptr<SpillFile::Region> spilled;
};

const RecordedIteration& History::step(int iteration) const {
    return m_steps.at(iteration - 1)->step;
}

const Matrix& History::passCentroids(int pass) const {
    return m_passes.at(pass - 1)->step.changedCentroids;
}

void History::append(Iteration step) {
    m_steps.push_back(keep(std::move(step)));
}

void History::appendPass(HostMatrix centroids) {
    Iteration pass;
    pass.changedCentroids = std::move(centroids);
    m_passes.push_back(keep(std::move(pass)));
}

std::shared_ptr<const History::Entry> History::keep(Iteration step) {
    auto entry = std::make_shared<Entry>();
    const Iteration& held = entry->held = std::move(step);
    RecordedIteration& view = entry->step;
    view = {held, held.changedClusters, held.changedCentroids, held.moves, held.labels};

    // The parts come by falling alignment.
    const std::vector parts{std::as_bytes(view.moves), view.changedCentroids.bytes(),
                            std::as_bytes(view.labels), std::as_bytes(view.changedClusters)};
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
        view.changedCentroids.values = std::exchange(next, next + parts[1].size());
        pointInto(next, view.labels);
        pointInto(next, view.changedClusters);
        entry->held = {};
    } else {
        m_bytesInMemory += bytes;
    }
    return entry;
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

HostMatrix centroidsAt(const History& history, int iteration) {
    HostMatrix centroids;
    windCentroids(centroids, history, 0, iteration);
    return centroids;
}

struct Moment::Store {
    /// Held while winding, so that a second reader waits for the result and shares it.
    std::mutex winding;
    std::weak_ptr<const Snapshot> lent;
    /// Guards `spare`, which is the snapshot that was given back last.
    std::mutex returning;
    std::unique_ptr<Snapshot> spare;

    std::unique_ptr<Snapshot> exchangeSpare(std::unique_ptr<Snapshot> snapshot) {
        const std::scoped_lock lock(returning);
        spare.swap(snapshot);
        return snapshot;
    }
};

std::int64_t movesBetween(const History& history, int from, int to) {
    std::int64_t moves = 0;
    for (int iteration = std::min(from, to) + 1; iteration <= std::max(from, to); ++iteration)
        moves += history.step(iteration).reassignments;
    return moves;
}

Moment Moment::extended(History history, std::shared_ptr<const Snapshot> last) const {
    Moment moment = *this;
    moment.m_history = std::move(history);
    moment.m_last = std::move(last);
    if (!m_store)
        moment.m_store = std::make_shared<Store>();
    return moment;
}

Moment Moment::at(int iteration) const {
    Moment moment = *this;
    moment.m_iteration = iteration;
    moment.m_pass = 0;
    moment.m_ofPass.reset();
    return moment;
}

Moment Moment::atPass(int pass, std::shared_ptr<const Snapshot> snapshot) const {
    Moment moment = at(0);
    moment.m_pass = pass;
    moment.m_ofPass = std::move(snapshot);
    return moment;
}

std::span<const Move> Moment::moves() const {
    return m_iteration > 0 ? m_history.step(m_iteration).moves : std::span<const Move>();
}

std::shared_ptr<const Snapshot> Moment::snapshot(const Monitor& monitor) const {
    if (m_pass > 0)
        return m_ofPass;
    if (m_iteration == 0)
        return std::make_shared<const Snapshot>();
    if (m_last && m_last->iteration == m_iteration)
        return m_last;

    const std::scoped_lock lock(m_store->winding);
    std::shared_ptr<const Snapshot> lent = m_store->lent.lock();
    if (lent && lent->iteration == m_iteration)
        return lent;
    std::unique_ptr<Snapshot> own = m_store->exchangeSpare(nullptr);
    if (!own)
        own = lent ? std::make_unique<Snapshot>(*lent) : std::make_unique<Snapshot>();
    // A copy of a shorter history cannot wind back from beyond its end.
    if (own->iteration > m_history.iterations())
        *own = {};
    const auto giveBack = [weak = std::weak_ptr(m_store)](Snapshot* returned) {
        std::unique_ptr<Snapshot> owned(returned);
        if (const auto store = weak.lock())
            store->exchangeSpare(std::move(owned));
    };
    const std::shared_ptr<Snapshot> wound(own.release(), giveBack);
    while (wound->iteration != m_iteration) {
        monitor.throwIfCancelled();
        approach(*wound, 1 << 22);
    }
    m_store->lent = wound;
    return wound;
}

void Moment::approach(Snapshot& snapshot, std::int64_t moves) const {
    if (m_last && snapshot.iteration != m_last->iteration) {
        const auto from = [&](int start) { return movesBetween(m_history, start, m_iteration); };
        const std::int64_t copying = std::ssize(m_last->labels) / 4;
        const std::int64_t fromLast = from(m_last->iteration);
        if (!m_history.canStep() ||
            (fromLast <= from(1) && copying + fromLast < from(snapshot.iteration))) {
            snapshot = *m_last;
            moves -= copying;
        }
    }
    if (snapshot.iteration != m_iteration && moves > 0)
        seekToward(snapshot, m_history, m_iteration, moves);
}

} // namespace lloydscope
