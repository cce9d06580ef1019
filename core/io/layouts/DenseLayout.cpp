#include "core/io/hdf5/Array.h"

namespace lloydscope::layouts {

/// Any dataset, as it is stored.
extern constinit const Layout dense{
    .reach = Layout::Reach::Anything,
    .recognises = [](const Place& place) { return H5Iget_type(place.object) == H5I_DATASET; },
    .measure = [](const Place& place) { return hdf5::measureArray(place.object); },
    .open =
        [](const Place& place, SourceInfo info, const Monitor& monitor) {
            return hdf5::openArray(place.object, std::move(info), monitor);
        }};

} // namespace lloydscope::layouts
