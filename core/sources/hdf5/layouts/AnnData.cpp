#include "core/io/cells/AnnDataFrame.h"

#include "core/data/Format.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/hdf5/NumberedMembers.h"
#include "core/io/hdf5/OptionalAttributes.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace lloydscope::cells {
namespace {

using namespace hdf5;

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

Series masked(Series series, const Vector& mask) {
    if (mask.size() != series.size || mask.isText())
        throw Failure("its mask does not fit its values");
    series.read = [read = std::move(series.read), mask](std::int64_t first, std::int64_t count) {
        Annotation values = read(first, count);
        const Annotation isMissing = mask.read(first, count);
        for (std::int64_t row = 0; row < count; ++row) {
            if (isMissing.number(row) == 0)
                continue;
            if (values.isFloat())
                values.numbers[row] = std::nan("");
            else
                values.codes[row] = Annotation::missing;
        }
        return values;
    };
    return series;
}

/// An array, or a nullable one of integers, booleans or strings.
Series plainSeries(const std::string& name, hid_t object, bool keepsFill) {
    if (H5Iget_type(object) == H5I_DATASET)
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
    const Handle attribute(H5Aopen(codes, "categories", H5P_DEFAULT));
    if (H5Tget_class(Handle(H5Aget_type(attribute))) != H5T_REFERENCE ||
        H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
        throw Failure("its categories are not a reference");
    H5R_ref_t reference{};
    check(H5Aread(attribute, H5T_STD_REF, &reference));
    const hid_t categories = H5Ropen_object(&reference, H5P_DEFAULT, H5P_DEFAULT);
    H5Rdestroy(&reference);
    if (categories < 0)
        throw Failure("its categories are gone");
    return Handle(categories);
}

/// A column's own encoding, or that of one of its parts.
std::optional<Obstacle> columnObstacle(hid_t frame, const std::string& stored,
                                       const std::string& part) {
    if (!exists(frame, stored))
        return std::nullopt;
    const Handle column = openObject(frame, stored);
    std::optional<Obstacle> obstacle = encodingObstacle(column, part);
    for (const char* name : {"codes", "categories", "values", "mask"}) {
        if (!obstacle && H5Iget_type(column) == H5I_GROUP && exists(column, name))
            obstacle = encodingObstacle(openObject(column, name), part);
    }
    return obstacle;
}

Series columnOf(hid_t object, const std::string& name, bool keepsFill) {
    if (H5Iget_type(object) == H5I_GROUP && exists(object, "codes")) {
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
    if (!hasAttribute(frame, "column-order"))
        return {};
    // h5py stores an empty list as floats.
    const Handle attribute(H5Aopen(frame, "column-order", H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 0)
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

Frame groupFrame(const std::string& path, hid_t group, bool keepsFill) {
    Frame frame{path};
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
Frame recordFrame(hid_t data, const std::string& path, hid_t dataset, bool keepsFill) {
    Frame frame = frameOfRecords(path, dataset, keepsFill);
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

} // namespace

bool isAnnDataFrame(hid_t object) {
    if (H5Iget_type(object) == H5I_DATASET)
        return !fieldNames(object).empty();
    const std::string type = textIfAny(object, "encoding-type");
    return hasAttribute(object, "_index") || type == "dataframe" ||
           (type.empty() && H5Iget_type(object) == H5I_GROUP && exists(object, "_index"));
}

std::optional<Obstacle> encodingObstacle(hid_t object, const std::string& part) {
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
                    "Save it in the format of anndata 0.14 or older, or use a newer Lloydscope."};
}

std::optional<Obstacle> indexObstacle(hid_t data, const std::string& path) {
    if (!exists(data, path))
        return std::nullopt;
    const Handle frame = openObject(data, path);
    if (auto obstacle = encodingObstacle(frame, path))
        return obstacle;
    if (H5Iget_type(frame) != H5I_GROUP || !isAnnDataFrame(frame))
        return std::nullopt;
    const std::optional<FrameMember> index = frameMembers(frame).index;
    return index ? columnObstacle(frame, index->stored, "index of " + path) : std::nullopt;
}

Frame readAnnDataFrame(hid_t data, const std::string& path, bool keepsFill) {
    const Handle object = findObject(data, path);
    if (object < 0 || !isAnnDataFrame(object))
        return {path};
    return H5Iget_type(object) == H5I_GROUP ? groupFrame(path, object, keepsFill)
                                            : recordFrame(data, path, object, keepsFill);
}

} // namespace lloydscope::cells
