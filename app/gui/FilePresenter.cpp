#include "app/gui/Presenters.h"
#include "app/gui/Settings.h"
#include "app/model/Examples.h"
#include "widgets/Dialogs.h"
#include "widgets/Texts.h"

#include <QFileDialog>

namespace lloydscope {
namespace {

QStringList dataFilters() {
    const std::pair<QString, QString> kinds[] = {
        {QObject::tr("HDF5, 10x, pandas and saved runs"), "*.h5 *.hdf5 *.hdf *.he5"},
        {QObject::tr("AnnData and loom"), "*.h5ad *.loom"},
        {QObject::tr("MATLAB"), "*.mat"},
        {QObject::tr("NetCDF"), "*.nc *.nc4 *.nc3 *.cdf"},
        {QObject::tr("NeXus and HyperSpy"), "*.nxs *.nx5 *.hspy"},
        {QObject::tr("Parquet and Arrow"), "*.parquet *.pq *.arrow *.arrows *.feather *.ipc"},
        {QObject::tr("NumPy"), "*.npy *.npz"},
        {QObject::tr("Embeddings"),
         "*.safetensors *.fvecs *.bvecs *.ivecs *.fbin *.f16bin *.u8bin *.i8bin"},
        {QObject::tr("PNG, JPEG and TIFF"), "*.png *.jpg *.jpeg *.tif *.tiff *.btf"},
        {QObject::tr("ENVI"), "*.hdr *.img *.bsq *.bil *.bip *.sli"},
        {QObject::tr("PLY"), "*.ply"},
        {QObject::tr("JSON Lines"), "*.jsonl *.ndjson"},
        {QObject::tr("CSV and TSV"), "*.csv *.tsv *.tab *.txt"},
        {QObject::tr("Compressed text"), "*.gz *.zst"}};
    QStringList filters;
    QStringList everyEnding;
    for (const auto& [name, endings] : kinds) {
        filters << name + " (" + endings + ")";
        everyEnding << endings;
    }
    filters.prepend(QObject::tr("Data files (%1)").arg(everyEnding.join(' ')));
    return filters;
}

enum class Use { Data, Annotations, Either };

/// What a table that is dropped beside an open source can be. One with vectors is data.
Use useOfTable(const std::string& file, SourceAddress source, Monitor& monitor) {
    std::string whyNoData;
    try {
        const Catalogue catalogue = readCatalogue(file, monitor);
        if (catalogue.likeliest.value_or(0) > 0)
            return Use::Data;
        whyNoData = catalogue.likeliest ? "" : file + " has no numbers to cluster.";
    } catch (const Error& error) {
        if (!offersFor(std::current_exception()).empty())
            return Use::Data;
        whyNoData = error.what();
    }
    try {
        source.reading.annotations = file;
        openSource(source, monitor);
        return whyNoData.empty() ? Use::Either : Use::Annotations;
    } catch (const Error& error) {
        if (whyNoData.empty() || whyNoData == error.what())
            return Use::Data;
        throw Error(whyNoData + " Nor can it be added as annotations. " + error.what());
    }
}

} // namespace

FilePresenter::FilePresenter(const FileParts& parts) : FileParts(parts) {
    for (const Example& example : examples()) {
        const QString shape =
            countText(example.rows, "row") + " × " + countText(example.columns, "column");
        welcome.addExample(QString::fromStdString(example.name),
                           new ExampleCard(QString::fromStdString(example.title), shape,
                                           QString::fromStdString(example.description)),
                           QString::fromStdString(example.credit));
    }
    welcome.setRecentFiles(recentFiles());
    connect(&welcome, &WelcomePage::openRequested, this, &FilePresenter::askForFile);
    connect(&welcome, &WelcomePage::fileChosen, this, &FilePresenter::openFile);
    connect(&welcome, &WelcomePage::exampleChosen, this, &FilePresenter::openExample);
    connect(&browser, &SourceBrowser::fileOpened, this, [this](const QString& file) {
        addRecentFile(file);
        welcome.setRecentFiles(recentFiles());
    });
    connect(&browser, &SourceBrowser::offered, this, &FilePresenter::showOffers);
    m_sketcher.start(&sketchExamples, [this](const std::vector<ExampleSketch>& sketches) {
        for (const auto& [name, cloud, labels] : sketches)
            welcome.findChild<ExampleCard*>(QString::fromStdString(name))->setSketch(cloud, labels);
    });
}

void FilePresenter::askForFile() {
    QFileDialog* dialog = openDialog(tr("Open"), dataFilters());
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, &FilePresenter::openFiles);
    dialog->open();
}

void FilePresenter::askForFolder() {
    QFileDialog* dialog = openDialog(tr("Open a Folder of Shards"), {});
    dialog->setFileMode(QFileDialog::Directory);
    connect(dialog, &QFileDialog::fileSelected, this, &FilePresenter::openFile);
    dialog->open();
}

void FilePresenter::askForAnnotations() {
    QFileDialog* dialog = openDialog(tr("Add Annotations"), dataFilters());
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& file) {
        banner.dismiss();
        loader.annotate(file);
    });
    dialog->open();
}

void FilePresenter::dropFiles(const QStringList& files) {
    static const QStringList tables{"csv",     "tsv", "tab",   "txt",     "jsonl", "ndjson",
                                    "parquet", "pq",  "arrow", "feather", "gz",    "zst"};
    const auto& source = browser.source();
    const QFileInfo file(files.value(0));
    if (files.size() != 1 || !source || source->address.file.empty() || activity.isBusy() ||
        !file.isFile() || !tables.contains(file.suffix().toLower()) ||
        isSameFile(files[0].toStdString(), source->address.file)) {
        openFiles(files);
        return;
    }
    banner.dismiss();
    const auto take = [this, file](Use use) {
        const auto annotate = [this, file] { loader.annotate(file.filePath()); };
        const auto replace = [this, file] { openFile(file.filePath()); };
        if (use == Use::Annotations) {
            annotate();
        } else if (use == Use::Data) {
            replace();
        } else {
            askQuestion(
                welcome.window(),
                tr("Add the columns of %1 to the open data?").arg(file.fileName()),
                tr("Its rows fit, so it can annotate them. You can also open it by itself."),
                {{"annotate", tr("Add as Annotations"), annotate},
                 {"openInstead", tr("Open It"), replace}});
        }
    };
    activity.reader.start(std::bind_front(useOfTable, files[0].toStdString(), source->address),
                          take);
}

void FilePresenter::askForModel() {
    askForRunFile(tr("Label with a Saved Run"), [this](const QString& file) {
        attempt(banner, [&] { loader.labelWith(file, runPanel.options()); });
    });
}

void FilePresenter::askForSavedRun() {
    askForRunFile(tr("Add a Saved Run"), [this](const QString& file) { loader.addSavedRun(file); });
}

void FilePresenter::openFile(const QString& file) {
    openFiles({file});
}

void FilePresenter::openFiles(const QStringList& files) {
    if (files.empty())
        return;
    OpenRequest request;
    for (const QString& file : files)
        request.files.push_back(file.toStdString());
    open(request);
}

void FilePresenter::openExample(const QString& name) {
    open({{}, {name.toStdString()}});
}

void FilePresenter::closeFile() {
    workspace.whenSafe([this] {
        banner.dismiss();
        browser.close();
    });
}

void FilePresenter::forgetRecentFiles() {
    clearRecentFiles();
    welcome.setRecentFiles({});
}

QFileDialog* FilePresenter::openDialog(const QString& title, const QStringList& filters) {
    auto* dialog =
        new QFileDialog(welcome.window(), title, QFileInfo(recentFiles().value(0)).path());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setOption(QFileDialog::HideNameFilterDetails);
    dialog->setNameFilters(filters + QStringList{tr("All files (*)")});
    return dialog;
}

void FilePresenter::askForRunFile(const QString& title,
                                  const std::function<void(const QString&)>& use) {
    QFileDialog* dialog = openDialog(title, {tr("Run files (*.h5 *.hdf5)")});
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this, use](const QString& file) {
        banner.dismiss();
        use(file);
    });
    dialog->open();
}

void FilePresenter::showOffers(const QString& message, const std::vector<ReadOffer>& offers) {
    banner.showMessage(message);
    for (const ReadOffer& offer : offers) {
        banner.offer(offer.label, QString::fromStdString(offer.reading.encoding),
                     [this, offer] { browser.takeOffer(offer); });
    }
}

void FilePresenter::open(const OpenRequest& request) {
    const auto proceed = [this, request] {
        banner.dismiss();
        browser.open(request);
    };
    if (browser.keepsRuns(request))
        proceed();
    else
        workspace.whenSafe(proceed);
}

} // namespace lloydscope
