#include "core/io/hdf5/Array.h"

namespace lloydscope::layouts {
namespace {

bool recognisesDense(const Place& place) {
    return H5Iget_type(place.object) == H5I_DATASET;
}

MatrixShape measureDense(const Place& place) {
    return hdf5::measureArray(place.object);
}

std::unique_ptr<RowSource> openDense(const Place& place, SourceInfo info, const Monitor& monitor) {
    return hdf5::openArray(place.object, std::move(info), monitor);
}

} // namespace

/// Any dataset, as it is stored.
extern constinit const Layout dense{.reach = Layout::Reach::Anything,
                                    .recognises = recognisesDense,
                                    .measure = measureDense,
                                    .open = openDense};

} // namespace lloydscope::layouts
