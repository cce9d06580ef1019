#include "app/cli/JsonReport.h"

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
                           {"rows", entry.rows},
                           {"columns", entry.columns},
                           {"problem", textOrNull(entry.problem)}});
    }
    return asLine(report);
}

std::string jsonReport(const ClusterOutcome& outcome) {
    const Run& run = outcome.run;
    return asLine({{"file", outcome.dataset.source.file},
                   {"dataset", outcome.dataset.source.dataset},
                   {"rows", outcome.dataset.source.rows},
                   {"columns", outcome.dataset.columns()},
                   {"rows_left_out", outcome.dataset.rowsLeftOut.size()},
                   {"k", run.last.k()},
                   {"engine", run.engine},
                   {"device", run.device},
                   {"iterations", run.iterations()},
                   {"stop_reason", stopReasonName(run.stopReason)},
                   {"inertia", run.inertia()},
                   {"warnings", run.warnings},
                   {"seconds",
                    {{"read", outcome.readSeconds},
                     {"upload", run.seconds.upload},
                     {"seeding", run.seconds.seeding},
                     {"iterations", run.seconds.iterations},
                     {"write", outcome.writeSeconds}}}});
}

} // namespace lloydscope::cli
