#include "app/jobs/CompareJobs.h"

namespace lloydscope {
namespace {

Comparison::Side sideOf(const KeptRun& run, const Monitor& monitor) {
    const Moment moment = run.moment();
    return {run.name, run.finished.names, run.finished.palette, moment, moment.snapshot(monitor)};
}

Labelling labellingOf(const Comparison::Side& side, const DatasetInfo& dataset) {
    return labellingOf(dataset, side.snapshot->labels, side.snapshot->k(), {});
}

/// As a run of one iteration on `dataset`, with labels alone.
void carryOver(Comparison::Side& side, const Labelling& labelling, const DatasetInfo& dataset) {
    Step step;
    step.kind = StepKind::Start;
    step.k = labelling.groups;
    step.reassignments = dataset.rows();
    History history;
    history.append(std::move(step));
    side.snapshot = std::make_shared<const Snapshot>(Snapshot{
        1, labelsOfMatrix(labelling, dataset), {}, std::vector<std::int64_t>(labelling.groups)});
    side.moment = Moment().extended(std::move(history), side.snapshot).at(1);
}

void tabulate(Comparison& comparison, const Labelling& second, const DatasetInfo& dataset,
              const Monitor& monitor) {
    const Comparison::Side& first = comparison.first;
    comparison.table = crossTabulate(labellingOf(first, dataset), second, monitor);
    comparison.second.palette = first.palette.matched(comparison.table.partners, first.moment.k());
    if (!comparison.sharesMatrix)
        carryOver(comparison.second, second, dataset);
}

} // namespace

CompareJobs::CompareJobs(QObject* parent) : QObject(parent) {
    for (const JobRunner* runner : {&m_comparer, &m_selector})
        connect(runner, &JobRunner::failed, this, &CompareJobs::failed);
}

void CompareJobs::compare(const KeptRun& first, const KeptRun& second) {
    m_selector.abandon();
    m_comparer.start([this, first, second](Job& job) {
        const DatasetInfo& own = first.data->info;
        const DatasetInfo& other = second.data->info;
        Comparison comparison{.first = sideOf(first, job.monitor()),
                              .second = sideOf(second, job.monitor()),
                              .table = {},
                              .sharesMatrix = own.contentHash == other.contentHash &&
                                              own.rowsLeftOut == other.rowsLeftOut &&
                                              own.columns() == other.columns() &&
                                              own.recipe.metric == other.recipe.metric};
        tabulate(comparison, labellingOf(comparison.second, other), own, job.monitor());
        const auto made = std::make_shared<const Comparison>(std::move(comparison));
        // The check may take passes over the source.
        job.publish(deliver(made));
        return deliver(made, warningFor(*first.data, *second.data, job.monitor()));
    });
}

void CompareJobs::compare(const KeptRun& first, const std::shared_ptr<const DatasetOrigin>& origin,
                          RowField field) {
    m_selector.abandon();
    m_comparer.start([this, first, origin, field](Job& job) {
        const Labelling second = labellingOf(*origin->reopen(job.monitor()), field, job.monitor());
        Comparison comparison{
            .first = sideOf(first, job.monitor()),
            .second = {fieldName(origin->source(), field), second.names, {}, {}, {}},
            .table = {},
            .isWithAnnotation = true};
        tabulate(comparison, second, first.data->info, job.monitor());
        return deliver(std::make_shared<const Comparison>(std::move(comparison)));
    });
}

void CompareJobs::select(const std::shared_ptr<const Comparison>& comparison, int first,
                         int second) {
    m_selector.start([this, comparison, first, second](Job&) -> Delivery {
        const std::vector<std::int32_t>& own = comparison->first.snapshot->labels;
        const std::vector<std::int32_t>& other = comparison->second.snapshot->labels;
        const auto rows = std::make_shared<RowSet>(std::ssize(own));
        for (std::size_t row = 0; row < own.size(); ++row)
            rows->insertIf(own[row] == first && other[row] == second, row);
        return [this, found = rows->count() > 0 ? rows : nullptr] { emit selected(found); };
    });
}

void CompareJobs::abandon() {
    m_comparer.abandon();
    m_selector.abandon();
}

std::string CompareJobs::warningFor(const OpenData& first, const OpenData& second,
                                    Monitor& monitor) {
    if (first.origin && second.origin && first.origin->isOfSameContents(*second.origin))
        return {};
    const std::array key{first.info.source.file, first.info.contentHash, second.info.contentHash};
    if (!m_warnings.contains(key))
        m_warnings.emplace(key, pairingWarning(first.info, second.info, openRows, monitor));
    return m_warnings.at(key);
}

Delivery CompareJobs::deliver(const std::shared_ptr<const Comparison>& comparison,
                              const std::string& warning) {
    return [this, comparison, text = QString::fromStdString(warning)] {
        emit compared(comparison, text);
    };
}

} // namespace lloydscope
