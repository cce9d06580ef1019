#include "app/python/module/Rows.h"

#include "core/cuda/runtime/GpuStatus.h"
#include "core/export/Export.h"
#include "core/pipeline/PreparedData.h"
#include "core/pipeline/engines/Cluster.h"
#include "core/pipeline/engines/ClusterBatch.h"
#include "core/pipeline/engines/GpuAccelerator.h"
#include "core/prepare/LoadDataset.h"
#include "core/sources/Sources.h"

#include <nanobind/stl/tuple.h>

namespace lloydscope::python {
namespace {

using namespace nb::literals;
using SharedRun = std::shared_ptr<Run>;

std::span<const double> spanOf(const std::optional<HostVector<double>>& values) {
    return values ? std::span(values->data(), values->size()) : std::span<const double>();
}

SharedRun clusterRows(const Rows& rows, const Settings& settings,
                      const std::optional<HostVector<double>>& seeds, double leastShift,
                      nb::handle progress) {
    Options wanted = optionsFrom(settings);
    wanted.leastShift = leastShift;
    const auto run = std::make_shared<Run>();
    const auto work = [&](Monitor& monitor) {
        rows.onEngine(wanted, [&](const Matrix& matrix, const Options& options) {
            *run = cluster(matrix, options, monitor, spanOf(seeds));
        });
        if (rows.isPrepared())
            warnOfTotals(*run, *rows.dataset);
    };
    perform(progress, work, rows.isBrief(wanted));
    // A run file has no place for that rule, so it gets the limit that ends the run in the same
    // way.
    if (leastShift >= 0 && wanted.restarts == 1 && !wanted.refine)
        run->options.maxIterations = run->iterations();
    return run;
}

SharedRun assignTo(const Rows& rows, const HostVector<double>& centroids, const Settings& machine) {
    Options wanted = optionsFrom(machine);
    wanted.k = int(centroids.size() / rows.matrix.columns);
    wanted.history = false;
    const auto run = std::make_shared<Run>();
    const auto work = [&](Monitor& monitor) {
        rows.onEngine(wanted, [&](const Matrix& matrix, const Options& options) {
            *run = assignRows(matrix, {centroids.data(), centroids.size()}, options, monitor);
        });
    };
    perform(nb::none(), work, rows.isBrief(wanted));
    return run;
}

/// The mean of the columns' variances, whatever the weights.
double meanVariance(const Rows& rows, const Settings& machine) {
    Options wanted{.k = 1, .init = Init::First, .maxIterations = 2, .history = false};
    wanted.takeMachineFrom(optionsFrom(machine));
    double inertia = 0;
    const auto work = [&](Monitor& monitor) {
        rows.onEngine(wanted, [&](Matrix matrix, Options options) {
            matrix.weights = nullptr;
            options.spherical = false;
            inertia = cluster(matrix, options, monitor).inertia();
        });
    };
    perform(nb::none(), work, rows.isBrief(wanted));
    return inertia / double(rows.matrix.size());
}

nb::dict sweepRows(const Rows& rows, const std::vector<int>& ks, const Settings& settings,
                   nb::handle progress) {
    Options wanted = optionsFrom(settings);
    wanted.k = ks.empty() ? 0 : ks.back();
    Sweep swept;
    perform(progress, [&](Monitor& monitor) {
        rows.onEngine(wanted, [&](const Matrix& matrix, const Options& options) {
            swept = sweep(matrix, ks, options, monitor);
        });
    });
    nb::dict parts;
    const auto add = [&](const char* name, double SweepPoint::* score) {
        std::vector<double> values(swept.points.size());
        std::ranges::transform(swept.points, values.begin(), score);
        parts[name] = arrayOf(std::move(values));
    };
    parts["k"] = arrayOf(ks);
    add("inertia", &SweepPoint::inertia);
    add("silhouette", &SweepPoint::silhouette);
    add("stability", &SweepPoint::stability);
    add("separation", &SweepPoint::separation);
    add("calinski_harabasz", &SweepPoint::calinskiHarabasz);
    parts["suggested_k"] = swept.suggestedK();
    parts["fine_k"] = swept.fineK();
    parts["warnings"] = withKeywords(swept.warnings);
    return parts;
}

/// The labels, centroids, inertia and iterations, where the rows lie.
nb::tuple clusterProblems(const AnyArray& values, const HostVector<std::int64_t>& starts,
                          const std::optional<AnyArray>& seeds, const Settings& settings,
                          nb::handle progress) {
    Options options = optionsFrom(settings);
    const ProblemBatch batch{
        matrixOf(values), {starts.data(), starts.size()}, seeds ? matrixOf(*seeds) : Matrix()};
    const bool isOnGpu = batch.rows.location == Location::Device;
    if (batch.seeds.location == Location::Device && !isOnGpu)
        throw Error("The given centroids lie on a GPU, and the rows do not.");
    const auto work = [&](Monitor& monitor) {
        if (isOnGpu)
            options.devices = {cuda::awaitOwner(batch.rows.values).value_or(values.device_id())};
        return clusterBatch(batch, options, monitor);
    };
    const BatchResults results = compute(progress, work, Rows{{}, {}, batch.rows}.isBrief(options));
    const std::size_t problems = starts.size() - 1;
    const auto view = [&](const void* first, const std::vector<std::size_t>& shape,
                          nb::dlpack::dtype type) {
        return viewOf(first, shape, type, results.memory, isOnGpu ? values.device_id() : -1);
    };
    return nb::make_tuple(
        view(results.labels, {std::size_t(batch.rows.rows)}, nb::dtype<std::int32_t>()),
        view(results.centroids, {problems, std::size_t(options.k), std::size_t(batch.rows.columns)},
             dtypeOf(pointType(batch.rows.type))),
        view(results.inertia, {problems}, nb::dtype<double>()),
        view(results.iterations, {problems}, nb::dtype<std::int32_t>()));
}

/// The labels and the centroids of an iteration.
nb::tuple snapshotAt(const Run& run, int iteration) {
    if (iteration < 1 || iteration > run.iterations())
        throw nb::index_error("The run has no such iteration.");
    if (iteration < run.iterations() && !run.history.canStep())
        throw Error("The run has recorded no history ⟦option history⟧.");
    Snapshot snapshot;
    if (iteration == run.iterations()) {
        snapshot = run.last;
    } else {
        const nb::gil_scoped_release released;
        seek(snapshot, run.history, iteration);
    }
    return nb::make_tuple(arrayOf(std::move(snapshot.labels)),
                          arrayOfMatrix(std::move(snapshot.centroids)));
}

template <typename Figure>
nb::object curveOf(const Run& run, Figure IterationSummary::* figure) {
    std::vector<Figure> values(run.iterations());
    for (int iteration = 1; iteration <= run.iterations(); ++iteration)
        values[iteration - 1] = run.history.step(iteration).*figure;
    return arrayOf(std::move(values));
}

/// A run file must find its rows again. If `request` is for one and they are an array's, this
/// writes them to the `rowsFile`, and returns true.
bool writeRows(const Rows& rows, const SharedRun& run, ExportRequest request,
               const std::string& rowsFile, Monitor& monitor) {
    if (!rows.source->info.file.empty())
        return false;
    const SourceInfo& source = rows.info().source;
    checkExport(request, source, {}, monitor);
    rows.requireUnchanged(monitor);
    if (!formatOf(request, source).holdsRun)
        return false;
    Result whole{
        .info = unprepared(source, false), .run = run, .shown = run->last, .dataset = rows.dataset};
    whole.shown.labels.assign(source.rows, 0);
    whole.open = [&](const SourceAddress&, const Monitor& watcher) {
        return rows.source->open(watcher);
    };
    if (stampOf(request.file))
        request.rules.earlierFiles.push_back(request.file);
    request.rules.force = false;
    exportResult({.file = rowsFile,
                  .format = "rows",
                  .selection = std::make_shared<const RowMask>(RowMask::all(source.rows)),
                  .rules = request.rules},
                 whole, monitor);
    return true;
}

/// `rowsFile` is that of writeRows(), or empty. Returns the warnings.
std::vector<std::string> writeRun(const Rows& rows, const SharedRun& run,
                                  const ExportRequest& request, const std::string& rowsFile,
                                  Monitor& monitor) {
    Result result{.info = rows.info(), .run = run, .shown = run->last, .dataset = rows.dataset};
    if (!rows.source->info.file.empty())
        return withKeywords(exportResult(request, result, monitor));
    result.open = [&](const SourceAddress&, const Monitor& watcher) {
        return rows.source->open(watcher);
    };
    if (!rowsFile.empty()) {
        result.open = openSource;
        result.info.source = openSource({rowsFile, "/values"}, monitor)->info();
    }
    result.dataset = std::make_shared<const Dataset>(
        repeatDataset(*result.open(result.info.source, monitor), result.info, monitor));
    result.info = result.dataset->info;
    return withKeywords(exportResult(request, result, monitor));
}

/// One of those two, with plain arguments.
template <auto Write>
auto writeWith(const Rows& rows, const SharedRun& run, const std::string& file,
               const std::string& format, const std::string& rowsFile, bool force,
               nb::handle progress) {
    const ExportRequest request{
        .file = file, .format = format, .rules = {.inputs = rows.source->origins, .force = force}};
    return compute(progress,
                   [&](Monitor& monitor) { return Write(rows, run, request, rowsFile, monitor); });
}

} // namespace

void bindRuns(nb::module_& module) {
    nb::class_<Run>(module, "Run")
        .def_prop_ro("iterations", &Run::iterations)
        .def_prop_ro("inertia", &Run::inertia)
        .def_ro("engine", &Run::engine)
        .def_prop_ro("stop_reason",
                     [](const Run& run) { return std::string(stopReasonName(run.stopReason)); })
        .def_prop_ro("warnings", [](const Run& run) { return withKeywords(run.warnings); })
        .def("counts", [](const Run& run) { return arrayOf(run.last.counts); })
        .def("inertias", [](const Run& run) { return curveOf(run, &IterationSummary::inertia); })
        .def("reassignments",
             [](const Run& run) { return curveOf(run, &IterationSummary::reassignments); })
        .def("at", snapshotAt)
        .def("colours", [](const Run& run) {
            const Palette palette = Palette::apart(run.last.centroids, Monitor());
            std::vector<Rgb> colours(run.last.k());
            for (int cluster = 0; cluster < run.last.k(); ++cluster)
                colours[cluster] = palette.of(cluster) & 0xffffff;
            return colours;
        });
    module.def("cluster", clusterRows, "rows"_a, "options"_a, "seeds"_a.none(), "least_shift"_a,
               "progress"_a.none());
    module.def("assign", assignTo);
    module.def("mean_variance", meanVariance);
    module.def("sweep", sweepRows, "rows"_a, "ks"_a, "options"_a, "progress"_a.none());
    module.def("cluster_batch", clusterProblems, "rows"_a, "starts"_a, "seeds"_a.none(),
               "options"_a, "progress"_a.none());
    module.def("write_rows", writeWith<writeRows>, "rows"_a, "run"_a, "file"_a, "format"_a,
               "rows_file"_a, "force"_a, "progress"_a.none());
    module.def("write", writeWith<writeRun>, "rows"_a, "run"_a, "file"_a, "format"_a, "rows_file"_a,
               "force"_a, "progress"_a.none());
}

} // namespace lloydscope::python
