#include "core/io/Layout.h"

#include <algorithm>
#include <array>

namespace lloydscope {

constexpr Layout sparseLayout{
    .recognises =
        [](hid_t object) {
            const auto has = [&](const char* name) {
                return H5Lexists(object, name, H5P_DEFAULT) > 0;
            };
            return H5Iget_type(object) == H5I_GROUP &&
                   std::ranges::all_of(std::array{"data", "indices", "indptr"}, has);
        },
    .measure =
        [](hid_t) {
            return MatrixShape{
                .obstacle = hdf5::Obstacle{"is a sparse matrix, which Lloydscope does not read",
                                           "Choose a dense array, or save this matrix as one."}};
        },
    .open = nullptr};

} // namespace lloydscope
