#include "app/jobs/Timeline.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// A whole run plays in about twelve seconds, unless that would blur or drag.
int millisecondsPerIteration(int iterations) {
    return std::clamp(12'000 / iterations, 60, 450);
}

} // namespace

Timeline::Timeline() {
    connect(&m_playback, &QTimer::timeout, this, &Timeline::advance);
}

void Timeline::clear() {
    setPlaying(false);
    m_history = {};
    m_snapshot = {};
    emit cleared();
    emit changed();
}

void Timeline::extend(History history) {
    const bool follows = showsEnd();
    m_history = std::move(history);
    if (follows && m_history.canStep())
        seek(m_snapshot, m_history, iterations());
    emit changed();
}

void Timeline::complete(const Run& run) {
    if (showsEnd() || !run.history.canStep())
        m_snapshot = run.last;
    m_history = run.history;
    emit changed();
}

void Timeline::show(int iteration) {
    setPlaying(false);
    if (m_history.canStep())
        windTo(std::clamp(iteration, 1, iterations()));
}

void Timeline::setPlaying(bool playing) {
    playing = playing && m_history.canStep() && iterations() > 1;
    if (playing == isPlaying())
        return;
    if (playing) {
        m_playback.start(millisecondsPerIteration(iterations()));
        if (showsEnd())
            windTo(1);
    } else {
        m_playback.stop();
    }
    emit playingChanged(playing);
}

void Timeline::windTo(int iteration) {
    if (iteration == m_snapshot.iteration)
        return;
    seek(m_snapshot, m_history, iteration);
    emit changed();
}

void Timeline::advance() {
    windTo(std::min(iteration() + 1, iterations()));
    if (showsEnd())
        setPlaying(false);
}

} // namespace lloydscope
