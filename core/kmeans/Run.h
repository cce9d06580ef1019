#pragma once

#include "core/kmeans/History.h"
#include "core/kmeans/Options.h"

#include <optional>

namespace lloydscope {

enum class StopReason { Converged, Limit, Cancelled };

/// "converged", "limit" or "cancelled", as the JSON output and the run file spell it.
std::string_view stopReasonName(StopReason reason);
std::optional<StopReason> stopReasonFromName(std::string_view name);

/// Wall-clock seconds of a run's phases.
struct RunSeconds {
    double upload = 0;
    double seeding = 0;
    /// Includes whatever the engine derives from the matrix, unless seeding needed that first.
    double iterations = 0;
};

/// How far an unfinished run has come: all that its searches need to go on. See Improve.cpp.
struct Bookmark {
    std::int64_t starts = 0; ///< 0 during the first descent.
    std::int64_t depth = -1; ///< Negative before refining begins.
    std::int64_t failures = 0;
    std::int64_t patience = 24;
    std::int64_t draws = 0;
    std::int64_t repairs = 0; ///< The trials so far, and those since the last that gained.
    std::int64_t repairFailures = 0;
    /// 1 if the command that began it said `auto` to release 0.1.0: see asInFormat1().
    std::int64_t wasAuto = 0;
    /// The fingerprint() of the centroids that the run was given.
    std::int64_t givenSeeds = 0;
};

/// The outcome of k-means, with at least one finished iteration.
struct Run {
    Options options;
    std::string engine; ///< "cuda", "cpu" or "reference".
    std::string device; ///< For people: "NVIDIA H100 80GB HBM3", "CPU, 16 threads, AVX2".
    StopReason stopReason = StopReason::Converged;
    History history;
    Snapshot last;
    std::vector<std::string> warnings; ///< Whole sentences.
    RunSeconds seconds;
    /// GPU memory that the run held and that the GPU has; 0 on other engines.
    std::int64_t gpuBytesUsed = 0;
    std::int64_t gpuBytesTotal = 0;
    /// For people: where the rows were kept, and why. Empty for the CPU with all rows in memory.
    std::string plan;
    /// Only in a checkpoint.
    std::optional<Bookmark> bookmark;

    int iterations() const { return history.iterations(); }
    double inertia() const { return history.step(iterations()).inertia; }
};

/// The options that give what these gave in release 0.1.0, whose `auto` was a plain seeding.
Options asInFormat1(Options options);

/// Whether the iteration limit ended a run that was to go on until it converged. A mere labelling,
/// a quick or balanced run and one with a negative tolerance are meant to end there.
bool isCutOff(const Run& run);

/// "converged after 12 iterations" and so on.
std::string describeEnd(const Run& run);

/// Tells given centroids from others, once they are rounded to `type`; 0 for none. Checkpoints
/// store it, so it must not change.
std::int64_t fingerprint(std::span<const double> centroids, ElementType type);

/// Called on the running thread after each iteration, with the history so far.
using IterationListener = std::function<void(const History&)>;

/// Keeps a long run now and then, so that it can go on after its process was killed. It is asked
/// between the iterations of the first descent, and between the trials of a search.
class Checkpoints {
public:
    virtual ~Checkpoints() = default;

    /// What save() was once given for the same rows and options; or null to start afresh.
    virtual const Run* resumeFrom() const = 0;
    /// How many iterations may pass until it is asked again; 0 to have the run saved now.
    virtual int iterationsUntilDue(const Run& run) = 0;
    /// Whether a run that has just been cancelled is to be saved.
    virtual bool wantsCancelled() const = 0;
    virtual void save(const Run& run) = 0;
};

} // namespace lloydscope
