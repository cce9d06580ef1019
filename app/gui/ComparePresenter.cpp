#include "app/gui/Presenters.h"
#include "app/model/ViewJobs.h"
#include "core/pipeline/ChosenRows.h"
#include "widgets/picture/ImageLook.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace lloydscope {
namespace {

/// A list could not show the genes of a cell, none of which is a grouping anyway.
constexpr int mostColumns = 200;

QString keyOf(const KeptRun& run) {
    return "run:" + QString::number(run.number);
}

QString keyOfOwnAnnotation() {
    return QString::fromStdString(fieldKey({}, {RowField::Kind::Own}));
}

QString titleOf(const KeptRun& run) {
    const Run& whole = *run.finished.run;
    QString title = QString::fromStdString(run.name);
    if (run.iteration < whole.iterations())
        title += QObject::tr(", at iteration %1").arg(run.iteration);
    return title;
}

class ComparePresenter : public Presenter, private CompareParts {
public:
    explicit ComparePresenter(const CompareParts& parts) : CompareParts(parts) {
        m_soon.setSingleShot(true);
        connect(&m_soon, &QTimer::timeout, this, &ComparePresenter::update);
        const auto soon = [this] { m_soon.start(); };
        connect(&document, &Document::runChanged, this, soon);
        connect(&document, &Document::namesChanged, this, soon);
        connect(&document.runs(), &RunList::changed, this, soon);
        connect(&annotator, &Annotator::changed, this, soon);
        connect(&viewState, &ViewState::comparedWithChanged, this, soon);
        connect(&viewState.timeline(), &Timeline::changed, this, soon);
        connect(&viewState, &ViewState::originChanged, this, soon);
        connect(&bench, &Workbench::pageChanged, this, &ComparePresenter::update);
        connect(&document, &Document::dataClosing, this, [this] {
            abandon();
            m_asked = {};
            show(nullptr);
        });
        connect(&viewState, &ViewState::selectionChanged, this,
                [this] { comparePanel.setSelection(viewState.selection()); });

        connect(&comparePanel, &ComparePanel::offerChosen, &viewState, &ViewState::compareWith);
        connect(&comparePanel, &ComparePanel::cellClicked, this, &ComparePresenter::selectCell);
        connect(&comparePanel, &ComparePanel::selectionDropped, this,
                [this] { viewState.select(nullptr); });
        for (const Lane* lane : {&m_comparer, &m_selector})
            connect(lane, &Lane::failed, this,
                    [this](const QString& message) { show(nullptr, message); });
        connectViews();
    }

    bool isSettled() const override {
        return Presenter::isSettled() && !m_soon.isActive() &&
               std::ranges::all_of(comparePanel.views(), &PictureView::isComplete);
    }

private:
    /// All that a comparison depends on.
    struct Question {
        std::array<std::uint64_t, 2> revisions{};
        std::array<int, 2> iterations{};
        QString key;
        const void* origin = nullptr;
        Palette palette = {};
        std::shared_ptr<const OwnAnnotation> annotation = {};

        bool operator==(const Question&) const = default;
    };

    void connectViews() {
        PictureView* main = &picturePanel.view();
        connect(main, &PictureView::arranged, this, &ComparePresenter::arrange);
        connect(main, &PictureView::lookChanged, this, &ComparePresenter::colourCentroids);
        for (int side = 0; side < 2; ++side) {
            PictureView* view = comparePanel.views()[side];
            const Renderer* renderer = &m_pictures[side];
            connect(view, &PictureView::renderingWanted, renderer, &Renderer::draw);
            connect(view, &PictureView::renderingUnwanted, renderer, &Renderer::abandonDrawing);
            connect(renderer, &Renderer::drawn, view, &PictureView::setRendering);
            connect(renderer, &Renderer::traced, view, &PictureView::setPaths);
            connect(main, &PictureView::lookChanged, this, [main, view] { view->follow(*main); });
            connect(view, &PictureView::lookChanged, this,
                    [main, view, other = comparePanel.views()[1 - side]] {
                        main->follow(*view);
                        other->follow(*view);
                    });
        }
    }

    std::vector<RowField> fields() const {
        std::vector<RowField> found;
        if (!viewState.origin())
            return found;
        const SourceInfo& source = viewState.origin()->source();
        // Text is the likelier to be groups.
        for (const bool isText : {true, false}) {
            for (int index = 0; index < std::ssize(source.annotations); ++index) {
                if (source.annotations[index].isText == isText && index != source.rowNames)
                    found.push_back({RowField::Kind::Annotation, index});
            }
        }
        if (source.subject == Subject::Table && source.columns <= mostColumns) {
            for (int column = 0; column < source.columns; ++column)
                found.push_back({RowField::Kind::Column, column});
        }
        return found;
    }

    QList<ComparePanel::Offer> offersFor(const KeptRun& first) const {
        QList<ComparePanel::Offer> all;
        for (const KeptRun& run : document.runs().all()) {
            if (&run != &first && haveSameRows(run.data->info.source, first.data->info.source))
                all.push_back({keyOf(run), titleOf(run), true});
        }
        for (const RowField field : fields()) {
            const SourceInfo& source = viewState.origin()->source();
            all.push_back({QString::fromStdString(fieldKey(source, field)),
                           QString::fromStdString(fieldName(source, field))});
        }
        if (annotator.annotation()) {
            // It follows the source's annotations, and goes before the columns.
            all.insert(std::ranges::find_if(
                           all, [](const auto& offer) { return offer.key.startsWith("column:"); }),
                       {keyOfOwnAnnotation(),
                        QString::fromStdString(fieldName({}, {RowField::Kind::Own}))});
        }
        return all;
    }

    QString keyAmong(const QList<ComparePanel::Offer>& offers, const KeptRun& first) const {
        const KeptRun* before = document.runs().latest(first.number);
        for (const QString& key : {viewState.comparedWith(), before ? keyOf(*before) : QString()}) {
            if (std::ranges::count(offers, key, &ComparePanel::Offer::key) > 0)
                return key;
        }
        return offers.value(0).key;
    }

    void update() {
        m_soon.stop();
        const KeptRun* first = document.shownRun();
        const QList<ComparePanel::Offer> all =
            first ? offersFor(*first) : QList<ComparePanel::Offer>();
        const bool isInSight = bench.page() == Workbench::Page::Compare;
        if (!isInSight || all.empty()) {
            abandon();
            comparePanel.setTraces({});
            if (std::exchange(m_asked, {}) != Question())
                show(nullptr);
            if (!isInSight)
                return;
            comparePanel.setPlaceholder(
                first
                    ? tr("There is nothing to compare %1 with yet.\nRun again with another K, seed "
                         "or recipe: every run stays in the list.")
                          .arg(QString::fromStdString(first->name))
                : document.runs().empty() ? tr("There is no run to compare yet.")
                                          : tr("Click a run in the list."));
            return;
        }
        const QString key = keyAmong(all, *first);
        comparePanel.setPlaceholder({});
        const QString title =
            titleOf(*first) + (viewState.timeline().pass() > 0 ? tr(", at its end") : QString());
        comparePanel.setOffers(
            tr("%1, K = %2").arg(title, QString::number(first->finished.run->last.k())), all, key);
        ask(*first, key);
    }

    void ask(const KeptRun& first, const QString& key) {
        const auto& runs = document.runs().all();
        const auto found = std::ranges::find(runs, key, keyOf);
        const KeptRun* second = found == runs.end() ? nullptr : &*found;
        const auto& origin = viewState.origin();
        const Question question{{first.revision, second ? second->revision : 0},
                                {first.iteration, second ? second->iteration : 0},
                                key,
                                second ? nullptr : origin.get(),
                                first.finished.palette,
                                key == keyOfOwnAnnotation() ? annotator.annotation() : nullptr};
        showTraces(first, second);
        const Question earlier = std::exchange(m_asked, question);
        if (earlier == question)
            return;
        // Through a run's iterations, the last picture stays until the next is there.
        if (earlier.key != key || earlier.revisions != question.revisions)
            show(nullptr, tr("Comparing…"));
        m_selector.abandon();
        if (second) {
            compare(first, *second);
        } else if (question.annotation) {
            m_comparer.start(
                [first, annotation = question.annotation](const Monitor& monitor) {
                    return std::make_shared<const Comparison>(
                        compareWithGroups(first, *annotation, monitor));
                },
                [this](const std::shared_ptr<const Comparison>& made) { show(made); });
        } else if (const auto field = findField(origin->source(), fields(), key.toStdString())) {
            m_comparer.start(
                [first, origin, by = *field](Monitor& monitor) {
                    return std::make_shared<const Comparison>(
                        compareWithField(first, *origin, by, monitor));
                },
                [this](const std::shared_ptr<const Comparison>& made) { show(made); });
        }
    }

    void compare(const KeptRun& first, const KeptRun& second) {
        m_comparer.start([this, first, second](Job& job) -> Delivery {
            std::vector<std::string> warnings;
            const auto made = std::make_shared<const Comparison>(
                compareRuns(first, second, warnings, job.monitor()));
            // The check may take passes over the source, so the comparison is shown before it.
            job.publish([this, made] { show(made); });
            std::string doubt = doubtAbout(*first.data, *second.data, job.monitor());
            if (doubt.empty() && !warnings.empty())
                doubt = warnings.front();
            return [this, made, note = QString::fromStdString(doubt)] { show(made, note); };
        });
    }

    /// Why the rows of both may not be the same; else empty. Runs on the comparer's worker.
    std::string doubtAbout(const OpenData& first, const OpenData& second, Monitor& monitor) {
        if (first.origin && second.origin && first.origin->isOfSameContents(*second.origin))
            return {};
        const std::array key{first.info.source.file, first.info.contentHash,
                             second.info.contentHash};
        if (!m_warnings.contains(key))
            m_warnings.emplace(key, pairingWarning(first.info, second.info, openRows, monitor));
        return m_warnings.at(key);
    }

    void selectCell(int first, int second) {
        m_selector.start([first, second, shown = comparePanel.comparison()](
                             const Monitor&) { return rowsOfCell(*shown, first, second); },
                         [this](const auto& rows) { viewState.select(rows); });
    }

    void abandon() {
        m_comparer.abandon();
        m_selector.abandon();
    }

    void showTraces(const KeptRun& first, const KeptRun* second) {
        using Role = ComparePanel::Trace::Role;
        QList<ComparePanel::Trace> traces;
        const auto add = [&](Role role, const KeptRun& run) {
            traces.push_back({role, QString::fromStdString(run.name), run.finished.run->history});
        };
        for (const KeptRun& run : document.runs().all()) {
            if (&run != &first && &run != second &&
                run.data->info.contentHash == first.data->info.contentHash)
                add(Role::Other, run);
        }
        if (second)
            add(Role::Second, *second);
        add(Role::First, first);
        comparePanel.setTraces(traces);
    }

    void show(std::shared_ptr<const Comparison> comparison, const QString& note = {}) {
        comparePanel.setComparison(std::move(comparison), note);
        arrange();
    }

    void arrange() {
        const PictureView& main = picturePanel.view();
        const auto& comparison = comparePanel.comparison();
        const Arrangement shown =
            m_asked != Question() ? main.picture().arrangement : Arrangement();
        for (int side = 0; side < 2; ++side) {
            PictureView& view = *comparePanel.views()[side];
            const Arrangement& own = view.picture().arrangement;
            if (own.placement != shown.placement || own.grid != shown.grid)
                view.arrange(shown, main.picture().rows);
            view.follow(main);
        }
        std::shared_ptr<const Placement> second = shown.placement;
        if (comparison && second && !comparison->sharesMatrix) {
            // Its centroids are of another space, so they go to their members' means.
            const auto plain = std::make_shared<Placement>(*second);
            plain->projection.reset();
            second = comparison->isWithAnnotation || !plain->rows.empty() ? nullptr : plain;
        }
        m_pictures[0].trace(shown.placement, comparison ? comparison->first.moment : Moment());
        m_pictures[1].trace(second, comparison ? comparison->second.moment : Moment());
        colourCentroids();
    }

    /// An image in its centroids' colours has other ones on each side.
    void colourCentroids() {
        const auto& look = picturePanel.view().picture().imageLook;
        const auto& comparison = comparePanel.comparison();
        const bool isWanted = comparison && look && look->mode == ImageMode::Centroids;
        const auto wanted = isWanted ? std::pair(look, comparison) : decltype(m_coloured)();
        if (std::exchange(m_coloured, wanted) == wanted)
            return;
        m_colourer.abandon();
        if (!isWanted)
            return;
        m_colourer.start([this, look, comparison](Job& job) -> Delivery {
            look->prepare(ImageLook::Viewer::First, comparison->first.moment, job.monitor());
            look->prepare(ImageLook::Viewer::Second, comparison->second.moment, job.monitor());
            return [this] {
                for (PictureView* view : comparePanel.views())
                    view->follow(picturePanel.view());
            };
        });
    }

    Question m_asked;
    /// Gathers the many signals of one change.
    QTimer m_soon;
    /// By the source's file and the two content hashes. Only the comparer's worker uses it.
    std::map<std::array<std::string, 3>, std::string> m_warnings;
    /// What the centroids' colours were last asked for.
    std::pair<std::shared_ptr<const ImageLook>, std::shared_ptr<const Comparison>> m_coloured;
    Lane m_colourer{scheduler, this, showIn(banner)};
    Lane m_comparer{scheduler, this};
    Lane m_selector{scheduler, this};
    std::array<Renderer, 2> m_pictures{Renderer(scheduler, this, showIn(banner)),
                                       Renderer(scheduler, this, showIn(banner))};
};

} // namespace

std::unique_ptr<Presenter> present(const CompareParts& parts) {
    return std::make_unique<ComparePresenter>(parts);
}

} // namespace lloydscope
