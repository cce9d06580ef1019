#include "app/gui/PictureWiring.h"

#include "app/jobs/Session.h"
#include "core/data/Error.h"
#include "core/kmeans/Lloyd.h"
#include "widgets/Workbench.h"

namespace lloydscope {

PictureWiring::PictureWiring(Session& session, Workbench& bench)
    : m_session(session), m_bench(bench) {
    PictureView* view = &bench.picturePanel->view();
    connect(view, &PictureView::frameWanted, &m_jobs, &PictureJobs::draw);
    connect(view, &PictureView::frameUnwanted, &m_jobs, &PictureJobs::abandonDrawing);
    connect(view, &PictureView::arranged, this, &PictureWiring::trace);
    connect(view, &PictureView::lassoed, this, &PictureWiring::select);
    connect(&m_jobs, &PictureJobs::drawn, view, &PictureView::setFrame);
    connect(&m_jobs, &PictureJobs::traced, view, &PictureView::setPaths);
    connect(&m_jobs, &PictureJobs::selected, this,
            [this, view](const std::shared_ptr<const RowSet>& rows) {
                m_session.select(rows);
                view->setSelection(rows);
            });
    connect(&m_jobs, &PictureJobs::failed, bench.banner, &Banner::showMessage);
    connect(&session, &Session::selectionChanged, this,
            [this, view] { view->setSelection(m_session.selection()); });
    connect(&session, &Session::dataChanged, &m_jobs, &PictureJobs::abandonSelecting);

    connect(bench.picturePanel, &PicturePanel::runRequested, this,
            [this](const std::vector<float>& seeds) {
                m_bench.banner->dismiss();
                try {
                    m_session.runFrom(seeds, m_bench.runPanel->options());
                    m_bench.runPanel->setK(
                        int(std::ssize(seeds) / m_session.data()->info.columns()));
                } catch (const Error& error) {
                    m_bench.banner->showMessage(QString::fromUtf8(error.what()));
                }
            });
    connectTimeline();
}

void PictureWiring::connectTimeline() {
    Timeline* timeline = &m_session.timeline();
    TimelinePanel* transport = m_bench.timelinePanel;
    connect(transport, &TimelinePanel::iterationChosen, timeline, &Timeline::show);
    connect(transport, &TimelinePanel::stepChosen, timeline, &Timeline::step);
    connect(transport, &TimelinePanel::playingChosen, timeline, &Timeline::setPlaying);
    connect(transport, &TimelinePanel::halfStepsChosen, timeline, &Timeline::setHalfSteps);
    connect(timeline, &Timeline::playingChanged, transport, &TimelinePanel::setPlaying);
    connect(timeline, &Timeline::glided, transport, &TimelinePanel::setGlide);
    connect(timeline, &Timeline::glided, &m_bench.picturePanel->view(), &PictureView::setGlide);
    connect(timeline, &Timeline::changed, this, &PictureWiring::showIteration);

    // Placed centroids belong to the step that they were taken from.
    PicturePanel* panel = m_bench.picturePanel;
    connect(panel, &PicturePanel::aboutToPlace, timeline, &Timeline::rest);
    connect(timeline, &Timeline::changed, panel, &PicturePanel::stopPlacing);
    connect(timeline, &Timeline::glided, panel, &PicturePanel::stopPlacing);
    connect(&m_session, &Session::activityChanged, this,
            [this, panel] { panel->setRunning(m_session.isRunning()); });
}

void PictureWiring::showIteration() {
    const Timeline& timeline = m_session.timeline();
    const double tolerance = m_session.shownOptions().stopTolerance();
    const std::int64_t rows = m_session.data() ? m_session.data()->info.rows() : 0;
    m_bench.picturePanel->view().showIteration(timeline.moment(), timeline.sharedSnapshot());
    trace();
    m_bench.timelinePanel->showIteration(timeline.history(), timeline.iteration(),
                                         stopThreshold(tolerance, rows));
    m_bench.clusterPanel->setCounts(timeline.snapshot().counts);
}

void PictureWiring::trace() {
    m_jobs.trace(m_bench.picturePanel->view().picture().arrangement.placement,
                 m_session.timeline().moment());
}

void PictureWiring::select(const Lasso& lasso, bool adds) {
    const Picture& picture = m_bench.picturePanel->view().picture();
    const auto pick = [lasso, shown = picture.arrangement,
                       plane = picture.plane](RowSet& rows, const Monitor& monitor) {
        if (shown.grid)
            lasso.select(*shown.grid, plane, rows, monitor);
        else if (shown.placement)
            lasso.select(*shown.placement, rows, monitor);
    };
    if (adds && m_jobs.isSelecting())
        m_jobs.selectMore(pick);
    else
        m_jobs.select(picture.rows, adds ? m_session.selection() : nullptr, pick);
}

} // namespace lloydscope
