#include "app/python/module/Rows.h"

#include "core/cuda/runtime/GpuStatus.h"
#include "core/export/SourceMarkers.h"
#include "core/matrix/Quality.h"
#include "core/neighbours/Graph.h"
#include "core/pipeline/Pipeline.h"
#include "core/pipeline/PreparedData.h"
#include "core/pipeline/engines/GpuAccelerator.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/Preview.h"
#include "core/raster/Placement.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

#include <cmath>
#include <numeric>

namespace lloydscope::python {
namespace {

using namespace nb::literals;

Recipe recipeFrom(const Settings& settings) {
    Recipe recipe;
    for (const auto& [name, value] : settings) {
        const auto part = std::ranges::find(recipeTable(), name, &RecipePart::name);
        if (part == recipeTable().end())
            throw Error("A recipe has no part '" + name + "'.");
        recipe.*part->member = value;
    }
    return recipe;
}

Settings settingsOf(const Recipe& recipe) {
    Settings settings;
    for (const RecipePart& part : recipeTable()) {
        if (recipe.*part.member != Recipe().*part.member)
            settings[part.name] = recipe.*part.member;
    }
    return settings;
}

/// `weights` names one of the source's annotations, or is empty.
Rows rowsAsTheyAre(const std::shared_ptr<const Source>& source, const std::string& weights) {
    const auto dataset = std::make_shared<Dataset>();
    dataset->info = unprepared(source->info, source->matrix.type == ElementType::Float64);
    dataset->info.recipe.weights = weights;
    Rows rows{source, dataset, source->matrix};
    if (!weights.empty()) {
        const std::vector<AnnotationInfo>& all = source->info.annotations;
        const std::vector<double>& numbers =
            source->annotations
                .at(std::ranges::find(all, weights, &AnnotationInfo::name) - all.begin())
                .numbers;
        rows.weights = std::make_shared<std::vector<float>>(numbers.begin(), numbers.end());
        rows.matrix.weights = rows.weights->data();
    }
    return rows;
}

/// With `suggests`, the recipe is completed as on the command line.
Rows prepareRows(const std::shared_ptr<const Source>& source, const Settings& settings,
                 bool suggests, const DatasetInfo* model, const Settings& machine,
                 nb::handle progress) {
    const Recipe given = recipeFrom(settings);
    const Options options = optionsFrom(machine);
    return compute(progress, [&](Monitor& monitor) {
        const std::unique_ptr<RowSource> opened = source->open(monitor);
        if (suggests && !source->info.file.empty())
            requireOriented(*opened, given);
        opened->accelerator = acceleratorFor(options);
        const Suggestion suggestion =
            suggests ? suggestRecipe(*opened, given, monitor) : Suggestion{given};
        const auto dataset = std::make_shared<const Dataset>(
            prepareInMemory(*opened, suggestion.recipe, model, openSource, monitor));
        return Rows{source, dataset, dataset->matrix};
    });
}

std::vector<double> roots(const Buffer<double>& squares) {
    std::vector<double> distances(squares.size());
    std::ranges::transform(squares, distances.begin(),
                           [](double square) { return std::sqrt(square); });
    return distances;
}

nb::tuple searchNeighbours(const Rows& rows, const Rows* queries, int count,
                           const Settings& machine, nb::handle progress) {
    const Options options = optionsFrom(machine);
    Neighbours found = compute(progress, [&](Monitor& monitor) {
        const Fetched own(rows.matrix);
        const Fetched asked(queries != nullptr ? queries->matrix : Matrix());
        if (queries != nullptr && (asked.matrix().columns != rows.matrix.columns ||
                                   pointType(asked.matrix().type) != pointType(rows.matrix.type)))
            throw Error(
                "The queries must have the rows' columns, and be float64 only if those are.");
        return findNeighbours(own.matrix(), queries != nullptr ? &asked.matrix() : nullptr, count,
                              options, monitor, acceleratorFor(options).get());
    });
    return nb::make_tuple(arrayOf(std::move(found.rows), count),
                          arrayOf(roots(found.squares), count));
}

/// The neighbours that a map is made of, and their graph as the arrays of a sparse matrix.
nb::tuple makeGraph(const Rows& rows, int count, const Settings& machine, nb::handle progress) {
    const Options options = optionsFrom(machine);
    Neighbours near;
    Graph graph = compute(progress, [&](Monitor& monitor) {
        near = findGraphNeighbours(Fetched(rows.matrix).matrix(), nullptr, count, monitor,
                                   acceleratorFor(options).get());
        return Graph(near, monitor);
    });
    std::vector<std::int32_t> ends(graph.edges.size());
    std::vector<float> weights(graph.edges.size());
    std::ranges::transform(graph.edges, ends.begin(), &Graph::Edge::row);
    std::ranges::transform(graph.edges, weights.begin(), &Graph::Edge::weight);
    return nb::make_tuple(arrayOf(std::move(near.rows), count), arrayOf(roots(near.squares), count),
                          nb::make_tuple(arrayOf(std::move(weights)), arrayOf(std::move(ends)),
                                         arrayOf(std::move(graph.starts))));
}

nb::tuple layOutMap(const Rows& rows, int neighbours, double minDistance, int dimensions,
                    std::uint64_t seed, const Settings& machine, nb::handle progress) {
    const MapOptions wanted{neighbours, minDistance, dimensions, seed};
    validate(wanted);
    const Options options = optionsFrom(machine);
    RowMap map = compute(progress, [&](Monitor& monitor) {
        const Fetched own(rows.matrix);
        return makeMap(own.matrix(), rows.project(own.matrix(), monitor), wanted, monitor, {},
                       mostLaidOutRows, acceleratorFor(options).get());
    });
    return nb::make_tuple(arrayOf(std::move(map.coordinates), dimensions), map.note);
}

/// The points' matrix rows and coordinates, the axes' names, and the projection as its centre, axes
/// and origin.
nb::tuple projectSample(const Rows& rows, std::int64_t most) {
    PointCloud cloud = compute(nb::none(), [&](Monitor& monitor) {
        const Fetched own(rows.matrix);
        return projectRows(own.matrix(), rows.project(own.matrix(), monitor), most, monitor);
    });
    std::vector<std::int64_t> taken(cloud.size());
    for (std::int64_t point = 0; point < cloud.size(); ++point)
        taken[point] = cloud.row(point);
    const Projection& projection = cloud.projection;
    return nb::make_tuple(arrayOf(std::move(taken)), arrayOf(std::move(cloud.coordinates), 3),
                          projection.axisNames, arrayOf(projection.centre),
                          arrayOf(projection.axes, projection.centre.size()), projection.origin);
}

nb::dict testColumns(const Rows& rows, const HostVector<std::int32_t>& labels, int k, bool isWelch,
                     std::optional<int> against, nb::handle progress) {
    const std::span groups(labels.data(), labels.size());
    if (std::ssize(groups) != rows.matrix.rows ||
        std::ranges::any_of(groups, [k](int group) { return group < 0 || group >= k; }))
        throw Error("There must be a label for each row, from 0 on.");
    using enum MarkerOptions::Test;
    const MarkerTable table = compute(progress, [&](Monitor& monitor) {
        // Sparse rows that are held are a copy.
        if (!rows.dataset->sourceRows)
            rows.requireUnchanged(monitor);
        return findMarkers(*rows.reopen(monitor), rows.info(), RowSteps(rows.info()), groups, k,
                           {isWelch ? Welch : Wilcoxon, against}, monitor);
    });
    nb::dict columns;
    const auto add = [&](const char* name, const auto& figure) {
        std::vector<decltype(figure(0, 0))> values;
        for (int group = 0; group < k; ++group) {
            for (const std::int32_t column : table.groups[group].ranking)
                values.push_back(figure(group, column));
        }
        columns[name] = arrayOf(std::move(values));
    };
    const auto addMember = [&](const char* name, auto member) {
        add(name,
            [&](int group, int column) { return table.groups[group].byColumn[column].*member; });
    };
    add("cluster", [](int group, int) { return group; });
    add("column", [](int, int column) { return column; });
    addMember("score", &Marker::score);
    addMember("log2_fold_change", &Marker::log2FoldChange);
    addMember("share", &Marker::share);
    addMember("share_of_others", &Marker::shareOfOthers);
    addMember("p", &Marker::p);
    addMember("adjusted_p", &Marker::adjustedP);
    return columns;
}

/// What prepares new rows as these were, for pickle.
using ModelState = std::tuple<Settings, int, std::vector<std::string>, std::vector<std::int32_t>,
                              std::vector<double>,
                              std::vector<std::tuple<std::string, decltype(FittedStep::arrays)>>,
                              std::vector<double>, std::vector<std::int32_t>, bool>;

ModelState stateOf(const DatasetInfo& info) {
    std::tuple_element_t<5, ModelState> steps;
    for (const FittedStep& step : info.preparation.steps)
        steps.emplace_back(step.name, step.arrays);
    return {settingsOf(info.recipe),
            info.source.columns,
            info.source.columnNames,
            info.preparation.columns,
            info.preparation.fill,
            steps,
            info.shift,
            info.integerColumns,
            info.isFloat64};
}

void restore(DatasetInfo& target, const ModelState& state) {
    const auto& [recipe, width, names, columns, fill, steps, shift, integers, isFloat64] = state;
    DatasetInfo info;
    info.recipe = recipeFrom(recipe);
    info.source.dataset = "the rows of the fit";
    info.source.columns = width;
    info.source.columnNames = names;
    info.preparation = {columns, fill, {}};
    for (const auto& [name, arrays] : steps)
        info.preparation.steps.push_back({name, arrays});
    info.shift = shift;
    info.integerColumns = integers;
    info.isFloat64 = isFloat64;
    new (&target) DatasetInfo(std::move(info));
}

/// Those that the last step to choose any has left.
std::vector<std::int32_t> keptColumns(const DatasetInfo& info) {
    prepare::Stage stage(info);
    for (const FittedStep& step : info.preparation.steps) {
        if (prepare::specOf(step).kind == prepare::StepSpec::Kind::Pca)
            break;
        prepare::makeStep(step, stage);
    }
    return stage.columns;
}

} // namespace

DatasetInfo unprepared(const SourceInfo& source, bool isFloat64) {
    DatasetInfo info;
    info.source = source;
    info.preparation.columns.resize(source.columns);
    std::iota(info.preparation.columns.begin(), info.preparation.columns.end(), 0);
    info.shift.resize(source.columns);
    info.isFloat64 = isFloat64;
    return info;
}

bool Rows::isBrief(const Options& options) const {
    return matrix.location == Location::Host && options.engine != EngineKind::Cuda &&
           !options.refine &&
           double(matrix.rows) * (matrix.columns + 8) * (options.k + 8.0) * options.restarts <= 2e6;
}

void Rows::onEngine(Options options,
                    const std::function<void(const Matrix&, const Options&)>& work) const {
    options = underRecipe(options, info().recipe);
    if (isBrief(options) && options.engine == EngineKind::Auto)
        options.engine = EngineKind::Cpu;
    if (matrix.location == Location::Device && matrix.type != ElementType::Float64 &&
        mayUseGpu(options)) {
        const std::optional<int> device = cuda::awaitOwner(matrix.values);
        if (!device)
            throw Error("The rows lie on a GPU that cannot be used. " + gpuStatus().reason);
        options.devices = {*device};
        work(matrix, options);
        return;
    }
    work(Fetched(matrix).matrix(), options);
}

Projection Rows::project(const Matrix& onHost, Monitor& monitor) const {
    return fitProjection(info(), onHost.copyRows(projectionSample(onHost.rows, onHost.columns)),
                         monitor);
}

void Rows::requireUnchanged(Monitor& monitor) const {
    if (!isPrepared() || (!source->info.file.empty() && isUntouchedSinceLaunch(info().source)))
        return;
    if (repeatDataset(*reopen(monitor), info(), monitor).info.contentHash != info().contentHash)
        throw Error("The rows have changed since the run. Cluster them again.");
}

std::unique_ptr<RowSource> Rows::reopen(const Monitor& monitor) const {
    std::unique_ptr<RowSource> opened = source->open(monitor);
    if (info().source.keepsFill)
        opened->keepFill();
    opened->held = dataset->sourceRows;
    opened->accelerator = isPrepared() ? dataset->accelerator : acceleratorFor({});
    return opened;
}

void bindRows(nb::module_& module) {
    nb::class_<DatasetInfo>(module, "Model")
        .def("__getstate__", stateOf)
        .def("__setstate__", restore);
    nb::class_<Rows>(module, "Rows")
        .def_static("as_they_are", rowsAsTheyAre)
        .def_static("prepared", prepareRows, "source"_a, "recipe"_a, "suggests"_a, "model"_a.none(),
                    "machine"_a, "progress"_a.none())
        .def_prop_ro(
            "shape",
            [](const Rows& rows) { return std::tuple(rows.matrix.rows, rows.matrix.columns); })
        .def_prop_ro("source_shape",
                     [](const Rows& rows) {
                         return std::tuple(rows.info().source.rows, rows.info().source.columns);
                     })
        .def_prop_ro("recipe", [](const Rows& rows) { return settingsOf(rows.info().recipe); })
        .def_prop_ro("warnings",
                     [](const Rows& rows) { return withKeywords(rows.info().warnings); })
        .def("model", [](const Rows& rows) { return rows.info(); })
        .def("left_out", [](const Rows& rows) { return arrayOf(rows.info().rowsLeftOut); })
        .def("shift", [](const Rows& rows) { return arrayOf(rows.info().shift); })
        .def("kept_columns", [](const Rows& rows) { return arrayOf(keptColumns(rows.info())); })
        .def("column_names",
             [](const Rows& rows) {
                 const SourceInfo& source = rows.info().source;
                 return source.columnNames.empty() ? source.columnNames : uniqueGeneNames(source);
             })
        .def("values",
             [](const Rows& rows, std::int64_t first, std::int64_t count) {
                 if (first < 0 || count < 1 || count > rows.matrix.rows - first)
                     throw nb::index_error();
                 return arrayOfMatrix(compute(
                     nb::none(),
                     [&](Monitor&) {
                         return HostMatrix(Fetched(rows.matrix.slice(first, count)).matrix(),
                                           pointType(rows.matrix.type));
                     },
                     rows.matrix.location == Location::Host));
             })
        .def("neighbours", searchNeighbours, "queries"_a.none(), "count"_a, "machine"_a,
             "progress"_a.none())
        .def("graph", makeGraph, "count"_a, "machine"_a, "progress"_a.none())
        .def("map", layOutMap, "neighbours"_a, "min_distance"_a, "dimensions"_a, "seed"_a,
             "machine"_a, "progress"_a.none())
        .def("project", projectSample)
        .def("markers", testColumns, "labels"_a, "k"_a, "is_welch"_a, "against"_a.none(),
             "progress"_a.none());
}

} // namespace lloydscope::python
