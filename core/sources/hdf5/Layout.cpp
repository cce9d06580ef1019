#include "core/sources/hdf5/Layout.h"

#include "core/sources/hdf5/Objects.h"

#include <algorithm>
#include <array>

namespace lloydscope::hdf5 {

extern const Layout annDataLayout, biomLayout, clusterRowsLayout, hyperSpyLayout, loomLayout,
    matlabLayout, nexusLayout, pandasFixedLayout, pandasTableLayout, tenXLayout, compoundLayout,
    compressedLayout, netCdfLayout, wavelengthLayout;

namespace {

/// The first that recognises a place takes it.
constexpr std::array allLayouts{
    // One tool's files.
    &annDataLayout, &biomLayout, &clusterRowsLayout, &hyperSpyLayout, &loomLayout, &matlabLayout,
    &nexusLayout, &pandasFixedLayout, &pandasTableLayout, &tenXLayout,
    // What several tools write.
    &compoundLayout, &compressedLayout, &netCdfLayout, &wavelengthLayout,
    // Anything else.
    &denseLayout, &looseGroupLayout};

} // namespace

Place Place::rootOf(const std::string& name, hid_t id) {
    Place place{name, "/", id, id, true, attributeNames(id)};
    for (const Layout* each : allLayouts) {
        if (!each->suitsFile || each->suitsFile(place))
            place.layouts.push_back(each);
    }
    return place;
}

Place Place::at(const std::string& itsPath, hid_t itsObject) const {
    return {file,   itsPath, root, itsObject, hdf5::isGroup(itsObject), attributeNames(itsObject),
            layouts};
}

bool Place::has(std::string_view attribute) const {
    return std::ranges::find(attributes, attribute) != attributes.end();
}

const Layout* Place::layout() const {
    const auto found =
        std::ranges::find_if(layouts, [&](const Layout* each) { return each->recognises(*this); });
    return found == layouts.end() ? nullptr : *found;
}

std::string Place::groupPath() const {
    return isGroup ? path : parentOf(path);
}

} // namespace lloydscope::hdf5
