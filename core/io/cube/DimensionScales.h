#pragma once

#include "core/io/cube/Cube.h"

// HDF5's dimension scales, of which NetCDF-4 makes its dimensions. Everything here throws
// hdf5::Failure.
namespace lloydscope::cube {

/// Whether a scale stands for a NetCDF dimension that has no values.
bool isBareDimension(hid_t scale);

/// Describes the axes by the dataset's scales and labels. In NetCDF, an unlimited dimension is as
/// long as its longest variable.
void readDimensionScales(const Place& place, bool isNetCdf, Cube& cube);

/// Adds what the attribute "coordinates" names, and gives a spectral axis that only counts bands
/// the wavelengths that share its dimension. Too slow for a listing.
void readCoordinates(const Place& place, bool isNetCdf, Cube& cube);

} // namespace lloydscope::cube
