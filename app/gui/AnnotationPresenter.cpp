#include "app/gui/Presenters.h"
#include "app/model/ViewJobs.h"
#include "core/export/Annotate.h"
#include "widgets/Texts.h"

#include <QDialog>

#include <utility>

namespace lloydscope {
namespace {

class AnnotationPresenter : public Presenter, private AnnotationParts {
public:
    explicit AnnotationPresenter(const AnnotationParts& parts) : AnnotationParts(parts) {
        connectCommands();
        connectGroups();
        connect(&annotator, &Annotator::changed, this, &AnnotationPresenter::showAnnotation);
        connect(&bench, &Workbench::themeChanged, this, &AnnotationPresenter::showAnnotation);
        connect(&document, &Document::dataChanged, this, &AnnotationPresenter::showMarkerGroups);
        connect(panel.markerGroups, &QComboBox::activated, this,
                &AnnotationPresenter::showMarkerGroups);

        connect(&annotator, &Annotator::changed, this, &AnnotationPresenter::findOverlap);
        connect(&viewState.timeline(), &Timeline::changed, this, &AnnotationPresenter::findOverlap);
        connect(&activity, &Activity::changed, this, &AnnotationPresenter::findOverlap);

        connect(&undoStack, &UndoStack::changed, this, &AnnotationPresenter::enableActions);
        connect(&document, &Document::namesChanged, this, &AnnotationPresenter::enableActions);
        connect(&document.runs(), &RunList::changed, this, &AnnotationPresenter::enableActions);
        connect(&viewState, &ViewState::clusterChanged, this, &AnnotationPresenter::enableActions);
        connect(&viewState, &ViewState::selectionChanged, this, [this] {
            if (viewState.selection() != m_groupRows)
                panel.unmark();
            enableActions();
        });
        enableActions();
    }

private:
    /// All that the names by overlap depend on.
    using OverlapQuestion = std::pair<std::shared_ptr<const OwnAnnotation>, Moment>;

    void connectCommands() {
        connect(panel.undoAction, &QAction::triggered, &undoStack, &UndoStack::undo);
        connect(panel.redoAction, &QAction::triggered, &undoStack, &UndoStack::redo);
        connect(panel.applyAction, &QAction::triggered, &annotator, &Annotator::applyNames);
        connect(panel.carryAction, &QAction::triggered, this,
                [this] { annotator.addNames(namesToCarry(), tr("Carrying the Names")); });
        connect(panel.foldAction, &QAction::triggered, this, [this] {
            annotator.fold();
            emit viewState.annotationWanted();
            loader.showRun(document.shownRun()->within().parent);
        });
        connect(bench.foldLink, &QPushButton::clicked, panel.foldAction, &QAction::trigger);

        ClusterPanel* clusters = bench.clusterPanel;
        connect(&clusters->model(), &ClusterModel::renamed, &annotator, &Annotator::nameCluster);
        connect(clusters->nameLink(), &QPushButton::clicked, this,
                &AnnotationPresenter::askForGroup);
        connect(panel.nameAction, &QAction::triggered, this, [this, clusters] {
            if (viewState.cluster())
                clusters->rename();
            else
                askForGroup();
        });
    }

    void connectGroups() {
        connect(&panel, &AnnotationPanel::groupRenamed, &annotator, &Annotator::renameGroup);
        connect(&panel, &AnnotationPanel::groupRecoloured, &annotator, &Annotator::recolourGroup);
        connect(&panel, &AnnotationPanel::renamed, &annotator, &Annotator::renameAnnotation);
        connect(&panel, &AnnotationPanel::groupChosen, this,
                [this](int group) { viewState.select(m_groupRows = annotator.rowsOf(group)); });
        connect(&panel, &AnnotationPanel::colouringRequested, this, [this] {
            viewState.chooseCluster(std::nullopt);
            viewState.select(nullptr);
            emit viewState.annotationWanted();
            bench.showPage(Workbench::Page::Picture);
        });
    }

    void askForGroup() {
        const auto name = [this](const QString& text) {
            const ClusterNames before = document.names();
            annotator.nameSelection(text);
            viewState.select(nullptr);
            // The clusters' colours and names would show nothing of it.
            if (document.names() == before)
                emit viewState.annotationWanted();
        };
        const QDialog* dialog = panel.askForGroup(viewState.selection()->count(), name);
        connect(&document, &Document::dataClosing, dialog, &QDialog::reject);
    }

    void showAnnotation() {
        // They may no longer be the rows of any group.
        if (const auto rows = std::exchange(m_groupRows, nullptr); rows == viewState.selection())
            viewState.select(nullptr);
        panel.setAnnotation(annotator.annotation());
        showMarkerGroups();
    }

    void showMarkerGroups() {
        if (!annotator.annotation())
            panel.markerGroups->setCurrentIndex(0);
        if (panel.markerGroups->currentIndex() == 0) {
            bench.setMarkerKey(std::nullopt);
            viewState.testGroups(std::nullopt);
            return;
        }
        MatrixGroups tested(*annotator.annotation(), document.data()->info);
        ClusterKey key{.palette = {}, .names = {}, .hasNumbers = false};
        std::vector<Rgb> colours;
        for (const auto& [name, colour] : tested.groups) {
            key.names[int(colours.size())] = name;
            colours.push_back(colour);
        }
        key.palette = key.palette.beginningWith(colours);
        if (theme::isDark())
            key.palette = key.palette.forDarkPaper();
        bench.setMarkerKey(key);
        viewState.testGroups(momentOf(std::move(tested.labels), int(colours.size())));
    }

    void findOverlap() {
        const Moment moment = viewState.timeline().moment();
        const OverlapQuestion question =
            annotator.annotation() && moment.hasLabels() && !activity.isRunning()
                ? OverlapQuestion(annotator.annotation(), moment)
                : OverlapQuestion();
        if (std::exchange(m_asked, question) != question) {
            m_matcher.abandon();
            m_overlap.clear();
            if (question.first) {
                m_matcher.start(
                    [question, data = document.data()](const Monitor& monitor) {
                        return namesByOverlap(*question.first, data->info,
                                              *question.second.snapshot(monitor), monitor);
                    },
                    [this](const ClusterNames& names) {
                        m_overlap = names;
                        enableActions();
                    });
            }
        }
        enableActions();
    }

    ClusterNames namesToCarry() const {
        return Annotator::worthCarrying(m_overlap, document.names(),
                                        bool(document.shownRun()->within()));
    }

    void enableActions() {
        const bool isIdle = !activity.isRunning() && !activity.isReading();
        const auto offer = [isIdle](QAction* action, const QString& verb,
                                    const UndoStack::Edit* edit) {
            action->setEnabled(isIdle && edit != nullptr);
            action->setText(edit != nullptr ? verb + ' ' + edit->title : verb);
        };
        offer(panel.undoAction, tr("&Undo"), undoStack.toUndo());
        offer(panel.redoAction, tr("Re&do"), undoStack.toRedo());

        const KeptRun* run = document.shownRun();
        const bool hasClusters = isIdle && run && viewState.timeline().moment().hasLabels();
        const bool mayNameRows = isIdle && viewState.selection() && !document.runs().empty();
        const bool isDeeper = run && document.runs().find(run->within().parent);
        panel.nameAction->setEnabled(viewState.cluster() ? hasClusters : mayNameRows);
        panel.carryAction->setEnabled(hasClusters && !namesToCarry().empty());
        panel.applyAction->setEnabled(hasClusters && !run->finished.names.empty());
        panel.foldAction->setEnabled(hasClusters && isDeeper);
        panel.setEnabled(!activity.isRunning());
        bench.foldLink->setVisible(isDeeper);
        bench.foldLink->setEnabled(hasClusters);
        bench.clusterPanel->nameLink()->setVisible(mayNameRows);
    }

    /// The selection that a click on a group has made, or null.
    std::shared_ptr<const RowMask> m_groupRows;
    OverlapQuestion m_asked;
    ClusterNames m_overlap;
    Lane m_matcher{scheduler, this, showIn(banner)};
};

} // namespace

std::unique_ptr<Presenter> present(const AnnotationParts& parts) {
    return std::make_unique<AnnotationPresenter>(parts);
}

} // namespace lloydscope
