#include "app/gui/Launch.h"

#include "app/model/Examples.h"
#include "core/base/Error.h"
#include "core/prepare/LoadDataset.h"
#include "core/sources/Sources.h"
#include "core/store/AtomicFile.h"
#include "core/store/OwnFiles.h"
#include "widgets/Texts.h"
#include "widgets/drawing/Drawing.h"

#include <QCommandLineParser>
#include <QCoreApplication>

#include <array>
#include <csignal>
#include <utility>

namespace lloydscope {
namespace {

/// Stands in a screenshot's header, for a file system that keeps no extended attribute.
constexpr const char* screenshotSoftware = "Lloydscope screenshot";

constexpr const char* usage = R"(Usage: lloydscope [FILE...] [options]

Opens the window, with FILE if that is given: HDF5 of any kind, Parquet, Arrow, NumPy,
CSV, TSV, JSON Lines, safetensors, fvecs, fbin, PNG, JPEG, TIFF, ENVI, PLY, a folder
of shards or a saved run. Several files with equal columns make one matrix.

  --dataset PATH        The dataset to read, instead of the likeliest matrix.
                        Repeat it to combine datasets of one group as columns.
  --feature-axis AXIS   The axis that is the columns, by name or number from 0.
                        0 turns a table.
  --header N|none       The line of a text file that has the columns' names.
  --encoding NAME       That of the text in FILE, or in a saved run's source.
  --sparse-format csr|csc
                        For a square sparse matrix that does not say.
  --annotations FILE    A table whose columns describe the rows.
  --example NAME        Open an example instead of a file:
                        %1.
  -k K                  The number of clusters.
  --run                 Start the run at once.
  --iteration N         Show this iteration, of that run or of a saved one.
  --preview             End on the preview, instead of the picture.
  --screenshot OUT.png  Save the whole window once its work is done, and exit.
  --force               Let that replace a file which Lloydscope did not write.
  -h, --help            Print this text.
  --version             Print the version.

These replace their part of the suggested recipe; an empty text clears it.
'lloydscope-cli cluster --help' describes them.

%2
Exit status: 0 done, 1 bad input or failed run (with --screenshot), 2 bad usage.)";

QString exampleNames() {
    QStringList names;
    for (const Example& example : examples())
        names << QString::fromStdString(example.name);
    return names.join(", ");
}

QString recipeFlags() {
    QString lines;
    for (const RecipePart& part : recipeTable()) {
        QStringList choices;
        for (const std::string& choice : part.choices)
            choices << QString::fromStdString(choice);
        lines += QString("  --%1 %2\n")
                     .arg(QString::fromStdString(part.name),
                          choices.empty() ? "'" + QString::fromStdString(part.example) + "'"
                                          : choices.join('|'));
    }
    return lines;
}

void require(bool condition, const QString& complaint) {
    if (!condition)
        throw Error(complaint.toStdString());
}

QString flag(const QString& name) {
    return (name.size() == 1 ? "-" : "--") + name;
}

QString text(const QCommandLineParser& parser, const QString& name) {
    require(!parser.isSet(name) || !parser.value(name).isEmpty(), flag(name) + " needs a value.");
    return parser.value(name);
}

std::optional<int> positiveNumber(const QCommandLineParser& parser, const QString& name) {
    if (!parser.isSet(name))
        return std::nullopt;
    const int number = parser.value(name).toInt();
    require(number >= 1, QString("%1 takes a whole number from 1 to 2147483647, not '%2'.")
                             .arg(flag(name), parser.value(name)));
    return number;
}

std::vector<std::string> texts(const QStringList& given, const QString& name) {
    require(!given.contains(QString()), name + " is empty.");
    std::vector<std::string> all;
    for (const QString& text : given)
        all.push_back(text.toStdString());
    return all;
}

std::optional<OpenRequest> openRequest(const QCommandLineParser& parser) {
    OpenRequest open{texts(parser.positionalArguments(), "The name of FILE"),
                     texts(parser.values("dataset"), "The PATH of --dataset")};
    for (const RecipePart& part : recipeTable()) {
        if (const QString name = QString::fromStdString(part.name); parser.isSet(name))
            open.recipeParts.emplace_back(part.member, parser.value(name).trimmed().toStdString());
    }
    checkSpelling(open.amended({}));
    require(open.datasets.empty() || !open.files.empty(), "--dataset needs a FILE.");
    for (const ReadOption& option : readOptionTable()) {
        const QString name = QString::fromStdString(option.name);
        open.reading.*option.member = text(parser, name).toStdString();
        require(!parser.isSet(name) || !open.files.empty(), flag(name) + " needs a FILE.");
    }
    checkSpelling(open.reading);
    SourceAddress trial;
    nameDatasets(trial, open.datasets);

    if (const QString example = text(parser, "example"); !example.isEmpty()) {
        require(open.files.empty(), "The window opens either FILE or --example.");
        require(findExample(example.toStdString()) != nullptr,
                QString("--example takes one of %1, not '%2'.").arg(exampleNames(), example));
        open.datasets = {example.toStdString()};
    } else if (open.files.empty()) {
        require(open.recipeParts.empty(), "A recipe needs a FILE or --example.");
        return std::nullopt;
    }
    return open;
}

} // namespace

LaunchRequest parseLaunchRequest(const QStringList& arguments) {
    QCommandLineParser parser;
    for (const char* name : {"dataset", "example", "k", "iteration", "screenshot"})
        parser.addOption({name, {}, "value"});
    for (const ReadOption& option : readOptionTable())
        parser.addOption({QString::fromStdString(option.name), {}, "value"});
    for (const RecipePart& part : recipeTable())
        parser.addOption({QString::fromStdString(part.name), {}, "value"});
    parser.addOptions({QCommandLineOption("run"), QCommandLineOption("preview"),
                       QCommandLineOption("force"), QCommandLineOption("version"),
                       QCommandLineOption(QStringList{"h", "help"})});
    if (!parser.parse(arguments))
        throw Error(parser.errorText().toStdString());

    LaunchRequest request;
    if (parser.isSet("help") || parser.isSet("version")) {
        request.reply = parser.isSet("help") ? QString(usage).arg(exampleNames(), recipeFlags())
                                             : "lloydscope " LLOYDSCOPE_VERSION;
        return request;
    }
    request.open = openRequest(parser);
    request.k = positiveNumber(parser, "k");
    request.run = parser.isSet("run");
    request.preview = parser.isSet("preview");
    request.iteration = positiveNumber(parser, "iteration");
    request.screenshot = text(parser, "screenshot");
    request.force = parser.isSet("force");

    require(!request.force || !request.screenshot.isEmpty(), "--force needs --screenshot.");
    // Otherwise it may be the FILE that was meant.
    require(request.screenshot.isEmpty() ||
                request.screenshot.endsWith(".png", Qt::CaseInsensitive) ||
                isStream(request.screenshot.toStdString()),
            "--screenshot needs a name that ends in .png.");
    require(!request.run || request.open, "--run needs a FILE or --example.");
    require(!request.iteration || request.run || !parser.positionalArguments().empty(),
            "--iteration needs --run, or a run file as FILE.");
    return request;
}

Launch::Launch(MainWindow& window, LaunchRequest request)
    : m_window(window), m_request(std::move(request)) {
    // A reader that leaves, or a limit on file size, must not kill runs that have yet to be saved.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);

    connect(&m_model.activity, &Activity::failed, this, &Launch::finish);
    connect(&m_model.loader, &Loader::refused, this, &Launch::finish);
    connect(&m_model.exporter, &Exporter::failed, this, &Launch::finish);
    connect(window.workbench().runPanel, &RunPanel::refused, this, &Launch::finish);
    connect(window.workbench().runPanel, &RunPanel::cancelRequested, this,
            [this] { finish(tr("Cancelled.")); });

    // Queued, so that the window has caught up before the next stage looks at it.
    connect(&m_model.activity, &Activity::changed, this, &Launch::proceed, Qt::QueuedConnection);
    connect(&m_model.exporter, &Exporter::busyChanged, this, &Launch::proceed,
            Qt::QueuedConnection);
    QTimer::singleShot(0, this, &Launch::proceed);
}

void Launch::proceed() {
    constexpr std::array stages{&Launch::open, &Launch::run, &Launch::step, &Launch::photograph};
    if (m_finished || m_model.activity.isBusy() || m_model.exporter.isBusy())
        return;
    if (m_stage == stages.size()) {
        finish({});
        return;
    }
    if (stages.at(m_stage) == &Launch::photograph && !m_request.screenshot.isEmpty()) {
        // Pending layout would resize the picture, and that would send it back to its sample.
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
        if (!m_model.scheduler.isIdle() || !m_window.isSettled()) {
            QTimer::singleShot(20, this, &Launch::proceed);
            return;
        }
    }
    (this->*stages.at(m_stage++))();
    QTimer::singleShot(0, this, &Launch::proceed);
}

void Launch::finish(const QString& failure) {
    if (!std::exchange(m_finished, true))
        emit finished(failure);
}

void Launch::open() {
    if (!m_request.screenshot.isEmpty()) {
        m_screenshot = {m_request.screenshot.toStdString(), {.force = m_request.force}};
        m_screenshot.hasSameShape = [](const std::string& file) {
            return startOfFile(file).find(screenshotSoftware) != std::string::npos;
        };
        try {
            if (m_request.open && !m_request.open->files.empty()) {
                const std::vector<std::string> files = withShards(m_request.open->files);
                m_screenshot.rules.inputs.push_back(
                    {files[0], {}, {}, {files.begin() + 1, files.end()}, m_request.open->reading});
            }
            m_screenshot.rules.clearance = checkWritable(m_screenshot, Monitor());
        } catch (const Error& error) {
            finish(QString::fromUtf8(error.what()));
            return;
        }
    }
    if (m_request.open)
        m_model.browser.open(*m_request.open);
    // Now as well as later, so that it is set even if the file cannot be opened.
    if (m_request.k)
        m_window.workbench().runPanel->setK(*m_request.k);
}

void Launch::run() {
    RunPanel& panel = *m_window.workbench().runPanel;
    if (m_request.k)
        panel.setK(*m_request.k);
    if (m_request.run)
        panel.requestRun();
}

void Launch::step() {
    if (!m_request.iteration)
        return;
    const int iteration = *m_request.iteration;
    Timeline& timeline = m_model.viewState.timeline();
    if (iteration <= timeline.iterations())
        timeline.show(iteration);
    timeline.rest();
    if (timeline.iteration() == iteration)
        return;

    QString cause = tr("the run was saved without its history");
    if (timeline.iterations() == 0)
        cause = tr("there is no run. Add --run, or open a run file");
    else if (iteration > timeline.iterations())
        cause = tr("the run has %1").arg(countText(timeline.iterations(), "iteration"));
    const QString failure = tr("Cannot show iteration %1: %2.").arg(iteration).arg(cause);
    m_window.workbench().banner->showMessage(failure);
    finish(failure);
}

void Launch::photograph() {
    if (m_request.preview)
        m_window.workbench().showPage(Workbench::Page::Preview);
    if (m_request.screenshot.isEmpty())
        return;
    QImage image = m_window.grab().toImage();
    image.setText("Software", screenshotSoftware);
    m_model.exporter.exportUnasked(m_screenshot,
                                   [image](int, const Monitor&) { return encodePng(image); });
}

} // namespace lloydscope
