#include "app/jobs/PictureJobs.h"

#include <utility>

namespace lloydscope {

PictureJobs::PictureJobs(QObject* parent) : QObject(parent) {
    for (const JobRunner* runner : {&m_painter, &m_tracer, &m_selector})
        connect(runner, &JobRunner::failed, this, &PictureJobs::failed);
}

void PictureJobs::draw(const FrameRequest& request) {
    if (std::exchange(m_view, request.view) != request.view)
        m_painter.abandon();
    m_painter.queue([this, request, raster = m_raster](Job& job) -> Delivery {
        return [this, frame = std::make_shared<const Frame>(raster->draw(request, job.monitor()))] {
            emit drawn(frame);
        };
    });
}

void PictureJobs::abandonDrawing(bool forGood) {
    m_painter.abandon();
    if (forGood) {
        m_raster = std::make_shared<Raster>();
        m_view = {};
    }
}

void PictureJobs::trace(const std::shared_ptr<const Placement>& placement, const Moment& moment) {
    const bool isNew = placement != m_placement || !moment.isSameRun(m_moment);
    m_placement = placement;
    m_moment = moment;
    if (isNew) {
        m_tracer.abandon();
        m_paths = CentroidPaths(placement);
        emit traced(m_paths);
    }
    if (!m_tracer.isBusy())
        traceOn();
}

void PictureJobs::select(std::int64_t rows, std::shared_ptr<const RowSet> earlier, Pick pick) {
    m_picking = [rows, earlier = std::move(earlier),
                 pick = std::move(pick)](const Monitor& monitor) {
        RowSet set = earlier ? *earlier : RowSet(rows);
        pick(set, monitor);
        return set;
    };
    startSelecting();
}

void PictureJobs::selectMore(Pick pick) {
    m_picking = [before = m_picking, pick = std::move(pick)](const Monitor& monitor) {
        RowSet set = before(monitor);
        pick(set, monitor);
        return set;
    };
    startSelecting();
}

void PictureJobs::abandonSelecting() {
    m_selector.abandon();
    m_picking = nullptr;
}

void PictureJobs::startSelecting() {
    m_selector.start([this, picking = m_picking](Job& job) -> Delivery {
        auto set = std::make_shared<const RowSet>(picking(job.monitor()));
        if (set->count() == 0)
            set.reset();
        return [this, set] {
            m_picking = nullptr;
            emit selected(set);
        };
    });
}

void PictureJobs::traceOn() {
    constexpr double littleWork = 3e6;
    const double work = m_paths.workToExtend(m_moment);
    if (work == 0)
        return;
    if (work <= littleWork) {
        m_paths.extend(m_moment, Monitor());
        emit traced(m_paths);
        return;
    }
    m_tracer.start([this, paths = m_paths, moment = m_moment](Job& job) mutable -> Delivery {
        paths.extend(moment, job.monitor());
        return [this, paths] {
            m_paths = paths;
            emit traced(m_paths);
            traceOn();
        };
    });
}

} // namespace lloydscope
