#include "core/base/Text.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/sources/hdf5/Records.h"
#include "core/store/RunFormat.h"

namespace lloydscope {
namespace {

using namespace hdf5;
using runformat::require;

constexpr std::array<std::pair<const char*, std::string SavedView::*>, 6> viewTexts{
    {{"page", &SavedView::page},
     {"show", &SavedView::show},
     {"embedding", &SavedView::embedding},
     {"values_from", &SavedView::valuesFrom},
     {"colour", &SavedView::colour},
     {"compared_with", &SavedView::comparedWith}}};

std::string runPath(int number) {
    return "/workspace/runs/" + std::to_string(number);
}

void writeView(hid_t file, const SavedView& view, const Monitor& monitor) {
    const Handle group = createGroup(file, "/workspace/view");
    for (const auto& [name, member] : viewTexts)
        writeText(group, name, view.*member);
    writeTexts(group, "axes", view.axes);
    writeTexts(group, "switches", view.switches);
    writeNumber(group, "plane", view.plane);
    writeNumber(group, "cluster", std::int64_t(view.cluster));
    writeArray(group, "camera", std::vector(view.camera.begin(), view.camera.end()), monitor);
    if (!view.droppedRows.empty())
        writeArray(file, "/workspace/dropped", view.droppedRows, monitor);
}

SavedView readView(hid_t file, int k, const Monitor& monitor) {
    const Handle group = openObject(file, "/workspace/view");
    SavedView view;
    for (const auto& [name, member] : viewTexts)
        view.*member = readText(group, name);
    view.axes = readTexts(group, "axes");
    view.switches = readTexts(group, "switches");
    view.plane = readNumber<std::int64_t>(group, "plane");
    view.cluster = readNumber<std::int32_t>(group, "cluster");
    require(view.plane >= 0 && view.cluster >= -1 && view.cluster < k && view.axes.size() <= 3,
            "an attribute of /workspace/view is out of range");
    std::ranges::copy(readArray<double>(group, "camera", view.camera.size(), monitor),
                      view.camera.begin());
    require(view.camera[3] > 0, "/workspace/view/camera is out of range");
    return view;
}

/// Adds the name and the parent that the workspace gives a run. `runs` are those before it.
ListedRun withListing(hid_t group, ListedRun listed, const std::vector<ListedRun>& runs) {
    listed.name = readText(group, "name");
    const auto parent = readNumber<std::int32_t>(group, "parent");
    const auto cluster = readNumber<std::int32_t>(group, "parent_cluster");
    if (parent == 0)
        return listed;
    const auto found = std::ranges::find(runs, parent, &ListedRun::number);
    require(found != runs.end() && listed.dataset->recipe.within,
            "the attribute parent names no run that it lies within");
    require(cluster >= -1 && cluster < found->run->last.k(),
            "the attribute parent_cluster is out of range");
    const auto dataset = std::make_shared<DatasetInfo>(*listed.dataset);
    dataset->recipe.within.parent = parent;
    dataset->recipe.within.cluster = cluster;
    listed.dataset = dataset;
    return listed;
}

Workspace readParts(hid_t file, const ListedRun& main, Monitor& monitor) {
    const auto numbers =
        readArray<std::int32_t>(file, "/workspace/numbers", ArrayReader::anyLength, monitor);
    const auto shown = readNumber<std::int32_t>(openObject(file, "/workspace"), "shown");
    require(std::ranges::count(numbers, shown) == 1, "the attribute shown names no run");
    require(runformat::riseWithin(numbers, 1, 1 << 30),
            "/workspace/numbers is out of range or out of order");

    Workspace workspace;
    const SourceInfo& source = main.dataset->source;
    std::vector maps{main.details->map};
    for (const int number : numbers) {
        const Handle group = openObject(file, runPath(number));
        if (number == shown)
            workspace.shown = workspace.runs.size();
        try {
            ListedRun listed = main;
            if (number != shown) {
                SavedRun saved = runformat::readRun(group, monitor);
                if (std::shared_ptr<const RowMap>& map = saved.details.map) {
                    const auto same = std::ranges::find_if(
                        maps, [&](const auto& other) { return other && *other == *map; });
                    map = same != maps.end() ? *same : maps.emplace_back(map);
                }
                listed = asListed(std::move(saved));
            }
            require(listed.dataset->source.file == source.file &&
                        listed.dataset->source.moreFiles == source.moreFiles,
                    "the source is not that of the other runs");
            listed.number = number;
            workspace.runs.push_back(withListing(group, std::move(listed), workspace.runs));
        } catch (const Failure& failure) {
            throw Failure("in " + runPath(number) + ", " + failure.what());
        }
    }

    workspace.selection =
        readArray<std::int64_t>(file, "/workspace/selection", ArrayReader::anyLength, monitor);
    require(runformat::areClusteredRows(workspace.selection, *main.dataset),
            "/workspace/selection is out of range or out of order");
    workspace.view = readView(file, main.run->last.k(), monitor);
    if (runformat::hasLink(file, "/workspace/dropped")) {
        workspace.view.droppedRows =
            readArray<std::int64_t>(file, "/workspace/dropped", ArrayReader::anyLength, monitor);
        require(runformat::riseWithin(workspace.view.droppedRows, 0, INT64_MAX),
                "/workspace/dropped is out of range or out of order");
    }
    workspace.annotations = runformat::readAnnotations(file, monitor);
    return workspace;
}

} // namespace

void runformat::writeWorkspace(hid_t file, const Workspace& workspace, Monitor& monitor) {
    const int shown = workspace.runs.at(workspace.shown).number;
    writeNumber(createGroup(file, "/workspace"), "shown", std::int64_t(shown));
    createGroup(file, "/workspace/runs");
    std::vector<std::int32_t> numbers;
    // Runs on the same matrix have links to one map.
    const auto mapOf = [](const ListedRun& listed) {
        return listed.details ? listed.details->map.get() : nullptr;
    };
    std::map<const RowMap*, std::string> mapPaths;
    if (hasLink(file, "map"))
        mapPaths.emplace(mapOf(workspace.runs[workspace.shown]), "/map");
    for (const ListedRun& listed : workspace.runs) {
        const RowChoice& within = listed.dataset->recipe.within;
        const bool hasParent = std::ranges::count(numbers, within.parent) > 0;
        const Handle group = createGroup(file, runPath(listed.number));
        writeText(group, "name", listed.name);
        writeNumber(group, "parent", std::int64_t(hasParent ? within.parent : 0));
        writeNumber(group, "parent_cluster", std::int64_t(hasParent ? within.cluster : -1));
        const double share = 1 / double(workspace.runs.size());
        Monitor part(monitor, double(numbers.size()) * share, share);
        if (listed.number != shown)
            writeListed(group, listed, part);
        if (const RowMap* map = mapOf(listed); map != nullptr && listed.number != shown) {
            const auto [path, isNew] = mapPaths.emplace(map, runPath(listed.number) + "/map");
            if (isNew)
                writeMap(group, *listed.dataset, *map, part);
            else
                check(H5Lcreate_hard(file, path->second.c_str(), group, "map", H5P_DEFAULT,
                                     H5P_DEFAULT));
        }
        numbers.push_back(listed.number);
    }
    writeArray(file, "/workspace/numbers", numbers, monitor);
    writeArray(file, "/workspace/selection", workspace.selection, monitor);
    writeView(file, workspace.view, monitor);
    writeAnnotations(file, workspace.annotations, monitor);
}

std::optional<Workspace> readWorkspace(const std::string& file, const ListedRun& main,
                                       Monitor& monitor) {
    try {
        const Handle handle = openFile(file);
        if (!runformat::hasLink(handle, "/workspace"))
            return std::nullopt;
        return readParts(handle, main, monitor);
    } catch (const Failure& failure) {
        throw Error(formatText("The workspace in {} is damaged: {}. Only the run that it showed "
                               "can be read; use another copy for the rest.",
                               file, failure.what()));
    }
}

bool holdsWorkspace(const std::string& file) {
    return runformat::hasLink(openFile(file), "/workspace");
}

ListedRun asListed(SavedRun saved) {
    return {.dataset = std::make_shared<const DatasetInfo>(std::move(saved.dataset)),
            .run = std::make_shared<const Run>(std::move(saved.run)),
            .shownIteration = saved.shownIteration,
            .preview = std::make_shared<const PointCloud>(std::move(saved.preview)),
            .details = std::make_shared<const RunDetails>(std::move(saved.details)),
            .names = std::move(saved.names)};
}

} // namespace lloydscope
