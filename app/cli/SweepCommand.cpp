#include "app/cli/SweepCommand.h"

#include "app/cli/ChooseDataset.h"
#include "app/cli/ChosenRows.h"
#include "app/cli/Interrupts.h"
#include "core/data/Format.h"
#include "core/prepare/LoadDataset.h"
#include "core/run/Cluster.h"

#include <tbb/global_control.h>

namespace lloydscope::cli {

SweepOutcome runSweep(const SweepRequest& request, Console& console) {
    Monitor monitor([&](Phase phase, double fraction) { console.showProgress(phase, fraction); });
    const Interrupts interrupts(monitor, monitor);
    std::optional<tbb::global_control> threadLimit;
    if (request.options.threads > 0)
        threadLimit.emplace(tbb::global_control::max_allowed_parallelism, request.options.threads);

    Stopwatch stopwatch;
    const std::unique_ptr<RowSource> source = openRequested(request.source, monitor);
    validate({.k = request.ks.back()}, source->info().rows, source->info().columns);
    Recipe recipe = request.recipe;
    recipe.within = chosenRows(request.source, source->info(), {}, monitor);
    const Dataset dataset = loadDataset(*source, recipe, monitor);
    SweepOutcome outcome{dataset.info, {}, stopwatch.lap()};
    console.warn(dataset.info.warnings);
    Options options = request.options;
    options.spherical = request.recipe.isCosine();
    outcome.sweep =
        sweep(dataset.matrix.view(), request.ks, options, monitor, [&](const Sweep& soFar) {
            const SweepPoint& point = soFar.points.back();
            console.printLine(formatText("K = {}: inertia {:.9g}", point.k, point.inertia));
        });
    outcome.sweepSeconds = stopwatch.seconds();
    std::vector<std::string>& warnings = outcome.sweep.warnings;
    console.warn(warnings);
    warnings.insert(warnings.begin(), dataset.info.warnings.begin(), dataset.info.warnings.end());
    console.hideProgress();
    return outcome;
}

} // namespace lloydscope::cli
