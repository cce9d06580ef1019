#pragma once

#include "app/jobs/JobRunner.h"
#include "core/kmeans/Sweep.h"

namespace lloydscope {

class Session;

/// Sweeps over K on a session's data, on a worker thread. Other data ends the sweep. Use it from
/// the session's thread.
class Sweeper : public QObject {
    Q_OBJECT

public:
    /// `session` must outlive the sweeper.
    explicit Sweeper(Session& session);

    /// Also while it waits for the data.
    bool isBusy() const { return m_runner.isBusy() || !m_ks.empty(); }

    /// Has the session apply its recipe, and then tries each of the ascending `ks`.
    void start(std::vector<int> ks, const Options& options);
    void cancel();

signals:
    /// The points so far, and at last all of them.
    void swept(const lloydscope::Sweep& sweep);
    void progressed(lloydscope::Phase phase, double fraction);
    void failed(const QString& message);
    void busyChanged();

private:
    void startIfReady();

    Session& m_session;
    /// Those that wait for the recipe to be applied.
    std::vector<int> m_ks;
    Options m_options;
    JobRunner m_runner;
};

} // namespace lloydscope
