#include "app/gui/Presenters.h"
#include "app/model/SeedJobs.h"

namespace lloydscope {
namespace {

class TimelinePresenter : public Presenter, private TimelineParts {
public:
    explicit TimelinePresenter(const TimelineParts& parts) : TimelineParts(parts) {
        connect(&panel, &TimelinePanel::positionChosen, &timeline, &Timeline::show);
        connect(&panel, &TimelinePanel::stepChosen, &timeline, &Timeline::step);
        connect(&panel, &TimelinePanel::playingChosen, &timeline, &Timeline::setPlaying);
        connect(&panel, &TimelinePanel::halfStepsChosen, this, [this](bool halfSteps) {
            m_storyboard.hasHalfSteps = halfSteps;
            timeline.setHalfSteps(halfSteps);
            showStep();
        });
        connect(&timeline, &Timeline::playingChanged, &panel, &TimelinePanel::setPlaying);
        connect(&timeline, &Timeline::labelling, &panel, &TimelinePanel::setAwaitedPass);
        connect(&timeline, &Timeline::failed, &banner, &Banner::showMessage);
        connect(&timeline, &Timeline::glided, &panel, &TimelinePanel::setGlide);
        connect(&timeline, &Timeline::changed, this, &TimelinePresenter::showStep);
        connect(&timeline, &Timeline::cleared, this, [this] {
            m_tracer.abandon();
            m_hasAsked = false;
            m_storyboard.updates.reset();
        });
        connect(&pictureView, &PictureView::arranged, this, &TimelinePresenter::showStep);
    }

private:
    void showStep() {
        const Moment moment = timeline.moment();
        m_storyboard.history = timeline.history();
        m_storyboard.options = document.shownOptions();
        m_storyboard.rows = document.data() ? document.data()->info.rows() : 0;
        // An image shows no centroids, so its seeds alone would be a blank.
        const bool drawsSeeds =
            !pictureView.picture().arrangement.grid && moment.k() <= CentroidPaths::mostCentroids;
        m_storyboard.seedSteps = drawsSeeds ? m_storyboard.countSeedSteps() : 0;
        m_storyboard.shadesRows =
            !content.colouredBy && canShadeBySeeds(timeline.rows(), moment.k());
        timeline.setSeedSteps(m_storyboard.seedSteps);
        panel.showStep(m_storyboard, timeline.position());
        if (moment.last() && moment.history().canStep())
            askForUpdates();
    }

    /// They take a pass over all moves, which a large run is spared unless half-steps show them.
    void askForUpdates() {
        constexpr double littleWork = 1e8;
        const History& history = timeline.history();
        const Matrix rows = timeline.rows();
        if (m_hasAsked ||
            (!m_storyboard.hasHalfSteps &&
             double(movesBetween(history, 0, history.iterations())) * (8 + rows.columns) >
                 littleWork))
            return;
        m_hasAsked = true;
        m_tracer.start(
            [history, rows, owner = timeline.dataset()](const Monitor& monitor) {
                return std::make_shared<const std::vector<Update>>(
                    traceUpdates(history, rows, monitor));
            },
            [this](const std::shared_ptr<const std::vector<Update>>& updates) {
                m_storyboard.updates = updates;
                showStep();
            });
    }

    Storyboard m_storyboard;
    /// For the updates of the run shown.
    bool m_hasAsked = false;
    Lane m_tracer{scheduler, this, showIn(banner)};
};

} // namespace

std::unique_ptr<Presenter> present(const TimelineParts& parts) {
    return std::make_unique<TimelinePresenter>(parts);
}

} // namespace lloydscope
