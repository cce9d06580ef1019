#include "core/io/cells/AnnDataFrame.h"

#include "core/data/Format.h"
#include "core/io/hdf5/Hdf5Attributes.h"

#include <algorithm>
#include <cmath>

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
Series plainSeries(const std::string& name, hid_t object) {
    if (H5Iget_type(object) == H5I_DATASET)
        return seriesOf(name, Vector(object));
    if (!exists(object, "values"))
        throw Failure("its encoding is unknown");
    Series values = seriesOf(name, Vector::at(object, "values"));
    if (!exists(object, "mask"))
        return values;
    return masked(std::move(values), Vector::at(object, "mask"));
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

Series columnOf(hid_t frame, const std::string& name) {
    const Handle object = openObject(frame, name);
    if (H5Iget_type(object) == H5I_GROUP && exists(object, "codes")) {
        return categorical(seriesOf(name, Vector::at(object, "codes")),
                           plainSeries(name, openObject(object, "categories")));
    }
    if (hasAttribute(object, "categories"))
        return categorical(plainSeries(name, object),
                           plainSeries(name, referredCategories(object)));
    return plainSeries(name, object);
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

Frame groupFrame(const std::string& path, hid_t group) {
    Frame frame{path};
    const std::string index = readText(group, "_index");
    const std::vector<std::string> order = columnOrder(group);
    frame.add(index, [&] { return columnOf(group, index); });
    frame.chooseIndex({index});
    if (frame.index && index == "_index" && std::ranges::count(order, "index") == 0)
        frame.index->name = "index";
    for (const std::string& name : order) {
        if (name != index)
            frame.add(name, [&] { return columnOf(group, name); });
    }
    return frame;
}

/// The first field is the index. uns keeps one list of categories for a name, though obs and var
/// may both have a column of that name; a list that is too short is the other one's.
Frame recordFrame(hid_t data, const std::string& path, hid_t dataset) {
    Frame frame = frameOfRecords(path, dataset);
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
    return H5Iget_type(object) == H5I_DATASET ? !fieldNames(object).empty()
                                              : hasAttribute(object, "_index");
}

Frame readAnnDataFrame(hid_t data, const std::string& path) {
    if (!exists(data, path))
        return {path};
    const Handle object = openObject(data, path);
    if (!isAnnDataFrame(object))
        return {path};
    return H5Iget_type(object) == H5I_GROUP ? groupFrame(path, object)
                                            : recordFrame(data, path, object);
}

} // namespace lloydscope::cells
