#include "core/io/cube/DimensionScales.h"
#include "core/io/cube/Neighbours.h"
#include "core/io/cube/SpectralAxis.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/hdf5/OptionalAttributes.h"

#include <algorithm>

namespace lloydscope::layouts {
namespace {

using namespace hdf5;

bool hasAny(const Place& place, std::initializer_list<std::string_view> attributes) {
    return std::ranges::any_of(attributes, [&](std::string_view name) { return place.has(name); });
}

bool isScale(const Place& place) {
    return place.has("CLASS") && textIfAny(place.object, "CLASS") == "DIMENSION_SCALE";
}

bool isPacked(const Place& place) {
    return hasAny(place, {"_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned",
                          "valid_range", "valid_min", "valid_max"});
}

bool isNetCdf(const Place& place) {
    return hasAny(place, {"_Netcdf4Dimid", "_Netcdf4Coordinates"}) ||
           hasAttribute(place.root, "_NCProperties") || hasAttribute(place.root, "_nc3_strict");
}

/// Coordinates, their cells' bounds and quality flags only describe other variables.
bool isAuxiliary(const Place& place) {
    const std::string unit = unitOf(place.object);
    return isScale(place) || hasAny(place, {"flag_values", "flag_masks"}) ||
           unit == "degrees_north" || unit == "degrees_east" || place.path.ends_with("_bnds") ||
           place.path.ends_with("_bounds");
}

cube::Cube netCdfCube(const Place& place) {
    cube::Cube variable(Handle::share(place.object));
    cube::readDimensionScales(place, isNetCdf(place), variable);
    variable.spectralAxis = cube::findSpectralAxis(variable.axes);
    cube::adoptSpectralNeighbour(place, variable);
    return variable;
}

bool recognisesNetCdf(const Place& place) {
    return (isPacked(place) || hasAny(place, {"DIMENSION_LIST", "DIMENSION_LABELS"}) ||
            isScale(place)) &&
           H5Iget_type(place.object) == H5I_DATASET &&
           isNumber(scalarType(Handle(H5Dget_type(place.object))));
}

MatrixShape measureNetCdf(const Place& place) {
    if (isScale(place) && cube::isBareDimension(place.object)) {
        return {.obstacle = Obstacle{"is a dimension without values", "Choose a variable."},
                .layout = "NetCDF",
                .prominence = Prominence::Auxiliary};
    }
    const char* name = isNetCdf(place) ? "NetCDF" : isPacked(place) ? "CF" : "dimension scales";
    return cube::measureCube(netCdfCube(place), name,
                             isAuxiliary(place) ? Prominence::Auxiliary : Prominence::Ordinary);
}

std::unique_ptr<RowSource> openNetCdf(const Place& place, SourceInfo info, const Monitor& monitor) {
    cube::Cube variable = netCdfCube(place);
    cube::readCoordinates(place, isNetCdf(place), variable);
    variable.packing = cube::cfPacking(place.object, isNetCdf(place), variable.notes);
    return cube::openCube(variable, std::move(info), monitor);
}

} // namespace

/// A variable of NetCDF-4, and any dataset that has dimension scales or the CF attributes.
extern constinit const Layout netCdf{.reach = Layout::Reach::Convention,
                                     .recognises = recognisesNetCdf,
                                     .measure = measureNetCdf,
                                     .open = openNetCdf};

} // namespace lloydscope::layouts
