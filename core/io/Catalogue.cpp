#include "core/io/Catalogue.h"

#include "core/data/Format.h"
#include "core/data/Limits.h"
#include "core/io/FileKind.h"
#include "core/io/Outline.h"
#include "core/io/SizeLimits.h"
#include "core/io/SourceFiles.h"
#include "core/io/Standing.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/hdf5/Links.h"
#include "core/io/hdf5/NumberedMembers.h"
#include "core/io/runfile/RunFormat.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace lloydscope {
namespace {

using namespace hdf5;
using Kind = CatalogueEntry::Kind;

/// The full listing of so many objects takes about a tenth of a second.
constexpr std::size_t mostListedAtOnce = 1000;
/// To measure a loose group is to measure its members once more. Later ones still open by name.
constexpr std::size_t mostWithLooseGroups = 5000;

void enterShape(CatalogueEntry& entry, const MatrixShape& shape) {
    entry.layout = shape.layout;
    if (const auto obstacle =
            shape.obstacle ? shape.obstacle : sizeObstacle(double(shape.rows), shape.columns)) {
        entry.problem = obstacle->problem;
    } else {
        entry.rows = shape.rows;
        entry.columns = shape.columns;
    }
}

/// One bad object must not keep the others from being listed.
template <typename Work>
void noteProblem(CatalogueEntry& entry, const Work& work) {
    try {
        work();
    } catch (const Failure& failure) {
        entry.problem = formatText("is damaged ({})", failure.what());
    } catch (const Error& error) {
        entry.problem = formatText("cannot be read ({})", error.what());
    }
}

/// Each header is read once. Kept by the thousand, they scatter libhdf5's heap and nearly double
/// the time per object. The cache still grows at once for a large group's names.
void shrinkHeaderCache(hid_t file) {
    H5AC_cache_config_t cache{};
    cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
    check(H5Fget_mdc_config(file, &cache));
    cache.set_initial_size = true;
    cache.initial_size = cache.min_size = 128 << 10;
    check(H5Fset_mdc_config(file, &cache));
}

/// Lists a file depth first, on a stack of its own so that no depth overflows the thread's.
class Walker {
public:
    Walker(Catalogue& catalogue, hid_t file, Monitor& monitor)
        : m_catalogue(catalogue),
          m_monitor(monitor),
          m_file(file),
          m_root(H5Oopen(file, "/", H5P_DEFAULT)),
          m_layouts(placeOf(catalogue.file, "/", m_root, m_root)) {}

    void walk() {
        FirstPaths& firstPaths = m_firstPaths[fileOf(m_root)];
        firstPaths.emplace(addressOf(m_root), "/");
        Item root;
        root.entry.path = "/";
        root.entry.kind = Kind::Group;
        noteProblem(root.entry, [&] { measure(m_root, root); });
        const bool isListed = root.entry.isMatrix();
        m_groups.push_back({Handle::share(m_root), "", &firstPaths, isListed && root.ownsMembers,
                            linksOf(m_root), numberedMembers(m_root)});
        if (isListed)
            add(std::move(root));

        while (!m_groups.empty()) {
            Group& group = m_groups.back();
            if (group.next == group.links.size()) {
                m_groups.pop_back();
                continue;
            }
            m_monitor.throwIfCancelled();
            if (m_catalogue.entries.size() % 1024 == 1023)
                shrinkHeaderCache(m_file);
            const Link link = std::move(group.links[group.next++]);
            Item item;
            if (group.numbered && link.name == group.numbered->list)
                continue;
            item.entry.path =
                group.path + '/' + (group.numbered ? group.numbered->shown(link.name) : link.name);
            item.entry.isPart = group.holdsParts;
            if (m_groups.size() > limits::depth)
                item.entry.problem = depthObstacle().problem;
            else
                noteProblem(item.entry, [&] { visit(group, link, item); });
            add(std::move(item));
        }
        chooseLikeliest(m_catalogue, m_standings);
    }

private:
    /// Under which path each object of one file was met first.
    using FirstPaths = std::unordered_map<haddr_t, std::string>;

    struct Group {
        Handle handle;
        std::string path;
        FirstPaths* firstPaths; ///< Of the file that holds it.
        bool holdsParts;
        std::vector<Link> links;
        std::optional<NumberedMembers> numbered = {};
        std::size_t next = 0;
    };

    struct Item {
        CatalogueEntry entry;
        Standing standing;
        bool ownsMembers = false;
        std::vector<std::pair<CatalogueEntry, Standing>> fields;
    };

    void add(Item item) {
        m_catalogue.entries.push_back(std::move(item.entry));
        m_standings.push_back(item.standing);
        for (auto& [entry, standing] : item.fields) {
            m_catalogue.entries.push_back(std::move(entry));
            m_standings.push_back(standing);
        }
    }

    void visit(const Group& group, const Link& link, Item& item) {
        CatalogueEntry& entry = item.entry;
        Handle object;
        std::string original;
        FirstPaths* firstPaths = group.firstPaths;
        if (link.isHard()) {
            object = openAt(group.handle, link.address);
        } else {
            entry.kind = Kind::Link;
            original = linkTarget(group.handle, link.name);
            const hid_t id = H5Oopen(group.handle, link.name.c_str(), H5P_DEFAULT);
            if (id < 0) {
                requireDescriptor();
                entry.problem = "broken link to " + original;
                return;
            }
            object = Handle(id);
            firstPaths = &m_firstPaths[fileOf(object)];
        }
        // What a soft link points to is listed under its own name.
        if (link.isHard() || firstPaths != group.firstPaths) {
            const auto [first, isNew] =
                firstPaths->emplace(link.isHard() ? link.address : addressOf(object), entry.path);
            original = isNew ? "" : first->second;
        }
        item.standing.isRepeat = !original.empty();

        const H5I_type_t type = H5Iget_type(object);
        if (type == H5I_DATASET) {
            entry.kind = link.isHard() ? Kind::Dataset : Kind::Link;
            const std::vector<hsize_t> extent = extentOf(object);
            entry.shape.assign(extent.begin(), extent.end());
            entry.type = typeName(Handle(H5Dget_type(object)));
            measure(object, item);
        } else if (type == H5I_GROUP) {
            entry.kind = original.empty() ? Kind::Group : Kind::Link;
            noteProblem(entry, [&] { measure(object, item); });
            if (original.empty()) {
                std::vector<Link> links = linksOf(object);
                m_groups.push_back({std::move(object), entry.path, firstPaths,
                                    entry.isPart || item.ownsMembers, std::move(links)});
                m_groups.back().numbered = numberedMembers(m_groups.back().handle);
            } else if (!entry.isMatrix()) {
                entry.problem = "link to the group " + original;
            }
        } else {
            entry.problem = "is a type definition";
        }
    }

    void measure(hid_t object, Item& item) const {
        const Place place = placeOf(m_catalogue.file, item.entry.path, m_root, object);
        const Layout* layout = m_layouts.find(place);
        if (layout == nullptr)
            return;
        const bool isLoose = isLooseGroup(*layout, place);
        if (isLoose && (item.standing.isRepeat || item.entry.isPart ||
                        m_catalogue.entries.size() > mostWithLooseGroups))
            return;
        const MatrixShape shape = layout->measure(place);
        if (isLoose && (shape.obstacle || shape.columns == 0))
            return;
        enterShape(item.entry, shape);
        item.standing.prominence = shape.prominence;
        item.standing.isLooseGroup = isLoose;
        item.standing.hasFields = !shape.fields.empty();
        item.ownsMembers = shape.ownsMembers;
        for (const std::string& field : shape.fields)
            addField(*layout, place, field, item);
    }

    static void addField(const Layout& layout, Place place, const std::string& field, Item& item) {
        place.field = field;
        place.path += (place.path == "/" ? "" : "/") + field;
        CatalogueEntry entry;
        entry.path = place.path;
        entry.kind = Kind::Dataset;
        entry.isPart = item.entry.isPart;
        Standing standing{.isRepeat = item.standing.isRepeat};
        noteProblem(entry, [&] {
            const MatrixShape shape = layout.measure(place);
            enterShape(entry, shape);
            standing.prominence = shape.prominence;
            if (item.entry.type != "compound")
                return;
            const Handle type(H5Dget_type(place.object));
            if (const int member = H5Tget_member_index(type, field.c_str()); member >= 0) {
                entry.shape = item.entry.shape;
                entry.type = typeName(Handle(H5Tget_member_type(type, member)));
            }
        });
        item.fields.emplace_back(std::move(entry), standing);
    }

    Catalogue& m_catalogue;
    Monitor& m_monitor;
    hid_t m_file;
    Handle m_root;
    FileLayouts m_layouts;
    std::vector<Group> m_groups;
    /// By file name, since a linked file gets a new number each time it is opened.
    std::map<std::string, FirstPaths> m_firstPaths;
    std::vector<Standing> m_standings;
};

/// A link to a file that is being written looks broken.
void listBehindWriters(Catalogue& catalogue, hid_t file, Monitor& monitor) {
    const auto isBroken = [](const CatalogueEntry& entry) {
        return entry.kind == Kind::Link && entry.problem.starts_with("broken link");
    };
    if (std::ranges::none_of(catalogue.entries, isBroken))
        return;
    std::vector<Handle> swmrFiles;
    try {
        swmrFiles = requireNoWriter(filesOf({catalogue.file, "/"}));
    } catch (const Error&) {
        if (!catalogue.likeliest)
            throw;
    }
    if (swmrFiles.empty())
        return;
    catalogue.entries.clear();
    Walker(catalogue, file, monitor).walk();
}

/// A table's longest vectors are its matrix, unless they are mere pairs beside more columns.
void listPlainFile(Catalogue& catalogue, const ReadOptions& reading) {
    Place place = placeOfPlainFile(catalogue.file, reading);
    const Layout& layout = layoutOfPlainFile(place);
    const MatrixShape whole = layout.measure(place);
    std::vector<CatalogueEntry>& entries = catalogue.entries;
    entries.resize(1 + whole.fields.size());
    for (std::size_t index = 0; index < entries.size(); ++index) {
        place.field = index == 0 ? "" : whole.fields[index - 1];
        entries[index].path = '/' + place.field;
        entries[index].kind = Kind::Dataset;
        enterShape(entries[index], index == 0 ? whole : layout.measure(place));
    }
    const std::span<const CatalogueEntry> vectors = std::span(entries).subspan(1);
    const auto longest = std::ranges::max_element(vectors, {}, &CatalogueEntry::columns);
    if (longest != vectors.end() && (longest->columns > 2 || entries[0].columns <= 2)) {
        catalogue.likeliest = 1 + (longest - vectors.begin());
        catalogue.likeliestIsObvious =
            std::ranges::count(vectors, longest->columns, &CatalogueEntry::columns) == 1;
    } else if (entries[0].isMatrix()) {
        catalogue.likeliest = 0;
        catalogue.likeliestIsObvious = true;
    }
}

} // namespace

Catalogue readCatalogue(const std::string& file, Monitor& monitor, const OutlineListener& listener,
                        const ReadOptions& reading) {
    monitor.report(Phase::Reading, 0);
    Catalogue catalogue;
    catalogue.file = absolutePath(file);
    try {
        if (isPlainFile(catalogue.file)) {
            listPlainFile(catalogue, reading);
            return catalogue;
        }
        requireNoWriter({catalogue.file});
        const Handle handle = openFile(catalogue.file);
        catalogue.isRunFile = runformat::isRunFile(handle);
        if (listener && !catalogue.isRunFile) {
            Catalogue outline = readOutline(catalogue.file, handle, monitor);
            if (outline.entries.size() > mostListedAtOnce)
                listener(std::move(outline));
        }
        Walker(catalogue, handle, monitor).walk();
        listBehindWriters(catalogue, handle, monitor);
    } catch (const Failure& failure) {
        throw Error(formatText("Cannot list {}: it is damaged ({}). Copy or download it again.",
                               catalogue.file, failure.what()));
    }
    return catalogue;
}

} // namespace lloydscope
