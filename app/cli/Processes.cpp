#include "app/cli/Processes.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <string_view>

namespace lloydscope::cli {
namespace {

std::optional<int> numberInVariable(const char* variable) {
    const char* value = std::getenv(variable);
    const std::string_view text = value != nullptr ? value : "";
    int number = 0;
    const auto parsed =
        std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
    return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

/// What a launcher's variables say about the processes that it has started.
struct Launch {
    const char* variable = nullptr; ///< The one that says so.
    std::int64_t leastSize = 1;
    bool isAlone = false;
};

Launch launchInEnvironment() {
    if (const char* value = std::getenv("LLOYDSCOPE_INDEPENDENT");
        value != nullptr && *value != '\0' && std::string_view(value) != "0")
        return {.isAlone = true};
    // Slurm comes last, since the others start their daemons as a step of its own. SLURM_NTASKS
    // says nothing, as a batch script has it too.
    for (const char* variable :
         {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        if (const std::optional size = numberInVariable(variable))
            return {variable, *size, *size <= 1};
    }
    // Some launchers count only one machine's processes, or only number them.
    for (const char* variable : {"MPI_LOCALNRANKS", "PALS_LOCAL_SIZE"}) {
        if (const int size = numberInVariable(variable).value_or(0); size > 1)
            return {variable, size};
    }
    for (const char* variable :
         {"PMIX_RANK", "PMI_RANK", "PMI_ID", "PALS_RANKID", "ALPS_APP_PE", "SLURM_PROCID"}) {
        if (const std::int64_t rank = numberInVariable(variable).value_or(0); rank > 0)
            return {variable, rank + 1};
    }
    return {};
}

/// `srun --pty bash` gives only the first of its tasks a terminal, so what is typed there runs
/// once.
bool isInSlurmTerminal() {
    return numberInVariable("SLURM_PTY_PORT") && numberInVariable("SLURM_PROCID") == 0;
}

#ifdef LLOYDSCOPE_MPI
/// Loading MPI takes longer than a small run does, so it lies in a module. That stays loaded.
std::unique_ptr<Processes> joinThroughMpi() {
    void* module = dlopen(LLOYDSCOPE_MPI, RTLD_NOW | RTLD_GLOBAL);
    void* entry = module != nullptr ? dlsym(module, "joinMpiProcesses") : nullptr;
    if (entry == nullptr)
        throw Error(formatText("MPI cannot be loaded: {}. Install Lloydscope again.", dlerror()));
    return std::unique_ptr<Processes>(reinterpret_cast<decltype(&joinMpiProcesses)>(entry)());
}
#endif

} // namespace

std::unique_ptr<Processes> joinProcesses() {
#ifdef LLOYDSCOPE_MPI
    if (!launchInEnvironment().isAlone &&
        (numberInVariable("OMPI_COMM_WORLD_SIZE") || numberInVariable("PMIX_RANK")))
        return joinThroughMpi();
#endif
    return std::make_unique<Processes>();
}

void requireAllJoined(const Processes& processes) {
    const Launch launch = launchInEnvironment();
    if (processes.size() > 1 || launch.leastSize <= 1 || isInSlurmTerminal())
        return;
#ifdef LLOYDSCOPE_MPI
    const char* cause = "of a launcher that Lloydscope's Open MPI cannot talk to";
    const char* remedy =
        "Start them with the mpirun that came with Lloydscope, or with srun --mpi=pmix";
#else
    const char* cause = "and this Lloydscope was built without MPI";
    const char* remedy = "Start only one";
#endif
    throw Error(formatText(
        "This is one of several processes ({}={}) {}, so each would do all the work and write the "
        "same output. {}. If each is meant to work on its own, set LLOYDSCOPE_INDEPENDENT=1.",
        launch.variable, numberInVariable(launch.variable).value_or(0), cause, remedy));
}

} // namespace lloydscope::cli
