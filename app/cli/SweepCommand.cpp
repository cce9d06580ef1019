#include "app/cli/SweepCommand.h"

#include "app/cli/ChooseDataset.h"
#include "app/cli/ChosenRows.h"
#include "app/cli/InputRows.h"
#include "app/cli/Interrupts.h"
#include "core/data/Format.h"
#include "core/run/Cluster.h"

#include <tbb/global_control.h>

namespace lloydscope::cli {

SweepOutcome runSweep(const SweepRequest& request, Processes& processes, Console& console) {
    Monitor monitor([&](Phase phase, double fraction) { console.showProgress(phase, fraction); });
    std::optional<Interrupts> interrupts;
    if (processes.size() == 1)
        interrupts.emplace(monitor, monitor);
    std::optional<tbb::global_control> threadLimit;
    if (request.options.threads > 0)
        threadLimit.emplace(tbb::global_control::max_allowed_parallelism, request.options.threads);

    Stopwatch stopwatch;
    std::unique_ptr<RowSource> source = openRequested(request.source, monitor);
    validate({.k = request.ks.back()}, source->info().rows, source->info().columns);
    Recipe recipe = request.recipe;
    recipe.within = chosenRows(request.source, source->info(), {}, monitor);
    const InputRows rows(std::move(source), recipe, nullptr, request.memoryLimit, processes,
                         monitor);
    const Dataset& dataset = *rows.dataset();
    SweepOutcome outcome{dataset.info, {}, stopwatch.lap()};
    Options options = rows.fitted(request.options);
    options.spherical = request.recipe.isCosine();
    options.k = request.ks.back();
    options.refine = true;
    std::vector<std::string> early = rows.warnings(options);
    early.insert(early.begin(), dataset.info.warnings.begin(), dataset.info.warnings.end());
    if (std::string slow = slowSeedingWarning(rows.workload(), options); !slow.empty())
        early.push_back(std::move(slow));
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
