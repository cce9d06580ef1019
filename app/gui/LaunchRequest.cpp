#include "app/gui/LaunchRequest.h"

#include "app/jobs/Examples.h"
#include "core/data/Error.h"

#include <QCommandLineParser>

namespace lloydscope {
namespace {

constexpr const char* usage = R"(Usage: lloydscope [FILE] [options]

Opens the window, with an HDF5 file or a saved run if FILE is given.

  --dataset PATH        The dataset to read, instead of the likeliest matrix.
  --example NAME        Open an example instead of a file:
                        %1.
  -k K                  The number of clusters.
  --run                 Start the run at once.
  --iteration N         Show this iteration, of that run or of a saved one.
  --screenshot OUT.png  Save the whole window once its work is done, and exit.
  -h, --help            Print this text.
  --version             Print the version.

Exit status: 0 done, 1 bad input or failed run (with --screenshot), 2 bad usage.)";

QString exampleNames() {
    QStringList names;
    for (const Example& example : examples())
        names << QString::fromStdString(example.name);
    return names.join(", ");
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

} // namespace

LaunchRequest parseLaunchRequest(const QStringList& arguments) {
    QCommandLineParser parser;
    for (const char* name : {"dataset", "example", "k", "iteration", "screenshot"})
        parser.addOption({name, {}, "value"});
    parser.addOptions({QCommandLineOption("run"), QCommandLineOption("version"),
                       QCommandLineOption(QStringList{"h", "help"})});
    if (!parser.parse(arguments))
        throw Error(parser.errorText().toStdString());

    LaunchRequest request;
    if (parser.isSet("help") || parser.isSet("version")) {
        request.reply = parser.isSet("help") ? QString(usage).arg(exampleNames())
                                             : "lloydscope " LLOYDSCOPE_VERSION;
        return request;
    }
    request.file = parser.positionalArguments().value(0);
    request.example = text(parser, "example");
    request.dataset = text(parser, "dataset");
    request.k = positiveNumber(parser, "k");
    request.run = parser.isSet("run");
    request.iteration = positiveNumber(parser, "iteration");
    request.screenshot = text(parser, "screenshot");

    const qsizetype inputs = parser.positionalArguments().size() + !request.example.isEmpty();
    require(inputs <= 1, "The window opens one file or example at a time.");
    require(!parser.positionalArguments().contains(QString()), "The name of FILE is empty.");
    require(request.example.isEmpty() || findExample(request.example.toStdString()),
            QString("--example takes one of %1, not '%2'.").arg(exampleNames(), request.example));
    require(request.dataset.isEmpty() || !request.file.isEmpty(), "--dataset needs a FILE.");
    require(!request.run || inputs == 1, "--run needs a FILE or --example.");
    require(!request.iteration || request.run || !request.file.isEmpty(),
            "--iteration needs --run, or a run file as FILE.");
    return request;
}

} // namespace lloydscope
