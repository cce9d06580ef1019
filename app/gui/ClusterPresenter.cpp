#include "app/gui/Presenters.h"
#include "app/gui/SpectraPresenter.h"
#include "app/model/ViewJobs.h"
#include "core/analysis/Statistics.h"
#include "core/raster/PixelGrid.h"
#include "widgets/Texts.h"

#include <utility>

namespace lloydscope {
namespace {

/// Its own name; or else its place in a cube, or its number in the source.
QString nameOf(std::int64_t row, const DatasetInfo& info, const Annotation* names) {
    const std::int64_t sourceRow = info.sourceRow(row);
    if (names && !names->isMissing(sourceRow))
        return QString::fromStdString(names->text(sourceRow));
    return info.source.axes.size() >= 3 ? QString::fromStdString(pixelName(info.source, sourceRow))
                                        : QObject::tr("Row %1").arg(countText(sourceRow));
}

class ClusterPresenter : public Presenter, private ClusterParts {
public:
    explicit ClusterPresenter(const ClusterParts& parts) : ClusterParts(parts) {
        connect(&document, &Document::dataChanged, this, &ClusterPresenter::readNames);
        connect(&document, &Document::namesChanged, this, &ClusterPresenter::showKey);
        connect(&viewState, &ViewState::keywordsChanged, this, &ClusterPresenter::showKey);
        connect(bench.excerpts, &Excerpts::columnsChanged, this, &ClusterPresenter::showKey);
        connect(&bench, &Workbench::themeChanged, this, &ClusterPresenter::showKey);
        connect(&viewState, &ViewState::originChanged, this, &ClusterPresenter::takeOrigin);
        connect(&viewState, &ViewState::clusterChanged, this, &ClusterPresenter::showCluster);
        connect(&viewState, &ViewState::rowChanged, this, &ClusterPresenter::showRow);
        connect(&viewState, &ViewState::selectionChanged, this, &ClusterPresenter::showSelection);
        connect(&viewState.timeline(), &Timeline::changed, this, &ClusterPresenter::showIteration);
        connect(&activity, &Activity::changed, this, [this] {
            if (std::exchange(m_wasRunning, activity.isRunning()) != activity.isRunning())
                showIteration();
        });
        connect(&m_profiler, &Lane::failed, m_details.profile, &ClusterProfilePanel::clear);

        connect(&clusterPanel, &ClusterPanel::clusterChosen, &viewState, &ViewState::chooseCluster);
        connect(&clusterPanel, &ClusterPanel::selectionDropped, this,
                [this] { viewState.select(nullptr); });
        connect(clusterPanel.moreAction(), &QAction::toggled, this,
                &ClusterPresenter::showIteration);

        connect(&m_table, &ClusterModel::nearestWanted, this, &ClusterPresenter::findNearest);
        connect(&m_details, &DetailsPanel::pageChanged, this, &ClusterPresenter::updateDetails);
        connect(&m_details, &DetailsPanel::rowClicked, &viewState, &ViewState::pickRow);
        connect(&picturePanel.view(), &PictureView::rowClicked, this,
                &ClusterPresenter::pickInPicture);
        connect(&timelinePanel, &TimelinePanel::flowsShown, this, &ClusterPresenter::updateFlows);
        showKey();
    }

private:
    void readNames() {
        m_rowNames.reset();
        m_namer.abandon();
        const auto& data = document.data();
        m_details.nearest->setShowsSimilarity(data && data->info.recipe.isCosine());
        const bool isEmbeddingSet = data && data->isEmbeddingSet();
        if (data && std::exchange(m_isEmbeddingSet, isEmbeddingSet) != isEmbeddingSet)
            m_details.showPage(firstPage());
        if (const auto& origin = viewState.origin(); origin && origin->source().rowNames) {
            m_namer.start(
                [origin](const Monitor& monitor) {
                    return std::make_shared<const Annotation>(readRowNames(*origin, monitor));
                },
                [this](const std::shared_ptr<const Annotation>& names) {
                    m_rowNames = names;
                    showKey();
                });
        }
        showKey();
    }

    void takeOrigin() {
        const auto& origin = viewState.origin();
        const auto& data = document.data();
        const SourceInfo& source = origin ? origin->source()
                                   : data ? data->info.source
                                          : SourceInfo();
        const std::optional<ImageShape> shape = origin ? origin->imageShape() : std::nullopt;
        std::span<const std::int32_t> clustered;
        if (data && (!origin || origin->isOwnSource()))
            clustered = data->info.preparation.columns;
        dropProfiles();
        m_details.profile->setColumns(source, clustered, shape);
        m_details.profile->setWeighted(data && !data->info.recipe.weights.empty());
        m_spectra.setSource(source, clustered, shape.has_value());
        m_details.row->setColumns(source, shape);
        for (RowListView* list : {m_details.typical, m_details.outliers, m_details.nearest})
            list->setRows({}, shape);
        updateDetails();
    }

    void showKey() {
        ClusterKey key{document.palette(), document.names()};
        key.keywords = namesOf(viewState.keywords());
        if (theme::isDark())
            key.palette = key.palette.forDarkPaper();
        std::shared_ptr<const Annotation> names = m_rowNames;
        if (const auto& saved = document.finished().details; !names && saved && saved->rowNames)
            names = {saved, &*saved->rowNames};
        if (const auto& data = document.data())
            key.rowName = [data, names](std::int64_t row) {
                return nameOf(row, data->info, names.get());
            };
        bench.setKey(key);
    }

    void showIteration() {
        const Moment moment = viewState.timeline().moment();
        const bool isAtRest = moment.hasLabels() && !activity.isRunning();
        for (Lane* lane : {&m_measurer, &m_neighbourFinder, &m_counter, &m_flowFinder})
            lane->abandon();
        m_table.setEditable(isAtRest);
        if (isAtRest && clusterPanel.moreAction()->isChecked()) {
            m_table.askAgain();
            if (const auto& dataset = document.data()->dataset) {
                m_measurer.start(
                    [dataset, moment](Monitor& monitor) {
                        return clusterSpreads(dataset->matrix.view(), *moment.snapshot(monitor),
                                              monitor);
                    },
                    [this](const ClusterSpreads& spreads) { m_table.setSpreads(spreads); });
            }
        }
        if (isAtRest && viewState.selection())
            countSelected();
        updateFlows();
        updateDetails();
    }

    void findNearest(const std::vector<int>& clusters) {
        if (activity.isRunning() || viewState.timeline().isWinding() ||
            !clusterPanel.moreAction()->isChecked())
            return;
        m_neighbourFinder.start(
            [clusters, moment = viewState.timeline().moment()](const Monitor& monitor) {
                return nearestClusters(moment.snapshot(monitor)->centroids, clusters, monitor);
            },
            [this, clusters](const auto& nearest) { m_table.setNearest(clusters, nearest); });
    }

    void countSelected() {
        m_counter.start(
            [rows = viewState.selection(),
             moment = viewState.timeline().moment()](const Monitor& monitor) {
                return rows ? countByCluster(*rows, *moment.snapshot(monitor))
                            : std::vector<std::int64_t>();
            },
            [this](const auto& counts) { m_table.setSelected(counts); });
    }

    void showCluster() {
        if (clusterPanel.chosen() != viewState.cluster()) {
            clusterPanel.choose(viewState.cluster());
            // A saved view may name a cluster that the table lacks.
            viewState.chooseCluster(clusterPanel.chosen());
        }
        for (RowListView* list : {m_details.typical, m_details.outliers})
            list->setRows({}, {});
        if (viewState.cluster() && isOnRow())
            m_details.showPage(m_spectra.hasChannels() ? m_details.spectraPage : firstPage());
        updateDetails();
    }

    void showSelection() {
        const auto& selection = viewState.selection();
        clusterPanel.setSelectedRows(selection ? selection->count() : 0);
        countSelected();
        if (selection) {
            viewState.chooseCluster(std::nullopt);
            m_details.showPage(firstPage());
        }
        updateDetails();
    }

    void showRow() {
        picturePanel.view().chooseRow(viewState.row());
        m_details.row->clear();
        m_details.nearest->setRows({}, {});
        updateDetails();
    }

    void pickInPicture(std::optional<std::int64_t> row) {
        viewState.pickRow(row);
        if (row && viewState.origin() && !isOnRow() && m_details.page() != m_details.spectraPage)
            m_details.showPage(m_details.row);
    }

    QWidget* firstPage() const {
        return m_isEmbeddingSet ? static_cast<QWidget*>(m_details.typical) : m_details.profile;
    }

    bool isOnRow() const {
        return m_details.page() == m_details.row || m_details.page() == m_details.nearest;
    }

    void updateFlows() {
        const Moment moment = viewState.timeline().moment();
        if (timelinePanel.showsFlows() && moment.iteration() > 0)
            m_flowFinder.start(
                [moment](const Monitor& monitor) { return flowsOf(moment, monitor); },
                [this](const auto& flows) { timelinePanel.setFlows(flows); });
        else
            timelinePanel.setFlows({});
    }

    void updateDetails() {
        const auto& origin = viewState.origin();
        const Moment moment = viewState.timeline().moment();
        std::optional<int> cluster = viewState.cluster();
        if (activity.isRunning() || cluster >= moment.k())
            cluster.reset();
        const auto& saved = document.finished().details;
        const bool hasSavedMeans = saved && !saved->means.empty() &&
                                   document.finished().savedIteration == moment.iteration();
        const bool hasProfile = origin ? cluster || (viewState.selection() && !m_isEmbeddingSet)
                                       : cluster && hasSavedMeans;
        const bool hasSpectra =
            m_spectra.hasChannels() && (origin ? moment.k() > 0 || viewState.row() : hasSavedMeans);
        m_details.offer({hasSpectra, hasProfile, origin && cluster, origin && viewState.row()});
        m_spectra.update(hasSavedMeans ? std::span(saved->means) : std::span<const double>());

        const QWidget* page = m_details.page();
        if (hasProfile && page == m_details.profile) {
            updateProfile(cluster);
        } else {
            dropProfiles();
            m_details.profile->clear();
        }
        if (origin && cluster && (page == m_details.typical || page == m_details.outliers))
            updateMembers(*cluster);
        else
            m_memberFinder.abandon();
        if (const auto row = viewState.row(); origin && row && isOnRow())
            updateReport(*row, activity.isRunning() ? Moment() : moment);
        else
            m_reporter.abandon();
    }

    void updateMembers(int cluster) {
        m_memberFinder.start(
            [cluster, origin = viewState.origin(), moment = viewState.timeline().moment()](
                const Monitor& monitor) { return findMembers(*origin, moment, cluster, monitor); },
            [this](const Members& members) {
                m_details.typical->setRows(members.typical, viewState.origin()->imageShape());
                m_details.outliers->setRows(members.outliers, viewState.origin()->imageShape());
            });
    }

    void updateReport(std::int64_t row, const Moment& moment) {
        m_reporter.start(
            [row, moment, origin = viewState.origin()](const Monitor& monitor) {
                return reportOn(*origin, moment, row, monitor);
            },
            [this](const RowReport& report) {
                const Timeline& timeline = viewState.timeline();
                m_details.row->setReport(report, timeline.iteration(), timeline.iterations());
                m_details.nearest->setRows(report.nearest, viewState.origin()->imageShape());
            });
    }

    void updateProfile(std::optional<int> cluster) {
        const Timeline& timeline = viewState.timeline();
        m_details.profile->setReading();
        if (!cluster) {
            measureProfile({.selection = viewState.selection()}, ClusterProfile::selection);
        } else if (viewState.origin()) {
            measureProfile(Grouping::around(*cluster, timeline.moment(), *viewState.origin()),
                           *cluster);
        } else {
            ClusterProfile profile = profileFromMeans(document.finished().details->means,
                                                      timeline.snapshot().counts, *cluster);
            profile.iteration = timeline.iteration();
            m_details.profile->setProfile(std::move(profile));
        }
    }

    /// Shows it at once if its grouping has been measured.
    void measureProfile(const Grouping& grouping, int cluster) {
        const auto show = [this] {
            m_details.profile->setProfile(m_profiles->of(m_profiled, m_grouping));
        };
        m_profiled = cluster;
        if (grouping == m_grouping && m_profiles)
            show();
        if (grouping == m_grouping && (m_profiles || m_profiler.isBusy()))
            return;
        m_grouping = grouping;
        m_profiles.reset();
        m_profiler.start(
            [grouping, origin = viewState.origin()](Monitor& monitor) {
                return std::make_shared<const GroupProfiles>(
                    profileGroups(*origin, grouping, monitor));
            },
            [this, show](const std::shared_ptr<const GroupProfiles>& profiles) {
                m_profiles = profiles;
                show();
            });
    }

    /// Also lets go of the run.
    void dropProfiles() {
        m_profiler.abandon();
        m_grouping = {};
        m_profiles.reset();
    }

    ClusterModel& m_table = clusterPanel.model();
    DetailsPanel& m_details = clusterPanel.details();
    SpectraPresenter m_spectra{*this, this};
    /// One per source row, or null.
    std::shared_ptr<const Annotation> m_rowNames;
    bool m_wasRunning = false;
    bool m_isEmbeddingSet = false;
    Grouping m_grouping;
    /// Null until the grouping has been measured.
    std::shared_ptr<const GroupProfiles> m_profiles;
    /// The cluster whose profile is wanted.
    int m_profiled = 0;
    Lane m_namer{scheduler, this, showIn(banner)};
    Lane m_measurer{scheduler, this, showIn(banner)};
    Lane m_neighbourFinder{scheduler, this, showIn(banner)};
    Lane m_counter{scheduler, this, showIn(banner)};
    Lane m_flowFinder{scheduler, this, showIn(banner)};
    Lane m_profiler{scheduler, this, showIn(banner)};
    Lane m_memberFinder{scheduler, this, showIn(banner)};
    Lane m_reporter{scheduler, this, showIn(banner)};
};

} // namespace

std::unique_ptr<Presenter> present(const ClusterParts& parts) {
    return std::make_unique<ClusterPresenter>(parts);
}

} // namespace lloydscope
