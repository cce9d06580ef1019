#include "core/io/cube/Neighbours.h"

#include "core/data/Format.h"
#include "core/io/cube/DimensionScales.h"
#include "core/io/cube/SpectralAxis.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/hdf5/Links.h"
#include "core/io/hdf5/OptionalAttributes.h"
#include "core/io/hdf5/Paths.h"
#include "core/io/hdf5/Vectors.h"

#include <algorithm>
#include <unordered_map>

namespace lloydscope::cube {
namespace {

using namespace hdf5;

bool isPromising(const std::string& name) {
    return spectralByName(name) > Spectral::Counter;
}

struct Names {
    std::vector<std::string> members;
    std::vector<std::string> attributes;
};

/// The promising names in the group around a place. Each of its members asks, so the answer is kept
/// until another root comes: libhdf5 never gives out an id twice.
const Names& namesAround(const Place& place) {
    constexpr std::size_t most = 8;
    thread_local hid_t root = H5I_INVALID_HID;
    thread_local std::unordered_map<std::string, Names> groups;
    if (std::exchange(root, place.root) != place.root)
        groups.clear();
    const auto [entry, isNew] = groups.try_emplace(parentOf(place.path));
    auto& [path, names] = *entry;
    if (isNew) {
        const Handle group = openObject(place.root, path);
        for (Link& link : linksOf(group)) {
            if (names.members.size() < most && isPromising(link.name))
                names.members.push_back(std::move(link.name));
        }
        // "wavelengths" goes before "good_wavelengths".
        std::ranges::stable_sort(names.members, {}, &std::string::size);
        for (const std::string& name : placeOf(place.file, path, place.root, group).attributes) {
            if (names.attributes.size() < most && isPromising(name))
                names.attributes.push_back(name);
        }
    }
    return names;
}

std::vector<CubeAxis> neighboursOf(const Place& place) {
    std::vector<CubeAxis> found;
    const auto addAttribute = [&](hid_t object, const std::string& name) {
        const Annotation values = asValues(numbersIfAny(object, name));
        std::string unit;
        for (const std::string& key : {name + "_units", name + "_unit", name + " units"})
            unit = unit.empty() ? textIfAny(object, key) : unit;
        found.push_back({values.size(), name, unit, "", [values] { return Annotation(values); }});
    };
    for (const std::string& name : place.attributes) {
        if (isPromising(name))
            addAttribute(place.object, name);
    }
    const Names& names = namesAround(place);
    const Handle group = openObject(place.root, parentOf(place.path));
    for (const std::string& name : names.members) {
        if (!exists(group, name))
            continue;
        const Handle member = openObject(group, name);
        if (H5Iget_type(member) != H5I_DATASET || !isNumber(Handle(H5Dget_type(member))) ||
            isBareDimension(member))
            continue;
        std::vector<std::string> ignored;
        if (auto values = valuesIn(member, cfPacking(member, false, ignored))) {
            const auto length = H5Sget_simple_extent_npoints(Handle(H5Dget_space(member)));
            found.push_back({length, name, unitOf(member), "", std::move(values)});
        }
    }
    for (const std::string& name : names.attributes)
        addAttribute(group, name);
    return found;
}

bool isOrdered(const CubeAxis& axis) {
    if (axis.length < 4 || axis.length > 1 << 20)
        return false;
    Annotation values;
    try {
        values = axis.values();
    } catch (const Failure&) {
        return false;
    }
    const double direction = values.number(1) - values.number(0);
    for (std::int64_t index = 1; index < values.size(); ++index) {
        if (!((values.number(index) - values.number(index - 1)) * direction > 0))
            return false;
    }
    return true;
}

} // namespace

bool hasSpectralNeighbour(const Place& place) {
    const Names& names = namesAround(place);
    return !names.members.empty() || !names.attributes.empty() ||
           std::ranges::any_of(place.attributes, isPromising);
}

void adoptSpectralNeighbour(const Place& place, Cube& cube) {
    if (cube.axes.size() < 2 || !hasSpectralNeighbour(place))
        return;
    for (CubeAxis& neighbour : neighboursOf(place)) {
        const auto matches = [&](const CubeAxis& axis) { return axis.length == neighbour.length; };
        if (neighbour.length < 2 || std::ranges::count_if(cube.axes, matches) != 1)
            continue;
        const auto axis = std::ranges::find_if(cube.axes, matches);
        const int index = int(axis - cube.axes.begin());
        const bool isLast = axis + 1 == cube.axes.end();
        if (cube.spectralAxis.value_or(index) != index || axis->values)
            continue;
        const auto isLong = [](const CubeAxis& each) { return each.length > 1; };
        if (!isLast && std::ranges::count_if(cube.axes, isLong) == 1) // A column stays one.
            continue;
        // Particles have masses and molecules have energies, one per row and in no order.
        if (spectralByName(neighbour.name) != Spectral::Surely &&
            ((cube.axes.size() == 2 && !isLast) || !isOrdered(neighbour)))
            continue;
        if (!isLast && !cube.spectralAxis) {
            cube.notes.push_back(formatText("Axis {} counts as spectral, since it alone is as long "
                                            "as {}.",
                                            index, neighbour.name));
        }
        neighbour.name = axis->name.empty() ? neighbour.name : axis->name;
        *axis = std::move(neighbour);
        cube.spectralAxis = index;
        return;
    }
}

} // namespace lloydscope::cube
