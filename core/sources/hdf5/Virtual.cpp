#include "core/sources/hdf5/Virtual.h"

#include "core/base/Memory.h"
#include "core/base/Text.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace lloydscope::hdf5 {
namespace {

namespace fs = std::filesystem;
using array::Extent;

/// Looks where libhdf5 does, in its order.
std::optional<fs::path> findSourceFile(hid_t dataset, fs::path name) {
    fs::path holder = fileOf(dataset);
    if (name == ".")
        return holder;
    std::vector<fs::path> places;
    if (name.is_absolute()) {
        places.push_back(name);
        name = name.filename();
    }
    for (const fs::path& folder : prefixFolders("HDF5_VDS_PREFIX", holder.parent_path()))
        places.push_back(folder / name);
    const fs::path openedAs =
        fetchText([&](char* text, std::size_t size) { return H5Fget_name(dataset, text, size); });
    places.insert(places.end(), {openedAs.parent_path() / name, name, holder.parent_path() / name});
    const auto found = std::ranges::find_if(places, [](const fs::path& place) {
        std::error_code absent;
        return fs::exists(place, absent);
    });
    return found == places.end() ? std::nullopt : std::optional(*found);
}

/// All of an extent as a hyperslab, the only kind of selection that libhdf5 combines.
Handle selectWhole(const Extent& extent) {
    Handle space = makeSpace({extent.begin(), extent.end()});
    selectBox(space, {Extent(extent.size(), 0), extent});
    return space;
}

bool selectsAny(hid_t space) {
    return H5Sget_select_npoints(space) != 0;
}

/// The mapping of a scan that was stopped reaches beyond its source. libhdf5 reads whatever lies
/// there.
bool reachesBeyond(hid_t space, const Extent& extent) {
    std::vector<hsize_t> first(H5S_MAX_RANK);
    std::vector<hsize_t> last(H5S_MAX_RANK);
    check(H5Sget_select_bounds(space, first.data(), last.data()));
    return !std::equal(extent.begin(), extent.end(), last.begin(),
                       [](std::int64_t length, hsize_t at) { return at < hsize_t(length); });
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

} // namespace

std::vector<Mapping> mappingsOf(hid_t creation) {
    std::size_t count = 0;
    if (H5Pget_layout(creation) == H5D_VIRTUAL)
        check(H5Pget_virtual_count(creation, &count));
    std::vector<Mapping> mappings(count);
    for (std::size_t index = 0; index < count; ++index) {
        const auto nameBy = [&](auto get) {
            return fetchText(
                [&](char* text, std::size_t size) { return get(creation, index, text, size); });
        };
        mappings[index] = {nameBy(H5Pget_virtual_filename), nameBy(H5Pget_virtual_dsetname)};
    }
    return mappings;
}

std::string numbered(const std::string& pattern, int block) {
    std::string name;
    for (std::size_t index = 0; index < pattern.size(); ++index) {
        const std::string pair = pattern.substr(index, 2);
        name += pair == "%b" ? std::to_string(block) : pair.substr(0, 1);
        index += pair == "%b" || pair == "%%" ? 1 : 0;
    }
    return name;
}

std::optional<Handle> openVirtualSource(hid_t dataset, const std::string& file,
                                        const std::string& path) {
    const auto place = findSourceFile(dataset, file);
    try {
        if (place)
            return Handle(H5Dopen2(openFile(*place), path.c_str(), H5P_DEFAULT));
    } catch (const Error&) {
        requireDescriptor();
    }
    return std::nullopt;
}

void SelectionUnion::add(Handle part) {
    if (!selectsAny(part))
        return;
    for (std::size_t carries = m_added++; carries % 2 == 1; carries /= 2) {
        check(H5Smodify_select(part, H5S_SELECT_OR, m_parts.back()));
        m_parts.pop_back();
    }
    m_parts.push_back(std::move(part));
}

void SelectionUnion::add(const array::Box& box) {
    Handle space = makeSpace({m_extent.begin(), m_extent.end()});
    selectBox(space, box);
    add(std::move(space));
}

Handle SelectionUnion::complement() const {
    Handle space = selectWhole(m_extent);
    for (const Handle& part : m_parts) {
        if (selectsAny(space))
            check(H5Smodify_select(space, H5S_SELECT_NOTB, part));
    }
    return space;
}

Handle unmappedPart(hid_t dataset, const Extent& extent,
                    const std::function<std::optional<WrittenPart>(hid_t source)>& examine) {
    std::map<std::pair<std::string, std::string>, std::optional<WrittenPart>> sources;
    const auto sourceAt = [&](const std::string& file, const std::string& path) -> const auto& {
        const auto [entry, isNew] = sources.try_emplace({file, path});
        if (const auto source = isNew ? openVirtualSource(dataset, file, path) : std::nullopt)
            entry->second = examine(*source);
        return entry->second;
    };

    const Handle creation = creationOf(dataset);
    const std::vector<Mapping> mappings = mappingsOf(creation);
    SelectionUnion mapped(extent);
    for (std::size_t mapping = 0; mapping < mappings.size(); ++mapping) {
        const auto& [file, path] = mappings[mapping];
        const MappedPart target(Handle(H5Pget_virtual_vspace(creation, mapping)), extent);
        const bool isSeries = target.isEndless() && (isNumbered(file) || isNumbered(path));
        for (int number = 0; number == 0 || isSeries; ++number) {
            if (isSeries &&
                !openVirtualSource(dataset, numbered(file, number), numbered(path, number)))
                break;
            const auto& source = sourceAt(numbered(file, number), numbered(path, number));
            if (!source)
                continue;
            if (source->extent.empty()) {
                mapped.add(isSeries ? target.block(number) : target.first(1));
                continue;
            }
            const MappedPart origin(Handle(H5Pget_virtual_srcspace(creation, mapping)),
                                    source->extent);
            const hsize_t slices = origin.isEndless() ? origin.slicesWithin(source->extent) : 0;
            const Handle from = origin.first(slices);
            Handle to = isSeries ? target.block(number) : target.first(slices);
            if (!selectsAny(from) || !selectsAny(to))
                continue;
            if (H5Sget_simple_extent_ndims(from) != std::ssize(source->extent) ||
                H5Sget_select_npoints(from) != H5Sget_select_npoints(to)) {
                throw Error(
                    formatText("The source {} in {} has another shape than the virtual dataset in "
                               "{} expects. Make that again, or open the source itself.",
                               numbered(path, number), numbered(file, number), fileOf(dataset)));
            }
            if (source->hasHoles || reachesBeyond(from, source->extent))
                to = Handle(H5Sselect_project_intersection(from, to, source->selection));
            mapped.add(std::move(to));
        }
    }
    Handle unmapped = mapped.complement();
    return selectsAny(unmapped) ? std::move(unmapped) : Handle();
}

} // namespace lloydscope::hdf5
