#include "app/gui/MainWindow.h"

#include "app/gui/Menus.h"
#include "app/gui/Settings.h"
#include "app/jobs/Examples.h"
#include "core/data/Error.h"
#include "core/data/Text.h"

#include <QDropEvent>
#include <QFileDialog>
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

QStringList dataFilters() {
    const std::pair<QString, QString> kinds[] = {
        {MainWindow::tr("HDF5, 10x, pandas and saved runs"), "*.h5 *.hdf5 *.hdf *.he5"},
        {MainWindow::tr("AnnData and loom"), "*.h5ad *.loom"},
        {MainWindow::tr("MATLAB 7.3"), "*.mat"},
        {MainWindow::tr("NetCDF-4"), "*.nc *.nc4"},
        {MainWindow::tr("NeXus and HyperSpy"), "*.nxs *.nx5 *.hspy"},
        {MainWindow::tr("NumPy"), "*.npy"},
        {MainWindow::tr("CSV and TSV"), "*.csv *.tsv *.tab *.txt"}};
    QStringList filters;
    QStringList everyEnding;
    for (const auto& [name, endings] : kinds) {
        filters << name + " (" + endings + ")";
        everyEnding << endings;
    }
    filters.prepend(MainWindow::tr("Data files (%1)").arg(everyEnding.join(' ')));
    return filters;
}

/// Null unless the session's source is an example.
const Example* openExampleOf(const Session& session) {
    if (!session.source() || !session.source()->address.file.empty())
        return nullptr;
    return findExample(session.source()->address.dataset);
}

/// What the tree marks: the source, or the dataset of a run that has come without it.
std::vector<std::string> pickedPaths(const Session& session) {
    const SourceAddress* address = session.source() ? &session.source()->address : nullptr;
    if (!address && session.data() && !session.data()->dataset)
        address = &session.data()->info.source;
    if (!address)
        return {};
    if (address->members.empty()) {
        const bool isWhole = address->file.empty() || address->dataset.starts_with('/');
        return {isWhole ? address->dataset : '/' + address->dataset};
    }
    return address->memberPaths();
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
    return !isBusy(this) && !isBusy(&m_pictureWiring) && !isBusy(&m_inspector) &&
           !isBusy(&m_clusterWiring) && !isBusy(&m_sweepWiring) && !isBusy(&m_compareWiring) &&
           m_compareWiring.isSettled() && !m_session.timeline().isWinding() &&
           m_bench->picturePanel->view().isComplete();
}

void MainWindow::askForFile() {
    QFileDialog* dialog = openDialog(tr("Open"), dataFilters());
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, &MainWindow::openFiles);
    dialog->open();
}

void MainWindow::askForModel() {
    QFileDialog* dialog = openDialog(tr("Label with a Saved Run"), {tr("Run files (*.h5 *.hdf5)")});
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& file) {
        m_bench->banner->dismiss();
        try {
            m_session.labelWith(file, m_bench->runPanel->options());
        } catch (const Error& error) {
            m_bench->banner->showMessage(QString::fromUtf8(error.what()));
        }
    });
    dialog->open();
}

void MainWindow::askForSavedRun() {
    QFileDialog* dialog = openDialog(tr("Add a Saved Run"), {tr("Run files (*.h5 *.hdf5)")});
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& file) {
        m_bench->banner->dismiss();
        m_session.addSavedRun(file);
    });
    dialog->open();
}

void MainWindow::openFile(const QString& file) {
    openFiles({file});
}

void MainWindow::openFiles(const QStringList& files) {
    if (files.empty())
        return;
    OpenRequest request;
    for (const QString& file : files)
        request.files.push_back(file.toStdString());
    open(request);
}

void MainWindow::openExample(const QString& name) {
    open({{}, {name.toStdString()}});
}

void MainWindow::closeFile() {
    m_workspace.whenSafe([this] {
        m_bench->banner->dismiss();
        m_session.close();
    });
}

void MainWindow::forgetRecentFiles() {
    clearRecentFiles();
    m_bench->welcome->setRecentFiles({});
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    // Accepting a proposed move would have the file manager delete the file.
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(!droppedFiles(*event).empty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    openFiles(droppedFiles(*event));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!std::exchange(m_mayClose, false) && m_workspace.hasUnsavedWork()) {
        event->ignore();
        m_workspace.whenSafe([this] {
            m_mayClose = true;
            close();
        });
        return;
    }
    m_session.cancel();
    saveLayout({saveGeometry(), m_bench->saveLayout()});
    QMainWindow::closeEvent(event);
}

QFileDialog* MainWindow::openDialog(const QString& title, const QStringList& filters) {
    auto* dialog = new QFileDialog(this, title, QFileInfo(recentFiles().value(0)).path());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setOption(QFileDialog::HideNameFilterDetails);
    dialog->setNameFilters(filters + QStringList{tr("All files (*)")});
    return dialog;
}

void MainWindow::open(const OpenRequest& request) {
    const auto proceed = [this, request] {
        m_bench->banner->dismiss();
        m_session.open(request);
    };
    if (m_session.keepsRuns(request))
        proceed();
    else
        m_workspace.whenSafe(proceed);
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
        m_session.cancel();
        m_exporter.cancel();
    });
    connect(m_bench->runPanel, &RunPanel::refused, m_bench->banner, &Banner::showMessage);
}

void MainWindow::connectSession() {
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
    const bool busy = m_session.isBusy() || m_exporter.isBusy();
    m_bench->runPanel->setAbilities(
        m_session.source() && !m_session.isReading() && !m_session.isRunning(), busy);
    m_status->setBusy(busy);
    m_status->setRun(m_session.isRunning() ? nullptr : m_session.run().get());
    if (!m_session.isReading())
        m_bench->dataPanel->markDatasets(pickedPaths(m_session));
}

} // namespace lloydscope
