#include "core/export/Annotate.h"

#include "core/analysis/CrossTable.h"

#include <set>

namespace lloydscope {
namespace {

/// Finds and adds an annotation's groups during one change.
class GroupEditor {
public:
    explicit GroupEditor(OwnAnnotation& annotation)
        : m_annotation(annotation), m_firstNew(annotation.groups.size()) {
        for (const OwnAnnotation::Group& group : annotation.groups)
            m_places.emplace(group.name, std::int32_t(m_places.size()));
    }

    /// -1 if there is none.
    std::int32_t find(const std::string& name) const {
        const auto found = m_places.find(name);
        return found == m_places.end() ? -1 : found->second;
    }

    std::int32_t findOrAdd(const OwnAnnotation::Group& group) {
        const auto [entry, isNew] = m_places.emplace(group.name, std::int32_t(m_places.size()));
        if (isNew)
            m_annotation.groups.push_back(group);
        return entry->second;
    }

    /// Only now is it known which colours the groups that have lost all rows leave free.
    void finish() {
        const std::vector<std::int64_t> counts = m_annotation.counts();
        std::set<Rgb> taken;
        std::vector<Rgb*> clashing;
        for (std::size_t group = 0; group < counts.size(); ++group) {
            Rgb& colour = m_annotation.groups[group].colour;
            if (counts[group] > 0 && !taken.insert(colour).second && group >= m_firstNew)
                clashing.push_back(&colour);
        }
        for (int next = 0; Rgb* colour : clashing) {
            while (next < Palette::size && taken.contains(clusterColour(next)))
                ++next;
            *colour = clusterColour(next++ % Palette::size);
        }
        m_annotation.tidy();
    }

private:
    OwnAnnotation& m_annotation;
    std::size_t m_firstNew;
    std::map<std::string, std::int32_t> m_places;
};

/// Calls `visit(sourceRow, cluster)`.
void forEachClusteredRow(const Clusters& clusters, const auto& visit) {
    LeftOutCursor cursor(clusters.dataset.rowsLeftOut);
    auto label = clusters.shown.labels.begin();
    for (std::int64_t row = 0; row < clusters.dataset.source.rows; ++row) {
        if (!cursor.skips(row))
            visit(row, *label++);
    }
}

void addNamesOfRun(OwnAnnotation& annotation, const ListedRun& listed, int depth) {
    const Snapshot& last = listed.run->last;
    Snapshot earlier;
    if (listed.shownIteration != last.iteration)
        seek(earlier, listed.run->history, listed.shownIteration);
    const Palette palette = Palette::apart(last.centroids, Monitor());
    nameClusters(annotation,
                 {*listed.dataset, earlier.iteration > 0 ? earlier : last, palette, depth}, {},
                 listed.names);
}

} // namespace

int depthOf(const DatasetInfo& dataset, std::span<const ListedRun> runs) {
    if (!dataset.recipe.within)
        return 0;
    constexpr int deepest = 200;
    const auto parent = std::ranges::find(runs, dataset.recipe.within.parent, &ListedRun::number);
    // A parent comes before the runs within it.
    return parent == runs.end()
               ? 1
               : std::min(deepest, 1 + depthOf(*parent->dataset, {runs.begin(), parent}));
}

std::int64_t nameClusters(OwnAnnotation& annotation, const Clusters& clusters,
                          const ClusterNames& before, const ClusterNames& after) {
    struct Change {
        std::int32_t from = -1;
        std::int32_t to = -1;
    };
    GroupEditor editor(annotation);
    std::vector<Change> changes(clusters.shown.k());
    for (const auto& [cluster, name] : before)
        changes.at(cluster).from = editor.find(name);
    for (const auto& [cluster, name] : after) {
        Change& change = changes.at(cluster);
        const auto old = before.find(cluster);
        if (old != before.end() && old->second == name) {
            change = {};
            continue;
        }
        change.to = editor.findOrAdd({name, change.from >= 0 ? annotation.groups[change.from].colour
                                                             : clusters.palette.of(cluster)});
    }

    std::int64_t spared = 0;
    forEachClusteredRow(clusters, [&](std::int64_t row, std::int32_t cluster) {
        const auto [from, to] = changes[cluster];
        std::int32_t& label = annotation.labels[row];
        std::uint8_t& depth = annotation.depths[row];
        if ((from >= 0 && label == from) || (to >= 0 && depth <= clusters.depth)) {
            label = to;
            depth = std::max(depth, std::uint8_t(clusters.depth));
        } else if (to >= 0 && label != to) {
            ++spared;
        }
    });
    editor.finish();
    return spared;
}

void nameGaps(OwnAnnotation& annotation, const Clusters& clusters, const ClusterNames& names) {
    GroupEditor editor(annotation);
    std::vector<std::int32_t> groups(clusters.shown.k(), -1);
    for (const auto& [cluster, name] : names)
        groups.at(cluster) = editor.findOrAdd({name, clusters.palette.of(cluster)});
    forEachClusteredRow(clusters, [&](std::int64_t row, std::int32_t cluster) {
        if (annotation.labels[row] < 0) {
            annotation.labels[row] = groups[cluster];
            annotation.depths[row] = std::uint8_t(clusters.depth);
        }
    });
    editor.finish();
}

void nameRows(OwnAnnotation& annotation, std::span<const std::int64_t> sourceRows,
              const OwnAnnotation::Group& group, int depth) {
    GroupEditor editor(annotation);
    const std::int32_t label = editor.findOrAdd(group);
    for (const std::int64_t row : sourceRows) {
        annotation.labels[row] = label;
        annotation.depths[row] = std::uint8_t(depth);
    }
    editor.finish();
}

ClusterNames namesByOverlap(const OwnAnnotation& annotation, const DatasetInfo& dataset,
                            const Snapshot& shown, const Monitor& monitor) {
    const CrossTable table =
        crossTabulate(labellingOf(dataset, shown.labels, shown.k(), {}),
                      {annotation.labels, int(annotation.groups.size())}, monitor);
    ClusterNames names;
    for (const auto& [cluster, group, rows] : table.cells) {
        if (2 * rows > shown.counts[cluster])
            names[cluster] = annotation.groups[group].name;
    }
    return names;
}

OwnAnnotations annotationsOf(const Workspace& workspace) {
    std::vector<const ListedRun*> named;
    for (const ListedRun& listed : workspace.runs) {
        if (!listed.names.empty())
            named.push_back(&listed);
    }
    // A later name replaces an earlier one.
    std::ranges::stable_partition(
        named, [&](const ListedRun* run) { return run != &workspace.runs[workspace.shown]; });

    OwnAnnotations all = workspace.annotations;
    for (const ListedRun* first : named) {
        if (findAnnotation(all, first->dataset->source))
            continue;
        OwnAnnotation made = OwnAnnotation::forRowsOf(first->dataset->source);
        for (const ListedRun* run : named) {
            if (made.fits(run->dataset->source))
                addNamesOfRun(made, *run, depthOf(*run->dataset, workspace.runs));
        }
        all.push_back(std::make_shared<const OwnAnnotation>(std::move(made)));
    }
    return all;
}

} // namespace lloydscope
