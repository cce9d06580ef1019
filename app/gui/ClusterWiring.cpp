#include "app/gui/ClusterWiring.h"

#include "app/gui/Inspector.h"
#include "app/jobs/Session.h"
#include "core/data/Text.h"
#include "core/export/Naming.h"
#include "widgets/Workbench.h"

#include <utility>

namespace lloydscope {
namespace {

/// Its own name; or else its place in a cube, or its number in the source.
QString nameOf(std::int64_t row, const DatasetInfo& info, const Annotation* names) {
    const std::int64_t sourceRow = info.sourceRow(row);
    if (names && !names->isMissing(sourceRow))
        return QString::fromStdString(names->text(sourceRow));
    QStringList place;
    for (const GridColumn& axis : gridColumns(info.source))
        place << QString::fromStdString(axis.title) + ' ' +
                     QString::number(axis.at(sourceRow), 'g', 7);
    return place.empty() ? ClusterWiring::tr("Row %1").arg(formatCount(sourceRow).c_str())
                         : place.join(", ");
}

} // namespace

ClusterWiring::ClusterWiring(Session& session, Workbench& bench, const Inspector& inspector)
    : m_session(session), m_bench(bench), m_inspector(inspector) {
    connect(&session, &Session::dataClosing, this, [this] { chooseRow(std::nullopt, false); });
    connect(&session, &Session::dataChanged, this, &ClusterWiring::takeData);
    connect(&inspector, &Inspector::originChanged, this, &ClusterWiring::takeOrigin);
    connect(&session, &Session::namesChanged, this, &ClusterWiring::showKey);
    connect(&bench, &Workbench::themeChanged, this, &ClusterWiring::showKey);
    connect(&session, &Session::selectionChanged, this, &ClusterWiring::showSelection);
    connect(&session.timeline(), &Timeline::changed, this, &ClusterWiring::showIteration);
    connect(&session, &Session::activityChanged, this, [this] {
        if (std::exchange(m_wasRunning, m_session.isRunning()) != m_session.isRunning())
            showIteration();
    });

    ClusterPanel* panel = bench.clusterPanel;
    connect(panel, &ClusterPanel::clusterChosen, this, [this](std::optional<int> cluster) {
        for (RowList* list : {details().typical, details().outliers})
            list->setRows({}, {});
        if (cluster && (details().page() == details().row || details().page() == details().nearest))
            details().showPage(details().profile);
        updateDetails();
    });
    connect(panel, &ClusterPanel::selectionDropped, this, [this] { m_session.select(nullptr); });
    connect(panel->moreAction(), &QAction::toggled, this, &ClusterWiring::showIteration);
    connect(&panel->model(), &ClusterModel::renamed, &session, &Session::rename);
    connect(&panel->model(), &ClusterModel::nearestWanted, this,
            [this](const std::vector<int>& clusters) {
                if (!m_session.isRunning() && !m_session.timeline().isWinding() &&
                    m_bench.clusterPanel->moreAction()->isChecked())
                    m_clusters.findNearest(m_session.timeline().moment(), clusters);
            });
    connect(&details(), &DetailsPanel::pageChanged, this, &ClusterWiring::updateDetails);
    connect(&details(), &DetailsPanel::rowClicked, this,
            [this](std::int64_t row) { chooseRow(row, details().page() == details().nearest); });
    connect(&bench.picturePanel->view(), &PictureView::rowClicked, this,
            [this](std::optional<std::int64_t> row) { chooseRow(row, true); });
    connect(bench.timelinePanel, &TimelinePanel::flowsShown, this, &ClusterWiring::updateFlows);
    connectJobs();
    showKey();
}

DetailsPanel& ClusterWiring::details() const {
    return m_bench.clusterPanel->details();
}

void ClusterWiring::connectJobs() {
    ClusterModel* model = &m_bench.clusterPanel->model();
    connect(&m_clusters, &ClusterJobs::measured, model, &ClusterModel::setSpreads);
    connect(&m_clusters, &ClusterJobs::nearestFound, model, &ClusterModel::setNearest);
    connect(&m_clusters, &ClusterJobs::counted, model, &ClusterModel::setSelected);
    connect(&m_clusters, &ClusterJobs::flowsFound, &m_bench.timelinePanel->flows(),
            &FlowModel::setFlows);
    connect(&m_profiles, &ProfileJobs::profiled, details().profile,
            &ClusterProfilePanel::setProfile);
    connect(&m_rows, &RowJobs::namesRead, this, [this](std::shared_ptr<const Annotation> names) {
        m_rowNames = std::move(names);
        showKey();
    });
    connect(&m_rows, &RowJobs::membersFound, this, [this](const Members& members) {
        details().typical->setRows(members.typical, m_inspector.origin()->imageShape());
        details().outliers->setRows(members.outliers, m_inspector.origin()->imageShape());
    });
    connect(&m_rows, &RowJobs::reported, this, [this](const RowReport& report) {
        const Timeline& timeline = m_session.timeline();
        details().row->setReport(report, timeline.iteration(), timeline.iterations());
        details().nearest->setRows(report.nearest, m_inspector.origin()->imageShape());
    });
    connect(&m_clusters, &ClusterJobs::failed, m_bench.banner, &Banner::showMessage);
    connect(&m_rows, &RowJobs::failed, m_bench.banner, &Banner::showMessage);
    connect(&m_profiles, &ProfileJobs::failed, this, [this](const QString& message) {
        m_bench.banner->showMessage(message);
        details().profile->clear();
    });
}

void ClusterWiring::takeData() {
    m_rowNames.reset();
    m_rows.abandonNames();
    if (m_inspector.origin())
        m_rows.readNames(m_inspector.origin());
    showKey();
}

void ClusterWiring::takeOrigin() {
    const auto& origin = m_inspector.origin();
    const auto& data = m_session.data();
    const SourceInfo& source = origin ? origin->source() : data ? data->info.source : SourceInfo();
    const std::optional<ImageShape> shape = origin ? origin->imageShape() : std::nullopt;
    std::span<const std::int32_t> clustered;
    if (data && (!origin || origin->isOwnSource()))
        clustered = data->info.preparation.columns;
    m_profiles.setOrigin(origin);
    details().profile->setColumns(source, clustered, shape);
    details().profile->setWeighted(data && !data->info.recipe.weights.empty());
    details().row->setColumns(source, shape);
    for (RowList* list : {details().typical, details().outliers, details().nearest})
        list->setRows({}, shape);
    updateDetails();
}

void ClusterWiring::showKey() {
    ClusterKey key{m_session.palette(), m_session.names()};
    if (&theme::now() == &theme::dark)
        key.palette = key.palette.forDarkPaper();
    std::shared_ptr<const Annotation> names = m_rowNames;
    if (const auto& saved = m_session.savedDetails(); !names && saved && saved->rowNames)
        names = {saved, &*saved->rowNames};
    if (const auto& data = m_session.data())
        key.rowName = [data, names](std::int64_t row) {
            return nameOf(row, data->info, names.get());
        };
    m_bench.setKey(key);
}

void ClusterWiring::showIteration() {
    const Moment moment = m_session.timeline().moment();
    const auto& data = m_session.data();
    const bool isAtRest = moment.iteration() > 0 && !m_session.isRunning();
    m_clusters.abandon();
    m_bench.clusterPanel->model().setEditable(isAtRest);
    if (isAtRest && m_bench.clusterPanel->moreAction()->isChecked()) {
        m_bench.clusterPanel->model().askAgain();
        if (data->dataset)
            m_clusters.measureSpreads(data->dataset, moment);
    }
    if (isAtRest && m_session.selection())
        m_clusters.countSelected(m_session.selection(), moment);
    updateFlows();
    updateDetails();
}

void ClusterWiring::showSelection() {
    const auto& selection = m_session.selection();
    m_bench.clusterPanel->setSelectedRows(selection ? selection->count() : 0);
    m_clusters.countSelected(selection, m_session.timeline().moment());
    if (selection) {
        m_bench.clusterPanel->choose(std::nullopt);
        details().showPage(details().profile);
    }
    updateDetails();
}

void ClusterWiring::chooseRow(std::optional<std::int64_t> row, bool showsIt) {
    m_row = row;
    m_bench.picturePanel->view().chooseRow(row);
    details().row->clear();
    details().nearest->setRows({}, {});
    if (row && showsIt && m_inspector.origin() && details().page() != details().nearest)
        details().showPage(details().row);
    updateDetails();
}

void ClusterWiring::updateFlows() {
    const Moment moment = m_session.timeline().moment();
    if (m_bench.timelinePanel->showsFlows() && moment.iteration() > 0)
        m_clusters.findFlows(moment);
    else if (m_bench.timelinePanel->flows().rowCount() > 0)
        m_bench.timelinePanel->flows().setFlows({});
}

void ClusterWiring::updateDetails() {
    const auto& origin = m_inspector.origin();
    const Moment moment = m_session.timeline().moment();
    std::optional<int> cluster = m_bench.clusterPanel->chosen();
    if (m_session.isRunning() || cluster >= moment.k())
        cluster.reset();
    const auto& saved = m_session.savedDetails();
    const bool hasSavedMeans =
        saved && !saved->means.empty() && m_session.savedIteration() == moment.iteration();
    const bool hasProfile = origin ? cluster || m_session.selection() : cluster && hasSavedMeans;
    details().offer(hasProfile, origin && cluster, origin && m_row);

    const QWidget* page = details().page();
    if (hasProfile && page == details().profile) {
        updateProfile(cluster);
    } else {
        m_profiles.abandon();
        details().profile->clear();
    }
    if (origin && cluster && (page == details().typical || page == details().outliers))
        m_rows.findMembers(origin, moment, *cluster);
    else
        m_rows.abandonMembers();
    if (origin && m_row && (page == details().row || page == details().nearest))
        m_rows.report(origin, m_session.isRunning() ? Moment() : moment, *m_row);
    else
        m_rows.abandonReport();
}

void ClusterWiring::updateProfile(std::optional<int> cluster) {
    const Timeline& timeline = m_session.timeline();
    details().profile->setReading();
    if (!cluster) {
        m_profiles.request(m_session.selection());
    } else if (m_inspector.origin()) {
        m_profiles.request(timeline.moment(), *cluster);
    } else {
        ClusterProfile profile =
            profileFromMeans(m_session.savedDetails()->means, timeline.snapshot().counts, *cluster);
        profile.iteration = timeline.iteration();
        details().profile->setProfile(std::move(profile));
    }
}

} // namespace lloydscope
