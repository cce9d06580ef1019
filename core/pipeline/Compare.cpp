// Cross-tabulates a saved run with another, with a list of labels, or with a field of its source.

#include "core/analysis/RowField.h"
#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/export/Csv.h"
#include "core/export/Export.h"
#include "core/pipeline/ChosenRows.h"
#include "core/pipeline/Pipeline.h"
#include "core/store/AtomicFile.h"
#include "core/store/OwnFiles.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope {
namespace {

struct ComparedLabels {
    std::string title;
    Labelling labelling;
};

ComparedLabels labelsOfRun(const Result& run, const std::string& file, const std::string& name) {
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

ComparedLabels readAnnotation(const Result& run, const std::string& name, Monitor& monitor) {
    try {
        const std::unique_ptr<RowSource> source = reopenSource(run.info, {}, monitor);
        const RowField field = namedField(source->info(), name);
        requireSameRowNames(run.info.source, run.details.get(), *source, monitor);
        rescanDataset(run.info, *source, monitor);
        return {name + " of " + source->info().title(), labellingOf(*source, field, monitor)};
    } catch (const SourceLost& loss) {
        throw Error(formatText(
            "{} Put the run's data back, or say where it is now ⟦option source⟧.", loss.what()));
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
ComparedLabels readOther(const CompareRequest& request, const Result& first,
                         Destination& destination, std::vector<std::string>& warnings,
                         Monitor& monitor) {
    const SourceInfo& source = first.info.source;
    const RowList own = rowsOf(first.info, first.details.get(), request.run.file);
    const SourceAddress address =
        request.other.file.empty() ? SourceAddress{request.run.file, {}} : request.other;
    if (request.otherName.empty() &&
        (!address.dataset.empty() || !readCatalogue(address.file, monitor).isRunFile)) {
        clearDestination(destination, address, monitor);
        const std::string title = fileAndPath(address);
        OneColumn column = readOneColumn(address, "label", {{}, address.file + ':'}, monitor);
        column.rows.title = title;
        Labelling labelling = labellingOf(column.values, title, monitor);
        leaveOutGroup(labelling, "-1");
        pairLabels(labelling, column.rows, own, warnings);
        return {title, std::move(labelling)};
    }
    const Result run = readResult(address.file, monitor, request.otherName);
    clearDestination(destination, run.info.source, monitor);
    const RowList other = rowsOf(run.info, run.details.get(), address.file);
    ComparedLabels side = labelsOfRun(run, address.file, request.otherName);
    const bool isByPlace = pairLabels(side.labelling, other, own, warnings);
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

Destination tableDestination(const CompareRequest& request) {
    if (request.output.empty())
        return {};
    const std::string ending = extensionOf(request.output);
    if (ending != ".csv" && ending != ".tsv" && !isStream(request.output))
        throw Error("Cannot write " + request.output + ". End its name in .csv or .tsv.");
    if (isSameFile(request.run.file, request.output) ||
        isSameFile(request.other.file, request.output))
        throw Error(request.output + " is what is compared. Choose another name.");
    Destination destination{request.output, {.force = request.force}};
    if (!request.other.file.empty())
        destination.rules.inputs.push_back({request.other.file, "/"});
    destination.hasSameShape =
        [header = crossTableAsCsv({}, {}, {}, separatorOf(request))](const std::string& file) {
            return startOfFile(file).starts_with(header);
        };
    return destination;
}

} // namespace

CompareOutcome runCompare(const CompareRequest& request, const Context& context) {
    Monitor& monitor = context.monitor;
    Destination destination = tableDestination(request);
    const Result run = openSavedRun(request.run, destination.rules, monitor);

    CompareOutcome outcome;
    const ComparedLabels first = labelsOfRun(run, request.run.file, request.run.name);
    if (!request.annotation.empty())
        clearDestination(destination, run.info.source, monitor);
    const ComparedLabels second =
        request.annotation.empty() ? readOther(request, run, destination, outcome.warnings, monitor)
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
    context.warn(outcome.warnings);
    return outcome;
}

} // namespace lloydscope
