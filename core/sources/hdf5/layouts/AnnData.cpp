#include "core/base/Text.h"
#include "core/sources/hdf5/Array.h"
#include "core/sources/hdf5/Layout.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/SparseMatrix.h"
#include "core/sources/hdf5/layouts/AxisTable.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace lloydscope::hdf5 {
namespace {

// AnnData's data frames: groups since version 0.7, and compound datasets before.

Series masked(Series series, const Vector& mask) {
    if (mask.size() != series.size || mask.isText())
        throw Failure("its mask does not fit its values");
    series.read = [read = std::move(series.read), mask](std::int64_t first, std::int64_t count) {
        Annotation values = read(first, count);
        const Annotation isMissing = mask.read(first, count);
        for (std::int64_t row = 0; row < count; ++row) {
            if (isMissing.number(row) != 0)
                setMissing(values, row);
        }
        return values;
    };
    return series;
}

/// An array, or a nullable one of integers, booleans or strings.
Series plainSeries(const std::string& name, hid_t object, bool keepsFill) {
    if (isDataset(object))
        return seriesOf(name, Vector(object, {}, keepsFill));
    if (!exists(object, "values"))
        throw Failure("its encoding is unknown");
    Series values = seriesOf(name, Vector::at(object, "values", {}, keepsFill));
    if (!exists(object, "mask"))
        return values;
    return masked(std::move(values), Vector::at(object, "mask", {}, keepsFill));
}

/// What the attribute "categories" refers to, in files of version 0.7.
Handle referredCategories(hid_t codes) {
    const Attribute attribute(codes, "categories");
    if (attribute.typeClass != H5T_REFERENCE || attribute.count != 1)
        throw Failure("its categories are not a reference");
    H5R_ref_t reference{};
    check(H5Aread(attribute.id, H5T_STD_REF, &reference));
    const hid_t categories = H5Ropen_object(&reference, H5P_DEFAULT, H5P_DEFAULT);
    H5Rdestroy(&reference);
    if (categories < 0)
        throw Failure("its categories are gone");
    return Handle(categories);
}

/// Negative codes are missing values. The categories keep their order, and numbers become texts.
Series categorical(Series codes, const Series& categories) {
    if (codes.isText)
        throw Failure("its codes are not numbers");
    codes.isText = true;
    codes.read = [read = std::move(codes.read), categories,
                  known = std::make_shared<Annotation>()](std::int64_t first, std::int64_t count) {
        if (known->size() != categories.size)
            *known = Annotation::fromTexts(textsOf(categories));
        const Annotation stored = read(first, count);
        Annotation values;
        values.type = Annotation::Type::Text;
        values.categories = known->categories;
        values.codes.assign(stored.size(), Annotation::missing);
        for (std::int64_t row = 0; row < stored.size(); ++row) {
            const double code = stored.number(row);
            if (code >= double(known->size())) {
                throw Failure(formatText("row {} has the code {}, which stands for no category",
                                         first + row, stored.text(row)));
            }
            if (code >= 0)
                values.codes[row] = known->codes[std::size_t(code)];
        }
        return values;
    };
    return codes;
}

/// For an element that declares a type, or a version of one, that is not known here. `part` names
/// it if it is not the matrix itself.
std::optional<Obstacle> encodingObstacle(hid_t object, const std::string& part = {}) {
    // Each type has the versions 0.1.0 to 0.N.0.
    static const std::map<std::string, int> newest{{"MuData", 1},
                                                   {"accessor", 1},
                                                   {"anndata", 1},
                                                   {"array", 2},
                                                   {"awkward-array", 1},
                                                   {"bytes", 2},
                                                   {"categorical", 2},
                                                   {"csc_matrix", 1},
                                                   {"csr_matrix", 1},
                                                   {"dataframe", 3},
                                                   {"dict", 2},
                                                   {"null", 1},
                                                   {"nullable-boolean", 1},
                                                   {"nullable-integer", 1},
                                                   {"nullable-string-array", 1},
                                                   {"numeric-scalar", 2},
                                                   {"raw", 1},
                                                   {"rec-array", 2},
                                                   {"string", 2},
                                                   {"string-array", 2}};
    const std::string type = textIfAny(object, "encoding-type");
    if (type.empty())
        return std::nullopt;
    const std::string version = textIfAny(object, "encoding-version");
    const auto known = newest.find(type);
    for (int minor = 1; known != newest.end() && minor <= known->second; ++minor) {
        if (version.empty() || version == formatText("0.{}.0", minor))
            return std::nullopt;
    }
    return Obstacle{formatText("has {}the unknown encoding {}{}{}",
                               part.empty() ? "" : "its " + part + " in ", type,
                               version.empty() ? "" : " ", version),
                    "Save it in the format of anndata 0.14 or older, or use a newer Lloydscope.",
                    /*isUnknownEncoding=*/true};
}

/// A column's own encoding, or that of one of its parts.
std::optional<Obstacle> columnObstacle(hid_t frame, const std::string& stored,
                                       const std::string& part) {
    if (!exists(frame, stored))
        return std::nullopt;
    const Handle column = openObject(frame, stored);
    std::optional<Obstacle> obstacle = encodingObstacle(column, part);
    for (const char* name : {"codes", "categories", "values", "mask"}) {
        if (!obstacle && isGroup(column) && exists(column, name))
            obstacle = encodingObstacle(openObject(column, name), part);
    }
    return obstacle;
}

Series columnOf(hid_t object, const std::string& name, bool keepsFill) {
    if (isGroup(object) && exists(object, "codes")) {
        return categorical(seriesOf(name, Vector::at(object, "codes", {}, keepsFill)),
                           plainSeries(name, openObject(object, "categories"), keepsFill));
    }
    if (hasAttribute(object, "categories")) {
        return categorical(plainSeries(name, object, keepsFill),
                           plainSeries(name, referredCategories(object), keepsFill));
    }
    return plainSeries(name, object, keepsFill);
}

std::vector<std::string> columnOrder(hid_t frame) {
    // h5py stores an empty list as floats.
    if (!hasAttribute(frame, "column-order") || Attribute(frame, "column-order").count == 0)
        return {};
    return readTexts(frame, "column-order");
}

struct FrameMember {
    std::string name;
    std::string stored;
};

struct FrameMembers {
    std::optional<FrameMember> index;
    std::vector<FrameMember> columns;
};

FrameMembers frameMembers(hid_t group) {
    FrameMembers members;
    if (const std::optional<NumberedMembers> numbered = numberedMembers(group)) {
        const std::optional<double> index = numberIfAny(group, "df:index");
        for (std::size_t number = 0; number < numbered->names.size(); ++number) {
            FrameMember member{numbered->names[number], numbered->stored(number)};
            if (index == double(number))
                members.index = std::move(member);
            else
                members.columns.push_back(std::move(member));
        }
    } else {
        // SeuratDisk gives raw/var no attributes.
        const bool isDeclared = hasAttribute(group, "_index");
        const std::string index = isDeclared ? readText(group, "_index") : "_index";
        members.index = {index == "_index" ? "" : index, index};
        for (const std::string& name : isDeclared ? columnOrder(group) : memberNames(group)) {
            if (name != index && name != "__categories")
                members.columns.push_back({name, name});
        }
    }
    if (members.index && members.index->name.empty()) {
        const bool isTaken = std::ranges::count(members.columns, "index", &FrameMember::name) > 0;
        members.index->name = isTaken ? "_index" : "index";
    }
    return members;
}

AxisTable groupFrame(const std::string& path, hid_t group, bool keepsFill) {
    AxisTable frame{path};
    const auto add = [&](const FrameMember& member) {
        frame.add(member.name, [&] {
            if (const auto obstacle = columnObstacle(group, member.stored, {})) {
                frame.obstacle =
                    columnObstacle(group, member.stored, "column '" + member.name + "'");
                throw Failure("it " + obstacle->problem);
            }
            return columnOf(openObject(group, member.stored), member.name, keepsFill);
        });
    };
    const FrameMembers members = frameMembers(group);
    if (members.index) {
        add(*members.index);
        frame.chooseIndex({members.index->name});
    }
    for (const FrameMember& member : members.columns)
        add(member);
    return frame;
}

/// The first field is the index. uns keeps one list of categories for a name, though obs and var
/// may both have a column of that name; a list that is too short is the other one's.
AxisTable recordFrame(hid_t data, const std::string& path, hid_t dataset, bool keepsFill) {
    AxisTable frame = tableOfRecords(path, dataset, keepsFill);
    frame.chooseIndex({fieldNames(dataset).front()});
    for (Series& series : frame.columns) {
        const std::string list = "uns/" + series.name + "_categories";
        if (series.isText || !exists(data, list) || !Vector::suits(openObject(data, list)))
            continue;
        const Vector categories = Vector::at(data, list);
        const auto isCode = [&](double code) {
            return code < double(categories.size()) && code == std::floor(code);
        };
        if (std::ranges::all_of(Vector(dataset, series.name).numbers(), isCode))
            series = categorical(series, seriesOf(series.name, categories));
    }
    return frame;
}

bool isAnnDataFrame(hid_t object) {
    if (isDataset(object))
        return !fieldNames(object).empty();
    const std::string type = textIfAny(object, "encoding-type");
    return hasAttribute(object, "_index") || type == "dataframe" ||
           (type.empty() && isGroup(object) && exists(object, "_index"));
}

/// encodingObstacle() for what names the rows of the frame at `path`: the frame, and its index.
std::optional<Obstacle> indexObstacle(hid_t data, const std::string& path) {
    if (!exists(data, path))
        return std::nullopt;
    const Handle frame = openObject(data, path);
    if (auto obstacle = encodingObstacle(frame, path))
        return obstacle;
    if (!isGroup(frame) || !isAnnDataFrame(frame))
        return std::nullopt;
    const std::optional<FrameMember> index = frameMembers(frame).index;
    return index ? columnObstacle(frame, index->stored, "index of " + path) : std::nullopt;
}

/// The frame at `path` within the AnnData group `data`; an empty one if there is none.
AxisTable readAnnDataFrame(hid_t data, const std::string& path, bool keepsFill = false) {
    const Handle object = findObject(data, path);
    if (object < 0 || !isAnnDataFrame(object))
        return {path};
    return isGroup(object) ? groupFrame(path, object, keepsFill)
                           : recordFrame(data, path, object, keepsFill);
}

// The matrices.

/// One of the places where AnnData keeps matrices, with the frames that describe their axes.
struct Slot {
    enum class Holds { One, Members, Tree };

    std::string_view path;
    Holds holds;
    Prominence prominence;
    std::string_view rows = {};
    std::string_view columns = {};
};

constexpr auto slots = [] {
    using enum Slot::Holds;
    using enum Prominence;
    return std::array{
        Slot{"X", One, Main, "obs", "var"},
        Slot{"layers", Members, Ordinary, "obs", "var"},
        Slot{"raw/X", One, Ordinary, "obs", "raw/var"},
        Slot{"raw.X", One, Ordinary, "obs", "raw.var"},
        Slot{"obsm", Members, Ordinary, "obs"},
        Slot{"obsp", Members, Auxiliary, "obs", "obs"},
        Slot{"varm", Members, Auxiliary, "var"},
        Slot{"varp", Members, Auxiliary, "var", "var"},
        Slot{"raw/varm", Members, Auxiliary, "raw/var"},
        Slot{"raw.varm", Members, Auxiliary, "raw.var"},
        Slot{"obs", One, Auxiliary},
        Slot{"var", One, Auxiliary},
        Slot{"raw/var", One, Auxiliary},
        Slot{"raw.var", One, Auxiliary},
        Slot{"uns", Tree, Auxiliary},
        // MuData's row and column numbers in each modality.
        Slot{"obsmap", Members, Auxiliary},
        Slot{"varmap", Members, Auxiliary},
    };
}();

/// Where a place lies in its AnnData object: the root, or one of MuData's modalities.
struct SlotPosition {
    std::string data = "/";
    std::string path; ///< From `data`, and empty for that itself.
    const Slot* slot = nullptr;
    bool isElement = false; ///< As against the container of a slot's members.

    explicit SlotPosition(const Place& place) : path(place.path.substr(1)) {
        if (path.starts_with("mod/")) {
            const std::size_t end = path.find('/', 4);
            data += path.substr(0, end);
            path = end == std::string::npos ? "" : path.substr(end + 1);
        }
        for (const Slot& each : slots) {
            const bool isBelow =
                each.holds != Slot::Holds::One && path.starts_with(std::string(each.path) + '/');
            const bool isMember = isBelow && path.rfind('/') == each.path.size();
            if (path == each.path || isMember || (isBelow && each.holds == Slot::Holds::Tree)) {
                slot = &each;
                isElement = each.holds == Slot::Holds::One || isBelow;
                return;
            }
        }
    }
};

enum class ElementKind { Container, Dense, Sparse, DataFrame };

ElementKind elementKindOf(const Place& place, const SlotPosition& position) {
    if (!position.isElement)
        return ElementKind::Container;
    if (place.field.empty() && isAnnDataFrame(place.object))
        return ElementKind::DataFrame;
    if (!place.isGroup)
        return ElementKind::Dense;
    const bool isSparse = place.has("h5sparse_format") || sparse::hasSciPyMembers(place) ||
                          (place.has("encoding-type") &&
                           readText(place.object, "encoding-type").ends_with("_matrix"));
    return isSparse ? ElementKind::Sparse : ElementKind::Container;
}

std::string rootType(hid_t root) {
    return hasAttribute(root, "encoding-type") ? readText(root, "encoding-type") : "";
}

bool suitsAnnDataFile(const Place& root) {
    const auto hasFrame = [&](const char* name) {
        return exists(root.object, name) && isAnnDataFrame(openObject(root.object, name));
    };
    return (hasFrame("obs") && hasFrame("var")) || rootType(root.object) == "anndata";
}

bool recognisesAnnData(const Place& place) {
    const SlotPosition position(place);
    if (position.slot == nullptr)
        return position.path.empty() || position.path == "raw" || position.path == "mod";
    if (position.slot->holds == Slot::Holds::Tree &&
        !place.isGroup) // Records there are ordinary tables.
        return isDataset(place.object) && fieldNames(place.object).empty();
    return place.isGroup || isDataset(place.object);
}

/// An encoding that is not known may mean anything: that of the element, of a group above it, or of
/// the frames that name its rows and columns.
std::optional<Obstacle> unknownEncoding(const Place& place, const SlotPosition& position) {
    std::optional<Obstacle> obstacle = encodingObstacle(place.object);
    for (std::string path = place.path; !obstacle && path != "/";) {
        path = parentOf(path);
        obstacle = encodingObstacle(openObject(place.root, path), "group " + path);
    }
    for (const std::string_view frame : {position.slot->rows, position.slot->columns}) {
        if (!obstacle && !frame.empty())
            obstacle = indexObstacle(openObject(place.root, position.data), std::string(frame));
    }
    return obstacle;
}

MatrixShape measureAnnData(const Place& place) {
    const SlotPosition position(place);
    if (auto obstacle = position.isElement ? unknownEncoding(place, position) : std::nullopt) {
        return {.obstacle = std::move(obstacle),
                .layout = "AnnData",
                .layoutType = {LayoutType::Kind::AnnData},
                .prominence = position.slot->prominence,
                .ownsMembers = true};
    }
    MatrixShape shape;
    std::string detail;
    switch (elementKindOf(place, position)) {
    case ElementKind::Container:
        shape.prominence = Prominence::Auxiliary;
        if (position.isElement && position.slot->holds != Slot::Holds::Tree) {
            shape.obstacle = {"is neither an array, a sparse matrix nor a data frame",
                              "Choose another matrix."};
            shape.ownsMembers = true;
        } else if (isDataset(place.object)) {
            shape.fields = fieldNames(place.object); // Before 0.7, a member was a field.
        }
        return shape;
    case ElementKind::Dense:
        shape = measureArray(place.object, {.field = place.field});
        break;
    case ElementKind::Sparse:
        shape = sparse::measure(place.object, sparse::declaredPlan(place.object));
        detail = shape.layout;
        break;
    case ElementKind::DataFrame:
        shape = measureAxisTable(
            readAnnDataFrame(openObject(place.root, position.data), position.path));
        detail = "data frame";
    }
    const bool isMuData = position.data != "/" || rootType(place.root) == "MuData";
    shape.layout = isMuData ? "MuData" : "AnnData";
    shape.layoutType.kind = isMuData ? LayoutType::Kind::Other : LayoutType::Kind::AnnData;
    if (!detail.empty())
        shape.layout += ", " + detail;
    shape.prominence = position.slot->prominence;
    return shape;
}

std::unique_ptr<RowSource> openAnnData(const Place& place, SourceInfo info,
                                       const Monitor& monitor) {
    const SlotPosition position(place);
    const Slot& slot = *position.slot;
    const Handle data = openObject(place.root, position.data);
    const auto frameAt = [&data, keepsFill = info.keepsFill](std::string_view path) {
        return path.empty() ? AxisTable() : readAnnDataFrame(data, std::string(path), keepsFill);
    };
    const ElementKind kind = elementKindOf(place, position);
    if (kind == ElementKind::DataFrame) {
        auto table = openAxisTable(frameAt(position.path), std::move(info), monitor);
        label(*table, frameAt(slot.rows), {});
        return table;
    }

    const bool isEmbedding = !slot.rows.empty() && slot.columns.empty();
    const AxisTable columns =
        isEmbedding ? numberedAxis(lastNameOf(place.path), info.columns) : frameAt(slot.columns);
    if (slot.rows == "obs" && slot.columns.ends_with("var"))
        info.subject = Subject::Cells;
    auto source = kind == ElementKind::Sparse
                      ? sparse::open(place.object, sparse::declaredPlan(place.object),
                                     std::move(info), monitor)
                      : openArray(place.object, std::move(info), monitor, {.field = place.field});
    label(*source, frameAt(slot.rows), columns);
    describeGenes(*source, columns);
    return source;
}

} // namespace

/// AnnData's .h5ad in the encodings since version 0.6, and MuData's .h5mu.
extern constinit const Layout annDataLayout{.suitsFile = suitsAnnDataFile,
                                            .recognises = recognisesAnnData,
                                            .measure = measureAnnData,
                                            .open = openAnnData};

} // namespace lloydscope::hdf5
