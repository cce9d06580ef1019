#pragma once

#include <QObject>

class QAction;

namespace lloydscope {

class Session;
class Workbench;

/// Connects the list of runs, and the ways into a run's rows and out again, to a session.
class RunListWiring : public QObject {
    Q_OBJECT

public:
    /// The arguments must outlive it.
    RunListWiring(Session& session, Workbench& bench);

    /// For a menu.
    QAction* deeperAction() const { return m_deeper; }
    QAction* backAction() const { return m_back; }

private:
    void showRuns();
    void showWithin();
    void enableActions();
    void goDeeper();
    void askToRemove(int number);

    Session& m_session;
    Workbench& m_bench;
    QAction* m_deeper;
    QAction* m_back;
};

} // namespace lloydscope
