#pragma once

#include "core/kmeans/Run.h"

#include <QObject>
#include <QTimer>

namespace lloydscope {

/// A run's history, and the one iteration of it that every view shows. Use it from one thread.
class Timeline : public QObject {
    Q_OBJECT

public:
    Timeline();

    const History& history() const { return m_history; }
    /// Holds nothing before the first iteration, or while a run without history is under way.
    const Snapshot& snapshot() const { return m_snapshot; }
    int iteration() const { return m_snapshot.iteration; }
    int iterations() const { return m_history.iterations(); }
    bool isPlaying() const { return m_playback.isActive(); }

    /// Forgets the run.
    void clear();
    /// Takes a longer history of the same run. If its end was shown, its new end is.
    void extend(History history);
    /// The same for a run that has ended.
    void complete(const Run& run);

    /// Stops playing and shows the nearest iteration that exists, if the history can step.
    void show(int iteration);
    /// Playing from the last iteration starts over, and playing stops there.
    void setPlaying(bool playing);

signals:
    /// What follows belongs to another run.
    void cleared();
    /// The history, the snapshot or both.
    void changed();
    void playingChanged(bool playing);

private:
    bool showsEnd() const { return iteration() == iterations(); }
    void windTo(int iteration);
    void advance();

    History m_history;
    Snapshot m_snapshot;
    QTimer m_playback;
};

} // namespace lloydscope
