#include "app/jobs/ProfileJobs.h"

#include "core/data/Memory.h"

namespace lloydscope {
namespace {

constexpr int mostSums = 1 << 20;

} // namespace

ProfileJobs::ProfileJobs(QObject* parent) : QObject(parent) {
    connect(&m_runner, &JobRunner::failed, this, &ProfileJobs::failed);
}

void ProfileJobs::setOrigin(std::shared_ptr<const DatasetOrigin> origin) {
    abandon();
    m_origin = std::move(origin);
}

void ProfileJobs::request(const Moment& moment, int cluster) {
    const int most = std::max(1, mostSums / m_origin->source().columns);
    const int first = cluster / most * most;
    request({moment, first, std::min(first + most, moment.k())}, cluster);
}

void ProfileJobs::request(const std::shared_ptr<const RowSet>& selection) {
    request({.end = 1, .selection = selection}, ClusterProfile::selection);
}

void ProfileJobs::abandon() {
    m_runner.abandon();
    m_grouping = {};
    m_measured.reset();
}

ProfileJobs::Measured ProfileJobs::measure(const DatasetOrigin& origin, const Grouping& grouping,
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
    RowSteps steps = origin.rowSteps();
    while (true) {
        GroupMoments moments(origin.source().columns, others + 1);
        const auto add = [&](prepare::Slice& slice) {
            for (std::int64_t row = 0; row < slice.rows(); ++row) {
                const int group = groups[slice.first + row];
                if (slice.isDense)
                    moments.addRow(group, slice.row(row));
                else
                    moments.addRow(group, slice.columns.data() + slice.start(row), slice.row(row));
            }
        };
        if (steps.read(*source, dataset.info, monitor, add))
            return {std::move(moments), std::move(steps)};
    }
}

void ProfileJobs::request(const Grouping& grouping, int cluster) {
    m_cluster = cluster;
    if (grouping == m_grouping && m_measured)
        answer();
    if (grouping == m_grouping && (m_measured || m_runner.isBusy()))
        return;
    m_grouping = grouping;
    m_measured.reset();
    m_runner.start([this, grouping, origin = m_origin](Job& job) -> Delivery {
        return [this, measured = std::make_shared<const Measured>(
                          measure(*origin, grouping, job.monitor()))] {
            m_measured = measured;
            answer();
        };
    });
}

void ProfileJobs::answer() {
    ClusterProfile profile = m_measured->moments.profile(std::max(0, m_cluster - m_grouping.first));
    profile.cluster = m_cluster;
    profile.iteration = m_grouping.moment.iteration();
    profile.steps = m_measured->steps.names();
    profile.exempt = m_measured->steps.exempt();
    emit profiled(profile);
}

} // namespace lloydscope
