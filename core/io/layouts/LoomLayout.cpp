#include "core/io/cells/Frame.h"
#include "core/io/hdf5/Array.h"
#include "core/io/hdf5/Paths.h"

#include <charconv>
#include <filesystem>

namespace lloydscope::layouts {
namespace {

using namespace cells;
using namespace hdf5;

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
bool isMatrix(hid_t attribute) {
    const std::vector<hsize_t> extent = extentOf(attribute);
    return (extent.size() > 1 && extent[1] > 1) || !fieldNames(attribute).empty();
}

cells::Frame attributeFrame(hid_t root, std::string_view path, bool keepsFill) {
    cells::Frame frame{std::string(path.substr(1))};
    const Handle group = openObject(root, frame.name);
    for (const std::string& name : memberNames(group)) {
        if (exists(group, name)) {
            const Handle member = openObject(group, name);
            if (H5Iget_type(member) != H5I_DATASET || isMatrix(member))
                continue;
        }
        frame.add(name, [&] {
            return unescaped(seriesOf(name, Vector::at(group, name, {}, keepsFill)));
        });
    }
    // The format prescribes no names. These are loompy's, scanpy's and Seurat's.
    if (path == cellAttributes)
        frame.chooseIndex({"CellID", "obs_names", "cell_names"});
    else
        frame.chooseIndex({"Gene", "var_names", "gene_names", "Accession"});
    return frame;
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
    return H5Iget_type(place.object) == H5I_DATASET &&
           (isExpression(place) || (isAttribute && isMatrix(place.object)));
}

MatrixShape measureLoom(const Place& place) {
    if (place.isGroup)
        return {};
    MatrixShape shape = fieldNames(place.object).empty()
                            ? measureArray(place.object, {.isReversed = isExpression(place)})
                            : measureFrame(frameOfRecords(place.path, place.object));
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
    cells::Frame columns;
    std::unique_ptr<RowSource> source;
    if (fieldNames(place.object).empty()) {
        columns = isCells ? attributeFrame(place.root, geneAttributes, keepsFill)
                          : numberedFrame(lastNameOf(place.path), info.columns);
        info.subject = isCells ? Subject::Cells : Subject::Matrix;
        // loompy makes a layer of zeros by writing nothing.
        source = openArray(place.object, std::move(info), monitor,
                           {.isReversed = isCells, .skipsZeros = isCells});
    } else {
        source = openFrame(frameOfRecords(place.path, place.object, keepsFill), std::move(info),
                           monitor);
    }
    label(*source,
          attributeFrame(place.root, isCells ? cellAttributes : parentOf(place.path), keepsFill),
          columns);
    return source;
}

} // namespace

/// loom 2 and 3, which store genes by cells.
extern constinit const Layout loom{.suitsFile = suitsLoomFile,
                                   .recognises = recognisesLoom,
                                   .measure = measureLoom,
                                   .open = openLoom};

} // namespace lloydscope::layouts
