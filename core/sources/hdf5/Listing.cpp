#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/hdf5/Layout.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/sources/hdf5/Types.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace lloydscope::hdf5 {
namespace {

using EntryKind = CatalogueEntry::Kind;

// Which entry a user came for.

/// What the listing learns about an entry that matters only to the choice among them.
struct Standing {
    enum class Values { Other, Floats, OneByte, Text, Records };

    Prominence prominence = Prominence::Ordinary;
    Values values = Values::Other;
    bool isRepeat = false;     ///< A second name for another entry.
    bool isLooseGroup = false; ///< Datasets that happen to be equally long.
    bool hasFields = false;    ///< Its content is listed as further entries.
    bool isDamaged = false;
};

Standing::Values valuesOfType(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    if (H5Tget_class(scalarType(type)) == H5T_FLOAT)
        return Standing::Values::Floats;
    if (isBool(type) || (kind == H5T_INTEGER && H5Tget_size(type) == 1))
        return Standing::Values::OneByte;
    if (kind == H5T_STRING)
        return Standing::Values::Text;
    return kind == H5T_COMPOUND ? Standing::Values::Records : Standing::Values::Other;
}

enum class Rank { Auxiliary, Vector, LooseGroup, Table, Main };

double matrixSize(const CatalogueEntry& entry) {
    if (entry.isMatrix())
        return double(entry.rows) * double(entry.columns);
    double count = entry.shape.empty() ? 0 : 1;
    for (const std::int64_t length : entry.shape)
        count *= double(length);
    return count;
}

/// Beside measurements of the same size, indexes are integers and flags are bytes.
int typeRank(Standing::Values values) {
    return values == Standing::Values::Floats ? 2 : values == Standing::Values::OneByte ? 0 : 1;
}

Rank rankOf(const CatalogueEntry& entry, const Standing& standing) {
    if (standing.prominence == Prominence::Auxiliary)
        return Rank::Auxiliary;
    if (standing.prominence == Prominence::Main)
        return Rank::Main;
    if (entry.rows <= 1 || entry.columns <= 1)
        return standing.isLooseGroup ? Rank::Auxiliary : Rank::Vector;
    if (standing.isLooseGroup)
        return Rank::LooseGroup;
    // The nearest-neighbour benchmarks have no mark but their datasets' names.
    return entry.path == "/train" ? Rank::Main : Rank::Table;
}

/// The parts of a sparse matrix and PyTables' indexes are numbers, but nobody's data.
bool isData(const CatalogueEntry& entry) {
    return !entry.isPart && entry.path.find("/_i_") == std::string::npos;
}

/// What cannot be read is a rival too: it may well be what the user came for.
bool isRival(const CatalogueEntry& entry, const Standing& standing, const CatalogueEntry& chosen,
             Rank chosenRank) {
    const Rank rank = rankOf(entry, standing);
    if (standing.isDamaged && chosenRank != Rank::Main)
        return true;
    if (standing.isRepeat || !isData(entry) || rank == Rank::Auxiliary ||
        standing.values == Standing::Values::Text)
        return false;
    if (chosenRank == Rank::Main || standing.isLooseGroup)
        return rank == chosenRank;
    if (entry.isMatrix())
        return rank == chosenRank || matrixSize(entry) > matrixSize(chosen);
    if (standing.hasFields)
        return false;
    if (entry.kind == EntryKind::Group)
        return !entry.problem.empty();
    const bool isTable = entry.shape.size() > 1 || standing.values == Standing::Values::Records;
    return matrixSize(entry) > (isTable ? 1 : matrixSize(chosen));
}

/// Sets `likeliest` and `likeliestIsObvious`, given one standing per entry.
void chooseLikeliest(Catalogue& catalogue, const std::vector<Standing>& standings) {
    const std::vector<CatalogueEntry>& entries = catalogue.entries;
    const auto score = [&](std::size_t index) {
        const CatalogueEntry& entry = entries[index];
        const Standing& standing = standings[index];
        return std::tuple(rankOf(entry, standing), matrixSize(entry), !standing.isLooseGroup,
                          typeRank(standing.values), !standing.isRepeat);
    };
    std::optional<std::size_t> best;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const CatalogueEntry& entry = entries[index];
        if (entry.isMatrix() && isData(entry) && (!best || score(index) > score(*best)))
            best = index;
    }
    catalogue.likeliest = best;
    if (!best || catalogue.isRunFile)
        return;

    const CatalogueEntry& chosen = entries[*best];
    const Rank rank = rankOf(chosen, standings[*best]);
    bool hasRival = rank == Rank::Auxiliary;
    for (std::size_t index = 0; index < entries.size() && !hasRival; ++index)
        hasRival = index != *best && isRival(entries[index], standings[index], chosen, rank);
    catalogue.likeliestIsObvious = !hasRival;
}

// A quick outline, to show while a large file is listed.

/// Tells a dataset by the first bytes of its header, many times faster than libhdf5 loads that.
class HeaderGlance {
public:
    HeaderGlance(const std::string& file, hid_t opened) : m_stream(file, std::ios::binary) {
        check(H5Pget_userblock(Handle(H5Fget_create_plist(opened)), &m_base));
    }

    /// Whether the header's first message is a dataspace, which only a dataset has.
    bool showsDataset(haddr_t address) {
        constexpr std::size_t longestPrefix = 35;
        constexpr char dataspace = 1;
        if (address < m_start || address - m_start + longestPrefix > m_size) {
            m_stream.clear();
            m_stream.seekg(std::streamoff(m_base + address)).read(m_bytes.data(), m_bytes.size());
            m_start = address;
            m_size = m_stream.gcount();
            if (m_size < longestPrefix)
                return false;
        }
        const std::string_view header(&m_bytes[address - m_start], longestPrefix);
        if (!header.starts_with("OHDR"))
            return header[0] == 1 && header[16] == dataspace && header[17] == 0;
        // Version 2: time stamps, attribute limits and a length of 1 to 8 bytes, as the flags say.
        const int flags = static_cast<unsigned char>(header[5]);
        const int times = (flags & 0x20) != 0 ? 16 : 0;
        const int limits = (flags & 0x10) != 0 ? 4 : 0;
        return header[6 + times + limits + (1 << (flags & 3))] == dataspace;
    }

private:
    std::ifstream m_stream;
    hsize_t m_base = 0;
    std::array<char, 8192> m_bytes{};
    haddr_t m_start = 0;
    std::size_t m_size = 0;
};

struct OutlineNode {
    Link link;
    EntryKind kind = EntryKind::Other;
    std::size_t firstMember = 0;
    std::size_t endOfMembers = 0;
};

/// Breadth first, starting with the root.
std::vector<OutlineNode> findNodes(const std::string& file, hid_t opened, const Monitor& monitor) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(250);
    HeaderGlance glance(file, opened);
    std::vector<OutlineNode> nodes{{{"", addressOf(opened)}}};
    std::unordered_set<haddr_t> entered;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const haddr_t address = nodes[index].link.address;
        if (nodes[index].kind != EntryKind::Other)
            continue;
        monitor.throwIfCancelled();
        if (index > 0 && std::chrono::steady_clock::now() > deadline)
            break;
        if (glance.showsDataset(address)) {
            nodes[index].kind = EntryKind::Dataset;
            continue;
        }
        std::vector<Link> links;
        try {
            const Handle object = openAt(opened, address);
            const H5I_type_t type = H5Iget_type(object);
            if (type == H5I_DATASET)
                nodes[index].kind = EntryKind::Dataset;
            else if (type == H5I_GROUP)
                nodes[index].kind =
                    entered.insert(address).second ? EntryKind::Group : EntryKind::Link;
            if (nodes[index].kind == EntryKind::Group)
                links = linksOf(object);
        } catch (const Failure&) { // The full listing says what is wrong.
            continue;
        }
        nodes[index].firstMember = nodes.size();
        nodes[index].endOfMembers = nodes.size() + links.size();
        for (Link& link : links) {
            const EntryKind kind = link.isHard() ? EntryKind::Other : EntryKind::Link;
            nodes.push_back({std::move(link), kind});
        }
    }
    return nodes;
}

/// The paths in a file, with no more than their kinds. It goes level by level and stops after a
/// quarter of a second, so the deepest groups of a vast tree may still lack their members.
Catalogue readOutline(const std::string& file, hid_t opened, const Monitor& monitor) {
    const std::vector<OutlineNode> nodes = findNodes(file, opened, monitor);
    Catalogue outline;
    outline.file = file;
    outline.entries.reserve(nodes.size());
    struct Level {
        std::string path;
        std::size_t next;
        std::size_t end;
    };
    std::vector<Level> levels{{"", nodes[0].firstMember, nodes[0].endOfMembers}};
    while (!levels.empty()) {
        if (levels.back().next == levels.back().end) {
            levels.pop_back();
            continue;
        }
        const OutlineNode& node = nodes[levels.back().next++];
        CatalogueEntry& entry = outline.entries.emplace_back();
        entry.path = levels.back().path + '/' + node.link.name;
        entry.kind = node.kind;
        if (node.kind == EntryKind::Group && levels.size() <= limits::depth)
            levels.push_back({entry.path, node.firstMember, node.endOfMembers});
    }
    return outline;
}

// The full listing.

/// The full listing of so many objects takes about a tenth of a second.
constexpr std::size_t mostListedAtOnce = 1000;
/// To measure a loose group is to measure its members once more. Later ones still open by name.
constexpr std::size_t mostWithLooseGroups = 5000;

struct Listed {
    CatalogueEntry entry;
    Standing standing;

    void describeType(hid_t type) {
        entry.type = typeName(type);
        standing.values = valuesOfType(type);
    }

    /// One bad object must not keep the others from being listed.
    template <typename Work>
    void noteProblem(const Work& work) {
        try {
            work();
        } catch (const Failure& failure) {
            entry.problem = formatText("is damaged ({})", failure.what());
            standing.isDamaged = true;
        } catch (const Error& error) {
            entry.problem = formatText("cannot be read ({})", error.what());
        }
    }
};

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
          m_rootPlace(Place::rootOf(catalogue.file, m_root)) {}

    /// Returns whether a link is broken.
    bool walk() {
        FirstPaths& firstPaths = m_firstPaths[fileOf(m_root)];
        firstPaths.emplace(addressOf(m_root), "/");
        Item root;
        root.entry.path = "/";
        root.entry.kind = EntryKind::Group;
        root.noteProblem([&] { measure(m_root, root); });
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
                item.noteProblem([&] { visit(group, link, item); });
            add(std::move(item));
        }
        chooseLikeliest(m_catalogue, m_standings);
        return m_foundBrokenLink;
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

    struct Item : Listed {
        bool ownsMembers = false;
        std::vector<Listed> fields;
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
            entry.kind = EntryKind::Link;
            original = linkTarget(group.handle, link.name);
            const hid_t id = H5Oopen(group.handle, link.name.c_str(), H5P_DEFAULT);
            if (id < 0) {
                requireDescriptor();
                entry.problem = "broken link to " + original;
                m_foundBrokenLink = true;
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
            entry.kind = link.isHard() ? EntryKind::Dataset : EntryKind::Link;
            const std::vector<hsize_t> extent = extentOf(object);
            entry.shape.assign(extent.begin(), extent.end());
            item.describeType(typeOf(object));
            measure(object, item);
        } else if (type == H5I_GROUP) {
            entry.kind = original.empty() ? EntryKind::Group : EntryKind::Link;
            item.noteProblem([&] { measure(object, item); });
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
        const Place place = m_rootPlace.at(item.entry.path, object);
        const Layout* layout = place.layout();
        if (layout == nullptr)
            return;
        const bool isLoose = layout == &looseGroupLayout;
        if (isLoose && (item.standing.isRepeat || item.entry.isPart ||
                        m_catalogue.entries.size() > mostWithLooseGroups))
            return;
        const MatrixShape shape = layout->measure(place);
        if (isLoose && (shape.obstacle || shape.columns == 0))
            return;
        shape.describe(item.entry);
        item.standing.prominence = shape.prominence;
        item.standing.isLooseGroup = isLoose;
        item.standing.hasFields = !shape.fields.empty();
        item.ownsMembers = shape.ownsMembers;
        for (const std::string& field : shape.fields)
            addField(*layout, place, field, item);
    }

    static void addField(const Layout& layout, Place place, const std::string& field, Item& item) {
        place.field = field;
        place.path = pathIn(place.path, field);
        Listed& listed = item.fields.emplace_back();
        listed.entry.path = place.path;
        listed.entry.kind = EntryKind::Dataset;
        listed.entry.isPart = item.entry.isPart;
        listed.standing.isRepeat = item.standing.isRepeat;
        listed.noteProblem([&] {
            const MatrixShape shape = layout.measure(place);
            shape.describe(listed.entry);
            listed.standing.prominence = shape.prominence;
            if (item.standing.values == Standing::Values::Records) {
                listed.entry.shape = item.entry.shape;
                listed.describeType(valueType(place.object, field));
            }
        });
    }

    Catalogue& m_catalogue;
    Monitor& m_monitor;
    hid_t m_file;
    Handle m_root;
    Place m_rootPlace;
    std::vector<Group> m_groups;
    /// By file name, since a linked file gets a new number each time it is opened.
    std::map<std::string, FirstPaths> m_firstPaths;
    std::vector<Standing> m_standings;
    bool m_foundBrokenLink = false;
};

} // namespace

Catalogue listFile(const std::string& file, Monitor& monitor, const OutlineListener& listener) {
    requireNoWriter({file});
    const Handle opened = openFile(file);
    Catalogue catalogue;
    catalogue.file = file;
    catalogue.isRunFile = isRunFile(opened);
    if (listener && !catalogue.isRunFile) {
        Catalogue outline = readOutline(file, opened, monitor);
        if (outline.entries.size() > mostListedAtOnce)
            listener(std::move(outline));
    }
    if (!Walker(catalogue, opened, monitor).walk())
        return catalogue;

    // A link to a file that is being written looks broken, until that file is open in SWMR mode.
    std::vector<Handle> swmrFiles;
    try {
        swmrFiles = requireNoWriter(filesOf({file, "/"}));
    } catch (const Error&) {
        if (!catalogue.likeliest)
            throw;
    }
    if (!swmrFiles.empty()) {
        catalogue.entries.clear();
        Walker(catalogue, opened, monitor).walk();
    }
    return catalogue;
}

Catalogue listTwin(const std::string& file, hid_t twin, Monitor& monitor) {
    Catalogue catalogue;
    catalogue.file = file;
    Walker(catalogue, twin, monitor).walk();
    return catalogue;
}

} // namespace lloydscope::hdf5
