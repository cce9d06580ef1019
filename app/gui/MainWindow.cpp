#include "app/gui/MainWindow.h"

#include "app/gui/Settings.h"
#include "app/model/Examples.h"
#include "core/pipeline/engines/Cluster.h"
#include "widgets/Texts.h"

#include <QDropEvent>
#include <QFileInfo>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>

#include <algorithm>
#include <utility>

namespace lloydscope {
namespace {

QStringList droppedFiles(const QDropEvent& event) {
    QStringList files;
    for (const QUrl& url : event.mimeData()->urls())
        files << url.toLocalFile();
    files.removeAll(QString());
    return files;
}

} // namespace

MainWindow::MainWindow()
    : m_workspace({m_model.document, m_model.browser, m_model.loader, m_model.viewState,
                   m_model.curator, m_model.exporter, *m_bench, *m_bench->picturePanel,
                   *m_bench->runListPanel, *m_bench->banner}),
      m_files({m_model.scheduler, m_model.activity, m_model.browser, m_model.loader, m_workspace,
               *m_bench->welcome, *m_bench->runPanel, *m_bench->banner}) {
    setCentralWidget(m_bench);
    setStatusBar(m_status);
    setAcceptDrops(true);
    resize(QSize(1360, 860).boundedTo(screen()->availableSize()));
    makePresenters();
    buildMenus();
    connectPanels();
    connectModel();
    connectFullScreen();
    showCatalogue();
    const WindowLayout layout = savedLayout();
    restoreGeometry(layout.geometry);
    m_bench->restoreLayout(layout.panels);
}

MainWindow::~MainWindow() {
    // The widgets outlive the model, and may still signal as they lose the focus and go.
    for (const QObject* child : findChildren<QObject*>())
        child->disconnect(this);
}

bool MainWindow::isSettled() const {
    const Timeline& timeline = m_model.viewState.timeline();
    return std::ranges::all_of(m_presenters, &Presenter::isSettled) && !timeline.isWinding() &&
           !timeline.isLabelling() && m_bench->picturePanel->view().isComplete();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    // Accepting a proposed move would have the file manager delete the file.
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(!droppedFiles(*event).empty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    m_files.dropFiles(droppedFiles(*event));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    const bool mayClose = std::exchange(m_mayClose, false);
    if (m_model.exporter.isBusy()) {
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
    m_model.sweeper.cancel();
    m_model.activity.abandon();
    m_fullScreen->setChecked(false);
    saveLayout({saveGeometry(), m_bench->saveLayout()});
    QMainWindow::closeEvent(event);
}

void MainWindow::changeEvent(QEvent* event) {
    // The desktop has ways of its own to end a full screen.
    if (event->type() == QEvent::WindowStateChange && !isFullScreen())
        m_fullScreen->setChecked(false);
    QMainWindow::changeEvent(event);
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
    // While there is work to cancel, that shortcut takes the key first.
    if (event->key() == Qt::Key_Escape && m_fullScreen->isChecked())
        m_fullScreen->setChecked(false);
    else
        QMainWindow::keyPressEvent(event);
}

void MainWindow::makePresenters() {
    auto& [scheduler, activity, document, viewState, undoStack, curator, annotator, browser, loader,
           mapper, exporter, sweeper] = m_model;
    Workbench& bench = *m_bench;
    PicturePanel& picture = *bench.picturePanel;
    ClusterPanel& clusters = *bench.clusterPanel;
    TimelinePanel& timeline = *bench.timelinePanel;
    ComparePanel& compare = *bench.comparePanel;
    RunPanel& run = *bench.runPanel;
    Banner& banner = *bench.banner;
    const auto add = [this](const auto& parts) { m_presenters.push_back(present(parts)); };
    add(PictureParts{scheduler, activity, document, viewState, curator, picture, clusters, run,
                     banner});
    add(TimelineParts{scheduler, document, viewState.timeline(), viewState.picture(), timeline,
                      picture.view(), banner});
    add(FieldParts{scheduler, document, browser, viewState, annotator, mapper, picture, clusters,
                   banner});
    add(MapParts{scheduler, document, mapper, picture, banner});
    add(ClusterParts{scheduler, activity, document, viewState, bench, clusters, picture, timeline,
                     banner});
    add(TextParts{scheduler, activity, document, viewState, annotator, bench, *m_textMenu,
                  *m_adoptKeywords, banner});
    add(RowParts{scheduler, activity, document, browser, viewState, undoStack, curator, bench,
                 *bench.rowTable, *bench.rowBar, banner});
    add(AnnotationParts{scheduler, activity, document, loader, viewState, undoStack, annotator,
                        bench, *bench.annotationPanel, banner});
    add(SweepParts{document, sweeper, run});
    add(PreviewParts{activity, document, browser, loader, exporter, bench, *bench.previewPanel,
                     picture, run, banner});
    add(RunListParts{activity, document, browser, loader, viewState, bench, *bench.runListPanel,
                     run, compare, banner, *clusters.deeperAction(), *m_goBack});
    add(CompareParts{scheduler, document, viewState, annotator, bench, compare, picture, banner});
    add(MarkerParts{scheduler, activity, document, viewState, bench, *bench.markerPanel, banner});
    add(ExportParts{activity, document, viewState, curator, annotator, mapper, exporter,
                    m_exportCommands, *bench.rowBar->exportAction, *bench.excerpts,
                    *clusters.details().profile, compare, *bench.markerPanel});
    add(FigureParts{scheduler, document, viewState, exporter, m_exportCommands, *m_copyPicture,
                    picture.view(), *clusters.details().profile, *clusters.details().spectra,
                    timeline, *bench.markerPanel, banner});
}

void MainWindow::connectPanels() {
    connect(m_bench->dataPanel, &DataPanel::datasetsChosen, this,
            [this](const std::vector<std::string>& datasets) {
                m_bench->banner->dismiss();
                m_model.browser.chooseDatasets(datasets);
            });
    connect(m_bench->runPanel, &RunPanel::runRequested, this, [this](const Options& options) {
        m_bench->banner->dismiss();
        m_model.loader.startRun(options);
    });
    connect(m_bench->runPanel, &RunPanel::cancelRequested, this, [this] {
        m_model.sweeper.cancel();
        m_model.activity.cancel();
        m_model.exporter.cancel();
    });
    connect(m_bench->runPanel, &RunPanel::gpuChosen, &m_model.document, &Document::chooseGpu);
    connect(m_bench->runPanel, &RunPanel::refused, m_bench->banner, &Banner::showMessage);
}

void MainWindow::connectModel() {
    connect(&m_model.browser, &SourceBrowser::listingChanged, this, &MainWindow::showCatalogue);
    connect(&m_model.browser, &SourceBrowser::sourceChanged, this, &MainWindow::showSource);
    connect(&m_model.document, &Document::runChanged, this, [this] {
        m_bench->clusterPanel->setNotes(m_model.document.notes());
        showRun();
    });
    connect(&m_model.loader, &Loader::runReopened, this, &MainWindow::showOptions);
    connect(&m_model.loader, &Loader::runRecalled, this, &MainWindow::showOptions);
    connect(&m_model.document.runs(), &RunList::changed, this, &MainWindow::showTitle);
    connect(&m_model.undoStack, &UndoStack::changed, this, [this] { m_status->setNews({}); });
    connect(&m_model.annotator, &Annotator::spared, this, [this](std::int64_t rows) {
        m_status->setNews(tr("kept the finer names of %1").arg(countText(rows, "row")));
    });
    connect(&m_model.activity, &Activity::changed, this, &MainWindow::showActivity);
    connect(&m_model.activity, &Activity::progressed, this, [this](Phase phase, double fraction) {
        if (phase == Phase::Iterating && m_model.document.isEndingStart())
            m_status->setLastAssignment(fraction);
        else
            m_status->setProgress(phase, fraction);
    });
    connect(&m_model.activity, &Activity::cancelled, this,
            [this] { m_status->setNews(tr("cancelled")); });
    connect(&m_model.activity, &Activity::failed, m_bench->banner, &Banner::showMessage);

    m_gpuProber.start([](const Monitor&) { return gpuStatus(); },
                      [this](const GpuStatus& gpu) {
                          m_status->setIdleText(QString::fromStdString(
                              gpu.usable ? gpu.name : "Runs use the CPU. " + gpu.reason));
                      });
    connect(&m_model.sweeper, &Sweeper::busyChanged, this, &MainWindow::showActivity);
    connect(&m_model.sweeper, &Sweeper::progressed, this, [this](Phase phase, double fraction) {
        if (!m_model.activity.isBusy() && !m_model.exporter.isBusy())
            m_status->setProgress(phase, fraction);
    });

    connect(&m_model.exporter, &Exporter::busyChanged, this, &MainWindow::showActivity);
    connect(&m_model.exporter, &Exporter::progressed, m_status, &StatusLine::setProgress);
    connect(&m_model.exporter, &Exporter::failed, m_bench->banner, &Banner::showMessage);
    connect(&m_model.exporter, &Exporter::exported, this, [this](const QString& file) {
        m_bench->banner->dismiss();
        m_status->setNews(tr("wrote %1").arg(file));
    });
}

void MainWindow::connectFullScreen() {
    connect(m_fullScreen, &QAction::toggled, this, [this](bool isOn) {
        if (isOn) {
            // On the way to the picture, a change of page must not end it.
            const QSignalBlocker quiet(m_fullScreen);
            m_bench->showPage(Workbench::Page::Picture);
            m_bench->showRows(false);
            m_fullScreen->setChecked(true);
        }
        // A hidden menu bar would take its keys with it.
        menuBar()->setMaximumHeight(isOn ? 0 : QWIDGETSIZE_MAX);
        m_status->setVisible(!isOn);
        // Letters of a 45th of the screen's height can be read at the back of a room.
        const double scale = screen()->size().height() / 45.0 / fontInfo().pixelSize();
        m_bench->project(isOn ? std::optional(std::max(scale, 1.3)) : std::nullopt);
        setWindowState(windowState().setFlag(Qt::WindowFullScreen, isOn));
    });
    // The other pages need the panels.
    const auto offer = [this] {
        const bool hasData = m_model.document.data() && m_model.browser.listing().catalogue;
        m_fullScreen->setEnabled(hasData);
        if (!hasData || m_bench->page() != Workbench::Page::Picture || m_bench->showsRows())
            m_fullScreen->setChecked(false);
    };
    connect(m_bench, &Workbench::pageChanged, this, offer);
    connect(&m_model.document, &Document::dataChanged, this, offer);
    connect(&m_model.browser, &SourceBrowser::listingChanged, this, offer);
    offer();
}

void MainWindow::showCatalogue() {
    const Listing& listing = m_model.browser.listing();
    m_bench->dataPanel->setCatalogue(listing.catalogue, listing.isOutline,
                                     int(listing.moreFiles.size()));
    m_bench->showWelcome(!listing.catalogue);
    showTitle();
    showActivity();
}

void MainWindow::showTitle() {
    const auto& catalogue = m_model.browser.listing().catalogue;
    const RunList& runs = m_model.document.runs();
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
    const auto& source = m_model.browser.source();
    const Example* example =
        source && source->address.file.empty() ? findExample(source->address.dataset) : nullptr;
    m_bench->dataPanel->setDescription(
        example ? QString::fromStdString(example->description + '\n' + example->credit).trimmed()
                : QString());
    if (!source)
        return;
    // The examples teach Lloyd's algorithm, but a file that follows one gets the default again.
    RunPanel& panel = *m_bench->runPanel;
    const bool followsExample = std::exchange(m_showsExample, example != nullptr);
    if (example) {
        panel.setK(example->k);
        panel.setMethod(Method::Textbook);
    } else if (followsExample && panel.method() == Method::Textbook) {
        panel.setMethod(Method::Default);
    }
}

void MainWindow::showOptions() {
    RunPanel& panel = *m_bench->runPanel;
    const Options& options = m_model.document.run()->options;
    // The limit of a mere labelling would stop the next run.
    if (options.init == Init::Given && options.maxIterations == 1) {
        panel.setK(options.k);
        return;
    }
    // Given centroids are not kept, so they say nothing about how the next run should start.
    const Method method = options.init == Init::Given ? panel.method() : methodOf(options);
    panel.setOptions(options);
    panel.setMethod(method);
}

void MainWindow::showRun() {
    const Document& document = m_model.document;
    m_status->setRun(document.isRunning() ? nullptr : document.run().get());
    m_status->setRemarks(document.isRunning() ? QStringList() : document.remarks());
}

void MainWindow::showActivity() {
    const bool busy =
        m_model.activity.isBusy() || m_model.exporter.isBusy() || m_model.sweeper.isBusy();
    m_bench->runPanel->setAbilities(m_model.browser.source() && !m_model.activity.isReading() &&
                                        !m_model.activity.isRunning(),
                                    busy);
    m_status->setBusy(busy);
    showRun();
    if (!m_model.activity.isReading())
        m_bench->dataPanel->markDatasets(m_model.browser.pickedPaths());
}

} // namespace lloydscope
