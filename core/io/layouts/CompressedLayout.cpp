#include "core/io/sparse/SparseMatrix.h"

namespace lloydscope::layouts {
namespace {

MatrixShape measureCompressed(const Place& place) {
    return sparse::measure(place.object, sparse::declaredPlan(place.object));
}

std::unique_ptr<RowSource> openCompressed(const Place& place, SourceInfo info,
                                          const Monitor& monitor) {
    return sparse::open(place.object, sparse::declaredPlan(place.object), std::move(info), monitor);
}

} // namespace

/// A group with the data, indices, indptr and shape of a SciPy matrix.
extern constinit const Layout compressed{.reach = Layout::Reach::Convention,
                                         .recognises = sparse::hasSciPyMembers,
                                         .measure = measureCompressed,
                                         .open = openCompressed};

} // namespace lloydscope::layouts
