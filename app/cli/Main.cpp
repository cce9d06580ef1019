// Serves one command line: the pipeline does the work, and this connects it to signals, the console
// and the exit status.

#include "app/cli/Arguments.h"
#include "app/cli/Console.h"
#include "app/cli/Processes.h"
#include "app/cli/Reports.h"
#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/pipeline/Agreement.h"

#include <csignal>
#include <ctime>
#include <optional>

namespace lloydscope::cli {
namespace {

enum ExitStatus { Done = 0, Failed = 1, BadUsage = 2, Interrupted = 130 };

/// While it lives, SIGINT and SIGTERM cancel `work`, and leave `writing` to save what is finished.
/// Another one abandons `work` and cancels `writing`, and a third kills the program. Signals within
/// a second count as one, since `timeout` and job schedulers send them twice. At most one may exist
/// at a time.
class Interrupts {
public:
    Interrupts(Monitor& work, Monitor& writing);
    Interrupts(const Interrupts&) = delete;
    Interrupts& operator=(const Interrupts&) = delete;
    /// Later signals are ignored: the program is about to end, and says how.
    ~Interrupts();

private:
    static void handle(int signal);

    /// A signal handler takes no argument of ours.
    static inline std::atomic<Interrupts*> active = nullptr;

    Monitor& m_work;
    Monitor& m_writing;
    std::atomic<double> m_lastSeconds = 0;
};

Interrupts::Interrupts(Monitor& work, Monitor& writing) : m_work(work), m_writing(writing) {
    active = this;
    struct sigaction action{};
    action.sa_handler = handle;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

Interrupts::~Interrupts() {
    active = nullptr;
}

void Interrupts::handle(int signal) {
    Interrupts* self = active;
    if (self == nullptr)
        return;
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const double seconds = double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
    if (self->m_work.isCancelled() && seconds - self->m_lastSeconds < 1)
        return;
    self->m_lastSeconds = seconds;
    if (!self->m_work.isCancelled()) {
        self->m_work.cancel();
    } else if (!self->m_writing.isCancelled()) {
        self->m_work.abandon();
        self->m_writing.cancel();
    } else {
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
}

/// What to call an improvement. A history does not tell a repair from a search's success.
const char* improvementName(const Arguments& arguments) {
    const auto* cluster = std::get_if<ClusterRequest>(&arguments.request);
    const bool searches =
        cluster != nullptr && (cluster->options.refine || cluster->options.restarts > 1);
    return searches ? "better centroids" : "repair";
}

/// Prints what the pipeline tells. `printed` counts the iterations that have been.
Listeners listenersOf(const Arguments& arguments, Console& console, int& printed) {
    return {.warning = [&](const std::string& text) { console.printLine("warning: " + text); },
            .note = [&](const std::string& text) { console.printLine(text); },
            .resumed =
                [&](int iterations) {
                    printed = iterations;
                    console.printLine(formatText("Resuming after iteration {}.", iterations));
                },
            .iteration =
                [&](const History& history) {
                    while (printed < history.iterations()) {
                        const auto& step = history.step(++printed);
                        if (step.kind == IterationKind::Improve)
                            console.printLine(formatText("{}: inertia {:.9g}",
                                                         improvementName(arguments), step.inertia));
                        console.printLine(formatText("iteration {}: {} reassignments", printed,
                                                     step.reassignments));
                    }
                },
            .sweep =
                [&](const Sweep& soFar) {
                    const SweepPoint& point = soFar.points.back();
                    console.printLine(formatText("K = {}: inertia {:.9g}", point.k, point.inertia));
                }};
}

template <typename... Requests>
bool asksFor(const Arguments& arguments) {
    return (std::holds_alternative<Requests>(arguments.request) || ...);
}

/// Whether all ranks take part. The first serves any other request by itself.
bool isShared(const Arguments& arguments) {
    return asksFor<ClusterRequest, AssignRequest, SweepRequest>(arguments);
}

bool onlyPrints(const Arguments& arguments) {
    return asksFor<TextRequest, ListRequest, PreviewRequest>(arguments);
}

/// `words` are those that `arguments` were parsed from.
void requireSameCommand(const Arguments& arguments, std::span<char*> words, Communicator& ranks) {
    requireSameVersion(ranks);
    requireSameValues({{"the subcommand", arguments.subcommand}}, ranks);
    // The pipeline compares a shared request. Of any other, only that of rank 0 would be served.
    if (isShared(arguments))
        return;
    std::string line;
    for (const char* word : words)
        line += formatText("{}{}", line.empty() ? "" : " ", word);
    requireSameValues({{"its arguments", line}}, ranks);
}

ExitStatus serve(const Arguments& arguments, Processes& processes, Console& console) {
    if (processes.rank() > 0 && !isShared(arguments))
        return Done;
    const auto showProgress = [&](Phase phase, double fraction) {
        if (!onlyPrints(arguments))
            console.showProgress(phase, fraction);
    };
    Monitor work(showProgress);
    Monitor writing(showProgress);
    // Ranks would not stop at the same place, so a signal just ends those that share work.
    std::optional<Interrupts> interrupts;
    if (!onlyPrints(arguments) && (processes.size() == 1 || !isShared(arguments)))
        interrupts.emplace(work,
                           asksFor<ClusterRequest, AssignRequest>(arguments) ? writing : work);
    int printed = 0;
    const Context context{.monitor = work,
                          .writing = writing,
                          .listeners = listenersOf(arguments, console, printed),
                          .memoryLimit = arguments.memoryLimit,
                          .ranks = processes,
                          .localRanks = processes.localSize(),
                          .takesAnyGpu = !arguments.namesDevice};

    const auto report = [&](const auto& outcome, const std::string& outputFile = {}) {
        interrupts.reset();
        console.hideProgress();
        if (processes.rank() == 0)
            printResult(arguments.json ? jsonReport(outcome) : textReport(outcome), outputFile);
    };
    const auto* request = &arguments.request;
    if (const auto* text = std::get_if<TextRequest>(request)) {
        printResult(text->text);
    } else if (const auto* list = std::get_if<ListRequest>(request)) {
        report(readCatalogue(list->file, work, {}, list->reading));
    } else if (const auto* preview = std::get_if<PreviewRequest>(request)) {
        report(runPreview(preview->source, preview->headRows, context));
    } else if (const auto* sweep = std::get_if<SweepRequest>(request)) {
        report(runSweep(*sweep, context));
    } else if (const auto* knn = std::get_if<NeighboursRequest>(request)) {
        report(runNeighbours(*knn, context), knn->output.file);
    } else if (const auto* map = std::get_if<MapRequest>(request)) {
        report(runMap(*map, context), map->output.file);
    } else if (const auto* exportRun = std::get_if<ExportRunRequest>(request)) {
        report(runExport(*exportRun, context), exportRun->output.file);
    } else if (const auto* compare = std::get_if<CompareRequest>(request)) {
        report(runCompare(*compare, context), compare->output);
    } else {
        const auto* assign = std::get_if<AssignRequest>(request);
        const RunOutcome outcome = assign != nullptr
                                       ? runAssign(*assign, context)
                                       : runCluster(std::get<ClusterRequest>(*request), context);
        report(outcome, outcome.outputFile);
        return outcome.interrupted ? Interrupted : Done;
    }
    return Done;
}

ExitStatus run(int argc, char** argv) {
    std::unique_ptr<Processes> processes;
    try {
        processes = joinProcesses();
    } catch (const Error& error) {
        Console().printLine(std::string("error: ") + error.what());
        return Failed;
    }
    const int rank = processes->rank();
    Console console(rank > 0);
    const auto fail = [&](ExitStatus status, const std::string& cause) {
        console.hideProgress();
        processes->yieldToFirst();
        Console errors;
        errors.printLine((rank > 0 ? "error in rank " + std::to_string(rank) : "error") + ": " +
                         cause);
        if (status == BadUsage)
            errors.printLine("'lloydscope-cli --help' explains the usage.");
        processes->abort(status);
        return status;
    };
    try {
        const Arguments arguments = parseArguments(argc, argv);
        if (!onlyPrints(arguments))
            requireAllJoined(*processes);
        requireSameCommand(arguments, {argv + 1, argv + argc}, *processes);
        return serve(arguments, *processes, console);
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
