#pragma once

#include "app/jobs/DatasetOrigin.h"
#include "app/jobs/JobRunner.h"
#include "core/analysis/ClusterProfile.h"

namespace lloydscope {

/// Averages a cluster's rows over the source's columns, on a worker thread. Only the latest request
/// is answered. One pass serves all clusters of an iteration, unless they are too many to keep.
class ProfileJobs : public QObject {
    Q_OBJECT

public:
    ProfileJobs();

    /// Abandons all work. Without an origin, nothing can be asked for.
    void setOrigin(std::shared_ptr<const DatasetOrigin> origin);
    /// Call this between the iterations of different runs.
    void forgetRun();

    /// Answers before it returns if it has the means already.
    void request(const Snapshot& snapshot, int cluster);
    void abandon() { m_runner.abandon(); }

    bool isBusy() const { return m_runner.isBusy(); }

signals:
    void profiled(const lloydscope::ClusterProfile& profile);
    void failed(const QString& message);

private:
    /// The clusters from `first` up to `end`, in one iteration.
    struct Span {
        int iteration = 0;
        int first = 0;
        int end = 0;

        bool operator==(const Span&) const = default;
    };
    struct Means;

    static Means average(const DatasetOrigin& origin, std::vector<std::int32_t> labels, Span span,
                         const Means* earlier, Monitor& monitor);
    void answer();

    std::shared_ptr<const DatasetOrigin> m_origin;
    std::shared_ptr<const Means> m_means;
    /// That of m_means, and that of the job.
    Span m_known;
    Span m_sought;
    int m_cluster = 0;
    JobRunner m_runner;
};

/// From the means that a run file holds for `snapshot`. The overall mean is theirs, weighted by
/// the clusters' sizes, and the deviations are unknown.
ClusterProfile savedProfile(std::span<const double> means, const Snapshot& snapshot, int cluster);

} // namespace lloydscope
