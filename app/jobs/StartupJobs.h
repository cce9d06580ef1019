#pragma once

#include "app/jobs/JobRunner.h"
#include "core/data/Projection.h"
#include "core/run/Cluster.h"

namespace lloydscope {

/// What a new window wants to know but must not wait for. The work starts on construction, and
/// the signals arrive on the constructing thread.
class StartupJobs : public QObject {
    Q_OBJECT

public:
    StartupJobs();

    bool isBusy() const { return m_prober.isBusy() || m_sketcher.isBusy(); }

signals:
    void busyChanged();
    void gpuProbed(const lloydscope::GpuStatus& status);
    /// Some rows of an example, projected and clustered: one label per point.
    void exampleSketched(const QString& name, const lloydscope::PointCloud& cloud,
                         const std::vector<std::int32_t>& labels);

private:
    JobRunner m_prober;
    JobRunner m_sketcher;
};

} // namespace lloydscope
