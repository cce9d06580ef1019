#include "app/cli/Agreement.h"
#include "app/cli/JsonReport.h"
#include "app/cli/TextReport.h"
#include "core/data/Error.h"

#include <csignal>

namespace lloydscope::cli {
namespace {

enum ExitStatus { Done = 0, Failed = 1, BadUsage = 2, Interrupted = 130 };

template <typename Outcome>
void report(const Outcome& outcome, bool json, const std::string& outputFile = {}) {
    printResult(json ? jsonReport(outcome) : textReport(outcome), outputFile);
}

bool onlyPrints(const Request& request) {
    return std::holds_alternative<TextRequest>(request) ||
           std::holds_alternative<ListRequest>(request) ||
           std::holds_alternative<PreviewRequest>(request);
}

ExitStatus serve(const Request& request, Processes& processes, Console& console) {
    // Only clustering is shared, and only the first process reports.
    if (processes.member() > 0) {
        if (const auto* sweep = std::get_if<SweepRequest>(&request))
            runSweep(*sweep, processes, console);
        else if (const auto* cluster = std::get_if<ClusterRequest>(&request))
            runCluster(*cluster, processes, console);
        return Done;
    }
    if (const auto* text = std::get_if<TextRequest>(&request)) {
        printResult(text->text);
    } else if (const auto* list = std::get_if<ListRequest>(&request)) {
        Monitor monitor;
        report(readCatalogue(list->file, monitor, {}, list->reading), list->json);
    } else if (const auto* preview = std::get_if<PreviewRequest>(&request)) {
        report(runPreview(*preview, console), preview->json);
    } else if (const auto* sweep = std::get_if<SweepRequest>(&request)) {
        report(runSweep(*sweep, processes, console), sweep->json);
    } else if (const auto* exportRun = std::get_if<ExportRunRequest>(&request)) {
        report(runExport(*exportRun, console), exportRun->json, exportRun->output.file);
    } else if (const auto* compare = std::get_if<CompareRequest>(&request)) {
        report(runCompare(*compare, console), compare->json, compare->output);
    } else {
        const auto& cluster = std::get<ClusterRequest>(request);
        const ClusterOutcome outcome = runCluster(cluster, processes, console);
        report(outcome, cluster.json, outcome.outputFile);
        return outcome.interrupted ? Interrupted : Done;
    }
    return Done;
}

ExitStatus run(int argc, char** argv) {
    const std::unique_ptr<Processes> processes = joinProcesses();
    const int member = processes->member();
    Console console(member > 0);
    const auto fail = [&](ExitStatus status, const std::string& cause) {
        console.hideProgress();
        processes->yieldToFirst();
        Console errors;
        errors.printLine((member > 0 ? "error in rank " + std::to_string(member) : "error") + ": " +
                         cause);
        if (status == BadUsage)
            errors.printLine("'lloydscope-cli --help' explains the usage.");
        processes->abort(status);
        return status;
    };
    try {
        const Request request = parseArguments(argc, argv);
        if (!onlyPrints(request))
            requireAllJoined(*processes);
        requireSameRequest(request, {argv + 1, argv + argc}, *processes);
        return serve(request, *processes, console);
    } catch (const UsageError& error) {
        return fail(BadUsage, error.what());
    } catch (const Cancelled&) {
        console.printLine("Interrupted. Nothing was written.");
        return Interrupted;
    } catch (const std::bad_alloc&) {
        return fail(Failed,
                    "There is not enough memory. Close other programs, use less data or add "
                    "--no-history.");
    } catch (const std::exception& error) {
        return fail(Failed, error.what());
    }
}

} // namespace
} // namespace lloydscope::cli

int main(int argc, char** argv) {
    // A reader that leaves, or a limit on file size, must not kill a run that has yet to be saved.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    return lloydscope::cli::run(argc, argv);
}
