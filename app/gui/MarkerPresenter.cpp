#include "app/gui/Presenters.h"
#include "app/model/ViewJobs.h"
#include "widgets/Texts.h"

#include <utility>

namespace lloydscope {
namespace {

class MarkerPresenter : public Presenter, private MarkerParts {
public:
    explicit MarkerPresenter(const MarkerParts& parts) : MarkerParts(parts) {
        connect(&bench, &Workbench::pageChanged, this, &MarkerPresenter::update);
        connect(&activity, &Activity::changed, this, &MarkerPresenter::update);
        connect(&viewState, &ViewState::originChanged, this, &MarkerPresenter::update);
        connect(&viewState.timeline(), &Timeline::changed, this, &MarkerPresenter::update);
        connect(&panel, &MarkerPanel::optionsChanged, this, &MarkerPresenter::update);
        connect(&viewState.timeline(), &Timeline::cleared, this, [this] {
            m_k = 0;
            panel.setClusters(0);
            forget();
        });
        connect(&viewState, &ViewState::testedChanged, this, [this] {
            m_k = 0;
            panel.setClusters(0);
            update();
        });
        connect(&document, &Document::dataClosing, this, &MarkerPresenter::forget);
        connect(&panel, &MarkerPanel::columnChosen, this, &MarkerPresenter::readViolins);
        connect(&panel, &MarkerPanel::colourRequested, this, [this](int column) {
            emit bench.clusterPanel->details().profile->columnChosen(column);
            bench.showPage(Workbench::Page::Picture);
        });
        connect(&panel, &MarkerPanel::cancelRequested, this, [this] {
            m_finder.abandon();
            panel.showCancelled();
        });
        connect(&panel, &MarkerPanel::retryRequested, this, [this] {
            forget();
            update();
        });
        connect(&m_finder, &Lane::progressed, this,
                [this](Phase, double fraction) { panel.setProgress(fraction); });
        connect(&m_finder, &Lane::failed, this,
                [this](const QString& message) { panel.setPlaceholder(withCaptions(message)); });
        forget();
    }

private:
    struct MarkerQuestion {
        std::shared_ptr<const DatasetOrigin> origin;
        Moment moment;
        MarkerOptions options;

        bool operator==(const MarkerQuestion&) const = default;
    };

    void forget() {
        m_finder.abandon();
        m_reader.abandon();
        m_asked = {};
        panel.setPlaceholder(tr("Markers need a finished run, and its source."));
    }

    void update() {
        const Moment moment = viewState.tested();
        if (activity.isRunning() || !viewState.origin() || !moment.hasLabels()) {
            forget();
            return;
        }
        const bool isInSight = bench.page() == Workbench::Page::Markers;
        if (isInSight && std::exchange(m_k, moment.k()) != moment.k())
            panel.setClusters(m_k);
        const MarkerQuestion question{viewState.origin(), moment, panel.options()};
        if (question == m_asked)
            return;
        forget();
        if (!isInSight)
            return;
        m_asked = question;
        panel.setPlaceholder(tr("Finding the markers…"));
        panel.setProgress(0);
        m_finder.start(
            [question](Monitor& monitor) {
                return std::make_shared<const MarkerTable>(
                    findMarkers(*question.origin, *question.moment.snapshot(monitor),
                                question.options, monitor));
            },
            [this](const std::shared_ptr<const MarkerTable>& table) {
                panel.setTable(table, m_asked.origin->source());
            });
    }

    void readViolins(int column) {
        m_reader.start(
            [column, origin = m_asked.origin, moment = m_asked.moment](Monitor& monitor) {
                const std::string title = origin->source().columnName(column) + ", " +
                                          describeValues(origin->rowSteps().names());
                return Violins(QString::fromStdString(title),
                               readTestedColumn(*origin, column, monitor),
                               moment.snapshot(monitor)->labels, moment.k());
            },
            [this](const Violins& violins) { panel.setViolins(violins); });
    }

    MarkerQuestion m_asked;
    /// The clusters that the panel offers.
    int m_k = 0;
    Lane m_finder{scheduler, this};
    Lane m_reader{scheduler, this, showIn(banner)};
};

} // namespace

std::unique_ptr<Presenter> present(const MarkerParts& parts) {
    return std::make_unique<MarkerPresenter>(parts);
}

} // namespace lloydscope
