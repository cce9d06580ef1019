#include "app/cli/SweepCommand.h"

#include "app/cli/ChooseDataset.h"
#include "app/cli/ChosenRows.h"
#include "app/cli/InputRows.h"
#include "app/cli/WorkScope.h"
#include "core/data/Format.h"
#include "core/prepare/ScanDataset.h"
#include "core/prepare/SuggestRecipe.h"
#include "core/run/Cluster.h"
#include "core/run/RecipeOptions.h"

namespace lloydscope::cli {

SweepOutcome runSweep(const SweepRequest& request, Processes& processes, Console& console) {
    Monitor monitor([&](Phase phase, double fraction) { console.showProgress(phase, fraction); });
    const WorkScope scope(request.options, processes, monitor, monitor);

    Stopwatch stopwatch;
    std::unique_ptr<RowSource> source =
        openRequested(request.source, monitor, request.recipe.columns);
    validate({.k = request.ks.back()}, source->info().rows, source->info().columns);
    limitMemory(*source, request.memoryLimit);
    const Suggestion suggestion = suggestRecipe(*source, request.recipe, monitor);
    Recipe recipe = suggestion.recipe;
    ExportRequest noOutput;
    std::vector<std::string> matching;
    recipe.within = chosenRows(request.source, *source, noOutput, openerWithin(request.memoryLimit),
                               matching, monitor);
    const InputRows rows(std::move(source), recipe, nullptr, request.memoryLimit, processes,
                         monitor);
    const Dataset& dataset = *rows.dataset();
    SweepOutcome outcome{dataset.info, suggestion.reason, {}, stopwatch.lap()};
    Options options = rows.fitted(underRecipe(request.options, recipe), request.hasDevice);
    options.k = request.ks.back();
    options.refine = true;
    std::vector<std::string> early = rows.earlyWarnings(options, true);
    early.insert(early.end(), matching.begin(), matching.end());
    console.warn(early);
    outcome.sweep = sweep(rows.workload(), request.ks, options, monitor, [&](const Sweep& soFar) {
        const SweepPoint& point = soFar.points.back();
        console.printLine(formatText("K = {}: inertia {:.9g}", point.k, point.inertia));
    });
    outcome.sweepSeconds = stopwatch.seconds();
    std::vector<std::string>& warnings = outcome.sweep.warnings;
    console.warn(warnings);
    warnings.insert(warnings.begin(), early.begin(), early.end());
    console.hideProgress();
    return outcome;
}

} // namespace lloydscope::cli
