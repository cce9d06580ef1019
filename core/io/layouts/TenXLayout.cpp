#include "core/data/Text.h"
#include "core/io/cells/Frame.h"
#include "core/io/sparse/SparseMatrix.h"

#include <algorithm>
#include <format>

namespace lloydscope::layouts {
namespace {

using namespace cells;
using namespace hdf5;

bool recognises(const Place& place) {
    const auto has = [&](const char* name) { return exists(place.object, name); };
    return sparse::hasSciPyMembers(place) && has("barcodes") &&
           (has("features") || has("genes") || has("gene_names"));
}

/// The file has features by barcodes in compressed columns, which is cells in compressed rows.
sparse::Plan planOf(hid_t group) {
    const sparse::Plan stored = sparse::declaredPlan(group);
    return {.rows = stored.columns, .columns = stored.rows, .hasShape = stored.hasShape};
}

MatrixShape measure(const Place& place) {
    MatrixShape shape = sparse::measure(place.object, planOf(place.object));
    shape.layout = exists(place.object, "features") ? "10x Genomics v3" : "10x Genomics v2";
    shape.prominence = Prominence::Main;
    return shape;
}

/// Its index is the first of these datasets that there is.
Frame indexFrame(hid_t group, const std::string& name, std::initializer_list<const char*> paths) {
    Frame frame{name + 's'};
    const auto path = std::ranges::find_if(paths, [&](auto each) { return exists(group, each); });
    if (path != paths.end())
        frame.index = seriesOf(name, Vector::at(group, *path));
    return frame;
}

/// Antibodies, guides and peaks are counted on other scales than genes.
void noteFeatureTypes(hid_t group, RowSource& source) {
    constexpr const char* path = "features/feature_type";
    if (!exists(group, path))
        return;
    const Annotation types = Annotation::fromTexts(Vector::at(group, path).texts());
    if (types.categories.size() < 2)
        return;
    std::vector<std::string> kinds;
    for (const std::string& type : types.categories) {
        const std::int64_t columns = std::ranges::count(types.codes, std::ssize(kinds));
        kinds.push_back(std::format("{} ({})", type, formatCount(columns, "column")));
    }
    source.describe().notes.push_back(
        std::format("{} mixes features of several kinds: {}. To cluster on one kind, choose its "
                    "columns (--columns).",
                    source.info().title(), formatList(kinds)));
}

std::unique_ptr<RowSource> open(const Place& place, SourceInfo info, const Monitor& monitor) {
    const hid_t group = place.object;
    info.subject = Subject::Cells;
    auto source = sparse::open(group, planOf(group), std::move(info), monitor);
    label(*source, indexFrame(group, "barcode", {"barcodes"}),
          indexFrame(group, "feature", {"features/name", "features/id", "gene_names", "genes"}));
    noteFeatureTypes(group, *source);
    return source;
}

} // namespace

/// Cell Ranger's matrices: /matrix since version 3, and one group per genome before.
extern const Layout tenX{.recognises = recognises, .measure = measure, .open = open};

} // namespace lloydscope::layouts
