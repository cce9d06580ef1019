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
    m_moments.reset();
}

GroupMoments ProfileJobs::measure(const DatasetOrigin& origin, const Grouping& grouping,
                                  const Monitor& monitor) {
    const Dataset& dataset = origin.dataset();
    const int others = grouping.end - grouping.first;
    requireMemory(2.0 * double(dataset.info.source.rows) * sizeof(std::int32_t), "The profile");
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
    const auto source = origin.isInMatrix() ? nullptr : origin.reopen(monitor);
    return {dataset, source.get(), groups, others + 1, monitor};
}

void ProfileJobs::request(const Grouping& grouping, int cluster) {
    m_cluster = cluster;
    if (grouping == m_grouping && m_moments)
        answer();
    if (grouping == m_grouping && (m_moments || m_runner.isBusy()))
        return;
    m_grouping = grouping;
    m_moments.reset();
    m_runner.start([this, grouping, origin = m_origin](Job& job) -> Delivery {
        return [this, moments = std::make_shared<const GroupMoments>(
                          measure(*origin, grouping, job.monitor()))] {
            m_moments = moments;
            answer();
        };
    });
}

void ProfileJobs::answer() {
    ClusterProfile profile = m_moments->profile(std::max(0, m_cluster - m_grouping.first));
    profile.cluster = m_cluster;
    profile.iteration = m_grouping.moment.iteration();
    emit profiled(profile);
}

} // namespace lloydscope
