#include "core/kmeans/Options.h"

#include "core/base/Error.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <ranges>

namespace lloydscope {
namespace {

using Type = OptionSpec::Type;

struct Caption {
    std::string name;
    std::string label;
    std::string help;
};

OptionSpec describe(Caption caption, Type type) {
    OptionSpec spec;
    spec.name = std::move(caption.name);
    spec.label = std::move(caption.label);
    spec.help = std::move(caption.help);
    spec.type = type;
    return spec;
}

[[noreturn]] void refuse(const std::string& name, const std::string& accepted,
                         std::string_view text) {
    throw Error(formatText("The option '{}' takes {}, not '{}'.", name, accepted, text));
}

template <typename T>
OptionSpec number(Caption caption, T Options::* member, T minimum,
                  T maximum = std::numeric_limits<T>::max()) {
    constexpr bool real = std::is_floating_point_v<T>;
    constexpr Type whole = std::is_signed_v<T> ? Type::Integer : Type::Unsigned;
    OptionSpec spec = describe(std::move(caption), real ? Type::Real : whole);
    spec.minimum = double(minimum);
    spec.maximum = double(maximum);
    spec.get = [member](const Options& options) {
        char text[32];
        if constexpr (real) {
            return std::string(text, std::to_chars(text, std::end(text), options.*member,
                                                   std::chars_format::general)
                                         .ptr);
        } else {
            return std::string(text, std::to_chars(text, std::end(text), options.*member).ptr);
        }
    };
    spec.set = [=, name = spec.name](Options& options, std::string_view text) {
        T value{};
        const char* end = std::to_address(text.end());
        const auto parsed = std::from_chars(std::to_address(text.begin()), end, value);
        if (parsed.ec != std::errc() || parsed.ptr != end ||
            !(value >= minimum && value <= maximum)) {
            refuse(name,
                   formatText("a {}number from {} to {}", real ? "" : "whole ", minimum, maximum),
                   text);
        }
        options.*member = value;
    };
    return spec;
}

/// `names` spells the member's values in order; a user may pick the first `offered` of them.
template <typename T>
OptionSpec named(Caption caption, Type type, T Options::* member,
                 const std::vector<std::string>& names, int offered) {
    OptionSpec spec = describe(std::move(caption), type);
    std::string accepted = names.front();
    for (int index = 1; index < offered; ++index)
        accepted += (index + 1 < offered ? ", " : " or ") + names[index];
    if (type == Type::Choice)
        spec.choices.assign(names.begin(), names.begin() + offered);
    spec.get = [=](const Options& options) { return names.at(std::size_t(options.*member)); };
    spec.set = [=, name = spec.name](Options& options, std::string_view text) {
        const auto found = std::ranges::find(names, text);
        if (found == names.end())
            refuse(name, accepted, text);
        options.*member = T(found - names.begin());
    };
    return spec;
}

OptionSpec deviceOption() {
    OptionSpec spec = describe(
        {"device", "GPUs", "Which GPU to use, counted from 0. Several, as in 0,1, share the rows."},
        Type::Text);
    spec.get = [](const Options& options) {
        std::string text;
        for (const int device : options.devices)
            text += (text.empty() ? "" : ",") + std::to_string(device);
        return text;
    };
    spec.set = [](Options& options, std::string_view text) {
        std::vector<int> devices;
        for (const auto piece : std::views::split(text, ',')) {
            int& device = devices.emplace_back(-1);
            const char* end = std::to_address(piece.end());
            if (std::from_chars(std::to_address(piece.begin()), end, device).ptr != end)
                device = -1;
        }
        if (devices.empty() || devices.size() > 64 || std::ranges::min(devices) < 0 ||
            std::ranges::max(devices) > 1023)
            refuse("device", "up to 64 numbers from 0 to 1023, with commas between them", text);
        options.devices = std::move(devices);
    };
    return spec;
}

OptionSpec gpuMemoryOption() {
    OptionSpec spec = describe({"gpu-memory-limit", "GPU memory",
                                "The most memory to take on a GPU, such as 500M or 16GiB; 0 means "
                                "what is free. Rows that do not fit are streamed."},
                               Type::Text);
    spec.get = [](const Options& options) {
        std::int64_t number = options.gpuMemoryLimit;
        std::string unit;
        for (const char* larger : {"k", "M", "G"}) {
            if (number == 0 || number % 1000 != 0)
                break;
            number /= 1000;
            unit = larger;
        }
        return std::to_string(number) + unit;
    };
    spec.set = [](Options& options, std::string_view text) {
        options.gpuMemoryLimit = parseBytes(text, "gpu-memory-limit");
    };
    return spec;
}

} // namespace

void Options::takeMachineFrom(const Options& other) {
    engine = other.engine;
    threads = other.threads;
    devices = other.devices;
    gpuMemoryLimit = other.gpuMemoryLimit;
}

std::span<const OptionSpec> optionTable() {
    static const std::vector<OptionSpec> table{
        number({"k", "K", "The number of clusters."}, &Options::k, 1, limits::clusters),
        named({"quick", "Quick",
               "Stops after a short fast start and one exact assignment: for a codebook."},
              Type::Flag, &Options::quick, {"false", "true"}, 2),
        named({"refine", "Improve",
               "After the run has converged, searches longer for less inertia, by moving centroids "
               "from where they help least to where they help most."},
              Type::Flag, &Options::refine, {"false", "true"}, 2),
        number({"restarts", "Starts", "Runs from this many seedings, and keeps the best."},
               &Options::restarts, 1),
        named({"balanced", "Balanced",
               "Aims at clusters of like size, in few passes over the rows: for the codebook of a "
               "vector search."},
              Type::Flag, &Options::balanced, {"false", "true"}, 2),
        number({"sample", "Train on rows",
                "Finds the centroids on a sample of this many rows, then labels every row; 0 means "
                "all."},
               &Options::sample, 0),
        number<std::uint64_t>(
            {"seed", "Seed", "Fixes the random choices: the same seed gives the same result."},
            &Options::seed, 0),
        named({"init", "Seeding",
               "Auto is a fast start, with repair of misplaced centroids. The others give textbook "
               "Lloyd: from greedy k-means++, its quicker stand-in AFK-MC2, random rows, or the "
               "first K rows."},
              Type::Choice, &Options::init,
              {"auto", "kmeans++", "afkmc2", "random", "first", "given"}, 5),
        number({"tolerance", "Tolerance",
                "The run stops when no more than this share of the rows changes cluster. A "
                "negative value never stops early."},
               &Options::tolerance, -1e9, 1.0),
        number({"max-iterations", "Iteration limit", "The run stops after this many iterations."},
               &Options::maxIterations, 1),
        named({"engine", "Engine",
               "Where to compute; auto takes a usable GPU, unless the CPU is done before that is "
               "ready. Every engine gives the same result."},
              Type::Choice, &Options::engine, {"auto", "cuda", "cpu", "reference"}, 4),
        number({"threads", "Threads", "How many threads to compute with; 0 means all."},
               &Options::threads, 0, 4096),
        deviceOption(),
        gpuMemoryOption(),
        named({"history", "Record history",
               "Keeps every iteration's moves and centroids, so that the run can be stepped "
               "through."},
              Type::Flag, &Options::history, {"false", "true"}, 2),
        number({"history-memory", "History memory",
                "The megabytes of memory that the history may take. The rest goes to a temporary "
                "file."},
               &Options::historyMemory, 0),
    };
    return table;
}

const OptionSpec& optionSpec(std::string_view name) {
    const auto table = optionTable();
    const auto found = std::ranges::find(table, name, &OptionSpec::name);
    if (found == table.end())
        throw Error(formatText("There is no option '{}'.", name));
    return *found;
}

void validate(const Options& options, std::int64_t rows, int columns) {
    Options scratch;
    for (const OptionSpec& spec : optionTable())
        spec.set(scratch, spec.get(options));
    if (rows <= 0 || columns <= 0)
        throw Error(formatText("The matrix has no {}.", rows <= 0 ? "rows" : "columns"));
    if (options.balanced && (options.refine || options.restarts > 1)) {
        throw Error(
            "Refining ⟦option refine⟧, restarts ⟦option restarts⟧ and sweeps search for less "
            "inertia, which would undo the balance ⟦option balanced⟧. Choose one of the two.");
    }
    if (options.quick && (options.refine || options.restarts > 1)) {
        throw Error("A quick run ⟦option quick⟧ ends before refining ⟦option refine⟧ or restarts "
                    "⟦option restarts⟧ could begin. Choose one of the two.");
    }
    if (options.quick && options.init != Init::Auto) {
        throw Error("A quick run ⟦option quick⟧ makes its own start, so it takes neither a seeding "
                    "⟦option init⟧ nor centroids. Choose one of the two.");
    }
    if (options.sample > 0 && options.sample < options.k) {
        throw Error("K = " + formatCount(options.k) + " is more than the sample of " +
                    formatCount(options.sample, "row") + ". Train on more rows ⟦option sample⟧.");
    }
    if (options.k > rows) {
        throw Error("K = " + formatCount(options.k) + " is more than the " +
                    formatCount(rows, "row") + " to cluster. Choose a K of at most " +
                    formatCount(rows) + ".");
    }
}

} // namespace lloydscope
