#include "app/gui/MainWindow.h"

#include "app/gui/Inspector.h"
#include "app/gui/Menus.h"
#include "app/gui/RecentFiles.h"
#include "app/jobs/Examples.h"
#include "core/data/Text.h"

#include <QDropEvent>
#include <QFileDialog>
#include <QMimeData>
#include <QScreen>

namespace lloydscope {
namespace {

QString droppedFile(const QDropEvent& event) {
    return event.mimeData()->urls().value(0).toLocalFile();
}

/// Null unless the session's data is an example.
const Example* openExampleOf(const Session& session) {
    if (!session.data() || !session.data()->info.source.file.empty())
        return nullptr;
    return findExample(session.data()->info.source.dataset);
}

} // namespace

MainWindow::MainWindow() {
    setCentralWidget(m_bench);
    setStatusBar(m_status);
    setAcceptDrops(true);
    resize(QSize(1360, 860).boundedTo(screen()->availableSize()));
    buildMenus(*this);
    connectWelcome();
    connectPanels();
    connectSession();
    showCatalogue();
    new Inspector(m_session, *m_bench, openRows);
}

MainWindow::~MainWindow() {
    // The widgets outlive the jobs, and may still signal as they lose the focus and go.
    for (const QObject* child : findChildren<QObject*>())
        child->disconnect(this);
}

void MainWindow::askForFile() {
    auto* dialog = new QFileDialog(this, tr("Open"), QFileInfo(recentFiles().value(0)).path());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setNameFilters(
        {tr("HDF5 files (*.h5 *.hdf5 *.hdf *.he5 *.h5ad *.loom *.mat *.nc *.nc4 *.nxs *.hspy)"),
         tr("All files (*)")});
    connect(dialog, &QFileDialog::fileSelected, this, &MainWindow::openFile);
    dialog->open();
}

void MainWindow::openFile(const QString& file) {
    m_bench->banner->dismiss();
    m_session.openFile(file);
}

void MainWindow::openExample(const QString& name) {
    m_bench->banner->dismiss();
    m_session.openExample(name);
}

void MainWindow::forgetRecentFiles() {
    clearRecentFiles();
    m_bench->welcome->setRecentFiles({});
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    // Accepting a proposed move would have the file manager delete the file.
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(!droppedFile(*event).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    openFile(droppedFile(*event));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    m_session.cancel();
    QMainWindow::closeEvent(event);
}

void MainWindow::connectWelcome() {
    WelcomePage* welcome = m_bench->welcome;
    for (const Example& example : examples()) {
        const std::string shape =
            formatCount(example.rows, "row") + " × " + formatCount(example.columns, "column");
        welcome->addExample(QString::fromStdString(example.name),
                            new ExampleCard(QString::fromStdString(example.title),
                                            QString::fromStdString(shape),
                                            QString::fromStdString(example.description)),
                            QString::fromStdString(example.credit));
    }
    welcome->setRecentFiles(recentFiles());
    connect(welcome, &WelcomePage::openRequested, this, &MainWindow::askForFile);
    connect(welcome, &WelcomePage::fileChosen, this, &MainWindow::openFile);
    connect(welcome, &WelcomePage::exampleChosen, this, &MainWindow::openExample);
    connect(&m_session, &Session::fileOpened, this, [welcome](const QString& file) {
        addRecentFile(file);
        welcome->setRecentFiles(recentFiles());
    });
    connect(&m_startup, &StartupJobs::exampleSketched, this,
            [welcome](const QString& name, const PointCloud& cloud,
                      const std::vector<std::int32_t>& labels) {
                welcome->findChild<ExampleCard*>(name)->setSketch(cloud, labels);
            });
    connect(&m_startup, &StartupJobs::gpuProbed, this, [this](const GpuStatus& gpu) {
        m_status->setIdleText(
            QString::fromStdString(gpu.usable ? gpu.name : "Runs use the CPU. " + gpu.reason));
    });
}

void MainWindow::connectPanels() {
    connect(m_bench->dataPanel, &DataPanel::datasetChosen, this, [this](const QString& dataset) {
        m_bench->banner->dismiss();
        m_session.chooseDataset(dataset);
    });
    connect(m_bench->runPanel, &RunPanel::runRequested, this, [this](const Options& options) {
        m_bench->banner->dismiss();
        // So that the arrow keys step, rather than move through a field.
        m_bench->picturePanel->view().setFocus();
        m_session.startRun(options);
    });
    connect(m_bench->runPanel, &RunPanel::cancelRequested, this, [this] {
        m_session.cancel();
        m_exporter.cancel();
    });
    connect(m_bench->runPanel, &RunPanel::refused, m_bench->banner, &Banner::showMessage);

    Timeline* timeline = &m_session.timeline();
    TimelinePanel* transport = m_bench->timelinePanel;
    connect(transport, &TimelinePanel::iterationChosen, timeline, &Timeline::show);
    connect(transport, &TimelinePanel::playingChosen, timeline, &Timeline::setPlaying);
    connect(timeline, &Timeline::playingChanged, transport, &TimelinePanel::setPlaying);
    connect(timeline, &Timeline::playingChanged, this, &MainWindow::showActivity);
    connect(timeline, &Timeline::cleared, &m_bench->picturePanel->view(), &PictureView::forgetRun);
    connect(timeline, &Timeline::changed, this, [this, timeline] {
        m_bench->showIteration(timeline->history(), timeline->snapshot());
    });
}

void MainWindow::connectSession() {
    connect(&m_session, &Session::catalogueChanged, this, &MainWindow::showCatalogue);
    connect(&m_session, &Session::dataChanged, this, &MainWindow::showData);
    connect(&m_session, &Session::runChanged, this,
            [this] { m_bench->clusterPanel->setNotes(m_session.notes()); });
    connect(&m_session, &Session::runReopened, this, [this] {
        m_bench->runPanel->setOptions(m_session.run()->options);
        m_bench->picturePanel->view().setFocus();
    });
    connect(&m_session, &Session::activityChanged, this, &MainWindow::showActivity);
    connect(&m_session, &Session::progressed, m_status, &StatusLine::setProgress);
    connect(&m_session, &Session::cancelled, this, [this] { m_status->setNews(tr("cancelled")); });
    connect(&m_session, &Session::failed, m_bench->banner, &Banner::showMessage);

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
    m_bench->dataPanel->setCatalogue(catalogue);
    m_bench->showWelcome(!catalogue);
    const QString file = catalogue ? QString::fromStdString(catalogue->file) : QString();
    // "[*]" is Qt's mark for unsaved changes, and twice it is just itself.
    setWindowTitle(file.isEmpty()
                       ? "Lloydscope"
                       : QFileInfo(file).fileName().replace("[*]", "[*][*]") + " – Lloydscope");
    showActivity();
}

void MainWindow::showData() {
    if (const auto& open = m_session.data())
        m_bench->picturePanel->setData(open->info, {open, &open->cloud});
    else
        m_bench->picturePanel->clear();

    const Example* example = openExampleOf(m_session);
    m_bench->dataPanel->setDescription(
        example ? QString::fromStdString(example->description + '\n' + example->credit).trimmed()
                : QString());
    if (example)
        m_bench->runPanel->setK(example->k);
}

void MainWindow::showActivity() {
    const auto& open = m_session.data();
    const bool busy = m_session.isBusy() || m_exporter.isBusy();
    m_bench->runPanel->setAbilities(open && open->dataset && !m_session.isBusy(), busy);
    m_bench->picturePanel->view().setLive(m_session.isRunning() ||
                                          m_session.timeline().isPlaying());
    m_status->setBusy(busy);
    m_status->setRun(m_session.isRunning() ? nullptr : m_session.run().get());
    if (!m_session.isReading())
        m_bench->dataPanel->markDataset(open ? open->info.source.dataset : "");
}

} // namespace lloydscope
