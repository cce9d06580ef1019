#include "core/kmeans/Run.h"

#include "core/data/Text.h"

#include <algorithm>
#include <array>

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
                : hasConverged   ? "converged on "
                                 : "reached the iteration limit on ") +
               formatCount(options.sample, "sampled row");
    if (options.balanced)
        return "balanced in " + iterations;
    std::string text =
        (hasConverged                                ? "converged after "
         : run.iterations() == options.maxIterations ? "stopped at the limit of "
                                                     : "stopped at the limit after ") +
        iterations;
    if (!options.refine && options.restarts == 1)
        return text;
    int improvements = 0;
    for (int iteration = 1; iteration <= run.iterations(); ++iteration)
        improvements += run.history.step(iteration).kind == StepKind::Improve ? 1 : 0;
    return text + ", with " +
           (improvements > 0 ? formatCount(improvements, "improvement") : "no improvement");
}

} // namespace lloydscope
