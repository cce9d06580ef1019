#pragma once

#include "app/jobs/DatasetOrigin.h"
#include "app/jobs/JobRunner.h"
#include "core/analysis/ClusterFacts.h"
#include "core/analysis/MoveFacts.h"

namespace lloydscope {

/// Measures the clusters of an iteration, on worker threads. Only the latest request of each kind
/// is answered.
class ClusterJobs : public QObject {
    Q_OBJECT

public:
    explicit ClusterJobs(QObject* parent);

    void measureSpreads(const std::shared_ptr<const Dataset>& dataset, const Moment& moment);
    void findNearest(const Moment& moment, std::vector<int> clusters);
    void countSelected(const std::shared_ptr<const RowSet>& selection, const Moment& moment);
    void findFlows(const Moment& moment);
    void abandon();

signals:
    void measured(const lloydscope::ClusterSpreads& spreads);
    void nearestFound(const std::vector<int>& clusters,
                      const std::vector<lloydscope::Neighbour>& nearest);
    void counted(const std::vector<std::int64_t>& selected);
    void flowsFound(const std::vector<lloydscope::Flow>& flows);
    void failed(const QString& message);

private:
    JobRunner m_measurer{this};
    JobRunner m_neighbourFinder{this};
    JobRunner m_counter{this};
    JobRunner m_flowFinder{this};
};

} // namespace lloydscope
