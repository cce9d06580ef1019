#include "core/io/Layout.h"
#include "core/io/cells/Frame.h"
#include "core/io/hdf5/OptionalAttributes.h"
#include "core/io/hdf5/Paths.h"
#include "core/io/sparse/SparseMatrix.h"

#include <cmath>

namespace lloydscope::layouts {
namespace {

using namespace cells;
using namespace hdf5;

bool suitsBiomFile(const Place& root) {
    return root.has("shape") &&
           (exists(root.object, "sample/matrix") || exists(root.object, "observation/matrix"));
}

bool recognisesBiom(const Place& place) {
    return place.isGroup && (place.path == "/sample/matrix" || place.path == "/observation/matrix");
}

/// The table has observations by samples, and is stored once by each.
sparse::Plan biomPlan(const Place& place) {
    const std::vector<double> shape = numbersIfAny(place.root, "shape");
    if (shape.size() != 2 || !(std::abs(shape[0]) + std::abs(shape[1]) < 0x1p53))
        return {.hasShape = false};
    const bool bySamples = parentOf(place.path) == "/sample";
    return {.rows = std::int64_t(shape[bySamples ? 1 : 0]),
            .columns = std::int64_t(shape[bySamples ? 0 : 1]),
            .isTransposed = bySamples};
}

MatrixShape measureBiom(const Place& place) {
    const sparse::Plan plan = biomPlan(place);
    MatrixShape shape = sparse::measure(place.object, plan);
    shape.layout = "BIOM";
    shape.prominence = plan.isTransposed ? Prominence::Main : Prominence::Auxiliary;
    return shape;
}

/// Metadata with a list for each id, such as the taxonomy, is left out.
cells::Frame axisFrame(hid_t root, const std::string& axis) {
    cells::Frame frame{axis};
    frame.add("ids", [&] { return seriesOf(axis, Vector::at(root, axis + "/ids")); });
    frame.chooseIndex({axis});
    const Handle metadata = findObject(root, axis + "/metadata");
    if (metadata < 0 || H5Iget_type(metadata) != H5I_GROUP) // Version 2.0 has one text of JSON.
        return frame;
    for (const std::string& name : memberNames(metadata)) {
        if (exists(metadata, name) && Vector::suits(openObject(metadata, name)))
            frame.columns.push_back(seriesOf(name, Vector::at(metadata, name)));
    }
    return frame;
}

std::unique_ptr<RowSource> openBiom(const Place& place, SourceInfo info, const Monitor& monitor) {
    const sparse::Plan plan = biomPlan(place);
    auto source = sparse::open(place.object, plan, std::move(info), monitor);
    const cells::Frame samples = axisFrame(place.root, "sample");
    const cells::Frame observations = axisFrame(place.root, "observation");
    label(*source, plan.isTransposed ? samples : observations,
          plan.isTransposed ? observations : samples);
    return source;
}

} // namespace

/// The Biological Observation Matrix, version 2.
extern constinit const Layout biom{.suitsFile = suitsBiomFile,
                                   .recognises = recognisesBiom,
                                   .measure = measureBiom,
                                   .open = openBiom};

} // namespace lloydscope::layouts
