#include "core/sources/hdf5/Array.h"
#include "core/sources/hdf5/Layout.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/SparseMatrix.h"
#include "core/sources/hdf5/layouts/AxisTable.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

// Counts with names for both axes, as 10x Genomics, BIOM and loom store them.
namespace lloydscope::hdf5 {
namespace {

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
    shape.layoutType = {}; // The format offers no choice of CSR or CSC.
    shape.prominence = Prominence::Main;
    return shape;
}

/// Its index is the first of these datasets that there is.
AxisTable tenXAxis(hid_t group, const std::string& name, std::initializer_list<const char*> paths) {
    AxisTable table{name + 's'};
    const auto path = std::ranges::find_if(paths, [&](auto each) { return exists(group, each); });
    if (path != paths.end())
        table.index = seriesOf(name, Vector::at(group, *path));
    return table;
}

std::unique_ptr<RowSource> openTenX(const Place& place, SourceInfo info, const Monitor& monitor) {
    const hid_t group = place.object;
    info.subject = Subject::Cells;
    auto source = sparse::open(group, tenXPlan(group), std::move(info), monitor);
    AxisTable genes =
        tenXAxis(group, "feature", {"features/name", "features/id", "gene_names", "genes"});
    for (const auto& [path, name] : {std::pair{"features/id", "gene_ids"},
                                     {"genes", "gene_ids"},
                                     {"features/feature_type", "feature_types"}}) {
        if (exists(group, path))
            genes.add(name, [&] { return seriesOf(name, Vector::at(group, path)); });
    }
    label(*source, tenXAxis(group, "barcode", {"barcodes"}), genes);
    describeGenes(*source, genes);
    return source;
}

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
    shape.layoutType = {}; // The format offers no choice of CSR or CSC.
    shape.prominence = plan.isTransposed ? Prominence::Main : Prominence::Auxiliary;
    return shape;
}

/// Metadata with a list for each id, such as the taxonomy, is left out.
AxisTable biomAxis(hid_t root, const std::string& axis) {
    AxisTable table{axis};
    table.add("ids", [&] { return seriesOf(axis, Vector::at(root, axis + "/ids")); });
    table.chooseIndex({axis});
    const Handle metadata = findObject(root, axis + "/metadata");
    if (metadata < 0 || !isGroup(metadata)) // Version 2.0 has one text of JSON.
        return table;
    for (const std::string& name : memberNames(metadata)) {
        if (exists(metadata, name) && Vector::suits(openObject(metadata, name)))
            table.columns.push_back(seriesOf(name, Vector::at(metadata, name)));
    }
    return table;
}

std::unique_ptr<RowSource> openBiom(const Place& place, SourceInfo info, const Monitor& monitor) {
    const sparse::Plan plan = biomPlan(place);
    auto source = sparse::open(place.object, plan, std::move(info), monitor);
    const AxisTable samples = biomAxis(place.root, "sample");
    const AxisTable observations = biomAxis(place.root, "observation");
    label(*source, plan.isTransposed ? samples : observations,
          plan.isTransposed ? observations : samples);
    return source;
}

constexpr std::string_view cellAttributes = "/col_attrs";
constexpr std::string_view geneAttributes = "/row_attrs";

/// What an XML reference stands for, given the text between '&' and ';'. Empty if it is none.
std::string referredText(std::string_view name) {
    for (const auto& [entity, text] :
         {std::pair{"amp", "&"}, {"lt", "<"}, {"gt", ">"}, {"quot", "\""}, {"apos", "'"}}) {
        if (name == entity)
            return text;
    }
    if (!name.starts_with('#'))
        return {};
    const bool isHex = name.starts_with("#x");
    name.remove_prefix(isHex ? 2 : 1);
    std::uint32_t code = 0;
    const char* const end = std::to_address(name.end());
    const bool isWhole =
        std::from_chars(std::to_address(name.begin()), end, code, isHex ? 16 : 10).ptr == end;
    if (!isWhole || code == 0 || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return {};
    const std::u8string text = std::filesystem::path(std::u32string(1, code)).u8string();
    return {text.begin(), text.end()};
}

/// loom keeps its texts in ASCII, and other letters as XML references.
Series unescaped(Series series) {
    series.read = [read = std::move(series.read)](std::int64_t first, std::int64_t count) {
        Annotation values = read(first, count);
        for (std::string& text : values.categories) {
            for (auto start = text.find('&'); start < text.size();
                 start = text.find('&', ++start)) {
                const std::size_t end = text.find_first_of("&;", start + 1);
                if (end == std::string::npos || text[end] != ';')
                    continue;
                const std::string letter = referredText(text.substr(start + 1, end - start - 1));
                if (!letter.empty())
                    text.replace(start, end + 1 - start, letter);
            }
        }
        return values;
    };
    return series;
}

/// Attributes with several values per cell or gene are matrices of their own.
bool isAttributeMatrix(hid_t attribute) {
    const std::vector<hsize_t> extent = extentOf(attribute);
    return (extent.size() > 1 && extent[1] > 1) || !fieldNames(attribute).empty();
}

AxisTable loomAxis(hid_t root, std::string_view path, bool keepsFill) {
    AxisTable table{std::string(path.substr(1))};
    const Handle group = openObject(root, table.name);
    for (const std::string& name : memberNames(group)) {
        if (exists(group, name)) {
            const Handle member = openObject(group, name);
            if (!isDataset(member) || isAttributeMatrix(member))
                continue;
        }
        table.add(name, [&] {
            return unescaped(seriesOf(name, Vector::at(group, name, {}, keepsFill)));
        });
    }
    // The format prescribes no names. These are loompy's, scanpy's and Seurat's.
    if (path == cellAttributes)
        table.chooseIndex({"CellID", "obs_names", "cell_names"});
    else
        table.chooseIndex({"Gene", "var_names", "gene_names", "Accession"});
    return table;
}

bool isExpression(const Place& place) {
    return place.path == "/matrix" || parentOf(place.path) == "/layers";
}

bool suitsLoomFile(const Place& root) {
    return exists(root.object, "matrix") && exists(root.object, "col_attrs") &&
           exists(root.object, "row_attrs");
}

bool recognisesLoom(const Place& place) {
    if (place.isGroup)
        return place.path == "/" || place.path == "/layers";
    const bool isAttribute =
        parentOf(place.path) == cellAttributes || parentOf(place.path) == geneAttributes;
    return isDataset(place.object) &&
           (isExpression(place) || (isAttribute && isAttributeMatrix(place.object)));
}

MatrixShape measureLoom(const Place& place) {
    if (place.isGroup)
        return {};
    MatrixShape shape =
        fieldNames(place.object).empty()
            ? measureArray(place.object, {.shown = {.isReversed = isExpression(place)}})
            : measureAxisTable(tableOfRecords(place.path, place.object));
    shape.layout = "loom";
    if (place.path == "/matrix")
        shape.prominence = Prominence::Main;
    else if (parentOf(place.path) == geneAttributes)
        shape.prominence = Prominence::Auxiliary;
    return shape;
}

std::unique_ptr<RowSource> openLoom(const Place& place, SourceInfo info, const Monitor& monitor) {
    const bool isCells = isExpression(place);
    const bool keepsFill = info.keepsFill;
    AxisTable columns;
    std::unique_ptr<RowSource> source;
    if (fieldNames(place.object).empty()) {
        columns = isCells ? loomAxis(place.root, geneAttributes, keepsFill)
                          : numberedAxis(lastNameOf(place.path), info.columns);
        info.subject = isCells ? Subject::Cells : Subject::Matrix;
        // loompy makes a layer of zeros by writing nothing.
        source = openArray(place.object, std::move(info), monitor,
                           {.shown = {.isReversed = isCells}, .skipsZeros = isCells});
    } else {
        source = openAxisTable(tableOfRecords(place.path, place.object, keepsFill), std::move(info),
                               monitor);
    }
    label(*source, loomAxis(place.root, isCells ? cellAttributes : parentOf(place.path), keepsFill),
          columns);
    return source;
}

} // namespace

/// Cell Ranger's matrices: /matrix since version 3, and one group per genome before.
extern constinit const Layout tenXLayout{
    .recognises = recognisesTenX, .measure = measureTenX, .open = openTenX};

/// The Biological Observation Matrix, version 2.
extern constinit const Layout biomLayout{.suitsFile = suitsBiomFile,
                                         .recognises = recognisesBiom,
                                         .measure = measureBiom,
                                         .open = openBiom};

/// loom 2 and 3, which store genes by cells.
extern constinit const Layout loomLayout{.suitsFile = suitsLoomFile,
                                         .recognises = recognisesLoom,
                                         .measure = measureLoom,
                                         .open = openLoom};

} // namespace lloydscope::hdf5
