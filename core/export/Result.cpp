#include "core/export/Result.h"

#include "core/analysis/Statistics.h"
#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/export/Annotate.h"
#include "core/matrix/Matrix.h"
#include "core/prepare/FitProjection.h"
#include "core/raster/Placement.h"
#include "core/store/RunFile.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

ListedRun pickRun(const std::string& file, const ListedRun& main, const std::string& name,
                  Monitor& monitor) {
    const std::optional<Workspace> workspace = readWorkspace(file, main, monitor);
    if (!workspace)
        throw Error(file +
                    " holds one run and no workspace. Leave out the choice of a run ⟦option run⟧.");
    const std::vector<ListedRun>& runs = workspace->runs;
    auto found = std::ranges::find(runs, name, &ListedRun::name);
    if (found == runs.end()) {
        found = std::ranges::find(runs, name,
                                  [](const ListedRun& run) { return std::to_string(run.number); });
    }
    if (found != runs.end())
        return *found;
    std::vector<std::string> names(runs.size());
    std::ranges::transform(runs, names.begin(),
                           [](const ListedRun& run) { return '\'' + run.name + '\''; });
    throw Error(file + " has no run '" + name + "'. It has " + formatList(names, 30) + '.');
}

std::span<const std::int64_t> within(std::span<const std::int64_t> ascending, RowRange range) {
    return {std::ranges::lower_bound(ascending, range.first),
            std::ranges::lower_bound(ascending, range.end)};
}

} // namespace

Result readResult(const std::string& runFile, Monitor& monitor, const std::string& name) {
    ListedRun saved = asListed(readRunFile(runFile, monitor));
    if (!name.empty())
        saved = pickRun(runFile, saved, name, monitor);
    Result result{.info = *saved.dataset,
                  .run = saved.run,
                  .shown = {},
                  .cloud = saved.preview,
                  .details = saved.details,
                  .names = saved.names};
    lookBeside(runFile, result.info.source);
    if (saved.shownIteration == saved.run->last.iteration)
        result.shown = saved.run->last;
    else
        seek(result.shown, saved.run->history, saved.shownIteration);
    return result;
}

std::vector<std::string> readOwnAnnotation(Result& result, const std::string& runFile,
                                           Monitor& monitor) {
    Workspace workspace{{{.dataset = std::make_shared<const DatasetInfo>(result.info),
                          .run = result.run,
                          .shownIteration = result.shown.iteration,
                          .names = result.names}}};
    std::vector<std::string> warnings;
    try {
        // The result may be another of its runs than the one at the root.
        if (holdsWorkspace(runFile))
            workspace = readWorkspace(runFile, asListed(readRunFile(runFile, monitor)), monitor)
                            .value_or(workspace);
    } catch (const Error& error) {
        warnings.emplace_back(error.what());
    }
    const auto found = findAnnotation(annotationsOf(workspace), result.info.source);
    result.annotation = found && !found->groups.empty() ? found : nullptr;
    return warnings;
}

void readSourceAs(Result& result, const ReadOptions& given, const Monitor& monitor) {
    readSourceAs(result.info, given, monitor);
    result.details = decodedAs(given, result.details);
}

void warnIfUnlikeModel(Run& labelled, const Result& model) {
    // With fewer rows a cluster, centroids follow their own rows too closely to judge by.
    constexpr std::int64_t leastRowsPerCluster = 4;
    constexpr double farAway = 4;
    const double usual =
        model.run->history.step(model.shown.iteration).inertia / double(model.info.rows());
    // A weighted inertia says nothing of a usual row.
    if (usual <= 0 || !model.info.recipe.weights.empty() ||
        model.info.rows() < leastRowsPerCluster * model.shown.k())
        return;
    const double ratio =
        std::sqrt(labelled.inertia() / double(labelled.last.labels.size()) / usual);
    if (ratio >= farAway) {
        labelled.warnings.push_back(
            "These rows lie " + formatCount(std::llround(std::min(ratio, 1e18))) +
            " times as far from their centroids as the saved run's rows did, so their labels may "
            "mean little. Check that they are in the same units as " +
            model.info.source.title() + ".");
    }
}

PointCloud projectFeed(RowFeed& feed, const DatasetInfo& info, std::int64_t maxPoints,
                       Communicator& ranks, Monitor& monitor) {
    monitor.report(Phase::Projecting, 0);
    const RowRange own = ranks.ownShare(feed.rows());
    const int columns = feed.columns();
    PointCloud cloud;
    {
        const std::vector<std::int64_t> sample = projectionSample(feed.rows(), columns);
        const std::vector<double> joined =
            ranks.join(feed.copyRows(within(sample, own), monitor).toDoubles());
        const HostMatrix values({joined.data(), std::ssize(sample), columns}, info.centroidType());
        cloud.projection = fitProjection(info, values, monitor);
    }

    requireMemory(20.0 * double(std::min(maxPoints, feed.rows())), "Projecting the rows");
    cloud.rows = sampleRows(feed.rows(), maxPoints);
    const std::span chosen = within(cloud.rows, own);
    for (std::int64_t done = 0; done < std::ssize(chosen); done += feed.blockRows()) {
        monitor.report(Phase::Projecting, double(done) / double(chosen.size()));
        const std::int64_t count = std::min(feed.blockRows(), std::ssize(chosen) - done);
        const HostMatrix values = feed.copyRows(chosen.subspan(done, count), monitor);
        Monitor quiet(&monitor);
        const PointCloud part = projectRows(values, cloud.projection, count, quiet);
        cloud.coordinates.insert(cloud.coordinates.end(), part.coordinates.begin(),
                                 part.coordinates.end());
    }
    cloud.coordinates = ranks.join(std::move(cloud.coordinates), Communicator::To::First);
    if (std::ssize(cloud.rows) == feed.rows())
        cloud.rows.clear();
    return cloud;
}

std::vector<double> feedDistances(RowFeed& feed, const Snapshot& shown, Communicator& ranks,
                                  Monitor& monitor) {
    const RowRange own = ranks.ownShare(feed.rows());
    requireMemory(double(own.size()) * sizeof(double), "Measuring the rows' distances");
    std::vector<double> distances;
    distances.reserve(own.size());
    feed.forEachBlock(own, feed.blockRows(), monitor, [&](std::int64_t first, const Matrix& rows) {
        monitor.report(Phase::Preparing, double(first - own.first) / double(own.size()));
        Monitor quiet(&monitor);
        const std::vector<double> part = rowDistances(
            rows, std::span(shown.labels).subspan(first, rows.rows), shown.centroids, quiet);
        distances.insert(distances.end(), part.begin(), part.end());
    });
    return ranks.join(std::move(distances), Communicator::To::First);
}

} // namespace lloydscope
