#pragma once

#include "core/kmeans/Moment.h"
#include "core/kmeans/Run.h"

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>

namespace lloydscope {

/// A run's history, and the one iteration of it that every view shows. Use it from one thread.
///
/// A long way is wound in slices between events, and changed() comes on arrival.
class Timeline : public QObject {
    Q_OBJECT

public:
    Timeline();

    const History& history() const { return m_target.history(); }
    /// Holds nothing before the first iteration, or while a run without history is under way.
    const Snapshot& snapshot() const { return *m_snapshot; }
    /// The same for views, which may outlive the timeline. It is wound in place, so it is not for
    /// other threads: they take the moment.
    std::shared_ptr<const Snapshot> sharedSnapshot() const { return m_snapshot; }
    Moment moment() const { return m_target.at(iteration()); }
    int iteration() const { return m_snapshot->iteration; }
    int iterations() const { return history().iterations(); }
    /// How far the centroids have gone toward those of the next iteration, from 0 to 1.
    double glide() const { return m_glide; }
    bool isPlaying() const { return m_playback.isActive(); }
    bool isWinding() const { return m_winding.isActive(); }

    /// Forgets the run.
    void clear();
    /// Takes a longer history of the same run. If its end was shown, its new end is.
    void extend(History history);
    /// The same for a run that has ended.
    void complete(const std::shared_ptr<const Run>& run);

    /// Stops playing and goes to the nearest iteration that exists, if the history can step.
    void show(int iteration);
    /// One iteration, or half of one, forward for 1 and back for -1.
    void step(int direction);
    /// Whether moving the centroids and assigning the rows are steps of their own.
    void setHalfSteps(bool halfSteps);
    /// Playing from the last iteration starts over, and playing stops there.
    void setPlaying(bool playing);
    /// Stops playing, and finishes winding at once.
    void rest();

signals:
    /// What follows belongs to another run.
    void cleared();
    /// The history, the snapshot or both.
    void changed();
    void glided(double share);
    void playingChanged(bool playing);

private:
    bool showsEnd() const { return m_target.iteration() == iterations(); }
    void take(Moment longer);
    void windTo(int iteration, double glide = 0);
    void wind();
    void setGlide(double share);
    void play();

    /// Where the snapshot is, or is going.
    Moment m_target;
    std::shared_ptr<Snapshot> m_snapshot = std::make_shared<Snapshot>();
    double m_glide = 0;
    double m_glideOnArrival = 0;
    bool m_halfSteps = false;
    QTimer m_winding;
    QTimer m_playback;
    QElapsedTimer m_sinceArrival;
};

} // namespace lloydscope
