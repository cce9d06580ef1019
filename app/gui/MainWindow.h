#pragma once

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

    void askForFile();
    void openFile(const QString& file);
    void openExample(const QString& name);
    void forgetRecentFiles();

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void connectWelcome();
    void connectPanels();
    void connectSession();

    void showCatalogue();
    void showData();
    void showActivity();

    Session m_session;
    Exporter m_exporter{m_session};
    StartupJobs m_startup;
    Workbench* m_bench = new Workbench;
    StatusLine* m_status = new StatusLine;
};

} // namespace lloydscope
