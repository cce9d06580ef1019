#pragma once

#include "app/jobs/PictureJobs.h"

namespace lloydscope {

class Session;
class Workbench;

/// Keeps the picture, the curves and the table at the timeline's iteration, and connects the
/// picture's gestures to their jobs. Make it before whatever else listens to the timeline.
class PictureWiring : public QObject {
    Q_OBJECT

public:
    /// The arguments must outlive it.
    PictureWiring(Session& session, Workbench& bench);

private:
    void connectTimeline();
    void showIteration();
    void trace();
    void select(const Lasso& lasso, bool adds);

    Session& m_session;
    Workbench& m_bench;
    PictureJobs m_jobs{this};
};

} // namespace lloydscope
