#include "app/jobs/Timeline.h"

#include <algorithm>
#include <utility>

namespace lloydscope {
namespace {

/// About ten milliseconds' worth.
constexpr std::int64_t movesPerSlice = 2'000'000;

/// A whole run plays in about twelve seconds, unless that would blur or drag.
double millisecondsPerIteration(int iterations) {
    return std::clamp(12'000 / iterations, 60, 700);
}

} // namespace

Timeline::Timeline() {
    m_playback.setInterval(25);
    connect(&m_playback, &QTimer::timeout, this, &Timeline::play);
    connect(&m_winding, &QTimer::timeout, this, &Timeline::wind);
}

void Timeline::clear() {
    setPlaying(false);
    m_winding.stop();
    m_target = {};
    m_snapshot = std::make_shared<Snapshot>();
    m_glideOnArrival = 0;
    setGlide(0);
    emit cleared();
    emit changed();
}

void Timeline::extend(History history) {
    take(m_target.extended(std::move(history)));
}

void Timeline::complete(const std::shared_ptr<const Run>& run) {
    const bool follows = showsEnd() || !run->history.canStep();
    m_target = m_target.extended(run->history, {run, &run->last});
    if (follows) {
        m_target = m_target.at(run->last.iteration);
        *m_snapshot = run->last;
        m_winding.stop();
    }
    emit changed();
}

void Timeline::show(int iteration) {
    setPlaying(false);
    if (history().canStep())
        windTo(std::clamp(iteration, 1, iterations()));
}

void Timeline::step(int direction) {
    setPlaying(false);
    const int from = m_target.iteration();
    const bool isUpdated = m_glideOnArrival > 0;
    if (!m_halfSteps || !history().canStep())
        show(from + direction);
    else if (direction > 0)
        windTo(isUpdated ? from + 1 : from, isUpdated || showsEnd() ? 0 : 1);
    else
        windTo(isUpdated ? from : std::max(1, from - 1), isUpdated || from == 1 ? 0 : 1);
}

void Timeline::setHalfSteps(bool halfSteps) {
    m_halfSteps = halfSteps;
    if (!halfSteps)
        setGlide(m_glideOnArrival = 0);
}

void Timeline::setPlaying(bool playing) {
    playing = playing && history().canStep() && iterations() > 1;
    if (playing == isPlaying())
        return;
    if (playing) {
        m_playback.start();
        m_sinceArrival.start();
        windTo(showsEnd() ? 1 : m_target.iteration());
    } else {
        m_playback.stop();
        setGlide(m_glideOnArrival = m_halfSteps && m_glide > 0 ? 1 : 0);
    }
    emit playingChanged(playing);
}

void Timeline::rest() {
    setPlaying(false);
    while (isWinding())
        wind();
}

void Timeline::take(Moment longer) {
    const bool follows = showsEnd() && longer.history().canStep();
    m_target = follows ? longer.at(longer.history().iterations()) : std::move(longer);
    if (m_target.iteration() != iteration())
        wind();
    else
        emit changed();
}

void Timeline::windTo(int iteration, double glide) {
    m_target = m_target.at(iteration);
    m_glideOnArrival = glide;
    if (iteration != m_snapshot->iteration || isWinding())
        wind();
    else
        setGlide(glide);
}

void Timeline::wind() {
    m_target.approach(*m_snapshot, movesPerSlice);
    if (iteration() != m_target.iteration()) {
        m_winding.start();
        return;
    }
    m_winding.stop();
    m_sinceArrival.start();
    const bool glides = std::exchange(m_glide, m_glideOnArrival) != m_glideOnArrival;
    emit changed();
    if (glides)
        emit glided(m_glide);
}

void Timeline::setGlide(double share) {
    if (std::exchange(m_glide, share) != share)
        emit glided(share);
}

void Timeline::play() {
    if (isWinding())
        return;
    if (showsEnd()) {
        setPlaying(false);
        return;
    }
    // In half-steps the centroids rest before and after their glide, so that each half is seen.
    const double period = millisecondsPerIteration(iterations()) * (m_halfSteps ? 2.5 : 1);
    const double time = double(m_sinceArrival.elapsed()) / period;
    if (time >= 1) {
        windTo(iteration() + 1);
        return;
    }
    const double share = m_halfSteps ? std::clamp((time - 0.35) / 0.35, 0.0, 1.0) : time;
    setGlide(m_halfSteps ? share * share * (3 - 2 * share) : share);
}

} // namespace lloydscope
