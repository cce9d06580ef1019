#include "core/io/hdf5/Array.h"

namespace lloydscope::layouts {
namespace {

bool recognises(const Place& place) {
    return H5Iget_type(place.object) == H5I_DATASET;
}

MatrixShape measure(const Place& place) {
    return hdf5::measureArray(place.object);
}

std::unique_ptr<RowSource> open(const Place& place, SourceInfo info, const Monitor& monitor) {
    return hdf5::openArray(place.object, std::move(info), monitor);
}

} // namespace

/// Any dataset, as it is stored.
extern constinit const Layout dense{
    .reach = Layout::Reach::Anything, .recognises = recognises, .measure = measure, .open = open};

} // namespace lloydscope::layouts
