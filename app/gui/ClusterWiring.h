#pragma once

#include "app/jobs/ClusterJobs.h"
#include "app/jobs/ProfileJobs.h"
#include "app/jobs/RowJobs.h"

namespace lloydscope {

class DetailsPanel;
class Inspector;
class Session;
class Workbench;

/// Connects the table of clusters, the details under it and the flows to their jobs. Only what is
/// in sight is worked out, and nothing during a run, which it would slow down.
class ClusterWiring : public QObject {
    Q_OBJECT

public:
    /// The arguments must outlive it.
    ClusterWiring(Session& session, Workbench& bench, const Inspector& inspector);

private:
    DetailsPanel& details() const;
    void connectJobs();

    void takeData();
    void takeOrigin();
    void showKey();
    void showIteration();
    void showSelection();
    void chooseRow(std::optional<std::int64_t> row, bool showsIt);
    void updateFlows();
    void updateDetails();
    void updateProfile(std::optional<int> cluster);

    Session& m_session;
    Workbench& m_bench;
    const Inspector& m_inspector;
    ClusterJobs m_clusters{this};
    ProfileJobs m_profiles{this};
    RowJobs m_rows{this};
    /// One per source row, or null.
    std::shared_ptr<const Annotation> m_rowNames;
    std::optional<std::int64_t> m_row;
    bool m_wasRunning = false;
};

} // namespace lloydscope
