#include "core/io/hdf5/Records.h"

#include "core/data/Memory.h"
#include "core/io/hdf5/Hdf5Storage.h"

#include <algorithm>
#include <memory>

namespace lloydscope::hdf5 {
namespace {

constexpr std::int64_t tileBytes = 16 << 20;
/// Members take turns on this much, so that it stays in the processor's cache.
constexpr std::int64_t turnBytes = 256 << 10;

bool isVariable(const Member& member) {
    return member.kind == Member::Kind::Other || H5Tis_variable_str(member.type) > 0;
}

} // namespace

Records::Records(hid_t dataset, Rows rows, const std::string& field)
    : m_dataset(Handle::share(dataset)), m_extent(extentOf(dataset)) {
    if (m_extent.empty())
        throw Failure("a single value stands where a list belongs");
    const Handle type(H5Dget_type(dataset));
    auto bytes = double(H5Tget_size(type));
    for (const hsize_t length : m_extent)
        bytes *= double(std::max<hsize_t>(length, 1));
    if (bytes > 0x1p62)
        throw Failure("a dataset declares more values than any machine holds");

    while (rows == Rows::EveryElement && m_slabAxis + 1 < m_extent.size() &&
           m_extent[m_slabAxis] == 1)
        ++m_slabAxis;
    for (std::size_t axis = m_slabAxis + 1; axis < m_extent.size(); ++axis)
        m_elementsPerSlab *= std::int64_t(m_extent[axis]);
    m_rowsPerSlab = rows == Rows::EveryElement ? std::max<std::int64_t>(m_elementsPerSlab, 1) : 1;
    m_rows = m_elementsPerSlab == 0 ? 0 : std::int64_t(m_extent[m_slabAxis]) * m_rowsPerSlab;
    if (const std::vector<hsize_t> chunk = chunkExtent(dataset); !chunk.empty())
        m_chunkSlabs = std::max<std::int64_t>(1, std::min(chunk[m_slabAxis], m_extent[m_slabAxis]));

    m_members = membersOf(type);
    const bool hasVariable = std::ranges::any_of(m_members, isVariable);
    if (!field.empty() || (hasVariable && H5Tget_class(type) == H5T_COMPOUND)) {
        planCompound(type, field);
        return;
    }
    m_parts.push_back({Handle::share(type), hasVariable});
    m_partOfMember.assign(m_members.size(), 0);
    if (rows == Rows::FirstAxis) {
        for (Member& member : m_members)
            member.extent.insert(member.extent.begin(), m_extent.begin() + 1, m_extent.end());
    }
}

void Records::planCompound(hid_t type, const std::string& field) {
    if (H5Tget_class(type) != H5T_COMPOUND ||
        (!field.empty() && H5Tget_member_index(type, field.c_str()) < 0))
        throw Failure("the field " + field + " is missing");
    m_members.clear();
    m_parts.push_back({Handle(H5Tcreate(H5T_COMPOUND, 1))});
    for (int index = 0; index < H5Tget_nmembers(type); ++index) {
        const std::string name = memberName(type, index);
        if (!field.empty() && name != field)
            continue;
        const Handle fieldType(H5Tget_member_type(type, index));
        std::vector<Member> members = membersOf(fieldType, name);
        std::size_t part = 0;
        if (std::ranges::any_of(members, isVariable)) {
            part = m_parts.size();
            m_parts.push_back({Handle(H5Tcreate(H5T_COMPOUND, 1)), true});
        }
        const hid_t whole = m_parts[part].type;
        const std::size_t offset = H5Tget_nmembers(whole) > 0 ? H5Tget_size(whole) : 0;
        check(H5Tset_size(whole, offset + H5Tget_size(fieldType)));
        check(H5Tinsert(whole, name.c_str(), offset, fieldType));
        for (Member& member : members) {
            member.offset += offset;
            m_members.push_back(std::move(member));
            m_partOfMember.push_back(part);
        }
    }
}

void Records::readSlabs(const Part& part, std::int64_t first, std::int64_t count,
                        const std::function<void(const std::byte*)>& use) const {
    const std::size_t slabBytes = m_elementsPerSlab * H5Tget_size(part.type);
    if (first >= part.firstKept &&
        (first - part.firstKept + count) * slabBytes <= part.kept.size()) {
        use(part.kept.data() + (first - part.firstKept) * slabBytes);
        return;
    }
    std::vector<hsize_t> start(m_extent.size(), 0);
    std::vector<hsize_t> size = m_extent;
    start[m_slabAxis] = first;
    size[m_slabAxis] = count;
    const Handle memorySpace = makeSpace(size);
    const Handle fileSpace(H5Dget_space(m_dataset));
    check(H5Sselect_hyperslab(fileSpace, H5S_SELECT_SET, start.data(), nullptr, size.data(),
                              nullptr));
    if (count * slabBytes > tileBytes)
        requireMemory(double(count) * double(slabBytes), "Reading a chunk of records");
    std::vector<std::byte> bytes(count * slabBytes);
    const auto reclaim = [&](std::byte* values) {
        H5Treclaim(part.type, memorySpace, H5P_DEFAULT, values);
    };
    const std::unique_ptr<std::byte, decltype(reclaim)> strings(
        part.isVariable ? bytes.data() : nullptr, reclaim);
    check(H5Dread(m_dataset, part.type, memorySpace, fileSpace, H5P_DEFAULT, bytes.data()));
    use(bytes.data());
    if (!part.isVariable && (m_members.size() > 1 || m_members[0].width() > 1)) {
        part.kept = std::move(bytes);
        part.firstKept = first;
    }
}

void Records::visit(const std::vector<int>& members, std::int64_t first, std::int64_t count,
                    const Use& use) const {
    silence();
    if (first < 0 || count < 0 || count > m_rows - first)
        throw Failure("a list has fewer values than the matrix has rows");
    const std::int64_t end = first + count;
    for (std::size_t index = 0; index < m_parts.size() && count > 0; ++index) {
        const auto isInPart = [&](int member) { return m_partOfMember[member] == index; };
        if (std::ranges::none_of(members, isInPart))
            continue;
        const std::int64_t slabBytes =
            m_elementsPerSlab * std::int64_t(H5Tget_size(m_parts[index].type));
        const std::int64_t stride = slabBytes / m_rowsPerSlab;
        const std::int64_t tile =
            std::max<std::int64_t>(1, tileBytes / slabBytes / m_chunkSlabs) * m_chunkSlabs;
        const std::int64_t turn =
            members.size() > 1 ? std::max<std::int64_t>(256, turnBytes / stride) : count;
        const std::int64_t endSlab = (end - 1) / m_rowsPerSlab + 1;
        for (std::int64_t slab = first / m_rowsPerSlab; slab < endSlab;) {
            const std::int64_t next = std::min(endSlab, slab - slab % m_chunkSlabs + tile);
            readSlabs(m_parts[index], slab, next - slab, [&](const std::byte* bytes) {
                const std::int64_t base = slab * m_rowsPerSlab;
                const std::int64_t stop = std::min(end, next * m_rowsPerSlab);
                for (std::int64_t row = std::max(first, base); row < stop; row += turn) {
                    for (const int member : members) {
                        if (isInPart(member)) {
                            use(member, row,
                                {bytes + (row - base) * stride + m_members[member].offset,
                                 std::size_t(stride), std::min(turn, stop - row)});
                        }
                    }
                }
            });
            slab = next;
        }
    }
}

Annotation Records::read(int member, std::int64_t element, std::int64_t first,
                         std::int64_t count) const {
    const Member& source = m_members[member];
    if (count > tileBytes)
        requireMemory(16 * double(count), "Reading a column");
    Annotation result = source.decode({});
    visit({member}, first, count, [&](int, std::int64_t row, StoredValues values) {
        values.first += element * H5Tget_size(source.type);
        if (row == first)
            result = source.decode(values);
        else
            result.append(source.decode(values));
    });
    return result;
}

} // namespace lloydscope::hdf5
