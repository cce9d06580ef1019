#pragma once

#include "app/jobs/DatasetOrigin.h"
#include "app/jobs/JobRunner.h"
#include "core/analysis/ClusterProfile.h"
#include "core/analysis/RowSet.h"
#include "core/kmeans/Moment.h"

namespace lloydscope {

/// Profiles a cluster or a selection over the origin's columns, after its row steps, on a worker
/// thread. Only the latest request is answered. One pass serves all clusters of an iteration,
/// unless they are too many.
class ProfileJobs : public QObject {
    Q_OBJECT

public:
    explicit ProfileJobs(QObject* parent);

    /// Abandons all work. Without an origin, nothing can be asked for.
    void setOrigin(std::shared_ptr<const DatasetOrigin> origin);

    /// Both answer before they return if they have the values already.
    void request(const Moment& moment, int cluster);
    void request(const std::shared_ptr<const RowSet>& selection);
    /// Also lets go of the run.
    void abandon();

signals:
    void profiled(const lloydscope::ClusterProfile& profile);
    void failed(const QString& message);

private:
    /// The clusters from `first` up to `end`, or else the selection; and all other rows.
    struct Grouping {
        Moment moment = {};
        int first = 0;
        int end = 0;
        std::shared_ptr<const RowSet> selection = {};

        bool operator==(const Grouping&) const = default;
    };

    struct Measured {
        GroupMoments moments;
        RowSteps steps = {};
    };

    static Measured measure(const DatasetOrigin& origin, const Grouping& grouping,
                            Monitor& monitor);
    void request(const Grouping& grouping, int cluster);
    void answer();

    std::shared_ptr<const DatasetOrigin> m_origin;
    Grouping m_grouping;
    /// Null until it has been measured.
    std::shared_ptr<const Measured> m_measured;
    int m_cluster = 0;
    JobRunner m_runner{this};
};

} // namespace lloydscope
