#include "core/io/hdf5/Array.h"
#include "core/io/hdf5/ExportMark.h"
#include "core/io/hdf5/StoredDescription.h"
#include "core/io/hdf5/StoredNames.h"
#include "core/io/hdf5/Vectors.h"
#include "core/io/sparse/SparseMatrix.h"

// One cluster's rows, as Lloydscope exports them; docs/exports.md is the specification.
namespace lloydscope::layouts {
namespace {

using namespace hdf5;

bool suitsClusterRowsFile(const Place& root) {
    return exportKind(root.object) == "rows";
}

bool recognisesClusterRows(const Place& place) {
    return place.path == "/values";
}

MatrixShape measureClusterRows(const Place& place) {
    MatrixShape shape = place.isGroup
                            ? sparse::measure(place.object, sparse::declaredPlan(place.object))
                            : measureArray(place.object);
    shape.layout = place.isGroup ? "Cluster rows, CSR" : "Cluster rows";
    shape.prominence = Prominence::Main;
    return shape;
}

void annotate(RowSource& source, hid_t root) {
    const Handle group = openObject(root, "/annotations");
    const std::string rowNames = readText(group, "row_names");
    for (const std::string& member : readTexts(group, "order")) {
        const Handle dataset = openObject(group, member);
        const Vector values(dataset);
        if (values.size() != source.info().rows)
            throw Failure("the annotation " + member + " has another length than the matrix");
        const int position =
            std::clamp(readNumber<std::int32_t>(dataset, "position"), 0, source.info().columns);
        const int index = source.annotate({readText(dataset, "name"), values.isText(), position},
                                          values.reader());
        if (member == rowNames)
            source.describe().rowNames = index;
    }
}

std::unique_ptr<RowSource> openClusterRows(const Place& place, SourceInfo info,
                                           const Monitor& monitor) {
    std::unique_ptr<RowSource> source =
        place.isGroup ? sparse::open(place.object, sparse::declaredPlan(place.object),
                                     std::move(info), monitor)
                      : openArray(place.object, std::move(info), monitor);
    SourceInfo& described = source->describe();
    if (!described.axes.empty() && described.columnAxis != 1)
        return source; // The user has turned the matrix, and the names no longer fit.

    described.subject = readSubject(place.root);
    described.columnNames = readNames(place.root, "/column_names", described.columns, monitor);
    if (!described.columnNames.empty() && std::ssize(described.columnNames) != described.columns)
        throw Failure("/column_names has another length than a row");
    if (exists(place.root, "/axis")) {
        described.axes = {{"", "", described.rows, {}}, readAxis(place.root, "/axis", monitor)};
        described.columnAxis = 1;
        if (described.axes[1].length != described.columns)
            throw Failure("/axis has another length than a row");
    }
    annotate(*source, place.root);
    return source;
}

} // namespace

extern constinit const Layout clusterRows{.suitsFile = suitsClusterRowsFile,
                                          .recognises = recognisesClusterRows,
                                          .measure = measureClusterRows,
                                          .open = openClusterRows};

} // namespace lloydscope::layouts
