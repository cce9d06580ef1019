#include "core/kmeans/Run.h"

#include "core/base/Text.h"
#include "core/kmeans/Random.h"
#include "core/kmeans/Seeding.h"

#include <algorithm>
#include <array>
#include <bit>

namespace lloydscope {
namespace {

constexpr std::array<std::string_view, 3> stopReasonNames{"converged", "limit", "cancelled"};

bool onlyLabels(const Options& options) {
    return options.init == Init::Given && options.maxIterations == 1;
}

} // namespace

std::string_view stopReasonName(StopReason reason) {
    return stopReasonNames.at(std::size_t(reason));
}

std::optional<StopReason> stopReasonFromName(std::string_view name) {
    const auto* found = std::ranges::find(stopReasonNames, name);
    if (found == stopReasonNames.end())
        return std::nullopt;
    return StopReason(found - stopReasonNames.begin());
}

std::int64_t fingerprint(std::span<const double> centroids, ElementType type) {
    std::uint64_t print = 0;
    for (const double value : centroids) {
        print =
            mixBits(print + 1 +
                    (type == ElementType::Float64 ? std::bit_cast<std::uint64_t>(value)
                                                  : std::bit_cast<std::uint32_t>(float(value))));
    }
    return std::int64_t(print);
}

Options asInFormat1(Options options) {
    if (options.balanced && options.k > 4096 && options.init != Init::Given)
        options.maxIterations = std::min(options.maxIterations, 3);
    if (options.init == Init::Auto)
        options.init = distantSeeding(options.k);
    return options;
}

bool isCutOff(const Run& run) {
    return run.stopReason == StopReason::Limit && run.options.stopTolerance() >= 0 &&
           !onlyLabels(run.options);
}

std::string describeEnd(const Run& run) {
    const Options& options = run.options;
    const std::string iterations = formatCount(run.iterations(), "iteration");
    if (run.stopReason == StopReason::Cancelled)
        return "cancelled after " + iterations;
    if (onlyLabels(options) && run.iterations() == 1)
        return "labelled with given centroids";
    const bool hasConverged = run.stopReason == StopReason::Converged;
    if (options.sample > 0 && options.sample < std::ssize(run.last.labels))
        return (options.balanced ? "balanced on "
                : options.quick  ? "started quickly on "
                : hasConverged   ? "converged on "
                                 : "reached the iteration limit on ") +
               formatCount(options.sample, "sampled row");
    if (options.endsAtStart())
        return options.balanced ? "balanced and assigned once"
                                : "started quickly and assigned once";
    if (options.balanced)
        return "balanced in " + iterations;
    std::string text =
        (hasConverged                                ? "converged after "
         : run.iterations() == options.maxIterations ? "stopped at the limit of "
                                                     : "stopped at the limit after ") +
        iterations;
    int improvements = 0;
    for (int iteration = 1; iteration <= run.iterations(); ++iteration)
        improvements += run.history.step(iteration).kind == IterationKind::Improve ? 1 : 0;
    if (!options.refine && options.restarts == 1)
        return improvements > 0 ? text + ", with " + formatCount(improvements, "repair") : text;
    return text + ", with " +
           (improvements > 0 ? formatCount(improvements, "improvement") : "no improvement");
}

} // namespace lloydscope
