#include "core/io/Layout.h"

#include <algorithm>
#include <array>

namespace lloydscope::layouts {

extern const Layout sparse{
    .reach = Layout::Reach::Convention,
    .recognises =
        [](const Place& place) {
            const auto has = [&](const char* name) {
                return H5Lexists(place.object, name, H5P_DEFAULT) > 0;
            };
            return place.isGroup &&
                   std::ranges::all_of(std::array{"data", "indices", "indptr"}, has);
        },
    .measure =
        [](const Place&) {
            return MatrixShape{
                .obstacle = hdf5::Obstacle{"is a sparse matrix, which Lloydscope does not read",
                                           "Choose a dense array, or save this matrix as one."}};
        }};

} // namespace lloydscope::layouts
