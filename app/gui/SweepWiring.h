#pragma once

#include "app/jobs/Sweeper.h"

namespace lloydscope {

class Session;
class SweepDialog;
class Workbench;

/// Shows a sweep over K in its dialog, and runs the K that is picked from the curves. A sweep
/// keeps only scores: with the same options, the run comes out the same again.
class SweepWiring : public QObject {
    Q_OBJECT

public:
    /// The arguments must outlive it.
    SweepWiring(Session& session, Sweeper& sweeper, Workbench& bench);

private:
    void showDialog();
    void request(int from, int to);
    void run(int k);
    void showSweep(const Sweep& sweep);
    void markShownRun();
    Options optionsFor(int k) const;

    Session& m_session;
    Sweeper& m_sweeper;
    Workbench& m_bench;
    /// Made when it is first asked for.
    SweepDialog* m_dialog = nullptr;
    /// Those of the sweep shown.
    Options m_options;
};

} // namespace lloydscope
