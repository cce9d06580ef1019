#include "app/jobs/ClusterJobs.h"

namespace lloydscope {

ClusterJobs::ClusterJobs(QObject* parent) : QObject(parent) {
    for (const JobRunner* runner : findChildren<JobRunner*>())
        connect(runner, &JobRunner::failed, this, &ClusterJobs::failed);
}

void ClusterJobs::measureSpreads(const std::shared_ptr<const Dataset>& dataset,
                                 const Moment& moment) {
    m_measurer.start([this, dataset, moment](Job& job) -> Delivery {
        return
            [this, spreads = clusterSpreads(dataset->matrix.view(), *moment.snapshot(job.monitor()),
                                            job.monitor())] { emit measured(spreads); };
    });
}

void ClusterJobs::findNearest(const Moment& moment, std::vector<int> clusters) {
    m_neighbourFinder.start([this, moment, clusters = std::move(clusters)](Job& job) -> Delivery {
        const auto shown = moment.snapshot(job.monitor());
        const Matrix centroids{shown->centroids.data(), shown->k(),
                               int(std::ssize(shown->centroids) / shown->k())};
        return [this, clusters, nearest = nearestClusters(centroids, clusters, job.monitor())] {
            emit nearestFound(clusters, nearest);
        };
    });
}

void ClusterJobs::countSelected(const std::shared_ptr<const RowSet>& selection,
                                const Moment& moment) {
    m_counter.start([this, selection, moment](Job& job) -> Delivery {
        return
            [this, counts = selection ? countByCluster(*selection, *moment.snapshot(job.monitor()))
                                      : std::vector<std::int64_t>()] { emit counted(counts); };
    });
}

void ClusterJobs::findFlows(const Moment& moment) {
    m_flowFinder.start([this, moment](Job& job) -> Delivery {
        return [this, flows = flowsOf(moment, job.monitor())] { emit flowsFound(flows); };
    });
}

void ClusterJobs::abandon() {
    for (JobRunner* runner : findChildren<JobRunner*>())
        runner->abandon();
}

} // namespace lloydscope
