#include "core/sources/hdf5/Records.h"

#include "core/base/Memory.h"
#include "core/sources/Table.h"
#include "core/sources/hdf5/Array.h"
#include "core/sources/hdf5/Storage.h"
#include "core/sources/hdf5/Virtual.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace lloydscope::hdf5 {
namespace {

constexpr std::int64_t recordTileBytes = 16 << 20;
/// Members take turns on this much, so that it stays in the processor's cache.
constexpr std::int64_t turnBytes = 256 << 10;

bool isVariable(const Member& member) {
    return member.kind == Member::Kind::Other || H5Tis_variable_str(member.type) > 0;
}

/// Integers beyond int64 come as text, so that `values` and `fill` may differ in their type.
void dropFillValue(Annotation& values, const Annotation& fill) {
    if (values.type == Annotation::Type::Text) {
        const auto found = std::ranges::find(values.categories, fill.text(0));
        if (found == values.categories.end())
            return;
        const std::int64_t code = found - values.categories.begin();
        values.categories.erase(found);
        for (std::int64_t& each : values.codes)
            each = each == code ? Annotation::missing : each - int(each > code);
    } else if (values.type == Annotation::Type::Integer) {
        if (fill.type == values.type)
            std::ranges::replace(values.codes, fill.codes[0], Annotation::missing);
    } else {
        double number = fill.isFloat() ? fill.numbers[0] : double(fill.codes[0]);
        if (fill.type == Annotation::Type::Text)
            number = double(std::stoull(fill.text(0)));
        std::ranges::replace(values.numbers, number, std::nan(""));
    }
}

bool isVector(const Records& records) {
    const std::vector<Member>& members = records.members();
    const auto isLong = [](hsize_t length) { return length != 1; };
    return std::ranges::count_if(extentOf(records.dataset()), isLong) <= 1 && members.size() == 1 &&
           members[0].width() == 1 &&
           (members[0].kind == Member::Kind::Number || members[0].kind == Member::Kind::Text);
}

} // namespace

Records::Records(hid_t dataset, Rows rows, const std::string& field, bool keepsFill)
    : m_dataset(Handle::share(dataset)),
      m_extent(extentOf(dataset)),
      m_isVirtual(isVirtual(dataset)),
      m_keepsFill(keepsFill),
      m_isRowSlab(rows == Rows::FirstAxis) {
    if (m_extent.empty())
        throw Failure("a single value stands where a list belongs");
    const Handle type = typeOf(dataset);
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
    if (count * slabBytes > recordTileBytes)
        requireMemory(double(count) * double(slabBytes), "Reading a chunk of records");
    std::vector<std::byte> bytes(count * slabBytes);
    const auto reclaim = [&](std::byte* values) {
        H5Treclaim(part.type, memorySpace, H5P_DEFAULT, values);
    };
    const std::unique_ptr<std::byte, decltype(reclaim)> strings(
        part.isVariable ? bytes.data() : nullptr, reclaim);
    check(H5Dread(m_dataset, part.type, memorySpace, fileSpace, H5P_DEFAULT, bytes.data()));
    if (m_isVirtual)
        requireDescriptor();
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
            std::max<std::int64_t>(1, recordTileBytes / slabBytes / m_chunkSlabs) * m_chunkSlabs;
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
    if (count > recordTileBytes)
        requireMemory(16 * double(count), "Reading a column");
    AnnotationJoiner pieces(count);
    visit({member}, first, count, [&](int, std::int64_t, StoredValues values) {
        values.first += element * H5Tget_size(source.type);
        pieces.append(source.decode(values));
    });
    Annotation result = count == 0 ? source.decode({}) : pieces.take();
    markGaps(member, element, first, result);
    return result;
}

const Records::Gaps& Records::gaps() const {
    const std::scoped_lock lock(m_gapsMutex);
    if (m_gaps)
        return *m_gaps;
    Gaps found{Fill(m_dataset), {}};
    std::vector<std::vector<Fill::Element>> elements(m_parts.size());
    for (std::size_t part = 0; part < m_parts.size(); ++part) {
        if (!m_parts[part].isVariable && std::ranges::count(m_partOfMember, part) > 0)
            elements[part] = found.fill.elements(m_parts[part].type);
    }
    for (std::size_t member = 0; member < m_members.size(); ++member)
        found.values.push_back(fillValues(elements[m_partOfMember[member]], m_members[member]));
    m_gaps = std::make_unique<const Gaps>(std::move(found));
    return *m_gaps;
}

void Records::describeFill(SourceInfo& info) const {
    const Gaps& found = gaps();
    for (std::size_t member = 0; member < m_members.size(); ++member) {
        if (m_members[member].kind == Member::Kind::Number)
            noteFill(info, found.fill.hasHoles(), !found.values[member].empty());
    }
}

void Records::markGaps(int member, std::int64_t element, std::int64_t first,
                       Annotation& values) const {
    if (m_keepsFill || values.size() == 0)
        return;
    const Gaps& found = gaps();
    for (const Annotation& fill : found.values[member])
        dropFillValue(values, fill);
    if (!found.fill.hasHoles())
        return;

    const array::Extent extent(m_extent.begin(), m_extent.end());
    const array::Extent strides = array::packedStrides(extent);
    const array::Extent origin(extent.size(), 0);
    array::Box box{origin, extent};
    box.start[m_slabAxis] = first / m_rowsPerSlab;
    box.size[m_slabAxis] = (first + values.size() - 1) / m_rowsPerSlab + 1 - box.start[m_slabAxis];
    const std::int64_t elementsPerRow = m_isRowSlab ? m_elementsPerSlab : 1;
    const std::int64_t place =
        element / std::max<std::int64_t>(1, m_members[member].width() / elementsPerRow);
    for (std::size_t axis = 1; m_isRowSlab && axis < extent.size(); ++axis) {
        box.start[axis] = place / strides[axis] % extent[axis];
        box.size[axis] = 1;
    }
    found.fill.forEachHole(box, [&](const array::Box& hole) {
        const array::Extent steps = array::packedStrides(hole.size);
        const std::int64_t corner = array::distance(origin, hole.start, strides);
        for (std::int64_t index = 0; index < steps[0] * hole.size[0]; ++index) {
            std::int64_t at = corner;
            for (std::size_t axis = 0; axis < steps.size(); ++axis)
                at += index / steps[axis] % hole.size[axis] * strides[axis];
            if (const std::int64_t row = at / elementsPerRow - first;
                row >= 0 && row < values.size())
                setMissing(values, row);
        }
    });
}

RecordBlock::RecordBlock(hid_t dataset, Records::Rows rows, const SourceInfo& table,
                         const Monitor& monitor)
    : m_monitor(monitor), m_records(std::make_shared<Records>(dataset, rows, "", table.keepsFill)) {
    std::int64_t columns = 0;
    double values = 0;
    for (int index = 0; index < std::ssize(members()); ++index) {
        const Member& member = members()[index];
        m_firstColumns.push_back(int(columns));
        values += double(member.width());
        if (member.kind == Member::Kind::Number) {
            m_numberMembers.push_back(index);
            m_isExactInFloat &= member.isExactInFloat();
            columns += member.width();
        }
    }
    if (values > std::numeric_limits<int>::max())
        throw Failure("a row declares more than 2,147,483,647 values");
    if (values > 1e5)
        requireMemory(Table::bytesPerColumn * values, "Naming the columns of " + table.file);

    SourceInfo& block = describe();
    block.file = table.file;
    block.dataset = table.dataset;
    block.rows = m_records->rows();
    block.columns = int(columns);
    block.keepsFill = table.keepsFill;
    m_records->describeFill(block);
    if (members().size() == 1 && members()[0].name.empty() && columns > 0) {
        const MatrixShape shape = measureArray(dataset);
        if (!shape.obstacle && shape.rows == block.rows && shape.columns == columns)
            m_array = openArray(dataset, block, monitor);
    }
}

AnnotationReader RecordBlock::reader(int member, std::int64_t element) const {
    return [records = m_records, member, element](std::int64_t first, std::int64_t count) {
        return records->read(member, element, first, count);
    };
}

void RecordBlock::read(std::int64_t first, std::int64_t count, double* values) {
    readRows(first, count, values);
}

void RecordBlock::read(std::int64_t first, std::int64_t count, float* values) {
    readRows(first, count, values);
}

Annotation RecordBlock::readColumn(int column, std::int64_t first, std::int64_t count) {
    const auto after = std::ranges::upper_bound(m_firstColumns, column);
    const int member = int(after - m_firstColumns.begin()) - 1;
    return m_records->read(member, column - m_firstColumns[member], first, count);
}

template <typename T>
void RecordBlock::readRows(std::int64_t first, std::int64_t count, T* values) {
    if (m_array) {
        m_array->read(first, count, values);
        return;
    }
    // So few rows at a time that an array's next element finds them in the processor's cache.
    constexpr std::int64_t band = 2048;
    const std::int64_t columns = info().columns;
    const auto use = [&](int index, std::int64_t row, const StoredValues& stored) {
        m_monitor.throwIfCancelled();
        const Member& member = members()[index];
        const std::size_t size = H5Tget_size(member.type);
        for (std::int64_t done = 0; done < stored.count; done += band) {
            for (std::int64_t element = 0; element < member.width(); ++element) {
                std::int64_t at = (row - first + done) * columns + m_firstColumns[index] + element;
                Annotation part;
                part.numbers =
                    member.decodeNumbers({stored.first + done * stored.stride + element * size,
                                          stored.stride, std::min(band, stored.count - done)});
                if (info().hasFill)
                    m_records->markGaps(index, element, row + done, part);
                for (const double number : part.numbers) {
                    values[at] = T(number);
                    at += columns;
                }
            }
        }
    };
    m_records->visit(m_numberMembers, first, count, use);
}

Vector::Vector(hid_t dataset, const std::string& field, bool keepsFill)
    : m_records(std::make_shared<Records>(dataset, Records::Rows::EveryElement, field, keepsFill)) {
    if (!isVector(*m_records))
        throw Failure(objectPath(dataset) + " is not a list of numbers or texts");
    if (const std::optional<Obstacle> obstacle = storageObstacle(dataset)) {
        throw Error("Cannot use " + objectPath(dataset) + " in " + fileOf(dataset) + ": it " +
                    obstacle->problem + ". " + obstacle->remedy);
    }
}

Vector Vector::at(hid_t location, const std::string& path, const std::string& field,
                  bool keepsFill) {
    const Handle dataset = openObject(location, path);
    if (!isDataset(dataset))
        throw Failure(path + " is not a dataset");
    return Vector(dataset, field, keepsFill);
}

bool Vector::suits(hid_t dataset, const std::string& field) {
    if (!isDataset(dataset) || extentOf(dataset).empty())
        return false;
    const std::vector<std::string> fields = fieldNames(dataset);
    if (field.empty() ? !fields.empty() : std::ranges::count(fields, field) == 0)
        return false;
    return isVector(Records(dataset, Records::Rows::EveryElement, field)) &&
           !storageObstacle(dataset);
}

std::vector<std::string> Vector::texts() const {
    if (size() > 1 << 20)
        requireMemory(128 * double(size()), "Reading " + objectPath(m_records->dataset()));
    return allTexts(read(0, size()));
}

std::vector<double> Vector::numbers() const {
    if (size() > 1 << 20)
        requireMemory(8 * double(size()), "Reading " + objectPath(m_records->dataset()));
    std::vector<double> result(size());
    m_records->visit({0}, 0, size(), [&](int, std::int64_t row, const StoredValues& values) {
        std::ranges::copy(m_records->members()[0].decodeNumbers(values), result.begin() + row);
    });
    return result;
}

AnnotationReader Vector::reader() const {
    return [*this](std::int64_t first, std::int64_t count) { return read(first, count); };
}

void setMissing(Annotation& values, std::int64_t row) {
    if (values.isFloat())
        values.numbers[row] = std::nan("");
    else
        values.codes[row] = Annotation::missing;
}

std::vector<std::string> allTexts(const Annotation& values) {
    std::vector<std::string> texts(values.size());
    for (std::int64_t row = 0; row < values.size(); ++row)
        texts[row] = values.text(row);
    return texts;
}

} // namespace lloydscope::hdf5
