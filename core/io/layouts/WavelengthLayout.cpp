#include "core/io/cube/Neighbours.h"
#include "core/io/hdf5/Hdf5Types.h"

namespace lloydscope::layouts {
namespace {

cube::Cube wavelengthCube(const Place& place) {
    cube::Cube array(hdf5::Handle::share(place.object));
    cube::adoptSpectralNeighbour(place, array);
    return array;
}

bool recognisesWavelength(const Place& place) {
    return H5Iget_type(place.object) == H5I_DATASET && cube::hasSpectralNeighbour(place) &&
           hdf5::isNumber(hdf5::Handle(H5Dget_type(place.object))) &&
           wavelengthCube(place).spectralAxis;
}

MatrixShape measureWavelength(const Place& place) {
    return cube::measureCube(wavelengthCube(place), "spectra");
}

std::unique_ptr<RowSource> openWavelength(const Place& place, SourceInfo info,
                                          const Monitor& monitor) {
    return cube::openCube(wavelengthCube(place), std::move(info), monitor);
}

} // namespace

/// A plain array with a vector of wavelengths, energies or the like beside it.
extern constinit const Layout wavelength{.reach = Layout::Reach::Convention,
                                         .recognises = recognisesWavelength,
                                         .measure = measureWavelength,
                                         .open = openWavelength};

} // namespace lloydscope::layouts
