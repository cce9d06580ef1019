#include "app/gui/FileWiring.h"

#include "app/gui/Settings.h"
#include "app/gui/WorkspaceWiring.h"
#include "app/jobs/Examples.h"
#include "app/jobs/StartupJobs.h"
#include "core/data/Error.h"
#include "core/data/Text.h"
#include "widgets/Workbench.h"

#include <QFileDialog>

namespace lloydscope {
namespace {

QStringList dataFilters() {
    const std::pair<QString, QString> kinds[] = {
        {FileWiring::tr("HDF5, 10x, pandas and saved runs"), "*.h5 *.hdf5 *.hdf *.he5"},
        {FileWiring::tr("AnnData and loom"), "*.h5ad *.loom"},
        {FileWiring::tr("MATLAB 7.3"), "*.mat"},
        {FileWiring::tr("NetCDF-4"), "*.nc *.nc4"},
        {FileWiring::tr("NeXus and HyperSpy"), "*.nxs *.nx5 *.hspy"},
        {FileWiring::tr("NumPy"), "*.npy"},
        {FileWiring::tr("CSV and TSV"), "*.csv *.tsv *.tab *.txt"}};
    QStringList filters;
    QStringList everyEnding;
    for (const auto& [name, endings] : kinds) {
        filters << name + " (" + endings + ")";
        everyEnding << endings;
    }
    filters.prepend(FileWiring::tr("Data files (%1)").arg(everyEnding.join(' ')));
    return filters;
}

} // namespace

FileWiring::FileWiring(Session& session, const StartupJobs& startup, Workbench& bench,
                       WorkspaceWiring& workspace)
    : m_session(session), m_bench(bench), m_workspace(workspace) {
    WelcomePage* welcome = m_bench.welcome;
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
    connect(welcome, &WelcomePage::openRequested, this, &FileWiring::askForFile);
    connect(welcome, &WelcomePage::fileChosen, this, &FileWiring::openFile);
    connect(welcome, &WelcomePage::exampleChosen, this, &FileWiring::openExample);
    connect(&m_session, &Session::fileOpened, this, [welcome](const QString& file) {
        addRecentFile(file);
        welcome->setRecentFiles(recentFiles());
    });
    connect(&m_session, &Session::offered, this, &FileWiring::showOffers);
    connect(&startup, &StartupJobs::exampleSketched, this,
            [welcome](const QString& name, const PointCloud& cloud,
                      const std::vector<std::int32_t>& labels) {
                welcome->findChild<ExampleCard*>(name)->setSketch(cloud, labels);
            });
}

void FileWiring::askForFile() {
    QFileDialog* dialog = openDialog(tr("Open"), dataFilters());
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, &FileWiring::openFiles);
    dialog->open();
}

void FileWiring::askForModel() {
    askForRunFile(tr("Label with a Saved Run"), [this](const QString& file) {
        try {
            m_session.labelWith(file, m_bench.runPanel->options());
        } catch (const Error& error) {
            m_bench.banner->showMessage(QString::fromUtf8(error.what()));
        }
    });
}

void FileWiring::askForSavedRun() {
    askForRunFile(tr("Add a Saved Run"),
                  [this](const QString& file) { m_session.addSavedRun(file); });
}

void FileWiring::openFile(const QString& file) {
    openFiles({file});
}

void FileWiring::openFiles(const QStringList& files) {
    if (files.empty())
        return;
    OpenRequest request;
    for (const QString& file : files)
        request.files.push_back(file.toStdString());
    open(request);
}

void FileWiring::openExample(const QString& name) {
    open({{}, {name.toStdString()}});
}

void FileWiring::closeFile() {
    m_workspace.whenSafe([this] {
        m_bench.banner->dismiss();
        m_session.close();
    });
}

void FileWiring::forgetRecentFiles() {
    clearRecentFiles();
    m_bench.welcome->setRecentFiles({});
}

QFileDialog* FileWiring::openDialog(const QString& title, const QStringList& filters) {
    auto* dialog =
        new QFileDialog(m_bench.window(), title, QFileInfo(recentFiles().value(0)).path());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setOption(QFileDialog::HideNameFilterDetails);
    dialog->setNameFilters(filters + QStringList{tr("All files (*)")});
    return dialog;
}

void FileWiring::askForRunFile(const QString& title,
                               const std::function<void(const QString&)>& use) {
    QFileDialog* dialog = openDialog(title, {tr("Run files (*.h5 *.hdf5)")});
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this, use](const QString& file) {
        m_bench.banner->dismiss();
        use(file);
    });
    dialog->open();
}

void FileWiring::showOffers(const QString& message, const std::vector<ReadOffer>& offers) {
    m_bench.banner->showMessage(message);
    for (const ReadOffer& offer : offers) {
        m_bench.banner->offer(offer.label, QString::fromStdString(offer.reading.encoding),
                              [this, offer] { m_session.takeOffer(offer); });
    }
}

void FileWiring::open(const OpenRequest& request) {
    const auto proceed = [this, request] {
        m_bench.banner->dismiss();
        m_session.open(request);
    };
    if (m_session.keepsRuns(request))
        proceed();
    else
        m_workspace.whenSafe(proceed);
}

} // namespace lloydscope
