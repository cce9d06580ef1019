#include "app/gui/Presenters.h"
#include "app/model/ViewJobs.h"
#include "core/raster/Lasso.h"

namespace lloydscope {
namespace {

class PicturePresenter : public Presenter, private PictureParts {
public:
    explicit PicturePresenter(const PictureParts& parts) : PictureParts(parts) {
        PictureView* view = &picturePanel.view();
        connect(view, &PictureView::renderingWanted, &m_renderer, &Renderer::draw);
        connect(view, &PictureView::renderingUnwanted, &m_renderer, &Renderer::abandonDrawing);
        connect(view, &PictureView::arranged, this, &PicturePresenter::trace);
        connect(view, &PictureView::lassoed, this, &PicturePresenter::select);
        connect(&m_renderer, &Renderer::drawn, view, &PictureView::setRendering);
        connect(&m_renderer, &Renderer::traced, view, &PictureView::setPaths);
        connect(&viewState, &ViewState::selectionChanged, this, &PicturePresenter::showSelection);
        connect(&curator, &Curator::changed, this, &PicturePresenter::showSelection);
        connect(&document, &Document::dataChanged, this, [this] {
            m_selector.abandon();
            m_pending = {};
        });
        connect(&picturePanel, &PicturePanel::runRequested, this,
                [this](const std::vector<double>& seeds) {
                    attempt(banner, [&] {
                        document.startRun(runPanel.options(), seeds);
                        runPanel.setK(int(std::ssize(seeds) / document.data()->info.columns()));
                    });
                });
        connectTimeline();
    }

private:
    /// A selection that is under way: the rows that it starts from, or null, and those to add.
    struct Pending {
        std::shared_ptr<const RowMask> earlier = {};
        std::vector<std::function<void(RowMask&, const Monitor&)>> picks = {};
    };

    void connectTimeline() {
        Timeline* timeline = &viewState.timeline();
        connect(&timelinePanel, &TimelinePanel::positionChosen, timeline, &Timeline::show);
        connect(&timelinePanel, &TimelinePanel::stepChosen, timeline, &Timeline::step);
        connect(&timelinePanel, &TimelinePanel::playingChosen, timeline, &Timeline::setPlaying);
        connect(&timelinePanel, &TimelinePanel::halfStepsChosen, timeline, &Timeline::setHalfSteps);
        connect(timeline, &Timeline::playingChanged, &timelinePanel, &TimelinePanel::setPlaying);
        connect(timeline, &Timeline::labelling, &timelinePanel, &TimelinePanel::setAwaitedPass);
        connect(timeline, &Timeline::failed, &banner, &Banner::showMessage);
        connect(timeline, &Timeline::glided, &timelinePanel, &TimelinePanel::setGlide);
        connect(timeline, &Timeline::glided, &picturePanel.view(), &PictureView::setGlide);
        connect(timeline, &Timeline::changed, this, &PicturePresenter::showIteration);

        // Placed centroids belong to the step that they were taken from.
        connect(&picturePanel, &PicturePanel::aboutToPlace, timeline, &Timeline::rest);
        connect(timeline, &Timeline::changed, &picturePanel, &PicturePanel::stopPlacing);
        connect(timeline, &Timeline::glided, &picturePanel, &PicturePanel::stopPlacing);
        connect(&activity, &Activity::changed, this,
                [this] { picturePanel.setRunning(document.isRunning()); });
    }

    void showIteration() {
        const Timeline& timeline = viewState.timeline();
        const Moment moment = timeline.moment();
        const std::int64_t rows = document.data() ? document.data()->info.rows() : 0;
        picturePanel.view().showIteration(moment, timeline.sharedSnapshot());
        trace();
        timelinePanel.showMoment(moment, document.shownOptions(), rows);
        clusterPanel.setCounts(timeline.snapshot().counts, moment.pass() > 0);
    }

    /// Without a selection, the rows that fade are those dropped.
    void showSelection() {
        picturePanel.view().setSelection(viewState.selection() ? viewState.selection()
                                                               : curator.kept());
    }

    void trace() {
        m_renderer.trace(picturePanel.view().picture().arrangement.placement,
                         viewState.timeline().moment());
    }

    void select(const Lasso& lasso, bool adds) {
        const Picture& picture = picturePanel.view().picture();
        const auto pick = [lasso, shown = picture.arrangement,
                           plane = picture.plane](RowMask& rows, const Monitor& monitor) {
            if (shown.grid)
                lasso.select(*shown.grid, plane, rows, monitor);
            else if (shown.placement)
                lasso.select(*shown.placement, rows, monitor);
        };
        if (!adds || !m_selector.isBusy())
            m_pending = {adds ? viewState.selection() : nullptr};
        m_pending.picks.emplace_back(pick);
        m_selector.start(
            [pending = m_pending, rows = picture.rows](const Monitor& monitor) {
                const auto mask =
                    std::make_shared<RowMask>(pending.earlier ? *pending.earlier : RowMask(rows));
                for (const auto& add : pending.picks)
                    add(*mask, monitor);
                return mask->count() > 0 ? mask : nullptr;
            },
            [this](const std::shared_ptr<const RowMask>& rows) {
                m_pending = {};
                viewState.select(rows);
                showSelection();
            });
    }

    Renderer m_renderer{scheduler, this, showIn(banner)};
    Pending m_pending;
    Lane m_selector{scheduler, this, showIn(banner)};
};

} // namespace

std::unique_ptr<Presenter> present(const PictureParts& parts) {
    return std::make_unique<PicturePresenter>(parts);
}

} // namespace lloydscope
