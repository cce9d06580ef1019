#include "app/cli/Reports.h"

#include <nlohmann/json.hpp>

namespace lloydscope::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string asLine(const Json& object) {
    return object.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
}

Json textOrNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

const char* kindName(CatalogueEntry::Kind kind) {
    switch (kind) {
    case CatalogueEntry::Kind::Group:
        return "group";
    case CatalogueEntry::Kind::Dataset:
        return "dataset";
    case CatalogueEntry::Kind::Link:
        return "link";
    default:
        return "other";
    }
}

const char* subjectName(Subject subject) {
    constexpr std::array names{"matrix", "table", "cells", "spectra"};
    return names.at(std::size_t(subject));
}

std::vector<std::string> spelledWarnings(std::vector<std::string> warnings) {
    std::ranges::transform(warnings, warnings.begin(), withFlags);
    return warnings;
}

Json valuesOf(const Annotation& annotation) {
    Json values = Json::array();
    for (std::int64_t row = 0; row < annotation.size(); ++row) {
        if (annotation.isMissing(row))
            values.push_back(nullptr);
        else if (annotation.type == Annotation::Type::Text)
            values.push_back(annotation.text(row));
        else if (annotation.type == Annotation::Type::Integer)
            values.push_back(annotation.codes[row]);
        else
            values.push_back(annotation.numbers[row]);
    }
    return values;
}

Json partsOf(const Recipe& recipe) {
    Json parts = Json::object();
    for (const RecipePart& part : recipeTable())
        parts[part.name] = recipe.*part.member;
    return parts;
}

} // namespace

std::string jsonReport(const Catalogue& catalogue) {
    Json report{
        {"file", catalogue.file},
        {"run_file", catalogue.isRunFile},
        {"likeliest",
         textOrNull(catalogue.likeliest ? catalogue.entries[*catalogue.likeliest].path : "")},
        {"obvious", catalogue.likeliestIsObvious},
        {"entries", Json::array()}};
    Json& entries = report["entries"];
    for (const CatalogueEntry& entry : catalogue.entries) {
        entries.push_back({{"path", entry.path},
                           {"kind", kindName(entry.kind)},
                           {"shape", entry.shape},
                           {"type", textOrNull(entry.type)},
                           {"layout", textOrNull(entry.layout)},
                           {"rows", entry.rows},
                           {"columns", entry.columns},
                           {"problem", textOrNull(withFlags(entry.problem))}});
    }
    return asLine(report);
}

std::string jsonReport(const RunOutcome& outcome) {
    const DatasetInfo& dataset = outcome.dataset->info;
    const Run& run = *outcome.run;
    return asLine({{"file", dataset.source.file},
                   {"dataset", dataset.source.dataset},
                   {"rows", dataset.source.rows},
                   {"columns", dataset.columns()},
                   {"rows_left_out", dataset.rowsLeftOut.size()},
                   {"rows_filtered", dataset.rowsFiltered},
                   {"source_columns", dataset.source.columns},
                   {"recipe", partsOf(dataset.recipe)},
                   {"reason", textOrNull(outcome.recipeReason)},
                   {"k", run.last.k()},
                   {"engine", run.engine},
                   {"device", run.device},
                   {"plan", run.plan},
                   {"iterations", run.iterations()},
                   {"stop_reason", stopReasonName(run.stopReason)},
                   {"inertia", run.inertia()},
                   {"output", textOrNull(outcome.outputFile)},
                   {"output_rows", outcome.outputRows ? Json(*outcome.outputRows) : Json()},
                   {"warnings", spelledWarnings(run.warnings)},
                   {"seconds",
                    {{"read", outcome.readSeconds},
                     {"upload", run.seconds.upload},
                     {"seeding", run.seconds.seeding},
                     {"iterations", run.seconds.iterations},
                     {"write", outcome.writeSeconds}}}});
}

std::string jsonReport(const PreviewOutcome& outcome) {
    const Overview& overview = outcome.overview;
    const SourceInfo& source = overview.source;
    Json axes = Json::array();
    for (const Axis& axis : source.axes) {
        axes.push_back({{"name", textOrNull(axis.name)},
                        {"unit", textOrNull(axis.unit)},
                        {"length", axis.length},
                        {"values", axis.values.empty() ? Json() : Json(axis.values)}});
    }
    Json head = Json::array();
    for (std::int64_t row = 0; row < overview.headRows; ++row)
        head.push_back(std::span(overview.head).subspan(row * source.columns, source.columns));
    Json annotations = Json::array();
    for (std::size_t index = 0; index < source.annotations.size(); ++index) {
        annotations.push_back({{"name", source.annotations[index].name},
                               {"text", source.annotations[index].isText},
                               {"head", valuesOf(overview.headAnnotations[index])}});
    }
    Json summaries = Json::array();
    for (const ColumnSummary& column : overview.columns) {
        const bool isEmpty = column.missing == overview.rowsSeen;
        const auto figure = [&](double value) { return isEmpty ? Json() : Json(value); };
        summaries.push_back({{"missing", column.missing},
                             {"minimum", figure(column.minimum)},
                             {"maximum", figure(column.maximum)},
                             {"mean", figure(column.mean)},
                             {"variance", figure(column.variance)},
                             {"identifier", column.isIdentifier}});
    }
    Json offers = Json::array();
    for (const RecipeOffer& offer : outcome.suggestion.offers) {
        const auto part = std::ranges::find(recipeTable(), offer.part, &RecipePart::member);
        offers.push_back({{"part", part->name}, {"value", offer.value}, {"reason", offer.reason}});
    }
    return asLine({{"file", source.file},
                   {"dataset", source.dataset},
                   {"layout", textOrNull(source.layout)},
                   {"subject", subjectName(source.subject)},
                   {"rows", source.rows},
                   {"columns", source.columns},
                   {"column_names", source.columnNames.empty() ? Json() : Json(source.columnNames)},
                   {"axes", axes},
                   {"feature_axis", source.axes.empty() ? Json() : Json(source.columnAxis)},
                   {"row_names", source.rowNames ? Json(*source.rowNames) : Json()},
                   {"annotations", annotations},
                   {"head", head},
                   {"rows_seen", overview.rowsSeen},
                   {"rows_with_gaps", overview.rowsWithGaps},
                   {"summaries", summaries},
                   {"suggested", partsOf(outcome.suggestion.recipe)},
                   {"reason", textOrNull(outcome.suggestion.reason)},
                   {"offers", offers},
                   {"bytes_needed", std::int64_t(outcome.bytesNeeded)},
                   {"bytes_free", std::int64_t(outcome.bytesFree)},
                   {"warnings", spelledWarnings(source.notes)}});
}

std::string jsonReport(const SweepOutcome& outcome) {
    const Sweep& sweep = outcome.sweep;
    Json runs = Json::array();
    for (const SweepPoint& point : sweep.points) {
        runs.push_back({{"k", point.k},
                        {"inertia", point.inertia},
                        {"silhouette", point.silhouette},
                        {"stability", point.stability},
                        {"separation", point.separation},
                        {"calinski_harabasz", point.calinskiHarabasz}});
    }
    const std::optional<int> suggested = sweep.suggestedK();
    const std::optional<int> fine = sweep.fineK();
    return asLine({{"file", outcome.dataset.source.file},
                   {"dataset", outcome.dataset.source.dataset},
                   {"rows", outcome.dataset.source.rows},
                   {"columns", outcome.dataset.columns()},
                   {"rows_left_out", outcome.dataset.rowsLeftOut.size()},
                   {"recipe", partsOf(outcome.dataset.recipe)},
                   {"reason", textOrNull(outcome.recipeReason)},
                   {"engine", sweep.engine},
                   {"device", sweep.device},
                   {"runs", runs},
                   {"suggested_k", suggested ? Json(*suggested) : Json()},
                   {"fine_k", fine ? Json(*fine) : Json()},
                   {"silhouette_rows", sweep.silhouetteRows},
                   {"silhouette_sampled", sweep.silhouetteRows < sweep.rows},
                   {"warnings", spelledWarnings(sweep.warnings)},
                   {"seconds", {{"read", outcome.readSeconds}, {"sweep", outcome.sweepSeconds}}}});
}

std::string jsonReport(const GraphOutcome& outcome) {
    Json report{{"file", outcome.dataset.source.file},
                {"dataset", outcome.dataset.source.dataset},
                {"rows", outcome.dataset.source.rows},
                {"columns", outcome.dataset.columns()},
                {"rows_left_out", outcome.dataset.rowsLeftOut.size()},
                {"recipe", partsOf(outcome.dataset.recipe)},
                {"reason", textOrNull(outcome.recipeReason)},
                {"neighbours", outcome.neighbours},
                {"output", outcome.outputFile},
                {"warnings", spelledWarnings(outcome.warnings)},
                {"seconds",
                 {{"read", outcome.readSeconds},
                  {"compute", outcome.computeSeconds},
                  {"write", outcome.writeSeconds}}}};
    if (const auto& map = outcome.map) {
        report.update({{"min_distance", map->options.minDistance},
                       {"dimensions", map->options.dimensions},
                       {"seed", map->options.seed},
                       {"note", textOrNull(map->note)}});
    } else {
        report["queries"] = outcome.queries;
    }
    return asLine(report);
}

std::string jsonReport(const CompareOutcome& outcome) {
    const CrossTable& table = outcome.table;
    const auto side = [](const Compared& compared, const std::vector<std::int64_t>& totals) {
        Json names = Json::array();
        for (int group = 0; group < std::ssize(totals); ++group)
            names.push_back(clusterName(compared.names, group));
        return Json{{"title", compared.title}, {"groups", names}, {"totals", totals}};
    };
    Json cells = Json::array();
    for (const auto& [first, second, rows] : table.cells)
        cells.push_back({first, second, rows});
    Json partners = Json::array();
    for (const std::int32_t partner : table.partners)
        partners.push_back(partner < 0 ? Json() : Json(partner));
    return asLine({{"adjusted_rand_index", table.adjustedRandIndex},
                   {"normalized_mutual_information", table.normalisedMutualInformation},
                   {"rows_compared", table.rows},
                   {"rows_only_in_first", table.onlyInFirst},
                   {"rows_only_in_second", table.onlyInSecond},
                   {"rows_in_neither", table.inNeither},
                   {"first", side(outcome.first, table.firstTotals)},
                   {"second", side(outcome.second, table.secondTotals)},
                   {"cells", cells},
                   {"partners", partners},
                   {"warnings", spelledWarnings(outcome.warnings)}});
}

std::string jsonReport(const ExportOutcome& outcome) {
    return asLine({{"output", outcome.file},
                   {"format", outcome.format},
                   {"output_rows", outcome.rows ? Json(*outcome.rows) : Json()},
                   {"warnings", spelledWarnings(outcome.warnings)}});
}

} // namespace lloydscope::cli
