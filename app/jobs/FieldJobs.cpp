#include "app/jobs/FieldJobs.h"

#include "app/jobs/OpenData.h"

namespace lloydscope {

FieldJobs::FieldJobs() {
    connect(&m_placer, &JobRunner::failed, this, &FieldJobs::placingFailed);
    connect(&m_colourer, &JobRunner::failed, this, &FieldJobs::colouringFailed);
    for (const JobRunner* runner : {&m_placer, &m_colourer})
        connect(runner, &JobRunner::busyChanged, this, &FieldJobs::busyChanged);
}

void FieldJobs::setOrigin(std::shared_ptr<const DatasetOrigin> origin) {
    m_placer.abandon();
    m_colourer.abandon();
    m_axisValues.clear();
    m_colourValues.clear();
    m_origin = std::move(origin);
}

void FieldJobs::place(const std::vector<RowField>& axes) {
    if (axes.empty()) {
        m_placer.abandon();
        return;
    }
    m_placer.start([this, axes, origin = m_origin, known = atHand()](Job& job) -> Delivery {
        const Values values = fetch(*origin, axes, known, job.monitor());
        std::vector<NamedValues> named;
        named.reserve(axes.size());
        for (const RowField axis : axes)
            named.push_back({fieldName(origin->dataset().info.source, axis), values.at(axis)});
        const auto placement =
            std::make_shared<const Placement>(placeRows(named, pictureBudget, job.monitor()));
        return [this, values, placement] {
            m_axisValues = values;
            emit placed(placement);
        };
    });
}

void FieldJobs::colour(std::optional<RowField> field) {
    if (!field) {
        m_colourer.abandon();
        return;
    }
    m_colourer.start(
        [this, by = *field, origin = m_origin, known = atHand()](Job& job) -> Delivery {
            const Values values = fetch(*origin, {by}, known, job.monitor());
            const auto colouring = std::make_shared<const Colouring>(
                colourRows(fieldName(origin->dataset().info.source, by), *values.at(by),
                           by.kind == RowField::Kind::Annotation, job.monitor()));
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
                                   const Values& known, const Monitor& monitor) {
    Values values;
    std::unique_ptr<RowSource> source;
    for (const RowField field : fields) {
        monitor.throwIfCancelled();
        if (known.contains(field))
            values.emplace(field, known.at(field));
        if (values.contains(field))
            continue;
        if (!source && field.kind != RowField::Kind::Total)
            source = origin.reopen(monitor);
        values.emplace(field, std::make_shared<const Annotation>(
                                  readField(origin.dataset(), source.get(), field)));
    }
    return values;
}

} // namespace lloydscope
