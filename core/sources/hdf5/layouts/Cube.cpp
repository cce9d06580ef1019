#include "core/sources/hdf5/layouts/Cube.h"

#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/WrappedSource.h"
#include "core/sources/hdf5/Array.h"
#include "core/sources/hdf5/Records.h"
#include "core/sources/hdf5/Storage.h"
#include "core/sources/hdf5/Types.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

namespace lloydscope::hdf5 {
namespace {

/// Lengthens the axes of an array's source with missing values. A vector has one length.
class PaddedSource final : public WrappedSource {
public:
    PaddedSource(std::unique_ptr<RowSource> source, const std::vector<std::int64_t>& lengths)
        : WrappedSource(std::move(source)) {
        SourceInfo& info = describe();
        if (lengths.size() == 1) {
            m_rowAxes.push_back({info.rows, lengths[0]});
            info.rows = lengths[0];
            return;
        }
        info.rows = 1;
        for (int axis = int(lengths.size()) - 1; axis >= 0; --axis) {
            if (axis == info.columnAxis) {
                info.columns = int(lengths[axis]);
            } else {
                m_rowAxes.push_back({info.axes[axis].length, lengths[axis]});
                info.rows *= lengths[axis];
            }
            info.axes[axis].length = lengths[axis];
        }
    }

    void read(std::int64_t first, std::int64_t count, double* values) override {
        readRows(first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        readRows(first, count, values);
    }

private:
    struct Lengths {
        std::int64_t stored;
        std::int64_t shown;
    };

    /// -1 for a row that is not stored.
    std::int64_t storedRow(std::int64_t row) const {
        std::int64_t stored = 0;
        std::int64_t step = 1;
        for (const Lengths& axis : m_rowAxes) {
            if (row % axis.shown >= axis.stored)
                return -1;
            stored += row % axis.shown * step;
            step *= axis.stored;
            row /= axis.shown;
        }
        return stored;
    }

    /// The stored rows among these are neighbours: they are read at once, then spread out from the
    /// last one back.
    template <typename T>
    void readRows(std::int64_t first, std::int64_t count, T* values) {
        std::int64_t start = -1;
        std::int64_t stored = 0;
        for (std::int64_t row = first; row < first + count; ++row) {
            if (const std::int64_t found = storedRow(row); found >= 0 && stored++ == 0)
                start = found;
        }
        if (stored > 0)
            inner().read(start, stored, values);
        const std::int64_t narrow = inner().info().columns;
        const std::int64_t wide = info().columns;
        for (std::int64_t row = count - 1; row >= 0; --row) {
            T* target = values + row * wide;
            const std::int64_t kept = storedRow(first + row) >= 0 ? narrow : 0;
            const T* origin = kept > 0 ? values + --stored * narrow : target;
            if (origin != target)
                std::copy_backward(origin, origin + kept, target + kept);
            std::fill(target + kept, target + wide, std::numeric_limits<T>::quiet_NaN());
        }
    }

    std::vector<Lengths> m_rowAxes; ///< The fastest first.
};

/// A longer axis only counts rows: its values would take memory that the matrix needs.
constexpr std::int64_t longestValues = 1 << 22;

std::vector<std::int64_t> storedLengths(hid_t dataset, bool isReversed) {
    const std::vector<hsize_t> extent = extentOf(dataset);
    const std::vector<hsize_t> element = arrayExtent(typeOf(dataset));
    std::vector<std::int64_t> lengths(extent.begin(), extent.end());
    lengths.insert(lengths.end(), element.begin(), element.end());
    if (isReversed)
        std::ranges::reverse(lengths);
    return lengths;
}

bool isPadded(const Cube& cube) {
    return !std::ranges::equal(storedLengths(cube.dataset, cube.isReversed), cube.axes, {}, {},
                               &CubeAxis::length);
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
        notes.push_back(formatText("The values of the axis {} are left out: {}.",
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
    notes.push_back(formatText("The axis {} has {} for {}, so its values are left out.",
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
void annotateRows(RowSource& source, const std::string& name, Annotation positions,
                  bool mayName = true) {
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
    if (isText && mayName && !source.info().rowNames)
        source.describe().rowNames = index;
}

void nameColumns(SourceInfo& info, const Annotation& positions) {
    if (positions.type != Annotation::Type::Text || positions.size() != info.columns)
        return;
    info.columnNames = allTexts(positions);
}

/// Distinct texts name the rows, or the columns if nothing else describes those.
void addCoordinates(RowSource& source, const Cube& cube, int rowAxis, int columnAxis) {
    SourceInfo& info = source.describe();
    for (const Coordinate& each : cube.coordinates) {
        const bool mayNameColumns = each.axis == columnAxis && info.columnNames.empty() &&
                                    info.spectralAxis()->values.empty();
        if (each.axis != rowAxis && !mayNameColumns)
            continue;
        try {
            Annotation values = each.values();
            const bool areDistinct = std::ssize(values.categories) == values.size();
            if (each.axis == rowAxis)
                annotateRows(source, each.name, std::move(values), areDistinct);
            else if (areDistinct)
                nameColumns(info, values);
        } catch (const Failure& failure) {
            info.notes.push_back(
                formatText("The coordinate {} is left out: {}.", each.name, failure.what()));
        }
    }
}

/// NetCDF's classic form of texts.
bool holdsLetters(hid_t dataset) {
    const Handle type = typeOf(dataset);
    return H5Tget_class(type) == H5T_STRING && H5Tget_size(type) == 1 &&
           extentOf(dataset).size() == 2;
}

Annotation textsOfLetters(hid_t dataset) {
    const std::vector<hsize_t> extent = extentOf(dataset);
    requireMemory(double(extent[0]) * (128 + 4 * double(extent[1])), "Reading the names");
    std::string letters(extent[0] * extent[1], '\0');
    check(H5Dread(dataset, typeOf(dataset), H5S_ALL, H5S_ALL, H5P_DEFAULT, letters.data()));
    std::vector<std::string> texts(extent[0]);
    for (std::size_t row = 0; row < texts.size(); ++row) {
        std::string text = letters.substr(row * extent[1], extent[1]);
        text.erase(std::min(text.find('\0'), text.size()));
        text.erase(text.find_last_not_of(' ') + 1);
        texts[row] = std::move(text);
    }
    return Annotation::fromTexts(texts);
}

ArrayPlan planFor(const Cube& cube) {
    return {.shown = {.isReversed = cube.isReversed,
                      .columnAxis = cube.spectralAxis,
                      .columnAxes = cube.columnAxes},
            .skipsZeros = cube.skipsZeros};
}

} // namespace

Cube::Cube(Handle array, bool showsReversed)
    : dataset(std::move(array)), isReversed(showsReversed) {
    for (const std::int64_t length : storedLengths(dataset, isReversed))
        axes.push_back({length});
}

std::function<Annotation()> valuesIn(hid_t dataset, const Packing& packing) {
    if (!isDataset(dataset) || !(holdsLetters(dataset) || Vector::suits(dataset)))
        return {};
    return [shared = std::make_shared<Handle>(Handle::share(dataset)), packing] {
        if (const auto obstacle = storageObstacle(*shared))
            throw Failure("their dataset " + obstacle->problem);
        if (holdsLetters(*shared))
            return textsOfLetters(*shared);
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

MatrixShape measureCube(const Cube& cube, std::string layout, Prominence prominence) {
    MatrixShape shape = measureArray(cube.dataset, planFor(cube));
    shape.layout = std::move(layout);
    shape.prominence = prominence;
    if (shape.obstacle || !isPadded(cube))
        return shape;
    double values = 1;
    double longest = 0;
    for (const CubeAxis& axis : cube.axes) {
        values *= double(std::uint64_t(axis.length));
        longest = std::max(longest, double(std::uint64_t(axis.length)));
    }
    if (values > mostValuesOnTrust &&
        values > mostDeclaredPerWritten * double(shape.rows) * shape.columns)
        shape.obstacle = unwrittenObstacle(values);
    else if (cube.axes.size() > 1 && longest > std::numeric_limits<int>::max())
        shape.obstacle =
            sizeObstacle(values / longest, longest); // Any axis may become the columns.
    else
        shape.obstacle = valuesObstacle(values);
    if (shape.obstacle)
        return shape;
    if (cube.axes.size() > 1)
        shape.columns = int(cube.axes[cube.spectralAxis.value_or(cube.axes.size() - 1)].length);
    shape.rows = std::int64_t(values) / shape.columns;
    return shape;
}

std::unique_ptr<RowSource> openCube(const Cube& cube, SourceInfo info, const Monitor& monitor) {
    const int rank = int(cube.axes.size());
    const bool isChosen = !info.reading.featureAxis.empty();
    ArrayPlan plan = planFor(cube);
    plan.isGap = [&](double stored) { return std::isnan(cube.packing.unpack(stored)); };
    plan.correct = cube.correct;
    info.notes.insert(info.notes.end(), cube.notes.begin(), cube.notes.end());
    std::vector<Annotation> positions;
    std::vector<std::int64_t> lengths;
    for (int axis = 0; axis < rank; ++axis) {
        positions.push_back(positionsOf(cube, axis, info.notes));
        lengths.push_back(cube.axes[axis].length);
        if (rank > 1)
            plan.shown.axes.push_back({cube.axes[axis].name, cube.axes[axis].unit, 0, {}});
    }
    auto source = unpacked(openArray(cube.dataset, std::move(info), monitor, plan), cube.packing);
    const int columnAxes = rank == 1 ? 1 : rank + 1 - int(source->info().axes.size());
    if (isPadded(cube) && columnAxes > 1) {
        throw Error(source->info().title() + " is shorter than its dimensions, so its axes cannot "
                                             "be joined. Choose one ⟦option feature-axis⟧.");
    }
    if (isPadded(cube))
        source = std::make_unique<PaddedSource>(std::move(source), lengths);
    if (rank == 1) {
        annotateRows(*source, cube.axes[0].name, std::move(positions[0]));
        addCoordinates(*source, cube, 0, -1);
        return source;
    }

    SourceInfo& shown = source->describe();
    const int last = shown.columnAxis + columnAxes - 1;
    std::vector<int> origins; // Of each axis shown, or -1 for one that is made of several.
    for (int axis = 0; axis < rank; ++axis) {
        if (axis <= last - columnAxes || axis > last)
            origins.push_back(axis);
        else if (axis == last)
            origins.push_back(columnAxes == 1 ? axis : -1);
    }
    for (std::size_t axis = 0; axis < origins.size(); ++axis) {
        if (origins[axis] >= 0)
            shown.axes[axis].values = numbersOf(positions[origins[axis]]);
    }
    if (columnAxes == 1)
        nameColumns(shown, positions[last]);
    if (cube.spectralAxis)
        shown.subject = Subject::Spectra;
    if (columnAxes > 1 && !isChosen) {
        shown.notes.emplace_back(
            "Each image is one row, and its pixels are the columns. To cluster the pixels, choose "
            "the axis along the stack ⟦option feature-axis⟧.");
    } else if (rank > 2 && !cube.spectralAxis && !isChosen && !cube.axes[last].name.empty()) {
        shown.notes.push_back(
            formatText("No axis is declared spectral, so the columns run along the last, {}. "
                       "Another can be chosen ⟦option feature-axis⟧.",
                       cube.axes[last].name));
    }
    const int rowAxis = origins.size() == 2 ? origins[1 - shown.columnAxis] : -1;
    if (rowAxis >= 0)
        annotateRows(*source, cube.axes[rowAxis].name, std::move(positions[rowAxis]));
    addCoordinates(*source, cube, rowAxis, origins[shown.columnAxis]);
    return source;
}

} // namespace lloydscope::hdf5
