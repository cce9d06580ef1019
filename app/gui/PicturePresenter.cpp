#include "app/gui/Presenters.h"
#include "app/model/SeedJobs.h"
#include "app/model/ViewJobs.h"
#include "core/raster/Lasso.h"

#include <utility>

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
        connect(view, &PictureView::seedsChanged, this, &PicturePresenter::trySeeds);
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
        connect(timeline, &Timeline::cleared, this, [this] {
            m_seedFinder.abandon();
            m_seedRows.reset();
        });
        connect(timeline, &Timeline::glided, &picturePanel.view(), &PictureView::setGlide);
        connect(timeline, &Timeline::changed, this, &PicturePresenter::showIteration);

        // Placed centroids belong to the step that they were taken from.
        connect(&picturePanel, &PicturePanel::aboutToPlace, timeline, [timeline] {
            timeline->rest();
            if (timeline->seedsChosen())
                timeline->show(timeline->moment().position());
        });
        connect(timeline, &Timeline::changed, &picturePanel, &PicturePanel::stopPlacing);
        connect(timeline, &Timeline::glided, &picturePanel, &PicturePanel::stopPlacing);
        connect(&activity, &Activity::changed, this,
                [this] { picturePanel.setRunning(document.isRunning()); });
    }

    void showIteration() {
        const Timeline& timeline = viewState.timeline();
        const Moment moment = timeline.moment();
        PictureView& view = picturePanel.view();
        const std::optional<int> seeds = timeline.seedsChosen();
        const bool hasOtherSeeds = view.picture().seedsChosen != seeds;
        // In this order, the view asks for no rendering of the first iteration on its way.
        if (hasOtherSeeds && seeds)
            view.setSeedsChosen(seeds);
        view.showIteration(moment, timeline.sharedSnapshot());
        if (hasOtherSeeds && !seeds)
            view.setSeedsChosen(seeds);
        if (hasOtherSeeds)
            shadeRows();
        trace();
        const std::vector<std::int64_t>& counts = timeline.snapshot().counts;
        clusterPanel.setCounts(seeds ? std::vector<std::int64_t>(counts.size()) : counts,
                               moment.pass() > 0);
    }

    /// While seeds are being drawn, unless the user has chosen a colouring.
    void shadeRows() {
        const Timeline& timeline = viewState.timeline();
        const Moment first = timeline.moment();
        const int count = timeline.seedsChosen().value_or(first.k());
        if (count == first.k() || !canShadeBySeeds(timeline.rows(), first.k())) {
            m_shader.abandon();
            if (const auto shading = std::exchange(m_shading, nullptr);
                shading && picturePanel.view().picture().paint.colouring() == shading)
                picturePanel.view().setColouring(nullptr);
        } else if (!viewState.picture().colouredBy) {
            m_shader.queue(
                [first, count, dataset = timeline.dataset()](const Monitor& monitor) {
                    return std::make_shared<const Colouring>(
                        shadeBySeeds(first, count, dataset->matrix.view(), monitor));
                },
                [this](const std::shared_ptr<const Colouring>& shading) {
                    if (!viewState.picture().colouredBy)
                        picturePanel.view().setColouring(m_shading = shading);
                });
        }
    }

    /// Colours the rows by the centroids that are being placed, as often as there is time for.
    void trySeeds(int count) {
        PictureView* view = &picturePanel.view();
        if (count == 0 || !document.data() || !document.data()->dataset) {
            m_trier.abandon();
            view->showTrial({});
            return;
        }
        m_trier.queue([seeds = view->seeds(), dataset = document.data()->dataset](
                          Monitor& monitor) { return trialOf(*dataset, seeds, monitor); },
                      [view](const Moment& trial) { view->showTrial(trial); });
    }

    /// Without a selection, the rows that fade are those dropped.
    void showSelection() {
        picturePanel.view().setSelection(viewState.selection() ? viewState.selection()
                                                               : curator.kept());
    }

    void trace() {
        const Timeline& timeline = viewState.timeline();
        const auto& placement = picturePanel.view().picture().arrangement.placement;
        if (!timeline.seedsChosen() || !timeline.dataset() || !placement ||
            placement->projectsCentroids()) {
            m_renderer.trace(placement, timeline.moment());
            return;
        }
        m_renderer.trace(placement, m_seedRows.value_or(Moment()));
        if (m_seedRows || m_seedFinder.isBusy())
            return;
        m_seedFinder.start(
            [first = timeline.moment(), dataset = timeline.dataset()](const Monitor& monitor) {
                return seedsAsRows(first, dataset->matrix.view(), monitor);
            },
            [this](const Moment& seedRows) {
                m_seedRows = seedRows;
                trace();
            });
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
    /// Of the run shown, once a view has needed them: see seedsAsRows().
    std::optional<Moment> m_seedRows;
    Lane m_seedFinder{scheduler, this, showIn(banner)};
    std::shared_ptr<const Colouring> m_shading;
    Lane m_shader{scheduler, this, showIn(banner)};
    Pending m_pending;
    Lane m_trier{scheduler, this, showIn(banner)};
    Lane m_selector{scheduler, this, showIn(banner)};
};

} // namespace

std::unique_ptr<Presenter> present(const PictureParts& parts) {
    return std::make_unique<PicturePresenter>(parts);
}

} // namespace lloydscope
