#include "core/io/cells/Frame.h"
#include "core/io/sparse/SparseMatrix.h"

#include <algorithm>

namespace lloydscope::layouts {
namespace {

using namespace cells;
using namespace hdf5;

bool recognisesTenX(const Place& place) {
    const auto has = [&](const char* name) { return exists(place.object, name); };
    return sparse::hasSciPyMembers(place) && has("barcodes") &&
           (has("features") || has("genes") || has("gene_names"));
}

/// The file has features by barcodes in compressed columns, which is cells in compressed rows.
sparse::Plan tenXPlan(hid_t group) {
    const sparse::Plan stored = sparse::declaredPlan(group);
    return {.rows = stored.columns,
            .columns = stored.rows,
            .hasShape = stored.hasShape,
            .isTransposed = true};
}

MatrixShape measureTenX(const Place& place) {
    MatrixShape shape = sparse::measure(place.object, tenXPlan(place.object));
    shape.layout = exists(place.object, "features") ? "10x Genomics v3" : "10x Genomics v2";
    shape.prominence = Prominence::Main;
    return shape;
}

/// Its index is the first of these datasets that there is.
cells::Frame indexFrame(hid_t group, const std::string& name,
                        std::initializer_list<const char*> paths) {
    cells::Frame frame{name + 's'};
    const auto path = std::ranges::find_if(paths, [&](auto each) { return exists(group, each); });
    if (path != paths.end())
        frame.index = seriesOf(name, Vector::at(group, *path));
    return frame;
}

std::unique_ptr<RowSource> openTenX(const Place& place, SourceInfo info, const Monitor& monitor) {
    const hid_t group = place.object;
    info.subject = Subject::Cells;
    auto source = sparse::open(group, tenXPlan(group), std::move(info), monitor);
    label(*source, indexFrame(group, "barcode", {"barcodes"}),
          indexFrame(group, "feature", {"features/name", "features/id", "gene_names", "genes"}));
    if (constexpr const char* kinds = "features/feature_type"; exists(group, kinds))
        noteFeatureKinds(*source, seriesOf(kinds, Vector::at(group, kinds)));
    return source;
}

} // namespace

/// Cell Ranger's matrices: /matrix since version 3, and one group per genome before.
extern constinit const Layout tenX{
    .recognises = recognisesTenX, .measure = measureTenX, .open = openTenX};

} // namespace lloydscope::layouts
