#include "app/model/Annotator.h"

#include "core/export/Annotate.h"

#include <QRegularExpression>

#include <utility>

namespace lloydscope {
namespace {

std::string typedName(const QString& name) {
    return QString(name).remove(QChar(0)).simplified().toStdString();
}

void setClusterName(ClusterNames& names, int cluster, const std::string& name) {
    if (name.empty() || name == std::to_string(cluster))
        names.erase(cluster);
    else
        names[cluster] = name;
}

/// Takes over what has changed from `before` to `after`, and leaves the other names.
ClusterNames withChanges(ClusterNames names, const ClusterNames& before,
                         const ClusterNames& after) {
    for (const ClusterNames* side : {&before, &after}) {
        for (const auto& [cluster, name] : *side) {
            if (clusterName(before, cluster) != clusterName(after, cluster))
                setClusterName(names, cluster, clusterName(after, cluster));
        }
    }
    return names;
}

Clusters clustersOf(const RunList& list, const KeptRun& run, const Snapshot& shown) {
    return {run.data->info, shown, run.finished.palette, list.depthOf(run.data->info)};
}

/// A name for each cluster: its own, or else "cluster 3", and "T cells.0" within "T cells".
ClusterNames fullNamesOf(const RunList& list, const KeptRun& run) {
    const KeptRun* parent = list.find(run.within().parent);
    const std::string stem = parent != nullptr && run.within().cluster >= 0
                                 ? fullNamesOf(list, *parent).at(run.within().cluster)
                                 : run.name;
    ClusterNames names = run.finished.names;
    for (int cluster = 0; cluster < run.finished.run->last.k(); ++cluster)
        names.emplace(cluster, (run.within() ? stem + '.' : "cluster ") + std::to_string(cluster));
    return names;
}

/// The clusters that make up the rows; none if the rows cut through any.
std::vector<int> wholeClustersIn(const RowMask& rows, const Snapshot& shown) {
    std::vector<std::int64_t> counts(shown.k());
    rows.forEach([&](std::int64_t row) { ++counts[shown.labels[row]]; });
    std::vector<int> clusters;
    for (int cluster = 0; cluster < shown.k(); ++cluster) {
        if (counts[cluster] > 0 && counts[cluster] < shown.counts[cluster])
            return {};
        if (counts[cluster] > 0)
            clusters.push_back(cluster);
    }
    return clusters;
}

} // namespace

Annotator::Annotator(Document& document, ViewState& viewState, UndoStack& undoStack)
    : m_document(document), m_viewState(viewState), m_undoStack(undoStack) {
    connect(&document, &Document::dataChanged, this, &Annotator::follow);
    connect(&document.runs(), &RunList::changed, this, &Annotator::follow);
    connect(&document.runs(), &RunList::ended, &undoStack, &UndoStack::clear);
}

std::shared_ptr<const RowMask> Annotator::rowsOf(int group) const {
    const DatasetInfo& info = m_document.data()->info;
    const auto rows = std::make_shared<RowMask>(info.rows());
    LeftOutCursor cursor(info.rowsLeftOut);
    for (std::int64_t sourceRow = 0, row = 0; sourceRow < info.source.rows; ++sourceRow) {
        if (!cursor.skips(sourceRow))
            rows->insertIf(m_annotation->labels[sourceRow] == group, row++);
    }
    return rows->count() > 0 ? rows : nullptr;
}

void Annotator::nameCluster(int cluster, const QString& name) {
    if (!hasClusters() || cluster < 0 || cluster >= m_viewState.timeline().snapshot().k())
        return;
    ClusterNames names = m_document.names();
    setClusterName(names, cluster, typedName(name));
    setNames(tr("Naming the Cluster"), m_document.names(), names);
}

void Annotator::addNames(ClusterNames more, const QString& title) {
    if (!hasClusters())
        return;
    ClusterNames names = m_document.names();
    names.merge(more);
    setNames(title, m_document.names(), names);
}

void Annotator::applyNames() {
    if (hasClusters())
        setNames(tr("Applying the Run's Names"), {}, m_document.names());
}

void Annotator::nameSelection(const QString& name) {
    const std::shared_ptr<const RowMask> rows = m_viewState.selection();
    const RunList& list = m_document.runs();
    if (!rows || list.empty() || m_document.isRunning())
        return;
    const DatasetInfo& info = m_document.data()->info;
    const std::string text = typedName(name);
    const std::vector<int> clusters =
        hasClusters() ? wholeClustersIn(*rows, m_viewState.timeline().snapshot())
                      : std::vector<int>();
    NamesOfRuns names;
    if (!clusters.empty()) {
        ClusterNames& own = names[m_document.shownRun()->number] = m_document.names();
        for (const int cluster : clusters)
            setClusterName(own, cluster, text);
    }
    // The colour after the last cluster's leaves theirs free for their own names.
    const Rgb colour = m_document.palette().of(
        clusters.empty() ? m_viewState.timeline().snapshot().k() : clusters.front());
    OwnAnnotation edited = draft();
    nameRows(edited, sourceRowsOf(*rows, info), {text, colour},
             list.depthOf(info) + (clusters.empty() ? 1 : 0));
    commit(clusters.size() > 1 ? tr("Merging the Clusters") : tr("Naming the Selection"),
           std::move(edited), names);
}

void Annotator::fold() {
    const RunList& list = m_document.runs();
    const KeptRun* run = m_document.shownRun();
    if (!hasClusters() || list.find(run->within().parent) == nullptr)
        return;
    OwnAnnotation edited = draft();
    // The runs above go first, so that their groups get their clusters' colours.
    for (const KeptRun* above = list.find(run->within().parent); above != nullptr;
         above = list.find(above->within().parent)) {
        if (edited.fits(above->data->info.source)) {
            nameGaps(edited, clustersOf(list, *above, *above->moment().snapshot(Monitor())),
                     fullNamesOf(list, *above));
        }
    }
    const ClusterNames names = fullNamesOf(list, *run);
    nameClusters(edited, clustersOf(list, *run, m_viewState.timeline().snapshot()), {}, names);
    commit(tr("Folding the Run"), std::move(edited), {{run->number, names}});
}

void Annotator::renameGroup(int group, const QString& name) {
    if (!hasGroup(group))
        return;
    OwnAnnotation edited = *m_annotation;
    const std::string text = typedName(name);
    if (const auto other = std::ranges::find(edited.groups, text, &OwnAnnotation::Group::name);
        other != edited.groups.end())
        edited.groups[group].colour = other->colour;
    const std::string old = std::exchange(edited.groups[group].name, text);
    edited.tidy();

    NamesOfRuns names;
    for (const KeptRun& run : m_document.runs().all()) {
        for (const auto& [cluster, given] : run.finished.names) {
            if (given == old && edited.fits(run.data->info.source))
                setClusterName(names.try_emplace(run.number, run.finished.names).first->second,
                               cluster, text);
        }
    }
    commit(text.empty() ? tr("Removing the Group") : tr("Renaming the Group"), std::move(edited),
           names);
}

void Annotator::recolourGroup(int group, Rgb colour) {
    if (!hasGroup(group))
        return;
    OwnAnnotation edited = *m_annotation;
    edited.groups[group].colour = colour;
    commit(tr("Colouring the Group"), std::move(edited));
}

void Annotator::renameAnnotation(const QString& name) {
    if (!hasGroup(0))
        return;
    OwnAnnotation edited = *m_annotation;
    edited.name = typedName(name).empty() ? OwnAnnotation().name : typedName(name);
    commit(tr("Renaming the Annotation"), std::move(edited));
}

ClusterNames Annotator::worthCarrying(ClusterNames found, const ClusterNames& names,
                                      bool isDeeper) {
    // What fold() has called after a cluster's number would mislead on another cluster.
    static const QRegularExpression numbered("^cluster [0-9.]+$");
    std::erase_if(found, [&](const auto& entry) {
        const auto& [cluster, name] = entry;
        return names.contains(cluster) || name == std::to_string(cluster) ||
               QString::fromStdString(name).contains(numbered);
    });
    // The clusters of a deeper run all lie in their parent's group.
    const auto isLikeTheFirst = [&](const auto& entry) {
        return entry.second == found.begin()->second;
    };
    return isDeeper && std::ranges::all_of(found, isLikeTheFirst) ? ClusterNames() : found;
}

/// Also brings the timeline to rest, since its snapshot may be halfway between two iterations.
bool Annotator::hasClusters() {
    if (!m_document.run() || m_document.isRunning())
        return false;
    m_viewState.timeline().rest();
    return m_viewState.timeline().moment().hasLabels();
}

bool Annotator::hasGroup(int group) const {
    return m_annotation && !m_document.isRunning() && group >= 0 &&
           group < std::ssize(m_annotation->groups);
}

OwnAnnotation Annotator::draft() const {
    const SourceInfo& source = m_document.data()->info.source;
    const auto present = findAnnotation(m_document.runs().annotations(), source);
    return present ? *present : OwnAnnotation::forRowsOf(source);
}

void Annotator::setNames(const QString& title, const ClusterNames& before,
                         const ClusterNames& after) {
    if (before == after)
        return;
    const RunList& list = m_document.runs();
    const KeptRun& run = *m_document.shownRun();
    OwnAnnotation edited = draft();
    const std::int64_t finer = nameClusters(
        edited, clustersOf(list, run, m_viewState.timeline().snapshot()), before, after);
    // Rows that lose their name in a deeper run get back the one that they have in its parent.
    if (const KeptRun* parent = list.find(run.within().parent);
        parent != nullptr && after.size() < before.size() &&
        edited.fits(parent->data->info.source)) {
        nameGaps(edited, clustersOf(list, *parent, *parent->moment().snapshot(Monitor())),
                 parent->finished.names);
    }
    commit(title, std::move(edited), {{run.number, after}});
    if (finer > 0)
        emit spared(finer);
}

void Annotator::commit(const QString& title, OwnAnnotation edited, const NamesOfRuns& names) {
    const RunList& list = m_document.runs();
    NamesOfRuns earlier;
    for (const auto& [number, given] : names)
        earlier[number] = list.find(number)->finished.names;
    if (earlier == names && edited == draft())
        return;

    const SourceInfo& source = m_document.data()->info.source;
    const auto before = findAnnotation(list.annotations(), source);
    const auto after = std::make_shared<const OwnAnnotation>(std::move(edited));
    const auto apply = [this, before, after, earlier, names](bool isDone) {
        const NamesOfRuns& from = isDone ? earlier : names;
        for (const auto& [number, to] : isDone ? names : earlier) {
            // The run may have been removed since, or have got further names from a run file.
            if (const KeptRun* run = m_document.runs().find(number))
                m_document.setNames(number, withChanges(run->finished.names, from.at(number), to));
        }
        m_document.runs().exchangeAnnotation(isDone ? before : after, isDone ? after : before);
    };
    m_undoStack.perform({title, this, 5.0 * double(source.rows), apply});
}

void Annotator::follow() {
    const auto& data = m_document.data();
    auto found =
        data ? findAnnotation(m_document.runs().annotations(), data->info.source) : nullptr;
    if (found && found->groups.empty())
        found = nullptr;
    if (std::exchange(m_annotation, found) != found)
        emit changed();
}

} // namespace lloydscope
