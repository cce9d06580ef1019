#include "core/sources/hdf5/Fill.h"

#include "core/base/Memory.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/Storage.h"
#include "core/sources/hdf5/Virtual.h"

#include <algorithm>
#include <cstring>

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
    const std::string group = parentOf(objectPath(dataset));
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
    const Handle type = typeOf(dataset);
    if (H5Tget_class(type) != H5T_INTEGER || H5Tget_size(type) > 1)
        return true;
    int fill = 0;
    check(H5Pget_fill_value(creation, H5T_NATIVE_INT, &fill));
    return (fill != 255 && fill != -127) || hasAttribute(dataset, "_FillValue") ||
           !isNetCdfVariable(dataset);
}

/// Notes the positions along an axis at which a chunk holds anything but the fill value.
void markUsedSlices(hid_t dataset, const Box& chunk, std::size_t axis, std::vector<bool>& isUsed) {
    const Handle type = typeOf(dataset);
    const std::size_t size = H5Tget_size(type);
    const Extent strides = array::packedStrides(chunk.size);
    const std::int64_t count = strides[0] * chunk.size[0];
    requireMemory(double(count) * double(size), "Reading a chunk of " + fileOf(dataset));
    std::vector<std::byte> blank(size);
    std::vector<std::byte> stored(count * size);
    const Handle memorySpace = makeSpace({chunk.size.begin(), chunk.size.end()});
    const Handle fileSpace(H5Dget_space(dataset));
    selectBox(fileSpace, chunk);
    check(H5Dread(dataset, type, memorySpace, fileSpace, H5P_DEFAULT, stored.data()));
    // This fails, and leaves the zeros, where no fill value is defined.
    H5Pget_fill_value(creationOf(dataset), type, blank.data());
    for (std::int64_t index = 0; index < count; ++index) {
        if (std::memcmp(&stored[index * size], blank.data(), size) != 0)
            isUsed[index / strides[axis] % chunk.size[axis]] = true;
    }
    H5Treclaim(type, memorySpace, H5P_DEFAULT, stored.data());
    H5Treclaim(type, makeSpace({}), H5P_DEFAULT, blank.data());
}

} // namespace

Fill::Fill(hid_t dataset, int depth) : m_extent(signedExtent(extentOf(dataset))) {
    if (std::ranges::count(m_extent, 0) > 0)
        return;
    const Handle creation = creationOf(dataset);
    if (setsFillValue(dataset, creation))
        m_creations.push_back(Handle::share(creation));
    const H5D_layout_t layout = H5Pget_layout(creation);
    if (layout == H5D_CHUNKED)
        listChunks(dataset);
    else if (layout == H5D_VIRTUAL && !m_extent.empty())
        followMappings(dataset, depth);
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
    const array::Tiles chunks(whole(), m_chunk, Extent(m_chunk.size(), 0));
    requireMemory(double(chunks.count()) / 8, "Listing the chunks of " + fileOf(dataset));
    m_isChunkStored.resize(chunks.count());
    if (canListChunks(dataset)) {
        forEachChunk(dataset, [&](const hsize_t* corner, unsigned, haddr_t, hsize_t) {
            if (const auto index = chunkIndex(m_extent, m_chunk, corner))
                m_isChunkStored[*index] = true;
            return true;
        });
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

void Fill::followMappings(hid_t dataset, int depth) {
    if (depth > deepestSource)
        throw Failure("it is virtual, and its sources form a loop");
    m_unmapped = unmappedPart(dataset, m_extent, [&](hid_t source) -> std::optional<WrittenPart> {
        Fill fill(source, depth + 1);
        std::ranges::move(fill.m_creations, std::back_inserter(m_creations));
        if (std::ranges::count(fill.m_extent, 0) > 0 || fill.m_isEmpty)
            return std::nullopt;
        return WrittenPart{fill.m_extent, fill.m_extent.empty() ? Handle() : fill.written(),
                           fill.hasHoles()};
    });
}

Handle Fill::written() const {
    SelectionUnion holes(m_extent);
    forEachHole(whole(), [&](const Box& hole) { holes.add(hole); });
    return holes.complement();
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
    selectBox(space, outer, H5S_SELECT_AND);
    if (H5Sget_select_npoints(space) == 0)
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
    constexpr const char* note = "Parts of the data were never written. They are gaps, unless the "
                                 "fill value is kept there ⟦option missing keep-fill⟧.";
    info.hasFill |= hasHoles || hasFillValue;
    if (hasHoles && std::ranges::count(info.notes, note) == 0)
        info.notes.emplace_back(note);
}

} // namespace lloydscope::hdf5
