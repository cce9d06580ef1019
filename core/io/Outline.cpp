#include "core/io/Outline.h"

#include "core/data/Limits.h"
#include "core/io/hdf5/Links.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <unordered_set>

namespace lloydscope {
namespace {

using namespace hdf5;
using Kind = CatalogueEntry::Kind;
using Clock = std::chrono::steady_clock;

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

struct Node {
    Link link;
    Kind kind = Kind::Other;
    std::size_t firstMember = 0;
    std::size_t endOfMembers = 0;
};

/// Breadth first, starting with the root.
std::vector<Node> findNodes(const std::string& file, hid_t opened, const Monitor& monitor) {
    const auto deadline = Clock::now() + std::chrono::milliseconds(250);
    HeaderGlance glance(file, opened);
    std::vector<Node> nodes{{{"", addressOf(opened)}}};
    std::unordered_set<haddr_t> entered;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const haddr_t address = nodes[index].link.address;
        if (nodes[index].kind != Kind::Other)
            continue;
        monitor.throwIfCancelled();
        if (index > 0 && Clock::now() > deadline)
            break;
        if (glance.showsDataset(address)) {
            nodes[index].kind = Kind::Dataset;
            continue;
        }
        std::vector<Link> links;
        try {
            const Handle object = openAt(opened, address);
            const H5I_type_t type = H5Iget_type(object);
            if (type == H5I_DATASET)
                nodes[index].kind = Kind::Dataset;
            else if (type == H5I_GROUP)
                nodes[index].kind = entered.insert(address).second ? Kind::Group : Kind::Link;
            if (nodes[index].kind == Kind::Group)
                links = linksOf(object);
        } catch (const Failure&) { // The full listing says what is wrong.
            continue;
        }
        nodes[index].firstMember = nodes.size();
        nodes[index].endOfMembers = nodes.size() + links.size();
        for (Link& link : links) {
            const Kind kind = link.isHard() ? Kind::Other : Kind::Link;
            nodes.push_back({std::move(link), kind});
        }
    }
    return nodes;
}

} // namespace

Catalogue readOutline(const std::string& file, hid_t opened, const Monitor& monitor) {
    const std::vector<Node> nodes = findNodes(file, opened, monitor);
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
        const Node& node = nodes[levels.back().next++];
        CatalogueEntry& entry = outline.entries.emplace_back();
        entry.path = levels.back().path + '/' + node.link.name;
        entry.kind = node.kind;
        if (node.kind == Kind::Group && levels.size() <= limits::depth)
            levels.push_back({entry.path, node.firstMember, node.endOfMembers});
    }
    return outline;
}

} // namespace lloydscope
