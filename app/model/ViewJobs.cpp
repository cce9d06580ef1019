#include "app/model/ViewJobs.h"

#include "core/analysis/Statistics.h"
#include "core/base/Memory.h"
#include "core/export/SourceMarkers.h"
#include "core/matrix/Quality.h"
#include "core/pipeline/ChosenRows.h"
#include "core/pipeline/engines/Cluster.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/SteppedValues.h"
#include "core/sources/WholeAnnotation.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lloydscope {
namespace {

FieldValues fetch(const DatasetOrigin& origin, const std::vector<RowField>& fields,
                  const FieldValues& known, const Moment& moment, Monitor& monitor) {
    FieldValues values;
    std::unique_ptr<RowSource> source;
    for (const RowField field : fields) {
        monitor.throwIfCancelled();
        if (known.contains(field) && !field.isOfRun())
            values.emplace(field, known.at(field));
        if (values.contains(field))
            continue;
        if (!source && field.isOfSource())
            source = origin.reopen(monitor);
        values.emplace(field, std::make_shared<const Annotation>(readField(
                                  origin.dataset(), source.get(), moment, field, monitor)));
    }
    return values;
}

std::vector<NamedValues> named(const SourceInfo& source, const std::vector<RowField>& axes,
                               const FieldValues& values) {
    std::vector<NamedValues> all;
    all.reserve(axes.size());
    for (const RowField axis : axes)
        all.push_back({fieldName(source, axis), values.at(axis)});
    return all;
}

/// None where the column has the source's values.
std::optional<Annotation> readAfterSteps(const DatasetOrigin& origin, RowField field,
                                         Monitor& monitor) {
    RowSteps steps = field.kind == RowField::Kind::Column ? origin.rowSteps() : RowSteps();
    if (steps.names().empty())
        return std::nullopt;
    const DatasetInfo& info = origin.dataset().info;
    requireMemory(double(info.rows()) * sizeof(double),
                  "Reading '" + fieldName(origin.source(), field) + "'");
    const std::unique_ptr<RowSource> source = origin.reopen(monitor);
    SteppedValues stepped(*source, info, std::move(steps));
    Annotation values;
    values.numbers = stepped.column(field.index, monitor);
    if (std::ranges::binary_search(stepped.steps().exempt(), field.index))
        return std::nullopt;
    return values;
}

constexpr int listedRows = 12;

std::vector<ListedRow> listed(const std::vector<Neighbour>& found, const DatasetOrigin& origin,
                              const Snapshot& shown, const Monitor& monitor) {
    std::vector<std::int64_t> rows(found.size());
    std::ranges::transform(found, rows.begin(), &Neighbour::index);
    const std::ptrdiff_t pixels = origin.imageShape() ? origin.source().columns : 0;
    const std::vector values = pixels > 0 ? origin.readRows(rows, monitor) : std::vector<double>();
    std::vector<ListedRow> list;
    for (auto first = values.begin(); const auto& [row, distance] : found) {
        list.push_back({row,
                        shown.labels.empty() ? -1 : shown.labels[row],
                        distance,
                        {first, first + pixels}});
        first += pixels;
    }
    return list;
}

Comparison::Side sideOf(const KeptRun& run, const Monitor& monitor) {
    const Moment moment = run.moment();
    return {run.name, run.finished.names, run.finished.palette, moment, moment.snapshot(monitor)};
}

Labelling labellingOf(const Comparison::Side& side, const DatasetInfo& dataset) {
    return labellingOf(dataset, side.snapshot->labels, side.snapshot->k(), {});
}

/// With their names, unless neither the run nor its source has those any more.
RowList rowsOfRun(const KeptRun& run, const Monitor& monitor) {
    const DatasetInfo& info = run.data->info;
    RowList stored = rowsOf(info, run.finished.details.get(), info.source.title());
    try {
        return stored.names.empty() ? rowsOf(*reopenSource(info, openRows, monitor), monitor)
                                    : stored;
    } catch (const SourceLost&) {
        return stored;
    }
}

/// As a run of one iteration on `dataset`, with labels alone.
void carryOver(Comparison::Side& side, const Labelling& labelling, const DatasetInfo& dataset) {
    side.moment = momentOf(labelsOfMatrix(labelling, dataset), labelling.groups);
    side.snapshot = side.moment.last();
}

void tabulate(Comparison& comparison, const Labelling& second, const DatasetInfo& dataset,
              const Monitor& monitor) {
    const Comparison::Side& first = comparison.first;
    comparison.table = crossTabulate(labellingOf(first, dataset), second, monitor);
    comparison.second.palette = first.palette.matched(comparison.table.partners, first.moment.k());
    if (!comparison.sharesMatrix)
        carryOver(comparison.second, second, dataset);
}

Comparison compareWithLabelling(const KeptRun& first, const std::string& title,
                                const Labelling& second, const Monitor& monitor) {
    Comparison comparison{.first = sideOf(first, monitor),
                          .second = {title, second.names, {}, {}, {}},
                          .table = {},
                          .isWithAnnotation = true};
    tabulate(comparison, second, first.data->info, monitor);
    return comparison;
}

} // namespace

Renderer::Renderer(Scheduler& scheduler, QObject* parent, const Lane::OnFailure& onFailure)
    : QObject(parent),
      m_painter(scheduler, this, onFailure),
      m_tracer(scheduler, this, onFailure) {}

void Renderer::draw(const RenderRequest& request) {
    if (std::exchange(m_view, request.view) != request.view)
        m_painter.abandon();
    m_painter.queue([this, request, raster = m_raster](Job& job) -> Delivery {
        return [this, rendering = std::make_shared<const Rendering>(
                          raster->draw(request, job.monitor()))] { emit drawn(rendering); };
    });
}

void Renderer::abandonDrawing(bool forGood) {
    m_painter.abandon();
    if (forGood) {
        m_raster = std::make_shared<Raster>();
        m_view = {};
    }
}

void Renderer::trace(const std::shared_ptr<const Placement>& placement, const Moment& moment) {
    const bool isNew = placement != m_placement || !moment.isSameRun(m_moment);
    m_placement = placement;
    m_moment = moment;
    if (isNew) {
        m_tracer.abandon();
        m_paths = CentroidPaths(placement);
        emit traced(m_paths);
    }
    if (!m_tracer.isBusy())
        traceOn();
}

void Renderer::traceOn() {
    constexpr double littleWork = 3e6;
    const double work = m_paths.workToExtend(m_moment);
    if (work == 0)
        return;
    if (work <= littleWork) {
        m_paths.extend(m_moment, Monitor());
        emit traced(m_paths);
        return;
    }
    m_tracer.start([this, paths = m_paths, moment = m_moment](Job& job) mutable -> Delivery {
        paths.extend(moment, job.monitor());
        return [this, paths] {
            m_paths = paths;
            emit traced(m_paths);
            traceOn();
        };
    });
}

Moment momentAt(const Moment& run, int position, const Dataset* dataset, Monitor& monitor) {
    const int pass = run.passAt(position);
    if (pass == 0)
        return run.at(position);
    const Matrix& centroids = run.history().passCentroids(pass);
    Snapshot snapshot;
    if (dataset) {
        // Every engine gives the same labels, and the GPU may be at work, or another machine's.
        const Options options{.engine = EngineKind::Cpu, .history = false};
        snapshot = assignRows(dataset->matrix.view(), centroids.toDoubles(), options, monitor).last;
        snapshot.iteration = 0;
    } else {
        snapshot.centroids = HostMatrix(centroids);
    }
    return run.atPass(pass, std::make_shared<const Snapshot>(std::move(snapshot)));
}

Moment momentOf(std::vector<std::int32_t> labels, int groups) {
    Iteration step;
    step.kind = IterationKind::Start;
    step.k = groups;
    step.reassignments = std::ssize(labels);
    History history;
    history.append(std::move(step));
    std::vector<std::int64_t> counts(groups);
    for (const std::int32_t label : labels) {
        if (label >= 0)
            ++counts[label];
    }
    const auto snapshot =
        std::make_shared<const Snapshot>(Snapshot{1, std::move(labels), {}, std::move(counts)});
    return Moment().extended(std::move(history), snapshot).at(1);
}

PlacedRows placeInView(const ViewChoice& view, const DatasetOrigin& origin,
                       const FieldValues& known, const Moment& moment, Monitor& monitor) {
    if (view.kind == ViewChoice::Kind::Fields) {
        const FieldValues values = fetch(origin, view.axes, known, moment, monitor);
        return {std::make_shared<const Placement>(
                    placeRows(named(origin.source(), view.axes, values), false, monitor)),
                values};
    }
    if (view.kind == ViewChoice::Kind::Embedding) {
        const DatasetOrigin embedding = origin.withValuesOf(view.embedding, monitor);
        std::vector<RowField> axes(std::min(embedding.source().columns, 3));
        for (int column = 0; RowField& axis : axes)
            axis.index = column++;
        const FieldValues values = fetch(embedding, axes, {}, {}, monitor);
        const auto placement = std::make_shared<Placement>(
            placeRows(named(embedding.source(), axes, values), true, monitor));
        placement->scales.isMap = isNamedAsMap(view.embedding);
        return {placement};
    }
    const auto shown = moment.snapshot(monitor);
    const Projection projection =
        fitSeparation(origin.dataset(), shown->centroids, shown->counts, monitor);
    return {
        std::make_shared<const Placement>(placeRows(origin.sharedDataset(), projection, monitor))};
}

ColouredRows colourByField(RowField field, const DatasetOrigin& origin, const FieldValues& known,
                           const Moment& moment, Monitor& monitor) {
    const std::optional<Annotation> stepped = readAfterSteps(origin, field, monitor);
    const FieldValues values =
        stepped ? FieldValues() : fetch(origin, {field}, known, moment, monitor);
    Colouring colouring =
        colourRows(fieldName(origin.source(), field), stepped ? *stepped : *values.at(field),
                   field.kind == RowField::Kind::Annotation, monitor);
    colouring.steps = stepped ? origin.rowSteps().names() : "";
    colouring.isOfGene = field.kind == RowField::Kind::Column && isOfCells(origin.source());
    return {std::make_shared<const Colouring>(std::move(colouring)),
            field.isOfRun() ? FieldValues() : values};
}

ColouredRows colourByGroups(const OwnAnnotation& annotation, const DatasetInfo& dataset,
                            const Monitor& monitor) {
    Annotation values = annotation.values();
    dropRows(values.codes, dataset.rowsLeftOut);
    Colouring colouring = colourRows(annotation.name, values, false, monitor);
    for (const std::string& name : colouring.categories)
        colouring.colours.push_back(
            std::ranges::find(annotation.groups, name, &OwnAnnotation::Group::name)->colour);
    return {std::make_shared<const Colouring>(std::move(colouring))};
}

Annotation readTestedColumn(const DatasetOrigin& origin, int column, Monitor& monitor) {
    const RowField field{RowField::Kind::Column, column};
    std::optional<Annotation> stepped = readAfterSteps(origin, field, monitor);
    if (stepped)
        return std::move(*stepped);
    return *fetch(origin, {field}, {}, {}, monitor).at(field);
}

MarkerTable findMarkers(const DatasetOrigin& origin, const Snapshot& shown,
                        const MarkerOptions& options, Monitor& monitor) {
    const std::unique_ptr<RowSource> source = origin.reopen(monitor);
    return findMarkers(*source, origin.dataset().info, origin.rowSteps(), shown.labels, shown.k(),
                       options, monitor);
}

Grouping Grouping::around(int cluster, const Moment& moment, const DatasetOrigin& origin) {
    constexpr int mostSums = 1 << 20;
    const int most = std::max(1, mostSums / origin.source().columns);
    const int first = cluster / most * most;
    return {moment, first, std::min(first + most, moment.k())};
}

ClusterProfile GroupProfiles::of(int cluster, const Grouping& grouping) const {
    ClusterProfile profile = moments.profile(std::max(0, cluster - grouping.first));
    profile.cluster = cluster;
    profile.iteration = grouping.moment.iteration();
    profile.pass = grouping.moment.pass();
    profile.steps = steps.names();
    profile.exempt = steps.exempt();
    return profile;
}

GroupProfiles profileGroups(const DatasetOrigin& origin, const Grouping& grouping,
                            Monitor& monitor) {
    const Dataset& dataset = origin.dataset();
    const int others = grouping.end - grouping.first;
    requireMemory(double(dataset.info.rows()) * sizeof(std::int32_t), "The profile");
    std::vector<std::int32_t> groups(dataset.info.rows(), others);
    if (grouping.selection) {
        grouping.selection->forEach([&](std::int64_t row) { groups[row] = 0; });
    } else {
        std::ranges::transform(
            grouping.moment.snapshot(monitor)->labels, groups.begin(), [&](std::int32_t label) {
                return label >= grouping.first && label < grouping.end ? label - grouping.first
                                                                       : others;
            });
    }
    if (origin.isInMatrix())
        return {{dataset, groups, others + 1, monitor}};

    const auto source = origin.reopen(monitor);
    SteppedValues values(*source, dataset.info, origin.rowSteps());
    return {GroupMoments(values.measure(groups, others + 1, monitor)), values.steps()};
}

Annotation readRowNames(const DatasetOrigin& origin, const Monitor& monitor) {
    const auto source = origin.reopen(monitor);
    const auto read = [&](std::int64_t first, std::int64_t count) {
        return source->readAnnotation(origin.source().rowNames.value_or(0), first, count);
    };
    return readWholeAnnotation(read, source->info().rows, monitor);
}

Members findMembers(const DatasetOrigin& origin, const Moment& moment, int cluster,
                    const Monitor& monitor) {
    const auto shown = moment.snapshot(monitor);
    const auto rank = [&](const auto& find) {
        return listed(find(origin.dataset().matrix.view(), *shown, cluster, listedRows, monitor),
                      origin, *shown, monitor);
    };
    return {rank(typicalRows), rank(outlyingRows)};
}

RowReport reportOn(const DatasetOrigin& origin, const Moment& moment, std::int64_t row,
                   const Monitor& monitor) {
    const Matrix matrix = origin.dataset().matrix.view();
    const auto shown = moment.snapshot(monitor);
    RowReport report;
    report.own = {.row = row, .values = origin.readRows({&row, 1}, monitor)};
    if (!shown->labels.empty()) {
        report.own.cluster = shown->labels[row];
        report.own.distance = std::sqrt(
            squaredDistance(matrix.copyRows({&row, 1}), 0, shown->centroids, report.own.cluster));
    }
    if (const int count = int(origin.source().annotations.size()); count > 0) {
        const auto source = origin.reopen(monitor);
        const std::int64_t sourceRow = origin.dataset().info.sourceRow(row);
        for (int annotation = 0; annotation < count; ++annotation)
            report.annotations.push_back(source->readAnnotation(annotation, sourceRow, 1).text(0));
    }
    report.nearest = listed(nearestRows(matrix, row, listedRows, monitor), origin, *shown, monitor);
    if (moment.pass() == 0)
        report.stays = staysOf(moment.history(), row, monitor);
    return report;
}

Comparison compareRuns(const KeptRun& first, const KeptRun& second,
                       std::vector<std::string>& warnings, Monitor& monitor) {
    const DatasetInfo& own = first.data->info;
    const DatasetInfo& other = second.data->info;
    Comparison comparison{.first = sideOf(first, monitor),
                          .second = sideOf(second, monitor),
                          .table = {},
                          .sharesMatrix = own.contentHash == other.contentHash &&
                                          own.rowsLeftOut == other.rowsLeftOut &&
                                          own.columns() == other.columns() &&
                                          own.recipe.metric == other.recipe.metric};
    Labelling labelling = labellingOf(comparison.second, other);
    // Two tables of one file may have the same rows in another order.
    if (own.source.dataset != other.source.dataset && own.source.rowNames &&
        other.source.rowNames) {
        comparison.sharesMatrix &=
            pairLabels(labelling, rowsOfRun(second, monitor), rowsOfRun(first, monitor), warnings);
    }
    tabulate(comparison, labelling, own, monitor);
    return comparison;
}

Comparison compareWithField(const KeptRun& first, const DatasetOrigin& origin, RowField field,
                            Monitor& monitor) {
    return compareWithLabelling(first, fieldName(origin.source(), field),
                                labellingOf(*origin.reopen(monitor), field, monitor), monitor);
}

Comparison compareWithGroups(const KeptRun& first, const OwnAnnotation& annotation,
                             const Monitor& monitor) {
    return compareWithLabelling(first, annotation.name,
                                labellingOf(annotation.values(), annotation.name, monitor),
                                monitor);
}

std::shared_ptr<const RowMask> rowsOfCell(const Comparison& comparison, int first, int second) {
    const std::vector<std::int32_t>& own = comparison.first.snapshot->labels;
    const std::vector<std::int32_t>& other = comparison.second.snapshot->labels;
    const auto rows = std::make_shared<RowMask>(std::ssize(own));
    for (std::int64_t row = 0; row < std::ssize(own); ++row)
        rows->insertIf(own[row] == first && other[row] == second, row);
    return rows->count() > 0 ? rows : nullptr;
}

} // namespace lloydscope
