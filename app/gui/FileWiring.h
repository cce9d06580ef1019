#pragma once

#include "app/jobs/OpenRequest.h"
#include "app/jobs/ReadOffers.h"

#include <QObject>

class QFileDialog;

namespace lloydscope {

class Session;
class StartupJobs;
class Workbench;
class WorkspaceWiring;

/// The ways to a file: the welcome page, the recent files and the dialogs that open one.
class FileWiring : public QObject {
    Q_OBJECT

public:
    /// The arguments must outlive it.
    FileWiring(Session& session, const StartupJobs& startup, Workbench& bench,
               WorkspaceWiring& workspace);

    void askForFile();
    /// Asks for a run file, and labels the source with its centroids.
    void askForModel();
    /// Asks for a run file, and puts its run into the list.
    void askForSavedRun();
    /// These ask first, if runs that are not saved would go.
    void openFile(const QString& file);
    /// As one matrix.
    void openFiles(const QStringList& files);
    void openExample(const QString& name);
    void closeFile();
    void forgetRecentFiles();

private:
    QFileDialog* openDialog(const QString& title, const QStringList& filters);
    void askForRunFile(const QString& title, const std::function<void(const QString&)>& use);
    void showOffers(const QString& message, const std::vector<ReadOffer>& offers);
    void open(const OpenRequest& request);

    Session& m_session;
    Workbench& m_bench;
    WorkspaceWiring& m_workspace;
};

} // namespace lloydscope
