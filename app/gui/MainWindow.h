#pragma once

#include "app/gui/ClusterWiring.h"
#include "app/gui/CompareWiring.h"
#include "app/gui/FileWiring.h"
#include "app/gui/Inspector.h"
#include "app/gui/PictureWiring.h"
#include "app/gui/PreviewWiring.h"
#include "app/gui/RunListWiring.h"
#include "app/gui/SweepWiring.h"
#include "app/gui/WorkspaceWiring.h"
#include "app/jobs/Exporter.h"
#include "app/jobs/StartupJobs.h"
#include "widgets/Workbench.h"
#include "widgets/panels/StatusLine.h"

#include <QMainWindow>

namespace lloydscope {

/// Connects the jobs to the widgets.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    Session& session() { return m_session; }
    Exporter& exporter() { return m_exporter; }
    const StartupJobs& startupJobs() const { return m_startup; }
    Workbench& workbench() { return *m_bench; }
    StatusLine& statusLine() { return *m_status; }
    const Inspector& inspector() const { return m_inspector; }
    const RunListWiring& runListWiring() const { return m_runListWiring; }
    WorkspaceWiring& workspace() { return m_workspace; }
    FileWiring& files() { return m_files; }
    /// Whether the views have all that they are waiting for. Reading, runs and exports do not
    /// count.
    bool isSettled() const;

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void connectPanels();
    void connectJobs();

    void showCatalogue();
    void showTitle();
    void showSource();
    void showOptions();
    void showActivity();

    Session m_session;
    Exporter m_exporter{m_session};
    Sweeper m_sweeper{m_session};
    StartupJobs m_startup;
    Workbench* m_bench = new Workbench;
    StatusLine* m_status = new StatusLine;
    PictureWiring m_pictureWiring{m_session, *m_bench};
    Inspector m_inspector{m_session, *m_bench};
    ClusterWiring m_clusterWiring{m_session, *m_bench, m_inspector};
    SweepWiring m_sweepWiring{m_session, m_sweeper, *m_bench};
    PreviewWiring m_previewWiring{m_session, m_exporter, *m_bench};
    RunListWiring m_runListWiring{m_session, *m_bench};
    CompareWiring m_compareWiring{m_session, *m_bench, m_inspector};
    WorkspaceWiring m_workspace{m_session, m_exporter, *m_bench, m_inspector, m_compareWiring};
    FileWiring m_files{m_session, m_startup, *m_bench, m_workspace};
    /// Whether the user has agreed to close it with what is not saved.
    bool m_mayClose = false;
};

} // namespace lloydscope
