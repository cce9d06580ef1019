#pragma once

#include "app/jobs/JobRunner.h"
#include "core/kmeans/Sweep.h"

namespace lloydscope {

class Session;
class SweepDialog;
class Workbench;

/// Sweeps over K on the session's data, and runs the K that is picked from the curves. A sweep
/// keeps only scores: with the same options, the run comes out the same again.
class SweepWiring : public QObject {
    Q_OBJECT

public:
    /// The arguments must outlive it.
    SweepWiring(Session& session, Workbench& bench);

private:
    void showDialog();
    void request(int from, int to);
    void startIfReady();
    void showSweep(const Sweep& sweep);
    void markShownRun();
    Options optionsFor(int k) const;

    Session& m_session;
    Workbench& m_bench;
    /// Made when it is first asked for.
    SweepDialog* m_dialog = nullptr;
    /// Those that wait for the recipe to be applied.
    std::vector<int> m_ks;
    Options m_options;
    JobRunner m_runner{this};
};

} // namespace lloydscope
