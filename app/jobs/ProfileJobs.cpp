#include "app/jobs/ProfileJobs.h"

#include "core/analysis/ClusterMeans.h"
#include "core/analysis/ColumnMoments.h"

#include <cmath>

namespace lloydscope {
namespace {

constexpr int mostMeans = 1 << 22;

} // namespace

struct ProfileJobs::Means {
    /// A row for each cluster of a span, and a last one for all others.
    std::vector<double> ofClusters;
    ColumnMoments overall;
};

ProfileJobs::ProfileJobs() {
    connect(&m_runner, &JobRunner::failed, this, &ProfileJobs::failed);
}

void ProfileJobs::setOrigin(std::shared_ptr<const DatasetOrigin> origin) {
    forgetRun();
    m_means.reset();
    m_origin = std::move(origin);
}

void ProfileJobs::forgetRun() {
    abandon();
    m_known = {};
}

void ProfileJobs::request(const Snapshot& snapshot, int cluster) {
    m_cluster = cluster;
    const int most = std::max(1, mostMeans / m_origin->dataset().info.source.columns);
    const int first = cluster / most * most;
    const Span span{snapshot.iteration, first, std::min(first + most, snapshot.k())};
    if (span == m_known) {
        abandon();
        answer();
        return;
    }
    if (isBusy() && span == m_sought)
        return;
    m_sought = span;
    m_runner.start([this, span, labels = snapshot.labels, origin = m_origin,
                    earlier = m_means](Job& job) mutable -> Delivery {
        const auto means = std::make_shared<const Means>(
            average(*origin, std::move(labels), span, earlier.get(), job.monitor()));
        return [this, span, means] {
            m_means = means;
            m_known = span;
            answer();
        };
    });
}

ProfileJobs::Means ProfileJobs::average(const DatasetOrigin& origin,
                                        std::vector<std::int32_t> labels, Span span,
                                        const Means* earlier, Monitor& monitor) {
    const Dataset& dataset = origin.dataset();
    const int others = span.end - span.first;
    for (std::int32_t& label : labels)
        label = label >= span.first && label < span.end ? label - span.first : others;
    const auto source = holdsSourceValues(dataset.info) ? nullptr : origin.reopen(monitor);
    return {source ? clusterMeans(*source, dataset.info.sourceLabels(labels), others + 1, monitor)
                   : clusterMeans(dataset, labels, others + 1, monitor),
            earlier ? earlier->overall : columnMoments(dataset, source.get(), monitor)};
}

void ProfileJobs::answer() {
    const ColumnMoments& overall = m_means->overall;
    const std::int64_t columns = std::ssize(overall.means);
    const auto row = m_means->ofClusters.begin() + (m_cluster - m_known.first) * columns;
    emit profiled(
        {m_cluster, m_known.iteration, {row, row + columns}, overall.means, overall.deviations});
}

ClusterProfile savedProfile(std::span<const double> means, const Snapshot& snapshot, int cluster) {
    const std::int64_t columns = std::ssize(means) / snapshot.k();
    const auto own = means.begin() + cluster * columns;
    ClusterProfile profile{cluster, snapshot.iteration, {own, own + columns}, {}, {}};
    profile.deviation.assign(columns, std::nan(""));
    for (std::int64_t column = 0; column < columns; ++column) {
        double sum = 0;
        double rows = 0;
        for (int other = 0; other < snapshot.k(); ++other) {
            if (const double mean = means[other * columns + column]; std::isfinite(mean)) {
                sum += mean * double(snapshot.counts[other]);
                rows += double(snapshot.counts[other]);
            }
        }
        profile.overall.push_back(sum / rows);
    }
    return profile;
}

} // namespace lloydscope
