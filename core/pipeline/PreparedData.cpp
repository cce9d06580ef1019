#include "core/pipeline/PreparedData.h"

#include "core/base/Text.h"
#include "core/export/Result.h"
#include "core/kmeans/Improve.h"
#include "core/pipeline/Agreement.h"
#include "core/pipeline/engines/Cluster.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/Spectral.h"
#include "core/prepare/Steps.h"
#include "core/sources/Sources.h"

#include <algorithm>

namespace lloydscope {

Dataset prepareInMemory(RowSource& source, const Recipe& recipe, const DatasetInfo* model,
                        const SourceOpener& open, Monitor& monitor, const Preparation* earlier) {
    if (model == nullptr)
        return loadDataset(source, recipe, monitor, earlier);
    if (!prepare::endsInSpectral(model->recipe))
        return replayDataset(source, *model, recipe.where, monitor, recipe.within);
    const DatasetInfo before = prepare::beforeSpectral(*model);
    Dataset fresh = replayDataset(source, before, recipe.where, monitor, recipe.within);
    try {
        const Dataset known = repeatDataset(*reopenSource(before, open, monitor), before, monitor);
        if (!prepare::isInputOf(known, *model))
            throw SourceLost(model->source.title() + " has changed since the run.");
        return prepare::replaySpectral(std::move(fresh), known, *model, monitor);
    } catch (const SourceLost& error) {
        throw Error(formatText("After the step spectral, new rows are labelled through their "
                               "neighbours among the run's own rows, so its source must be where "
                               "it was, or beside the run file. {}",
                               error.what()));
    }
}

Options underRecipe(Options options, const Recipe& recipe) {
    options.spherical = recipe.isCosine();
    return options;
}

std::string warnOfTotals(Run& run, const Dataset& dataset) {
    std::string warning = totalsWarning(dataset, run.last.labels);
    if (!warning.empty() && std::ranges::count(run.warnings, warning) == 0)
        run.warnings.push_back(warning);
    return warning;
}

PreparedData::PreparedData(std::unique_ptr<RowSource> source, const Recipe& recipe,
                           const DatasetInfo* model, const Context& context,
                           const Preparation* earlier) {
    Monitor& monitor = context.monitor;
    const double room = roomForRows(*source, context.localRanks);
    const bool needsAllRows = prepare::endsInSpectral(model != nullptr ? model->recipe : recipe);
    if (needsAllRows && (context.ranks.size() > 1 || memoryToLoad(*source, recipe, model) > room)) {
        throw Error("The step spectral needs all rows in the memory of one process. Leave it out "
                    "⟦option prepare⟧, use fewer rows, or run without MPI and with more memory.");
    }
    if (context.ranks.size() > 1) {
        requireSameSource(source->info(), recipe.within, model, context.ranks, monitor);
    } else if (memoryToLoad(*source, recipe, model) <= room) {
        m_dataset = std::make_shared<const Dataset>(
            prepareInMemory(*source, recipe, model, context.opener(), monitor, earlier));
        return;
    }
    m_context = &context;
    m_source = std::move(source);
    ScannedDataset scanned =
        scanDataset(*m_source, recipe, model, context.ranks, room, monitor, earlier);
    m_dataset = std::move(scanned.dataset);
    m_feed = std::move(scanned.feed);
    m_share = scanned.held;
    m_hasFitted = model == nullptr;
}

Run PreparedData::cluster(const Options& options, Monitor& monitor,
                          std::span<const double> givenSeeds, const IterationListener& listener,
                          Checkpoints* checkpoints) const {
    return lloydscope::cluster(workload(), underRecipe(options, m_dataset->info.recipe), monitor,
                               givenSeeds, listener, checkpoints);
}

Sweep PreparedData::sweep(std::span<const int> ks, const Options& options, Monitor& monitor,
                          const SweepListener& listener) const {
    return lloydscope::sweep(workload(), ks, underRecipe(options, m_dataset->info.recipe), monitor,
                             listener);
}

Run PreparedData::assign(const Result& model, const Options& options, Monitor& monitor) const {
    Run run = assignRows(workload(), model.shown.centroids.toDoubles(), options, monitor);
    if (!prepare::endsInSpectral(model.info.recipe))
        warnIfUnlikeModel(run, model);
    return run;
}

Workload PreparedData::workload() const {
    if (!m_feed)
        return {m_dataset->matrix.view(), m_kept};
    return {*m_feed, m_context->ranks, m_share};
}

std::vector<std::string> PreparedData::earlyWarnings(const Options& options,
                                                     bool choosesSeeds) const {
    std::vector<std::string> all = m_dataset->info.warnings;
    std::ranges::move(feedWarnings(options), std::back_inserter(all));
    if (std::string slow = slowSeedingWarning(workload(), options); choosesSeeds && !slow.empty())
        all.push_back(std::move(slow));
    return all;
}

std::vector<std::string> PreparedData::feedWarnings(const Options& options) const {
    std::vector<std::string> warnings;
    if (!m_feed)
        return warnings;
    const DatasetInfo& info = m_dataset->info;
    const std::int64_t limit = m_context->memoryLimit;
    const auto overLimit = [&](const std::string& cause, const std::string& remedy) {
        if (limit > 0)
            warnings.push_back("The memory limit ⟦option memory-limit⟧ may not hold, as " + cause +
                               '.' + remedy);
    };
    if (info.source.isHeldWhole())
        overLimit("a matrix that is stored by columns (CSC) is held whole",
                  " One stored by rows (CSR) streams.");
    const std::vector steps = prepare::stepsOf(info.recipe);
    if (m_hasFitted &&
        std::ranges::count(steps, prepare::StepSpec::Kind::Pca, &prepare::StepSpec::kind) > 0)
        overLimit("pca holds the rows that it is fitted to", "");
    const std::int64_t atHand =
        std::min<std::int64_t>(info.rows(), options.sample > 0 ? options.sample
                                            : options.refine   ? refiningRows(options.k)
                                                               : 0);
    if (atHand * info.columns() * elementBytes(info.centroidType()) > limit / 2)
        overLimit("a sample of " + formatCount(atHand, "row") + " is held", "");

    if (!workload().isFed())
        return warnings;
    if (const std::int64_t band = std::min(m_source->blockRows(), info.source.rows);
        band > 2 * m_feed->blockRows()) {
        warnings.push_back(formatText(
            "Streaming is slow, as the chunks of {} span {} and only {} fit in memory at once. "
            "Allow more memory, or store it in chunks of fewer rows.",
            info.source.title(), formatCount(band, "row"), formatCount(m_feed->blockRows())));
    }
    if (options.devices.size() > 1)
        warnings.emplace_back("Rows that stream from a file use only the first GPU. With mpirun, "
                              "each GPU gets a process and a stream of its own.");
    return warnings;
}

} // namespace lloydscope
