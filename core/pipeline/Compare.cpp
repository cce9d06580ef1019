#include "app/cli/CompareCommand.h"

#include "app/cli/Interrupts.h"
#include "app/cli/NamedArray.h"
#include "core/analysis/RowField.h"
#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/export/CrossTableCsv.h"
#include "core/export/Naming.h"
#include "core/export/Reload.h"
#include "core/io/AtomicFile.h"
#include "core/io/OwnFiles.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope::cli {
namespace {

struct Side {
    std::string title;
    Labelling labelling;
};

Side sideOf(const Result& run, const std::string& file, const std::string& name) {
    return {name.empty() ? file : name + " in " + file,
            labellingOf(run.info, run.shown.labels, run.shown.k(), run.names)};
}

RowField namedField(const SourceInfo& source, const std::string& name) {
    std::vector<std::string> names;
    for (const AnnotationInfo& annotation : source.annotations) {
        if (annotation.name == name)
            return {RowField::Kind::Annotation, int(names.size())};
        names.push_back(annotation.name);
    }
    const auto column = std::ranges::find(source.columnNames, name);
    if (column != source.columnNames.end())
        return {RowField::Kind::Column, int(column - source.columnNames.begin())};
    names.insert(names.end(), source.columnNames.begin(), source.columnNames.end());
    throw Error(formatText("{} has no annotation or column '{}'. {}", source.title(), name,
                           names.empty() ? "Give the labels as FILE:PATH instead."
                                         : "It has " + formatList(names, 30) + '.'));
}

Side readAnnotation(const Result& run, const std::string& name, Monitor& monitor) {
    try {
        const std::unique_ptr<RowSource> source = reopenSource(run.info, {}, monitor);
        const RowField field = namedField(source->info(), name);
        requireSameRowNames(run.info.source, run.details.get(), *source, monitor);
        rescanDataset(run.info, *source, monitor);
        return {name + " of " + source->info().title(), labellingOf(*source, field, monitor)};
    } catch (const SourceLost& loss) {
        throw Error(formatText("{} Put the run's data back, or say where it is now (--source).",
                               loss.what()));
    }
}

/// Checks the output, if there is one, once its last input is known.
void clearDestination(Destination& destination, const SourceAddress& input,
                      const Monitor& monitor) {
    if (destination.file.empty())
        return;
    destination.rules.inputs.push_back(input);
    destination.rules.clearance = checkWritable(destination, monitor);
}

/// Its labels are in the order of the first run's rows.
Side readOther(const CompareRequest& request, const Result& first, Destination& destination,
               std::vector<std::string>& warnings, Monitor& monitor) {
    const SourceInfo& source = first.info.source;
    const RowList own = rowsOf(first, request.runFile);
    bool isByPlace = true;
    const auto paired = [&](Side side, const RowList& rows) {
        std::vector<std::int32_t>& labels = side.labelling.labels;
        const std::vector<std::int64_t> places = matchRows(own, rows, warnings);
        isByPlace = places.empty();
        labels = labelsInOrder(std::move(labels), places, own.count);
        return side;
    };
    const SourceAddress address =
        splitArgument(request.other.empty() ? request.runFile : request.other);
    const std::string name = request.runNames.size() > 1 ? request.runNames[1] : "";
    if (name.empty() &&
        (!address.dataset.empty() || !readCatalogue(address.file, monitor).isRunFile)) {
        clearDestination(destination, address, monitor);
        OneColumn column = readOneColumn(address, "label", address.file + ':', monitor);
        column.rows.title = request.other;
        Labelling labelling = labellingOf(column.values, request.other, monitor);
        leaveOutGroup(labelling, "-1");
        return paired({request.other, std::move(labelling)}, column.rows);
    }
    const Result run = readResult(address.file, monitor, name);
    clearDestination(destination, run.info.source, monitor);
    const RowList other = rowsOf(run, address.file);
    Side side = paired(sideOf(run, address.file, name), other);
    if (!isByPlace || (!onlyCount(own.names) && !onlyCount(other.names)))
        return side;
    const auto fileName = [](const SourceInfo& info) {
        return info.file.empty() ? info.dataset
                                 : std::filesystem::path(info.file).filename().string();
    };
    if (fileName(run.info.source) != fileName(source)) {
        warnings.push_back(formatText("The runs are on different sources, {} and {}. Their rows "
                                      "are paired by number.",
                                      fileName(source), fileName(run.info.source)));
    } else if (run.info.source.rows == source.rows) {
        if (std::string doubt = pairingWarning(first.info, run.info, {}, monitor); !doubt.empty())
            warnings.push_back(std::move(doubt));
    }
    return side;
}

char separatorOf(const CompareRequest& request) {
    return extensionOf(request.output) == ".tsv" ? '\t' : ',';
}

Destination tableDestination(const CompareRequest& request, const SourceAddress& source) {
    const std::string ending = extensionOf(request.output);
    if (ending != ".csv" && ending != ".tsv" && !isStream(request.output))
        throw Error("Cannot write " + request.output + ". End its name in .csv or .tsv.");
    Destination destination{request.output, {.inputs = {source}, .force = request.force}};
    for (const std::string& input : {request.runFile, splitArgument(request.other).file}) {
        if (std::error_code absent; std::filesystem::equivalent(input, request.output, absent))
            throw Error(request.output + " is what is compared. Choose another name.");
        if (!input.empty())
            destination.rules.inputs.push_back({input, "/"});
    }
    destination.hasSameShape =
        [header = crossTableAsCsv({}, {}, {}, separatorOf(request))](const std::string& file) {
            return startOfFile(file).starts_with(header);
        };
    return destination;
}

} // namespace

CompareOutcome runCompare(const CompareRequest& request, Console& console) {
    Monitor monitor([&](Phase phase, double fraction) { console.showProgress(phase, fraction); });
    const Interrupts interrupts(monitor, monitor);
    const std::string name = request.runNames.empty() ? "" : request.runNames.front();
    Result run = readResult(request.runFile, monitor, name);
    const SourceInfo& source = run.info.source;
    Destination destination;
    if (!request.output.empty())
        destination = tableDestination(request, source);
    if (!request.sourceFile.empty()) {
        moveSource(run.info.source, request.sourceFile);
        destination.rules.inputs.push_back(source);
    }
    readSourceAs(run, request.reading, monitor);

    CompareOutcome outcome;
    const Side first = sideOf(run, request.runFile, name);
    if (!request.annotation.empty())
        clearDestination(destination, source, monitor);
    const Side second = request.annotation.empty()
                            ? readOther(request, run, destination, outcome.warnings, monitor)
                            : readAnnotation(run, request.annotation, monitor);
    outcome.first = {first.title, first.labelling.names};
    outcome.second = {second.title, second.labelling.names};
    outcome.table = crossTabulate(first.labelling, second.labelling, monitor);
    if (outcome.table.rows == 0)
        outcome.warnings.emplace_back("No row has a label in both, so there is no score.");
    if (!request.output.empty()) {
        streamAtomically(destination, monitor, [&](const ByteSink& append) {
            append(crossTableAsCsv(outcome.table, outcome.first.names, outcome.second.names,
                                   separatorOf(request)));
        });
        outcome.outputFile = request.output;
    }
    console.hideProgress();
    console.warn(outcome.warnings);
    return outcome;
}

} // namespace lloydscope::cli
