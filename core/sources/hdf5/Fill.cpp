#include "core/io/hdf5/Fill.h"

#include "core/data/Format.h"
#include "core/data/Memory.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/hdf5/Hdf5Storage.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/hdf5/Links.h"
#include "core/io/hdf5/Paths.h"
#include "core/io/hdf5/Stores.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

namespace lloydscope::hdf5 {
namespace {

using array::Box;
using array::Extent;

/// The oldest files mark only their dimensions, which stand beside the variable.
bool isNetCdfVariable(hid_t dataset) {
    const auto has = [&](const std::string& path, const char* attribute) {
        return H5Aexists_by_name(dataset, path.c_str(), attribute, H5P_DEFAULT) > 0;
    };
    if (has("/", "_NCProperties") || has("/", "_nc3_strict") || has(".", "_Netcdf4Dimid") ||
        has(".", "_Netcdf4Coordinates"))
        return true;
    if (!hasAttribute(dataset, "DIMENSION_LIST"))
        return false;
    const std::string group = parentOf(
        fetchText([&](char* text, std::size_t size) { return H5Iget_name(dataset, text, size); }));
    const hid_t id = H5Gopen2(dataset, group.c_str(), H5P_DEFAULT);
    return id >= 0 && std::ranges::any_of(linksOf(Handle(id)), [&](const Link& link) {
               return has(group + '/' + link.name, "_Netcdf4Dimid");
           });
}

/// NetCDF fills bytes with a default too, but its conventions let them take every value.
bool setsFillValue(hid_t dataset, hid_t creation) {
    H5D_fill_value_t state{};
    check(H5Pfill_value_defined(creation, &state));
    if (state != H5D_FILL_VALUE_USER_DEFINED)
        return false;
    const Handle type(H5Dget_type(dataset));
    if (H5Tget_class(type) != H5T_INTEGER || H5Tget_size(type) > 1)
        return true;
    int fill = 0;
    check(H5Pget_fill_value(creation, H5T_NATIVE_INT, &fill));
    return (fill != 255 && fill != -127) || hasAttribute(dataset, "_FillValue") ||
           !isNetCdfVariable(dataset);
}

void selectBox(hid_t space, H5S_seloper_t operation, const Box& box) {
    const std::vector<hsize_t> start(box.start.begin(), box.start.end());
    const std::vector<hsize_t> size(box.size.begin(), box.size.end());
    const std::vector<hsize_t> once(size.size(), 1);
    check(H5Sselect_hyperslab(space, operation, start.data(), nullptr, once.data(), size.data()));
}

Box wholeOf(const Extent& extent) {
    return {Extent(extent.size(), 0), extent};
}

/// All of an extent as a hyperslab, the only kind of selection that libhdf5 combines.
Handle selectWhole(const Extent& extent) {
    Handle space = makeSpace({extent.begin(), extent.end()});
    selectBox(space, H5S_SELECT_SET, wholeOf(extent));
    return space;
}

bool selectsAny(hid_t space) {
    return H5Sget_select_npoints(space) != 0;
}

/// Joins selections of like size, since joining them one by one takes quadratic time.
class SelectionUnion {
public:
    void add(Handle part) {
        if (!selectsAny(part))
            return;
        for (std::size_t carries = m_added++; carries % 2 == 1; carries /= 2) {
            check(H5Smodify_select(part, H5S_SELECT_OR, m_parts.back()));
            m_parts.pop_back();
        }
        m_parts.push_back(std::move(part));
    }

    Handle complement(const Extent& extent) const {
        Handle space = selectWhole(extent);
        for (const Handle& part : m_parts) {
            if (selectsAny(space))
                check(H5Smodify_select(space, H5S_SELECT_NOTB, part));
        }
        return space;
    }

private:
    std::vector<Handle> m_parts;
    std::size_t m_added = 0;
};

/// As the mapping of a scan that was stopped does. libhdf5 reads whatever lies there.
bool reachesBeyond(hid_t space, const Extent& extent) {
    std::vector<hsize_t> first(H5S_MAX_RANK);
    std::vector<hsize_t> last(H5S_MAX_RANK);
    check(H5Sget_select_bounds(space, first.data(), last.data()));
    return !std::equal(extent.begin(), extent.end(), last.begin(),
                       [](std::int64_t length, hsize_t at) { return at < hsize_t(length); });
}

/// Notes the positions along an axis at which a chunk holds anything but the fill value.
void markUsedSlices(hid_t dataset, const Box& chunk, std::size_t axis, std::vector<bool>& isUsed) {
    const Handle type(H5Dget_type(dataset));
    const std::size_t size = H5Tget_size(type);
    const Extent strides = array::packedStrides(chunk.size);
    const std::int64_t count = strides[0] * chunk.size[0];
    requireMemory(double(count) * double(size), "Reading a chunk of " + fileOf(dataset));
    std::vector<std::byte> blank(size);
    std::vector<std::byte> stored(count * size);
    const Handle memorySpace = makeSpace({chunk.size.begin(), chunk.size.end()});
    const Handle fileSpace(H5Dget_space(dataset));
    selectBox(fileSpace, H5S_SELECT_SET, chunk);
    check(H5Dread(dataset, type, memorySpace, fileSpace, H5P_DEFAULT, stored.data()));
    // This fails, and leaves the zeros, where no fill value is defined.
    H5Pget_fill_value(Handle(H5Dget_create_plist(dataset)), type, blank.data());
    for (std::int64_t index = 0; index < count; ++index) {
        if (std::memcmp(&stored[index * size], blank.data(), size) != 0)
            isUsed[index / strides[axis] % chunk.size[axis]] = true;
    }
    H5Treclaim(type, memorySpace, H5P_DEFAULT, stored.data());
    H5Treclaim(type, makeSpace({}), H5P_DEFAULT, blank.data());
}

/// One side of a virtual dataset's mapping. It may go on without end along one axis, whose selected
/// positions are called slices.
class MappedPart {
public:
    MappedPart(Handle space, const Extent& extent)
        : m_space(H5Sget_select_type(space) == H5S_SEL_ALL ? selectWhole(extent)
                                                           : std::move(space)) {
        if (H5Sget_select_type(m_space) != H5S_SEL_HYPERSLABS ||
            H5Sis_regular_hyperslab(m_space) <= 0)
            return;
        const std::size_t rank = check(H5Sget_simple_extent_ndims(m_space));
        m_start = m_stride = m_count = m_block = std::vector<hsize_t>(rank);
        check(H5Sget_regular_hyperslab(m_space, m_start.data(), m_stride.data(), m_count.data(),
                                       m_block.data()));
        for (std::size_t axis = 0; axis < rank; ++axis) {
            if (m_count[axis] == H5S_UNLIMITED || m_block[axis] == H5S_UNLIMITED) {
                m_axis = axis;
                m_isEndless = true;
            } else if (m_count[axis] > 1 << 20 && m_stride[axis] != m_block[axis]) {
                requireMemory(256 * double(m_count[axis]), "Following a virtual dataset");
            }
        }
    }

    bool isEndless() const { return m_isEndless; }

    hsize_t slicesWithin(const Extent& extent) const {
        if (m_axis >= extent.size() || hsize_t(extent[m_axis]) <= m_start[m_axis])
            return 0;
        const hsize_t length = extent[m_axis] - m_start[m_axis];
        if (m_block[m_axis] == H5S_UNLIMITED)
            return length;
        return length / m_stride[m_axis] * m_block[m_axis] +
               std::min(length % m_stride[m_axis], m_block[m_axis]);
    }

    /// The selection or, of an endless one, so many slices.
    Handle first(hsize_t slices) const {
        Handle space(H5Scopy(m_space));
        if (!m_isEndless)
            return space;
        const hsize_t blocks = slices / m_block[m_axis];
        check(H5Sselect_none(space));
        addBlocks(space, 0, blocks, m_block[m_axis]);
        addBlocks(space, blocks, 1, slices % m_block[m_axis]);
        return space;
    }

    /// One block of an endless selection.
    Handle block(hsize_t number) const {
        Handle space(H5Scopy(m_space));
        check(H5Sselect_none(space));
        addBlocks(space, number, 1, m_block[m_axis]);
        return space;
    }

private:
    void addBlocks(hid_t space, hsize_t from, hsize_t blocks, hsize_t length) const {
        if (blocks == 0 || length == 0)
            return;
        std::vector<hsize_t> start = m_start;
        std::vector<hsize_t> count = m_count;
        std::vector<hsize_t> size = m_block;
        start[m_axis] += from * m_stride[m_axis];
        count[m_axis] = blocks;
        size[m_axis] = length;
        check(H5Sselect_hyperslab(space, H5S_SELECT_OR, start.data(), m_stride.data(), count.data(),
                                  size.data()));
    }

    Handle m_space;
    std::vector<hsize_t> m_start;
    std::vector<hsize_t> m_stride;
    std::vector<hsize_t> m_count;
    std::vector<hsize_t> m_block;
    std::size_t m_axis = 0;
    bool m_isEndless = false;
};

class GapStore final : public array::Store {
public:
    GapStore(std::unique_ptr<Store> stored, Fill fill, std::vector<double> values)
        : Store(stored->facts()),
          m_stored(std::move(stored)),
          m_fill(std::move(fill)),
          m_values(std::move(values)) {}

    bool isConcurrent() const override { return m_stored->isConcurrent(); }

    void read(const Box& box, const array::Target& target) override {
        std::size_t count = 1;
        for (const std::int64_t length : box.size)
            count *= length;
        if (double* const* doubles = std::get_if<double*>(&target.values)) {
            readInto(box, std::span(*doubles, count), target.strides);
        } else if (facts().isExactInFloat || m_values.empty()) {
            readInto(box, std::span(std::get<float*>(target.values), count), target.strides);
        } else { // Rounded first, a number could be taken for the fill value.
            std::vector<double> wide(count);
            readInto(box, std::span(wide), target.strides);
            std::ranges::copy(wide, std::get<float*>(target.values));
        }
    }

private:
    template <typename T>
    void readInto(const Box& box, std::span<T> values, const Extent& strides) {
        const array::Target target{values.data(), strides};
        m_stored->read(box, target);
        const double gap = std::nan("");
        for (const double fill : m_values)
            std::ranges::replace(values, T(fill), T(gap));
        const Extent stay(strides.size(), 0);
        m_fill.forEachHole(box, [&](const Box& hole) {
            array::convert({}, reinterpret_cast<const std::byte*>(&gap), stay, hole.size,
                           target.within(box, hole));
        });
    }

    std::unique_ptr<Store> m_stored;
    Fill m_fill;
    std::vector<double> m_values;
};

} // namespace

Fill::Fill(hid_t dataset, int depth) : m_extent(signedExtent(extentOf(dataset))) {
    if (std::ranges::count(m_extent, 0) > 0)
        return;
    const Handle creation(H5Dget_create_plist(dataset));
    if (setsFillValue(dataset, creation))
        m_creations.push_back(Handle::share(creation));
    const H5D_layout_t layout = H5Pget_layout(creation);
    if (layout == H5D_CHUNKED)
        listChunks(dataset);
    else if (layout == H5D_VIRTUAL && !m_extent.empty())
        followMappings(dataset, creation, depth);
    else
        m_isEmpty = !isWritten(dataset, 1);
}

void Fill::listChunks(hid_t dataset) {
    H5D_space_status_t status{};
    check(H5Dget_space_status(dataset, &status));
    m_isEmpty = status == H5D_SPACE_STATUS_NOT_ALLOCATED;
    if (status != H5D_SPACE_STATUS_PART_ALLOCATED)
        return;
    m_chunk = signedExtent(chunkExtent(dataset));
    if (m_chunk.size() != m_extent.size() || std::ranges::count(m_chunk, 0) > 0)
        throw Failure("its chunks do not suit its shape");
    const array::Tiles chunks(wholeOf(m_extent), m_chunk, Extent(m_chunk.size(), 0));
    requireMemory(double(chunks.count()) / 8, "Listing the chunks of " + fileOf(dataset));
    m_isChunkStored.resize(chunks.count());
    if (canListChunks(dataset)) {
        const auto note = [](const hsize_t* corner, unsigned, haddr_t, hsize_t, void* data) -> int {
            auto& fill = *static_cast<Fill*>(data);
            if (const auto index = chunkIndex(fill.m_extent, fill.m_chunk, corner))
                fill.m_isChunkStored[*index] = true;
            return H5_ITER_CONT;
        };
        check(H5Dchunk_iter(dataset, H5P_DEFAULT, note, this));
    } else {
        for (std::int64_t index = 0; index < chunks.count(); ++index) {
            const Extent start = chunks[index].start;
            const std::vector<hsize_t> corner(start.begin(), start.end());
            hsize_t bytes = 0;
            m_isChunkStored[index] =
                H5Dget_chunk_storage_size(dataset, corner.data(), &bytes) >= 0 && bytes > 0;
        }
    }
    findEnds(dataset, chunks);
}

/// A writer seldom stops at the edge of a chunk. The blank slices that end its last chunks were not
/// written either, unless those chunks hold nothing else, or as many blank slices among their data.
void Fill::findEnds(hid_t dataset, const array::Tiles& chunks) {
    const auto forEachStored = [&](const std::function<void(const Box&)>& use) {
        for (std::int64_t index = 0; index < chunks.count(); ++index) {
            if (m_isChunkStored[index])
                use(chunks[index]);
        }
    };
    m_ends.resize(m_extent.size());
    forEachStored([&](const Box& chunk) {
        for (std::size_t axis = 0; axis < m_ends.size(); ++axis)
            m_ends[axis] = std::max(m_ends[axis], chunk.start[axis] + chunk.size[axis]);
    });
    for (std::size_t axis = 0; axis < m_ends.size(); ++axis) {
        if (m_ends[axis] == m_extent[axis] || m_chunk[axis] == 1)
            continue;
        std::vector<bool> isUsed(m_chunk[axis]);
        forEachStored([&](const Box& chunk) {
            if (chunk.start[axis] + chunk.size[axis] == m_ends[axis])
                markUsedSlices(dataset, chunk, axis, isUsed);
        });
        const auto trailing = std::find(isUsed.rbegin(), isUsed.rend(), true) - isUsed.rbegin();
        if (trailing < m_chunk[axis] &&
            2 * trailing > std::count(isUsed.begin(), isUsed.end(), false))
            m_ends[axis] -= trailing;
    }
}

void Fill::keepHolesAcross(const std::vector<int>& axes) {
    if (m_isChunkStored.empty())
        return;
    Extent counts;
    for (std::size_t axis = 0; axis < m_extent.size(); ++axis)
        counts.push_back((m_extent[axis] - 1) / m_chunk[axis] + 1);
    const Extent strides = array::packedStrides(counts);
    for (const int axis : axes) {
        if (axis >= std::ssize(m_extent)) // That of an array type.
            continue;
        m_ends[axis] = m_extent[axis];
        const auto firstInLine = [&](std::int64_t index) {
            return index - index / strides[axis] % counts[axis] * strides[axis];
        };
        for (std::int64_t index = 0; index < std::ssize(m_isChunkStored); ++index) {
            if (m_isChunkStored[index])
                m_isChunkStored[firstInLine(index)] = true;
        }
        for (std::int64_t index = 0; index < std::ssize(m_isChunkStored); ++index)
            m_isChunkStored[index] = m_isChunkStored[firstInLine(index)];
    }
    if (std::count(m_isChunkStored.begin(), m_isChunkStored.end(), false) == 0)
        m_isChunkStored.clear();
}

void Fill::followMappings(hid_t dataset, hid_t creation, int depth) {
    if (depth > 16)
        throw Failure("it is virtual, and its sources form a loop");
    struct Source {
        Extent extent; ///< Empty for a single value.
        Handle written;
        bool isThere = false;
        bool hasHoles = false;
    };
    std::map<std::pair<std::string, std::string>, Source> sources;
    const auto sourceAt = [&](const std::string& file, const std::string& path) -> const Source& {
        const auto [entry, isNew] = sources.try_emplace({file, path});
        if (const auto source = isNew ? openVirtualSource(dataset, file, path) : std::nullopt) {
            Fill fill(*source, depth + 1);
            if (std::ranges::count(fill.m_extent, 0) == 0 && !fill.m_isEmpty) {
                entry->second = {fill.m_extent, fill.m_extent.empty() ? Handle() : fill.written(),
                                 true, fill.hasHoles()};
            }
            std::ranges::move(fill.m_creations, std::back_inserter(m_creations));
        }
        return entry->second;
    };

    SelectionUnion mapped;
    std::size_t mappings = 0;
    check(H5Pget_virtual_count(creation, &mappings));
    for (std::size_t mapping = 0; mapping < mappings; ++mapping) {
        const auto nameBy = [&](auto get) {
            return fetchText(
                [&](char* text, std::size_t size) { return get(creation, mapping, text, size); });
        };
        const std::string file = nameBy(H5Pget_virtual_filename);
        const std::string path = nameBy(H5Pget_virtual_dsetname);
        const MappedPart target(Handle(H5Pget_virtual_vspace(creation, mapping)), m_extent);
        const bool isSeries = target.isEndless() && (isNumbered(file) || isNumbered(path));
        for (int number = 0; number == 0 || isSeries; ++number) {
            if (isSeries &&
                !openVirtualSource(dataset, numbered(file, number), numbered(path, number)))
                break;
            const Source& source = sourceAt(numbered(file, number), numbered(path, number));
            if (!source.isThere)
                continue;
            if (source.extent.empty()) {
                mapped.add(isSeries ? target.block(number) : target.first(1));
                continue;
            }
            const MappedPart origin(Handle(H5Pget_virtual_srcspace(creation, mapping)),
                                    source.extent);
            const hsize_t slices = origin.isEndless() ? origin.slicesWithin(source.extent) : 0;
            const Handle from = origin.first(slices);
            Handle to = isSeries ? target.block(number) : target.first(slices);
            if (!selectsAny(from) || !selectsAny(to))
                continue;
            if (H5Sget_simple_extent_ndims(from) != std::ssize(source.extent) ||
                H5Sget_select_npoints(from) != H5Sget_select_npoints(to)) {
                throw Error(
                    formatText("The source {} in {} has another shape than the virtual dataset in "
                               "{} expects. Make that again, or open the source itself.",
                               numbered(path, number), numbered(file, number), fileOf(dataset)));
            }
            if (source.hasHoles || reachesBeyond(from, source.extent))
                to = Handle(H5Sselect_project_intersection(from, to, source.written));
            mapped.add(std::move(to));
        }
    }
    if (Handle unmapped = mapped.complement(m_extent); selectsAny(unmapped))
        m_unmapped = std::move(unmapped);
}

Handle Fill::written() const {
    SelectionUnion holes;
    forEachHole(wholeOf(m_extent), [&](const Box& hole) {
        Handle space = selectWhole(m_extent);
        selectBox(space, H5S_SELECT_SET, hole);
        holes.add(std::move(space));
    });
    return holes.complement(m_extent);
}

void Fill::forEachHole(const Box& box, const std::function<void(const Box&)>& use) const {
    if (m_isEmpty)
        use(box);
    if (m_isEmpty || !hasHoles())
        return;
    const std::size_t rank = m_extent.size();
    Box outer = box;
    outer.start.resize(rank);
    outer.size.resize(rank);
    Box hole = box;
    if (m_unmapped < 0) {
        for (std::size_t axis = 0; axis < rank; ++axis) {
            const std::int64_t kept =
                std::clamp<std::int64_t>(m_ends[axis] - box.start[axis], 0, box.size[axis]);
            Box rest = box;
            rest.start[axis] += kept;
            rest.size[axis] -= kept;
            if (rest.size[axis] > 0)
                use(rest);
            if (kept == 0)
                return;
            outer.size[axis] = kept;
        }
        const array::Tiles tiles(outer, m_chunk, Extent(rank, 0));
        for (std::int64_t index = 0; index < tiles.count(); ++index) {
            const Box tile = tiles[index];
            if (m_isChunkStored[chunkIndex(m_extent, m_chunk, tile.start.data()).value_or(0)])
                continue;
            std::ranges::copy(tile.start, hole.start.begin());
            std::ranges::copy(tile.size, hole.size.begin());
            use(hole);
        }
        return;
    }
    const Handle space(H5Scopy(m_unmapped));
    selectBox(space, H5S_SELECT_AND, outer);
    if (!selectsAny(space))
        return;
    const hsize_t blocks = check(H5Sget_select_hyper_nblocks(space));
    std::vector<hsize_t> corners(blocks * 2 * rank); // The first and the last position of each.
    check(H5Sget_select_hyper_blocklist(space, 0, blocks, corners.data()));
    for (std::size_t at = 0; at < corners.size(); at += 2 * rank) {
        for (std::size_t axis = 0; axis < rank; ++axis) {
            hole.start[axis] = std::int64_t(corners[at + axis]);
            hole.size[axis] = std::int64_t(corners[at + rank + axis] - corners[at + axis] + 1);
        }
        use(hole);
    }
}

std::vector<Fill::Element> Fill::elements(hid_t type) const {
    std::vector<Element> found;
    for (const Handle& creation : m_creations) {
        Element element(H5Tget_size(type));
        if (H5Pget_fill_value(creation, type, element.data()) >= 0 &&
            element != Element(element.size()) && std::ranges::count(found, element) == 0)
            found.push_back(std::move(element));
    }
    return found;
}

std::vector<Annotation> fillValues(const std::vector<Fill::Element>& elements,
                                   const Member& member) {
    std::vector<Annotation> values;
    for (const Fill::Element& element : elements) {
        const H5T_class_t kind = H5Tget_class(member.type);
        if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_STRING)
            break;
        Annotation value = member.decode({element.data() + member.offset, 0, 1});
        // The least int64 counts as missing in an annotation, but not among an array's numbers.
        if (value.number(0) != 0 && (kind == H5T_INTEGER || !value.isMissing(0)))
            values.push_back(std::move(value));
    }
    return values;
}

void noteFill(SourceInfo& info, bool hasHoles, bool hasFillValue) {
    constexpr const char* note = "Parts of the data were never written. They are gaps, unless "
                                 "--missing keep-fill reads the fill value there.";
    info.hasFill |= hasHoles || hasFillValue;
    if (hasHoles && std::ranges::count(info.notes, note) == 0)
        info.notes.emplace_back(note);
}

std::unique_ptr<array::Store> withGaps(std::unique_ptr<array::Store> store, hid_t dataset,
                                       const std::string& field, SourceInfo& info,
                                       const GapRules& rules) {
    Fill fill(dataset);
    fill.keepHolesAcross(rules.zeroAxes);
    Handle type = valueType(dataset, field);
    if (!field.empty()) {
        Handle record(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
        check(H5Tinsert(record, field.c_str(), 0, type));
        type = std::move(record);
    }
    std::vector<double> values;
    for (const Fill::Element& element : fill.elements(type)) {
        const std::vector<Member> members = membersOf(type);
        if (!fillValues({element}, members[0]).empty())
            values.push_back(members[0].decodeNumbers({element.data(), 0, 1})[0]);
    }
    const bool isDeclared = rules.isGap && std::erase_if(values, rules.isGap) > 0;
    noteFill(info, fill.hasHoles() && !isDeclared, !values.empty());
    if (info.keepsFill || (!fill.hasHoles() && values.empty()))
        return store;
    return std::make_unique<GapStore>(std::move(store), std::move(fill), std::move(values));
}

} // namespace lloydscope::hdf5
