#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace lloydscope {

enum class EngineKind { Auto, Cuda, Cpu, Reference };

/// How the first centroids are chosen. Auto is the fast start, and any other gives plain Lloyd.
enum class Init { Auto, KMeansPlusPlus, AfkMc2, Random, First, Given };

/// Everything that steers a run. optionTable() describes each member.
struct Options {
    int k = 8;
    std::uint64_t seed = 0;
    Init init = Init::Auto;
    double tolerance = 0.0001;
    int maxIterations = 300;
    EngineKind engine = EngineKind::Auto;
    int threads = 0;
    std::vector<int> devices = {0};
    std::int64_t gpuMemoryLimit = 0;
    bool history = true;
    int historyMemory = 1500;
    bool quick = false;
    bool refine = false;
    int restarts = 1;
    int sample = 0;
    bool balanced = false;
    /// Keeps the centroids at length 1. It follows from a recipe's metric, and is not in the table.
    bool spherical = false;
    /// Unless it is negative, a descent also ends with the assignment to centroids whose last
    /// movements' squares add up to no more than this. It is scikit-learn's rule, and not in the
    /// table either.
    double leastShift = -1;

    /// Whether the run is the fast start and one assignment.
    bool endsAtStart() const { return init == Init::Auto && (quick || balanced); }
    /// A quick or balanced run never stops early.
    double stopTolerance() const { return quick || balanced ? -1 : tolerance; }
    /// Converging would undo a balance.
    int iterationLimit() const {
        return endsAtStart() ? 1 : balanced && maxIterations > 20 ? 20 : maxIterations;
    }
    double historyBytes() const { return 1e6 * historyMemory; }

    /// Takes over the options that say where to compute, and never change a result.
    void takeMachineFrom(const Options& other);

    bool operator==(const Options&) const = default;
};

/// One option, for the command line, the window and the run file alike.
struct OptionSpec {
    enum class Type { Integer, Unsigned, Real, Choice, Flag, Text };

    std::string name;  ///< "max-iterations": the flag without its dashes.
    std::string label; ///< "Iteration limit": the caption in the window.
    std::string help;  ///< A sentence or two.
    Type type = Type::Integer;
    double minimum = 0; ///< For Integer and Real.
    double maximum = 0;
    /// What a user may pick for a Choice. `set` also takes "given" for init, which a run records
    /// when its seeds came from the caller.
    std::vector<std::string> choices;

    /// The value as text that `set` reads back exactly. A Flag is "true" or "false".
    std::function<std::string(const Options&)> get;
    /// Throws Error, naming the option and what it accepts, for any other text.
    std::function<void(Options&, std::string_view)> set;
};

std::span<const OptionSpec> optionTable();

/// The entry of optionTable() with this name, which must exist.
const OptionSpec& optionSpec(std::string_view name);

/// Throws Error unless these options can run on a matrix of this shape.
void validate(const Options& options, std::int64_t rows, int columns);

} // namespace lloydscope
