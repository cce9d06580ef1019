#include "app/gui/MainWindow.h"

#include "app/gui/Menus.h"
#include "app/gui/Settings.h"
#include "app/jobs/Examples.h"

#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QScreen>

namespace lloydscope {
namespace {

QStringList droppedFiles(const QDropEvent& event) {
    QStringList files;
    for (const QUrl& url : event.mimeData()->urls())
        files << url.toLocalFile();
    files.removeAll(QString());
    return files;
}

/// Null unless the session's source is an example.
const Example* openExampleOf(const Session& session) {
    if (!session.source() || !session.source()->address.file.empty())
        return nullptr;
    return findExample(session.source()->address.dataset);
}

} // namespace

MainWindow::MainWindow() {
    setCentralWidget(m_bench);
    setStatusBar(m_status);
    setAcceptDrops(true);
    resize(QSize(1360, 860).boundedTo(screen()->availableSize()));
    buildMenus(*this);
    connectPanels();
    connectJobs();
    showCatalogue();
    const WindowLayout layout = savedLayout();
    restoreGeometry(layout.geometry);
    m_bench->restoreLayout(layout.panels);
}

MainWindow::~MainWindow() {
    // The widgets outlive the jobs, and may still signal as they lose the focus and go.
    for (const QObject* child : findChildren<QObject*>())
        child->disconnect(this);
}

bool MainWindow::isSettled() const {
    const auto isBusy = [](const QObject* wiring) {
        return std::ranges::any_of(wiring->findChildren<JobRunner*>(), &JobRunner::isBusy);
    };
    return !m_exporter.isCopying() && !isBusy(&m_pictureWiring) && !isBusy(&m_inspector) &&
           !isBusy(&m_clusterWiring) && !m_sweeper.isBusy() && !isBusy(&m_compareWiring) &&
           m_compareWiring.isSettled() && !m_session.timeline().isWinding() &&
           m_bench->picturePanel->view().isComplete();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    // Accepting a proposed move would have the file manager delete the file.
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(!droppedFiles(*event).empty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    m_files.openFiles(droppedFiles(*event));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    const bool mayClose = std::exchange(m_mayClose, false);
    if (m_exporter.isBusy()) {
        event->ignore();
        m_workspace.afterExport([this] { close(); });
        return;
    }
    if (!mayClose && m_workspace.hasUnsavedWork()) {
        event->ignore();
        m_workspace.whenSafe([this] {
            m_mayClose = true;
            close();
        });
        return;
    }
    m_sweeper.cancel();
    m_session.cancel();
    saveLayout({saveGeometry(), m_bench->saveLayout()});
    QMainWindow::closeEvent(event);
}

void MainWindow::connectPanels() {
    connect(m_bench->dataPanel, &DataPanel::datasetsChosen, this,
            [this](const std::vector<std::string>& datasets) {
                m_bench->banner->dismiss();
                m_session.chooseDatasets(datasets);
            });
    connect(m_bench->runPanel, &RunPanel::runRequested, this, [this](const Options& options) {
        m_bench->banner->dismiss();
        m_session.startRun(options);
    });
    connect(m_bench->runPanel, &RunPanel::cancelRequested, this, [this] {
        m_sweeper.cancel();
        m_session.cancel();
        m_exporter.cancel();
    });
    connect(m_bench->runPanel, &RunPanel::refused, m_bench->banner, &Banner::showMessage);
}

void MainWindow::connectJobs() {
    connect(&m_session, &Session::catalogueChanged, this, &MainWindow::showCatalogue);
    connect(&m_session, &Session::sourceChanged, this, &MainWindow::showSource);
    connect(&m_session, &Session::runChanged, this,
            [this] { m_bench->clusterPanel->setNotes(m_session.notes()); });
    connect(&m_session, &Session::runReopened, this, &MainWindow::showOptions);
    connect(&m_session, &Session::runRecalled, this, &MainWindow::showOptions);
    connect(&m_session.runs(), &RunList::changed, this, &MainWindow::showTitle);
    connect(&m_session, &Session::activityChanged, this, &MainWindow::showActivity);
    connect(&m_session, &Session::progressed, m_status, &StatusLine::setProgress);
    connect(&m_session, &Session::cancelled, this, [this] { m_status->setNews(tr("cancelled")); });
    connect(&m_session, &Session::failed, m_bench->banner, &Banner::showMessage);

    connect(&m_startup, &StartupJobs::gpuProbed, this, [this](const GpuStatus& gpu) {
        m_status->setIdleText(
            QString::fromStdString(gpu.usable ? gpu.name : "Runs use the CPU. " + gpu.reason));
    });
    connect(&m_sweeper, &Sweeper::busyChanged, this, &MainWindow::showActivity);
    connect(&m_sweeper, &Sweeper::progressed, this, [this](Phase phase, double fraction) {
        if (!m_session.isBusy() && !m_exporter.isBusy())
            m_status->setProgress(phase, fraction);
    });

    connect(&m_exporter, &Exporter::busyChanged, this, &MainWindow::showActivity);
    connect(&m_exporter, &Exporter::progressed, m_status, &StatusLine::setProgress);
    connect(&m_exporter, &Exporter::failed, m_bench->banner, &Banner::showMessage);
    connect(&m_exporter, &Exporter::exported, this, [this](const QString& file) {
        m_bench->banner->dismiss();
        m_status->setNews(tr("wrote %1").arg(file));
    });
}

void MainWindow::showCatalogue() {
    const auto& catalogue = m_session.catalogue();
    m_bench->dataPanel->setCatalogue(catalogue, m_session.hasOutline(),
                                     int(m_session.moreFiles().size()));
    m_bench->showWelcome(!catalogue);
    showTitle();
    showActivity();
}

void MainWindow::showTitle() {
    const auto& catalogue = m_session.catalogue();
    const RunList& runs = m_session.runs();
    QStringList parts;
    for (const std::string& file : {runs.workspaceFile(), catalogue ? catalogue->file : ""})
        parts << QFileInfo(QString::fromStdString(file)).fileName();
    parts << "Lloydscope";
    parts.removeAll(QString());
    // "[*]" is Qt's mark for unsaved changes, and twice it is just itself.
    parts.replaceInStrings("[*]", "[*][*]");
    setWindowTitle(parts.join(" – ") + " [*]");
    setWindowModified(runs.unsaved() > 0);
}

void MainWindow::showSource() {
    const Example* example = openExampleOf(m_session);
    m_bench->dataPanel->setDescription(
        example ? QString::fromStdString(example->description + '\n' + example->credit).trimmed()
                : QString());
    if (example)
        m_bench->runPanel->setK(example->k);
}

void MainWindow::showOptions() {
    // Given centroids are not kept, and the limit of a mere labelling would stop the next run.
    const Options& options = m_session.run()->options;
    if (options.init == Init::Given && options.maxIterations == 1)
        m_bench->runPanel->setK(options.k);
    else
        m_bench->runPanel->setOptions(options);
}

void MainWindow::showActivity() {
    const bool busy = m_session.isBusy() || m_exporter.isBusy() || m_sweeper.isBusy();
    m_bench->runPanel->setAbilities(
        m_session.source() && !m_session.isReading() && !m_session.isRunning(), busy);
    m_status->setBusy(busy);
    m_status->setRun(m_session.isRunning() ? nullptr : m_session.run().get());
    if (!m_session.isReading())
        m_bench->dataPanel->markDatasets(m_session.pickedPaths());
}

} // namespace lloydscope
