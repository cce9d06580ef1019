#include "core/io/cube/DimensionScales.h"

#include "core/io/cube/SpectralAxis.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/hdf5/Links.h"
#include "core/io/hdf5/OptionalAttributes.h"
#include "core/io/hdf5/Paths.h"
#include "core/io/hdf5/Vectors.h"

#include <algorithm>
#include <map>
#include <sstream>

namespace lloydscope::cube {
namespace {

using namespace hdf5;

/// The first scale of each axis; HADDR_UNDEF where there is none.
std::vector<haddr_t> scalesOf(hid_t dataset) {
    if (!hasAttribute(dataset, "DIMENSION_LIST"))
        return {};
    const Handle attribute(H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT));
    const Handle type(H5Tvlen_create(H5T_STD_REF_OBJ));
    if (H5Tequal(Handle(H5Aget_type(attribute)), type) <= 0)
        return {};
    const Handle space(H5Aget_space(attribute));
    std::vector<hvl_t> lists(check(H5Sget_simple_extent_npoints(space)));
    std::vector<haddr_t> scales(lists.size(), HADDR_UNDEF);
    if (lists.empty() || H5Aread(attribute, type, lists.data()) < 0)
        return {};
    for (std::size_t axis = 0; axis < lists.size(); ++axis) {
        if (lists[axis].len > 0)
            scales[axis] = *static_cast<const hobj_ref_t*>(lists[axis].p);
    }
    H5Treclaim(type, space, H5P_DEFAULT, lists.data());
    return scales;
}

/// A reference may outlive its object, or be copied from another file.
std::optional<Handle> datasetAt(hid_t location, haddr_t address) {
    try {
        Handle object = openAt(location, address);
        if (H5Iget_type(object) == H5I_DATASET)
            return object;
    } catch (const Failure&) {
        return std::nullopt;
    }
    return std::nullopt;
}

/// The name of its link, which NetCDF puts in the variable's group or above.
std::string linkName(const Place& place, haddr_t scale) {
    for (std::string path = place.path; path != "/";) {
        path = parentOf(path);
        for (const Link& link : linksOf(openObject(place.root, path))) {
            if (link.address == scale)
                return link.name;
        }
    }
    return {};
}

struct Use {
    hobj_ref_t dataset;
    unsigned axis;
};

std::vector<Use> usesOf(hid_t scale) {
    if (!hasAttribute(scale, "REFERENCE_LIST"))
        return {};
    const Handle type(H5Tcreate(H5T_COMPOUND, sizeof(Use)));
    check(H5Tinsert(type, "dataset", offsetof(Use, dataset), H5T_STD_REF_OBJ));
    check(H5Tinsert(type, "dimension", offsetof(Use, axis), H5T_NATIVE_UINT));
    const Handle attribute(H5Aopen(scale, "REFERENCE_LIST", H5P_DEFAULT));
    std::vector<Use> uses(check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)))));
    if (uses.empty() || H5Aread(attribute, type, uses.data()) < 0)
        return {};
    return uses;
}

std::int64_t longestVariable(hid_t scale) {
    const std::vector<hsize_t> own = extentOf(scale);
    hsize_t longest = own.empty() || isBareDimension(scale) ? 0 : own[0];
    for (const Use& use : usesOf(scale)) {
        if (const auto variable = datasetAt(scale, use.dataset)) {
            const std::vector<hsize_t> extent = extentOf(*variable);
            longest = std::max(longest, use.axis < extent.size() ? extent[use.axis] : 0);
        }
    }
    return std::int64_t(longest);
}

/// What takes a search to learn of a scale.
struct Searched {
    std::optional<std::string> name;
    std::optional<std::int64_t> length;
};

/// Each variable asks again, so answers are kept until another file comes. A file gets a new number
/// each time it is opened.
Searched& searchedFor(hid_t scale, haddr_t address) {
    thread_local unsigned long file = 0;
    thread_local std::map<haddr_t, Searched> scales;
    H5O_info2_t info{};
    check(H5Oget_info3(scale, &info, H5O_INFO_BASIC));
    if (std::exchange(file, info.fileno) != info.fileno)
        scales.clear();
    return scales[address];
}

bool isUnlimited(hid_t dataset, std::size_t axis) {
    std::vector<hsize_t> limits(H5S_MAX_RANK);
    check(H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), nullptr, limits.data()));
    return axis < limits.size() && limits[axis] == H5S_UNLIMITED;
}

std::function<Annotation()> unpackedValues(hid_t variable, bool isNetCdf) {
    std::vector<std::string> ignored;
    return valuesIn(variable, cfPacking(variable, isNetCdf, ignored));
}

/// They may be in any group. The shortest name wins, as against "good_wavelengths".
void adoptWavelengths(hid_t scale, bool isNetCdf, CubeAxis& axis) {
    std::size_t shortest = std::string::npos;
    for (const Use& use : usesOf(scale)) {
        const auto variable = datasetAt(scale, use.dataset);
        if (!variable || extentOf(*variable) != std::vector{hsize_t(axis.length)} ||
            !Vector::suits(*variable) || Vector(*variable).isText())
            continue;
        const std::string path = fetchText(
            [&](char* text, std::size_t size) { return H5Iget_name(*variable, text, size); });
        const std::string name = lastNameOf(path);
        if (spectralByName(name) == Spectral::Surely && name.size() < shortest) {
            shortest = name.size();
            axis.unit = unitOf(*variable);
            axis.values = unpackedValues(*variable, isNetCdf);
        }
    }
}

} // namespace

bool isBareDimension(hid_t scale) {
    return textIfAny(scale, "NAME").starts_with("This is a netCDF dimension but not a netCDF");
}

void readDimensionScales(const Place& place, bool isNetCdf, Cube& cube) {
    std::vector<haddr_t> scales = scalesOf(place.object);
    std::vector<std::string> labels = textsIfAny(place.object, "DIMENSION_LABELS");
    scales.resize(cube.axes.size(), HADDR_UNDEF);
    labels.resize(cube.axes.size());
    for (std::size_t index = 0; index < cube.axes.size(); ++index) {
        CubeAxis& axis = cube.axes[index];
        axis.name = labels[index];
        const auto scale =
            scales[index] == HADDR_UNDEF ? std::nullopt : datasetAt(place.object, scales[index]);
        if (!scale)
            continue;
        Searched& searched = searchedFor(*scale, scales[index]);
        const bool isBare = isBareDimension(*scale);
        // NetCDF leaves the attribute as it is when it renames a dimension.
        if (!searched.name && !isBare && !isNetCdf && !textIfAny(*scale, "NAME").empty())
            searched.name = textIfAny(*scale, "NAME");
        if (!searched.name)
            searched.name = linkName(place, scales[index]);
        axis.name = axis.name.empty() ? *searched.name : axis.name;
        if ((isNetCdf || isBare) && isUnlimited(place.object, index)) {
            if (!searched.length)
                searched.length = longestVariable(*scale);
            axis.length = std::max(axis.length, *searched.length);
        }
        if (isBare)
            continue;
        axis.unit = unitOf(*scale);
        axis.caption = *searched.name + ' ' + textIfAny(*scale, "standard_name") + ' ' +
                       textIfAny(*scale, "long_name");
        axis.values = unpackedValues(*scale, isNetCdf);
    }
}

void readCoordinates(const Place& place, bool isNetCdf, Cube& cube) {
    std::vector<haddr_t> scales = scalesOf(place.object);
    scales.resize(cube.axes.size(), HADDR_UNDEF);
    if (cube.spectralAxis && scales[*cube.spectralAxis] != HADDR_UNDEF) {
        CubeAxis& axis = cube.axes[*cube.spectralAxis];
        const bool onlyCounts = spectralByName(axis.name) == Spectral::Counter &&
                                (axis.unit.empty() || axis.unit == "1");
        const auto scale = datasetAt(place.object, scales[*cube.spectralAxis]);
        if (scale && (onlyCounts || !axis.values))
            adoptWavelengths(*scale, isNetCdf, axis);
    }
    const Handle group = openObject(place.root, parentOf(place.path));
    std::istringstream names(textIfAny(place.object, "coordinates"));
    for (std::string name; names >> name;) {
        if (!exists(group, name))
            continue;
        const Handle variable = openObject(group, name);
        const std::vector<haddr_t> own = scalesOf(variable);
        if (own.empty() || own[0] == HADDR_UNDEF || H5Iget_type(variable) != H5I_DATASET)
            continue;
        const auto axis = std::ranges::find(scales, own[0]);
        if (auto values = unpackedValues(variable, isNetCdf); values && axis != scales.end())
            cube.coordinates.push_back({int(axis - scales.begin()), name, std::move(values)});
    }
}

} // namespace lloydscope::cube
