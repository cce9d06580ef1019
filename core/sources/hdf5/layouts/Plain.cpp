#include "core/base/Text.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/Table.h"
#include "core/sources/hdf5/Array.h"
#include "core/sources/hdf5/Layout.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/sources/hdf5/Records.h"
#include "core/sources/hdf5/SparseMatrix.h"
#include "core/sources/hdf5/Storage.h"
#include "core/sources/hdf5/Types.h"

#include <algorithm>

// Datasets and groups as they are stored: arrays, records and SciPy's sparse matrices. Our own
// export of a cluster's rows is one of those, with names beside it.
namespace lloydscope::hdf5 {
namespace {

bool recognisesDense(const Place& place) {
    return isDataset(place.object);
}

MatrixShape measureDense(const Place& place) {
    return measureArray(place.object);
}

std::unique_ptr<RowSource> openDense(const Place& place, SourceInfo info, const Monitor& monitor) {
    return openArray(place.object, std::move(info), monitor);
}

/// Whether a dataset's values lie in its own file, and so no other is read unasked.
bool isStoredHere(hid_t dataset) {
    const Handle creation = creationOf(dataset);
    return H5Pget_layout(creation) != H5D_VIRTUAL && H5Pget_external_count(creation) == 0;
}

/// An annotation must not take a name by which a recipe means the rows' sums or a column.
bool isFreeName(const std::string& name) {
    return name != "total" && name.find_first_not_of("#-0123456789") != name.npos;
}

/// The vectors of the matrix's group that have a value for each row.
void annotateWithSiblings(RowSource& source, const Place& place) {
    constexpr hsize_t mostMembers = 1000;
    const Handle group = openObject(place.root, place.groupPath());
    H5G_info_t facts{};
    check(H5Gget_info(group, &facts));
    if (facts.nlinks > mostMembers)
        return;
    for (const Link& link : linksOf(group)) {
        if (!link.isHard() || !isFreeName(link.name))
            continue;
        try {
            const Handle member = openObject(group, link.name);
            if (!isDataset(member) || productOf(extentOf(member)) != double(source.info().rows) ||
                !isStoredHere(member) || !Vector::suits(member))
                continue;
            const Vector values(member);
            values.read(0, 1);
            source.annotate({link.name, values.isText()}, values.reader());
        } catch (const Error&) {
            source.describe().notes.push_back("'" + link.name +
                                              "' cannot be read, and is skipped.");
        }
    }
}

std::unique_ptr<RowSource> openAnnotated(const Place& place, SourceInfo info,
                                         const Monitor& monitor) {
    std::unique_ptr<RowSource> source = openDense(place, std::move(info), monitor);
    // Beside a square matrix, a vector may as well describe the columns.
    const SourceInfo& opened = source->info();
    if (opened.columns > 1 && opened.rows != opened.columns && opened.rows > 1)
        annotateWithSiblings(*source, place);
    return source;
}

bool isCompound(const Place& place) {
    return isDataset(place.object) && H5Tget_class(typeOf(place.object)) == H5T_COMPOUND;
}

MatrixShape measureCompound(const Place& place) {
    const auto refuse = [](const char* problem, const char* remedy = "Choose a table of numbers.") {
        return MatrixShape{.obstacle = Obstacle{problem, remedy}};
    };
    double columns = 0;
    bool hasComplex = false;
    for (const Member& member : membersOf(typeOf(place.object))) {
        columns += member.kind == Member::Kind::Number ? double(member.width()) : 0;
        hasComplex |= member.kind == Member::Kind::Complex;
    }
    if (columns == 0 && hasComplex) {
        return refuse("holds complex numbers",
                      "Save their magnitudes, or their real and imaginary parts, as an array.");
    }
    if (columns == 0)
        return refuse("holds records without numbers");
    const std::vector<hsize_t> extent = extentOf(place.object);
    if (extent.empty())
        return refuse("is a single record");
    const double rows = productOf(extent);
    if (std::ranges::count(extent, 0) > 0)
        return refuse("is empty");
    if (auto obstacle = sizeObstacle(rows, columns))
        return {.obstacle = std::move(obstacle)};
    if (auto obstacle = storageObstacle(place.object))
        return {.obstacle = std::move(obstacle)};
    return {.rows = std::int64_t(rows), .columns = int(columns), .layout = "compound table"};
}

std::unique_ptr<RowSource> openCompound(const Place& place, SourceInfo info,
                                        const Monitor& monitor) {
    const auto block =
        std::make_shared<RecordBlock>(place.object, Records::Rows::EveryElement, info, monitor);
    auto table = std::make_unique<Table>(std::move(info), monitor);
    std::vector<std::string> skipped;
    for (int index = 0; index < std::ssize(block->members()); ++index) {
        const Member& member = block->members()[index];
        if (member.kind == Member::Kind::Complex || member.kind == Member::Kind::Other) {
            skipped.push_back(
                "'" + member.name + "' (" +
                (member.kind == Member::Kind::Complex ? "complex" : typeName(member.type)) + ")");
            continue;
        }
        for (int element = 0; element < member.width(); ++element) {
            const std::string name = member.nameOf(element);
            if (member.kind == Member::Kind::Number)
                table->addColumn(name, block, block->firstColumn(index) + element);
            else
                table->addAnnotation(name, block->reader(index, element));
        }
    }
    if (!skipped.empty()) {
        table->describe().notes.push_back(
            "Fields that hold neither real numbers nor text are skipped: " + formatList(skipped) +
            ".");
    }
    return table;
}

MatrixShape measureCompressed(const Place& place) {
    return sparse::measure(place.object, sparse::declaredPlan(place.object));
}

std::unique_ptr<RowSource> openCompressed(const Place& place, SourceInfo info,
                                          const Monitor& monitor) {
    return sparse::open(place.object, sparse::declaredPlan(place.object), std::move(info), monitor);
}

bool suitsClusterRowsFile(const Place& root) {
    return exportKind(root.object) == "rows";
}

bool recognisesClusterRows(const Place& place) {
    return place.path == "/values";
}

MatrixShape measureClusterRows(const Place& place) {
    MatrixShape shape = place.isGroup ? measureCompressed(place) : measureDense(place);
    shape.layout = place.isGroup ? "Cluster rows, CSR" : "Cluster rows";
    if (place.isGroup)
        shape.layoutType.compressed = LayoutType::Compressed::Rows;
    shape.prominence = Prominence::Main;
    return shape;
}

void addExportedAnnotations(RowSource& source, hid_t root) {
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
        (place.isGroup ? openCompressed : openDense)(place, std::move(info), monitor);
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
    addExportedAnnotations(*source, place.root);
    return source;
}

} // namespace

/// Any dataset, as it is stored, with the vectors beside it as annotations.
extern constinit const Layout denseLayout{
    .recognises = recognisesDense, .measure = measureDense, .open = openAnnotated};

/// A dataset of records, as NumPy's structured arrays and PyTables' tables are saved.
extern constinit const Layout compoundLayout{
    .recognises = isCompound, .measure = measureCompound, .open = openCompound};

/// A group with the data, indices, indptr and shape of a SciPy matrix.
extern constinit const Layout compressedLayout{
    .recognises = sparse::hasSciPyMembers, .measure = measureCompressed, .open = openCompressed};

/// One cluster's rows, as Lloydscope exports them; docs/exports.md is the specification.
extern constinit const Layout clusterRowsLayout{.suitsFile = suitsClusterRowsFile,
                                                .recognises = recognisesClusterRows,
                                                .measure = measureClusterRows,
                                                .open = openClusterRows};

} // namespace lloydscope::hdf5
