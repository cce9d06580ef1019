#include "core/sources/arrays/NamedArrays.h"

#include "core/base/Text.h"

#include <algorithm>
#include <array>

namespace lloydscope::array {
namespace {

/// The list has no groups, so a slash in a name becomes a dot.
std::string pathOf(const NamedArray& array) {
    std::string name = array.name;
    std::ranges::replace(name, '/', '.');
    return '/' + name;
}

std::string typeNameOf(const npy::Header& header) {
    if (header.isStructured || header.fields.empty())
        return header.isStructured ? "compound" : "other";
    const npy::Field& field = header.fields[0];
    if (field.kind != npy::Field::Kind::Number)
        return field.isText() ? "text" : "other";
    constexpr std::array kinds{"int", "uint", "float", "bfloat"};
    return kinds.at(std::size_t(field.format.kind)) + std::to_string(8 * field.bytes);
}

void annotateWithVectors(RowSource& source, const std::vector<NamedArray>& arrays,
                         const Monitor& monitor) {
    const SourceInfo& info = source.info();
    std::vector<std::string> skipped;
    for (const NamedArray& array : arrays) {
        const npy::Header& header = array.header;
        const bool fits = header.shape == Extent{info.rows} || header.shape == Extent{info.rows, 1};
        if (!fits || header.isStructured || array.obstacle || pathOf(array) == info.dataset)
            continue;
        const npy::Field& field = header.fields[0];
        const bool isValue = field.kind == npy::Field::Kind::Number ||
                             field.kind == npy::Field::Kind::Time || field.isText();
        if (isValue && field.bytes > 0 && info.rows <= (array.size - header.start) / field.bytes) {
            const int index =
                source.annotate({array.name, field.isText()},
                                npy::openVector(array.open(monitor), header, monitor));
            if ((array.name == "id" || array.name == "ids") &&
                (field.isText() || field.format.isInteger()))
                source.describe().rowNames = index;
        } else {
            skipped.push_back(array.name);
        }
    }
    if (!skipped.empty()) {
        source.describe().notes.push_back(
            "Arrays that are cut short, or hold neither real numbers nor text, are skipped: " +
            formatList(skipped) + ". Save Python's strings with astype(str).");
    }
}

} // namespace

MatrixShape NamedArraysFormat::measure(const NamedArray& array) const {
    MatrixShape shape = array.obstacle ? MatrixShape{.obstacle = array.obstacle}
                                       : npy::measureArray(array.header, array.size);
    shape.layout = m_layout;
    return shape;
}

Catalogue NamedArraysFormat::list(const std::string& file, const ReadOptions& /*reading*/,
                                  Monitor& monitor, const OutlineListener& /*listener*/) const {
    Catalogue catalogue;
    catalogue.file = file;
    std::vector<CatalogueEntry>& entries = catalogue.entries;
    for (const NamedArray& array : arraysOf(file, monitor)) {
        CatalogueEntry& entry = entries.emplace_back();
        entry.path = pathOf(array);
        entry.kind = CatalogueEntry::Kind::Dataset;
        entry.shape = array.header.shape;
        entry.type = typeNameOf(array.header);
        measure(array).describe(entry);
    }
    // Vectors and pairs, such as labels and a map, yield to anything wider.
    const auto rankOf = [](const CatalogueEntry& entry) {
        return std::min<std::int64_t>(entry.columns, 3);
    };
    const auto best = std::ranges::max_element(entries, {}, [&](const CatalogueEntry& entry) {
        return std::pair(rankOf(entry), entry.rows * entry.columns);
    });
    if (best != entries.end() && best->isMatrix()) {
        catalogue.likeliest = best - entries.begin();
        catalogue.likeliestIsObvious = std::ranges::count(entries, rankOf(*best), rankOf) == 1;
    }
    return catalogue;
}

std::unique_ptr<RowSource> NamedArraysFormat::open(SourceInfo info, const Monitor& monitor) const {
    if (!info.members.empty())
        throw Error("The arrays of " + info.file + " cannot be combined. Choose one of them.");
    const std::vector<NamedArray> arrays = arraysOf(info.file, monitor);
    const std::string path = joinedPath(namesInPath(info.dataset));
    const auto found = std::ranges::find(arrays, path, pathOf);
    if (found == arrays.end()) {
        throw Error(formatText("{} has no dataset {}. Choose one from the file's list.", info.file,
                               info.dataset));
    }
    info.dataset = path;
    measure(*found).describe(info);
    std::unique_ptr<RowSource> source =
        npy::openArray(found->open(monitor), found->header, std::move(info), monitor);
    if (!found->header.isStructured)
        annotateWithVectors(*source, arrays, monitor);
    return source;
}

} // namespace lloydscope::array
