#include "app/gui/LaunchRequest.h"

#include "app/jobs/Examples.h"
#include "core/data/Error.h"
#include "core/io/AtomicFile.h"
#include "core/io/NameDatasets.h"
#include "core/prepare/LoadDataset.h"

#include <QCommandLineParser>

namespace lloydscope {
namespace {

constexpr const char* usage = R"(Usage: lloydscope [FILE...] [options]

Opens the window, with FILE if that is given: HDF5 of any kind, .npy, CSV, TSV
or a saved run. Several files with equal columns make one matrix.

  --dataset PATH        The dataset to read, instead of the likeliest matrix.
                        Repeat it to combine datasets of one group as columns.
  --feature-axis AXIS   The axis that is the columns, by name or number from 0.
                        0 turns a table.
  --header N|none       The line of a text file that has the columns' names.
  --encoding NAME       That of the text in FILE, or in a saved run's source.
  --sparse-format csr|csc
                        For a square sparse matrix that does not say.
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

} // namespace lloydscope
