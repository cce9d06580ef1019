#pragma once

#include "app/jobs/JobRunner.h"
#include "core/analysis/CentroidPaths.h"
#include "core/analysis/Lasso.h"
#include "core/analysis/Raster.h"

namespace lloydscope {

/// The picture's work that grows with the rows, on worker threads.
class PictureJobs : public QObject {
    Q_OBJECT

public:
    explicit PictureJobs(QObject* parent);

    /// Another view replaces the job under way; another iteration or paint waits for its turn.
    void draw(const FrameRequest& request);
    /// Lets go of the run and the points too, if `forGood`.
    void abandonDrawing(bool forGood);

    /// Brings the centroids' paths up to the moment's history, at once if that is little work.
    /// `placement` may be null.
    void trace(const std::shared_ptr<const Placement>& placement, const Moment& moment);

    using Pick = std::function<void(RowSet&, const Monitor&)>;
    /// Adds to `earlier`, which may be null, those of `rows` rows that `pick` inserts.
    void select(std::int64_t rows, std::shared_ptr<const RowSet> earlier, Pick pick);
    bool isSelecting() const { return m_selector.isBusy(); }
    /// Adds to the selection that is under way.
    void selectMore(Pick pick);
    void abandonSelecting();

signals:
    void drawn(const std::shared_ptr<const lloydscope::Frame>& frame);
    void traced(const lloydscope::CentroidPaths& paths);
    /// Null for no row.
    void selected(const std::shared_ptr<const lloydscope::RowSet>& rows);
    void failed(const QString& message);

private:
    void traceOn();
    void startSelecting();

    /// Used by one job after the other.
    std::shared_ptr<Raster> m_raster = std::make_shared<Raster>();
    Viewfinder m_view;
    std::shared_ptr<const Placement> m_placement;
    Moment m_moment;
    CentroidPaths m_paths;
    /// Makes the selection that is under way.
    std::function<RowSet(const Monitor&)> m_picking;
    JobRunner m_painter{this};
    JobRunner m_tracer{this};
    JobRunner m_selector{this};
};

} // namespace lloydscope
