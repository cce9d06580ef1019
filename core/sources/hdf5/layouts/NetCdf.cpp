#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/Records.h"
#include "core/sources/hdf5/layouts/Cube.h"

#include <algorithm>
#include <map>
#include <sstream>

namespace lloydscope::hdf5 {
namespace {

// HDF5's dimension scales, of which NetCDF-4 makes its dimensions.

/// The first scale of each axis; HADDR_UNDEF where there is none.
std::vector<haddr_t> scalesOf(hid_t dataset) {
    if (!hasAttribute(dataset, "DIMENSION_LIST"))
        return {};
    const Attribute attribute(dataset, "DIMENSION_LIST");
    const Handle type(H5Tvlen_create(H5T_STD_REF_OBJ));
    if (H5Tequal(attribute.type, type) <= 0)
        return {};
    std::vector<hvl_t> lists(attribute.count);
    std::vector<haddr_t> scales(lists.size(), HADDR_UNDEF);
    if (lists.empty() || H5Aread(attribute.id, type, lists.data()) < 0)
        return {};
    for (std::size_t axis = 0; axis < lists.size(); ++axis) {
        if (lists[axis].len > 0)
            scales[axis] = *static_cast<const hobj_ref_t*>(lists[axis].p);
    }
    H5Treclaim(type, makeSpace({lists.size()}), H5P_DEFAULT, lists.data());
    return scales;
}

/// A reference may outlive its object, or be copied from another file.
std::optional<Handle> datasetAt(hid_t location, haddr_t address) {
    try {
        Handle object = openAt(location, address);
        if (isDataset(object))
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

struct ScaleUse {
    hobj_ref_t dataset;
    unsigned axis;
};

std::vector<ScaleUse> usesOf(hid_t scale) {
    if (!hasAttribute(scale, "REFERENCE_LIST"))
        return {};
    const Handle type(H5Tcreate(H5T_COMPOUND, sizeof(ScaleUse)));
    check(H5Tinsert(type, "dataset", offsetof(ScaleUse, dataset), H5T_STD_REF_OBJ));
    check(H5Tinsert(type, "dimension", offsetof(ScaleUse, axis), H5T_NATIVE_UINT));
    const Attribute attribute(scale, "REFERENCE_LIST");
    std::vector<ScaleUse> uses(attribute.count);
    if (uses.empty() || H5Aread(attribute.id, type, uses.data()) < 0)
        return {};
    return uses;
}

std::int64_t longestVariable(hid_t scale) {
    const std::vector<hsize_t> own = extentOf(scale);
    hsize_t longest = own.empty() || isBareDimension(scale) ? 0 : own[0];
    for (const ScaleUse& use : usesOf(scale)) {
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
    for (const ScaleUse& use : usesOf(scale)) {
        const auto variable = datasetAt(scale, use.dataset);
        if (!variable || extentOf(*variable) != std::vector{hsize_t(axis.length)} ||
            !Vector::suits(*variable) || Vector(*variable).isText())
            continue;
        const std::string name = lastNameOf(objectPath(*variable));
        if (spectralByName(name) == Spectral::Surely && name.size() < shortest) {
            shortest = name.size();
            axis.unit = unitOf(*variable);
            axis.values = unpackedValues(*variable, isNetCdf);
        }
    }
}

/// Describes the axes by the dataset's scales and labels. In NetCDF, an unlimited dimension is as
/// long as its longest variable.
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

/// Adds what the attribute "coordinates" names, and gives a spectral axis that only counts bands
/// the wavelengths that share its dimension. Too slow for a listing.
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
        const Handle variable = findDataset(group, name);
        if (variable < 0)
            continue;
        const std::vector<haddr_t> own = scalesOf(variable);
        if (own.empty() || own[0] == HADDR_UNDEF)
            continue;
        const auto axis = std::ranges::find(scales, own[0]);
        if (auto values = unpackedValues(variable, isNetCdf); values && axis != scales.end())
            cube.coordinates.push_back({int(axis - scales.begin()), name, std::move(values)});
    }
}

bool hasAnyAttribute(const Place& place, std::initializer_list<std::string_view> attributes) {
    return std::ranges::any_of(attributes, [&](std::string_view name) { return place.has(name); });
}

bool isPacked(const Place& place) {
    return hasAnyAttribute(place, {"_FillValue", "missing_value", "scale_factor", "add_offset",
                                   "_Unsigned", "valid_range", "valid_min", "valid_max"});
}

bool hasNetCdfMark(const Place& place) {
    return hasAnyAttribute(place, {"_Netcdf4Dimid", "_Netcdf4Coordinates"}) ||
           hasAttribute(place.root, "_NCProperties") || hasAttribute(place.root, "_nc3_strict");
}

/// Coordinates, their cells' bounds and quality flags only describe other variables.
bool isAuxiliary(const Place& place) {
    const std::string unit = unitOf(place.object);
    return isDimensionScale(place) || hasAnyAttribute(place, {"flag_values", "flag_masks"}) ||
           unit == "degrees_north" || unit == "degrees_east" || place.path.ends_with("_bnds") ||
           place.path.ends_with("_bounds");
}

Cube netCdfCube(const Place& place) {
    Cube variable(Handle::share(place.object));
    readDimensionScales(place, hasNetCdfMark(place), variable);
    variable.spectralAxis = findSpectralAxis(variable.axes);
    adoptSpectralNeighbour(place, variable);
    return variable;
}

bool recognisesNetCdf(const Place& place) {
    return (isPacked(place) || hasAnyAttribute(place, {"DIMENSION_LIST", "DIMENSION_LABELS"}) ||
            isDimensionScale(place)) &&
           isDataset(place.object) && isNumber(scalarType(typeOf(place.object)));
}

MatrixShape measureNetCdf(const Place& place) {
    if (isDimensionScale(place) && isBareDimension(place.object)) {
        return {.obstacle = Obstacle{"is a dimension without values", "Choose a variable."},
                .layout = "NetCDF",
                .prominence = Prominence::Auxiliary};
    }
    const char* name = hasNetCdfMark(place) ? "NetCDF"
                       : isPacked(place)    ? "CF"
                                            : "dimension scales";
    return measureCube(netCdfCube(place), name,
                       isAuxiliary(place) ? Prominence::Auxiliary : Prominence::Ordinary);
}

std::unique_ptr<RowSource> openNetCdf(const Place& place, SourceInfo info, const Monitor& monitor) {
    Cube variable = netCdfCube(place);
    readCoordinates(place, hasNetCdfMark(place), variable);
    variable.packing = cfPacking(place.object, hasNetCdfMark(place), variable.notes);
    return openCube(variable, std::move(info), monitor);
}

} // namespace

bool isDimensionScale(const Place& place) {
    return place.has("CLASS") && textIfAny(place.object, "CLASS") == "DIMENSION_SCALE";
}

bool isBareDimension(hid_t scale) {
    return textIfAny(scale, "NAME").starts_with("This is a netCDF dimension but not a netCDF");
}

/// A variable of NetCDF-4, and any dataset that has dimension scales or the CF attributes.
extern constinit const Layout netCdfLayout{
    .recognises = recognisesNetCdf, .measure = measureNetCdf, .open = openNetCdf};

} // namespace lloydscope::hdf5
