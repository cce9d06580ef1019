#include "app/cli/Processes.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#ifdef LLOYDSCOPE_MPI
#include <mpi.h>
#endif

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <thread>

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

/// MPI counts in ints.
template <typename T, typename Work>
void inMessages(std::span<T> values, const Work& work) {
    constexpr std::size_t most = 1 << 30;
    for (std::size_t done = 0; done < values.size(); done += most)
        work(values.data() + done, int(std::min(most, values.size() - done)));
}

/// MPI ends all processes itself if one of its calls fails.
class MpiProcesses final : public Processes {
public:
    MpiProcesses() {
        int granted = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
        MPI_Comm_size(MPI_COMM_WORLD, &m_size);
        MPI_Comm_rank(MPI_COMM_WORLD, &m_rank);
        MPI_Comm local = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local);
        MPI_Comm_size(local, &m_localSize);
        MPI_Comm_free(&local);
    }
    MpiProcesses(const MpiProcesses&) = delete;
    MpiProcesses& operator=(const MpiProcesses&) = delete;
    ~MpiProcesses() override { MPI_Finalize(); }

    int size() const override { return m_size; }
    int rank() const override { return m_rank; }
    int localSize() const override { return m_localSize; }

    void addUp(std::span<std::int64_t> values) override {
        inMessages(values, [](std::int64_t* first, int count) {
            MPI_Allreduce(MPI_IN_PLACE, first, count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
        });
    }

    void yieldToFirst() const override {
        if (m_rank > 0)
            std::this_thread::sleep_for(std::chrono::seconds(2));
    }
    void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

private:
    void joinBytes(std::span<const std::byte> own, std::span<const std::int64_t> sizes,
                   std::span<std::byte> all, To audience) override {
        if (m_rank > 0) {
            inMessages(own, [](const std::byte* first, int count) {
                MPI_Send(first, count, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
            });
        } else {
            std::span rest(std::ranges::copy(own, all.begin()).out, all.end());
            for (int other = 1; other < m_size; ++other) {
                inMessages(rest.first(sizes[other]), [&](std::byte* first, int count) {
                    MPI_Recv(first, count, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                });
                rest = rest.subspan(sizes[other]);
            }
        }
        if (audience == To::All) {
            inMessages(all, [](std::byte* first, int count) {
                MPI_Bcast(first, count, MPI_BYTE, 0, MPI_COMM_WORLD);
            });
        }
    }

    int m_size = 1;
    int m_rank = 0;
    int m_localSize = 1;
};

#endif

} // namespace

std::unique_ptr<Processes> joinProcesses() {
#ifdef LLOYDSCOPE_MPI
    if (!launchInEnvironment().isAlone &&
        (numberInVariable("OMPI_COMM_WORLD_SIZE") || numberInVariable("PMIX_RANK")))
        return std::make_unique<MpiProcesses>();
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
