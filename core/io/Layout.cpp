#include "core/io/Layout.h"

#include "core/io/AllLayouts.h"

#include <algorithm>

namespace lloydscope {

bool Place::has(std::string_view attribute) const {
    return std::ranges::find(attributes, attribute) != attributes.end();
}

FileLayouts::FileLayouts(const Place& root) {
    for (const Layout* layout : layouts::all) {
        if (layout->isHdf5 == (root.object >= 0) && (!layout->suitsFile || layout->suitsFile(root)))
            m_layouts.push_back(layout);
    }
    std::ranges::stable_sort(m_layouts, {}, &Layout::reach);
}

const Layout* FileLayouts::find(const Place& place) const {
    const auto found = std::ranges::find_if(
        m_layouts, [&](const Layout* layout) { return layout->recognises(place); });
    return found == m_layouts.end() ? nullptr : *found;
}

Place placeOf(const std::string& file, const std::string& path, hid_t root, hid_t object) {
    Place place{file, path, root, object, H5Iget_type(object) == H5I_GROUP, {}, {}};
    const auto collect = [](hid_t, const char* name, const H5A_info_t*, void* list) noexcept {
        try {
            static_cast<std::vector<std::string>*>(list)->emplace_back(name);
            return herr_t(H5_ITER_CONT);
        } catch (const std::bad_alloc&) { // Must not unwind through libhdf5.
            return herr_t(H5_ITER_ERROR);
        }
    };
    hdf5::check(
        H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &place.attributes));
    return place;
}

} // namespace lloydscope
