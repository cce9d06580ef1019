#include "core/io/cube/Neighbours.h"
#include "core/io/hdf5/Hdf5Types.h"

namespace lloydscope::layouts {
namespace {

cube::Cube cubeAt(const Place& place) {
    cube::Cube array(hdf5::Handle::share(place.object));
    cube::adoptSpectralNeighbour(place, array);
    return array;
}

bool recognises(const Place& place) {
    return H5Iget_type(place.object) == H5I_DATASET && cube::hasSpectralNeighbour(place) &&
           hdf5::isNumber(hdf5::Handle(H5Dget_type(place.object))) && cubeAt(place).spectralAxis;
}

MatrixShape measure(const Place& place) {
    return cube::measureCube(cubeAt(place), "spectra");
}

std::unique_ptr<RowSource> open(const Place& place, SourceInfo info, const Monitor& monitor) {
    return cube::openCube(cubeAt(place), std::move(info), monitor);
}

} // namespace

/// A plain array with a vector of wavelengths, energies or the like beside it.
extern constinit const Layout wavelength{
    .reach = Layout::Reach::Convention, .recognises = recognises, .measure = measure, .open = open};

} // namespace lloydscope::layouts
