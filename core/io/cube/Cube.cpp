#include "core/io/cube/Cube.h"

#include "core/data/Text.h"
#include "core/io/cube/Padding.h"
#include "core/io/hdf5/Array.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/hdf5/Vectors.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace lloydscope::cube {
namespace {

using namespace hdf5;

/// A longer axis only counts rows: its values would take memory that the matrix needs.
constexpr std::int64_t longestValues = 1 << 22;

std::vector<std::int64_t> storedLengths(hid_t dataset) {
    const std::vector<hsize_t> extent = extentOf(dataset);
    const std::vector<hsize_t> element = arrayExtent(Handle(H5Dget_type(dataset)));
    std::vector<std::int64_t> lengths(extent.begin(), extent.end());
    lengths.insert(lengths.end(), element.begin(), element.end());
    return lengths;
}

bool isPadded(const Cube& cube) {
    return !std::ranges::equal(storedLengths(cube.dataset), cube.axes, {}, {}, &CubeAxis::length);
}

std::string titleOf(const Cube& cube, int axis) {
    return cube.axes[axis].name.empty() ? std::to_string(axis) : cube.axes[axis].name;
}

/// One value per position, or none.
Annotation positionsOf(const Cube& cube, int index, std::vector<std::string>& notes) {
    const CubeAxis& axis = cube.axes[index];
    if (!axis.values || axis.length > longestValues)
        return {};
    Annotation values;
    try {
        values = axis.values();
    } catch (const Failure& failure) {
        notes.push_back(std::format("The values of the axis {} are left out: {}.",
                                    titleOf(cube, index), failure.what()));
        return {};
    }
    if (values.size() == axis.length + 1 && values.type != Annotation::Type::Text) {
        std::vector<double> centres(axis.length);
        for (std::int64_t bin = 0; bin < axis.length; ++bin)
            centres[bin] = (values.number(bin) + values.number(bin + 1)) / 2;
        return asValues(std::move(centres));
    }
    if (values.size() == axis.length)
        return values;
    notes.push_back(std::format("The axis {} has {} for {}, so its values are left out.",
                                titleOf(cube, index), formatCount(values.size(), "value"),
                                formatCount(axis.length, "position")));
    return {};
}

/// None unless all are numbers.
std::vector<double> numbersOf(const Annotation& positions) {
    std::vector<double> numbers(positions.size());
    for (std::int64_t index = 0; index < positions.size(); ++index) {
        numbers[index] = positions.number(index);
        if (!std::isfinite(numbers[index]))
            return {};
    }
    return numbers;
}

/// Where one axis counts the rows, its values name them or can be filtered on.
void annotateRows(RowSource& source, const std::string& name, Annotation positions) {
    if (positions.size() != source.info().rows)
        return;
    const bool isText = positions.type == Annotation::Type::Text;
    const auto reader = [all = std::move(positions)](std::int64_t first, std::int64_t count) {
        if (all.type == Annotation::Type::Text) {
            std::vector<std::string> texts(count);
            for (std::int64_t row = 0; row < count; ++row)
                texts[row] = all.text(first + row);
            return Annotation::fromTexts(texts);
        }
        Annotation part;
        part.type = all.type;
        if (all.isFloat())
            part.numbers.assign(all.numbers.begin() + first, all.numbers.begin() + first + count);
        else
            part.codes.assign(all.codes.begin() + first, all.codes.begin() + first + count);
        return part;
    };
    const int index = source.annotate({name.empty() ? "position" : name, isText}, reader);
    if (isText)
        source.describe().rowNames = index;
}

ArrayPlan planFor(const Cube& cube) {
    return {.columnAxis = cube.spectralAxis, .columnAxes = cube.columnAxes};
}

} // namespace

Cube::Cube(Handle array) : dataset(std::move(array)) {
    for (const std::int64_t length : storedLengths(dataset))
        axes.push_back({length});
}

std::function<Annotation()> valuesIn(hid_t dataset, const Packing& packing) {
    if (H5Iget_type(dataset) != H5I_DATASET || !Vector::suits(dataset))
        return {};
    return [shared = std::make_shared<Handle>(Handle::share(dataset)), packing] {
        if (const auto obstacle = storageObstacle(*shared))
            throw Failure("their dataset " + obstacle->problem);
        const Vector vector(*shared);
        if (vector.size() > longestValues + 1)
            throw Failure("there are too many");
        Annotation values = vector.read(0, vector.size());
        if (vector.isText() || packing == Packing())
            return values;
        std::vector<double> numbers(values.size());
        for (std::int64_t index = 0; index < values.size(); ++index)
            numbers[index] = packing.unpack(values.number(index));
        return asValues(std::move(numbers));
    };
}

Annotation asValues(std::vector<double> numbers) {
    Annotation values;
    values.numbers = std::move(numbers);
    return values;
}

std::string parentOf(const std::string& path) {
    return path.substr(0, std::max<std::size_t>(1, path.rfind('/')));
}

MatrixShape measureCube(const Cube& cube, std::string layout, Prominence prominence) {
    MatrixShape shape = measureArray(cube.dataset, planFor(cube));
    shape.layout = std::move(layout);
    shape.prominence = prominence;
    if (shape.obstacle || !isPadded(cube))
        return shape;
    double values = 1;
    std::int64_t longest = 0;
    for (const CubeAxis& axis : cube.axes) {
        values *= double(axis.length);
        longest = std::max(longest, axis.length);
    }
    if (values > 0x1p53 || (cube.axes.size() > 1 && longest > std::numeric_limits<int>::max())) {
        shape.obstacle = {"declares more values than any machine holds", "Choose another array."};
        return shape;
    }
    if (cube.axes.size() > 1)
        shape.columns = int(cube.axes[cube.spectralAxis.value_or(cube.axes.size() - 1)].length);
    shape.rows = std::int64_t(values) / shape.columns;
    return shape;
}

std::unique_ptr<RowSource> openCube(const Cube& cube, SourceInfo info, const Monitor& monitor) {
    const int rank = int(cube.axes.size());
    const bool isChosen = !info.featureAxis.empty();
    ArrayPlan plan = planFor(cube);
    plan.columnAxes = isChosen ? 1 : plan.columnAxes;
    info.notes.insert(info.notes.end(), cube.notes.begin(), cube.notes.end());
    std::vector<Annotation> positions;
    std::vector<std::int64_t> lengths;
    for (int axis = 0; axis < rank; ++axis) {
        positions.push_back(positionsOf(cube, axis, info.notes));
        lengths.push_back(cube.axes[axis].length);
        if (rank > 1)
            plan.axes.push_back({cube.axes[axis].name, cube.axes[axis].unit, 0, {}});
    }
    auto source = unpacked(openArray(cube.dataset, std::move(info), monitor, plan), cube.packing);
    if (isPadded(cube))
        source = padded(std::move(source), lengths);
    if (rank == 1) {
        annotateRows(*source, cube.axes[0].name, std::move(positions[0]));
        return source;
    }

    SourceInfo& shown = source->describe();
    const int last = cube.spectralAxis.value_or(rank - 1);
    std::vector<int> origins; // Of each axis shown, or -1 for one that is made of several.
    for (int axis = 0; axis < rank; ++axis) {
        if (axis <= last - plan.columnAxes || axis > last)
            origins.push_back(axis);
        else if (axis == last)
            origins.push_back(plan.columnAxes == 1 ? axis : -1);
    }
    for (std::size_t axis = 0; axis < origins.size(); ++axis) {
        if (origins[axis] >= 0)
            shown.axes[axis].values = numbersOf(positions[origins[axis]]);
    }
    if (const int axis = origins[shown.columnAxis];
        axis >= 0 && positions[axis].type == Annotation::Type::Text) {
        for (int column = 0; column < shown.columns; ++column)
            shown.columnNames.push_back(positions[axis].text(column));
    }
    if (cube.spectralAxis)
        shown.subject = Subject::Spectra;
    if (plan.columnAxes > 1) {
        shown.notes.emplace_back(
            "Each image is one row, and its pixels are the columns. To cluster "
            "the pixels, choose the axis along the stack (--feature-axis).");
    } else if (rank > 2 && !cube.spectralAxis && !isChosen && !cube.axes[last].name.empty()) {
        shown.notes.push_back(std::format("No axis is declared spectral, so the columns run along "
                                          "the last, {}. Another can be chosen (--feature-axis).",
                                          cube.axes[last].name));
    }
    if (const int axis = origins.size() == 2 ? origins[1 - shown.columnAxis] : -1; axis >= 0)
        annotateRows(*source, cube.axes[axis].name, std::move(positions[axis]));
    return source;
}

} // namespace lloydscope::cube
