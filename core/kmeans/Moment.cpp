#include "core/kmeans/Moment.h"

#include <algorithm>

namespace lloydscope {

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
    return moment;
}

std::span<const Move> Moment::moves() const {
    return m_iteration > 0 ? m_history.step(m_iteration).moves : std::span<const Move>();
}

std::shared_ptr<const Snapshot> Moment::snapshot(const Monitor& monitor) const {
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
