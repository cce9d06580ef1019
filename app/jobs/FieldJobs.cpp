#include "app/jobs/FieldJobs.h"

#include "core/data/Memory.h"
#include "core/prepare/FitProjection.h"

#include <utility>

namespace lloydscope {
namespace {

template <typename Values>
std::vector<NamedValues> named(const SourceInfo& source, const std::vector<RowField>& axes,
                               const Values& values) {
    std::vector<NamedValues> all;
    all.reserve(axes.size());
    for (const RowField axis : axes)
        all.push_back({fieldName(source, axis), values.at(axis)});
    return all;
}

/// Null where the column has the source's values.
std::shared_ptr<const Colouring> colourAfterSteps(const DatasetOrigin& origin, RowField field,
                                                  Monitor& monitor) {
    RowSteps steps = field.kind == RowField::Kind::Column ? origin.rowSteps() : RowSteps();
    if (steps.names().empty())
        return nullptr;
    const DatasetInfo& info = origin.dataset().info;
    const std::string name = fieldName(origin.source(), field);
    requireMemory(double(info.rows()) * sizeof(double), "Reading '" + name + "'");
    Annotation values;
    values.numbers.resize(info.rows());
    const auto pick = [&](prepare::Slice& slice) {
        for (std::int64_t row = 0; row < slice.rows(); ++row) {
            slice.forEach(row, [&](int column, double value) {
                if (column == field.index)
                    values.numbers[slice.first + row] = value;
            });
        }
    };
    if (!steps.read(*origin.reopen(monitor), info, monitor, pick) &&
        std::ranges::binary_search(steps.exempt(), field.index))
        return nullptr;
    Colouring colouring = colourRows(name, values, false, monitor);
    colouring.steps = steps.names();
    return std::make_shared<const Colouring>(std::move(colouring));
}

} // namespace

FieldJobs::FieldJobs(QObject* parent) : QObject(parent) {
    connect(&m_finder, &JobRunner::failed, this, &FieldJobs::findingFailed);
    connect(&m_placer, &JobRunner::failed, this, &FieldJobs::placingFailed);
    connect(&m_colourer, &JobRunner::failed, this, &FieldJobs::colouringFailed);
    for (const JobRunner* runner : {&m_finder, &m_placer, &m_colourer})
        connect(runner, &JobRunner::busyChanged, this, &FieldJobs::busyChanged);
}

void FieldJobs::setOrigin(std::shared_ptr<const DatasetOrigin> origin) {
    for (JobRunner* runner : {&m_finder, &m_placer, &m_colourer})
        runner->abandon();
    m_axisValues.clear();
    m_colourValues.clear();
    m_origin = std::move(origin);
}

void FieldJobs::findOrigin(const std::string& path) {
    m_finder.start([this, path, origin = m_origin](Job& job) -> Delivery {
        const auto other =
            std::make_shared<const DatasetOrigin>(origin->withValuesOf(path, job.monitor()));
        return [this, other] { emit found(other); };
    });
}

void FieldJobs::place(const std::vector<RowField>& axes, const Moment& moment) {
    m_placer.start([this, axes, moment, origin = m_origin, known = atHand()](Job& job) {
        Values values = fetch(*origin, axes, known, moment, job.monitor());
        Placement placement =
            placeRows(named(origin->source(), axes, values), false, job.monitor());
        return deliver(std::move(placement), std::move(values));
    });
}

void FieldJobs::placeByEmbedding(const std::string& path) {
    m_placer.start([this, path, origin = m_origin](Job& job) {
        const DatasetOrigin embedding = origin->withValuesOf(path, job.monitor());
        std::vector<RowField> axes(std::min(embedding.source().columns, 3));
        for (int column = 0; RowField& axis : axes)
            axis.index = column++;
        const Values values = fetch(embedding, axes, {}, {}, job.monitor());
        return deliver(placeRows(named(embedding.source(), axes, values), true, job.monitor()));
    });
}

void FieldJobs::placeBySeparation(const Moment& moment) {
    m_placer.start([this, moment, dataset = m_origin->sharedDataset()](Job& job) {
        const auto shown = moment.snapshot(job.monitor());
        const Projection projection =
            fitSeparation(*dataset, shown->centroids, shown->counts, job.monitor());
        return deliver(placeRows(dataset, projection, job.monitor()));
    });
}

void FieldJobs::colour(std::optional<RowField> field, const Moment& moment) {
    // The iterations of one field are shown as often as there is time for.
    if (std::exchange(m_colourField, field) != field)
        m_colourer.abandon();
    if (!field) {
        m_colourValues.clear();
        return;
    }
    m_colourer.queue(
        [this, by = *field, moment, origin = m_origin, known = atHand()](Job& job) -> Delivery {
            Values values;
            auto colouring = colourAfterSteps(*origin, by, job.monitor());
            if (!colouring) {
                values = fetch(*origin, {by}, known, moment, job.monitor());
                colouring = std::make_shared<const Colouring>(
                    colourRows(fieldName(origin->source(), by), *values.at(by),
                               by.kind == RowField::Kind::Annotation, job.monitor()));
            }
            if (by.isOfRun())
                values.clear();
            return [this, values, colouring] {
                m_colourValues = values;
                emit coloured(colouring);
            };
        });
}

FieldJobs::Values FieldJobs::atHand() const {
    Values all = m_axisValues;
    all.insert(m_colourValues.begin(), m_colourValues.end());
    return all;
}

FieldJobs::Values FieldJobs::fetch(const DatasetOrigin& origin, const std::vector<RowField>& fields,
                                   const Values& known, const Moment& moment, Monitor& monitor) {
    Values values;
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

Delivery FieldJobs::deliver(Placement placement, Values values) {
    return [this, values = std::move(values),
            shared = std::make_shared<const Placement>(std::move(placement))] {
        m_axisValues = values;
        emit placed(shared);
    };
}

} // namespace lloydscope
