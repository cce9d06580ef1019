#include "core/sources/arrays/ArraySource.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/RowSource.h"
#include "core/sources/SizeLimits.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <ranges>

namespace lloydscope::array {
namespace {

/// The shown axes from `first` up to `end` are the columns. A vector has none.
struct ColumnAxes {
    int first = 0;
    int end = 0;

    bool operator==(const ColumnAxes&) const = default;
};

int storedAxis(int position, int rank, const Plan& plan) {
    return plan.isReversed ? rank - 1 - position : position;
}

ColumnAxes plannedAxes(int rank, const Plan& plan) {
    if (rank < 2)
        return {};
    const int last = plan.columnAxis.value_or(rank - 1);
    if (last >= rank || plan.columnAxes < 1 || plan.columnAxes > last + 1)
        throw Failure("its description names an axis that it does not have");
    return {last + 1 - plan.columnAxes, last + 1};
}

/// The axes in the order shown.
std::vector<Axis> shownAxes(const Extent& extent, const Plan& plan) {
    const int rank = int(extent.size());
    std::vector<Axis> axes = plan.axes;
    axes.resize(rank);
    for (int position = 0; position < rank; ++position) {
        Axis& axis = axes[position];
        axis.length = extent[storedAxis(position, rank, plan)];
        if (std::ssize(axis.values) != axis.length)
            axis.values.clear();
    }
    return axes;
}

int axisCalled(const std::string& choice, const SourceInfo& info, const std::vector<Axis>& axes) {
    const int rank = int(axes.size());
    if (rank == 1) {
        throw Error(formatText("{} has a single axis, and so is one column. Choose no axis for the "
                               "columns ⟦option feature-axis⟧.",
                               info.title()));
    }
    if (const auto named = std::ranges::find(axes, choice, &Axis::name); named != axes.end())
        return int(named - axes.begin());
    int number = 0;
    const auto [end, error] = std::from_chars(choice.data(), choice.data() + choice.size(), number);
    if (error == std::errc() && *end == '\0' && number >= -rank && number < rank)
        return (number + rank) % rank;

    std::vector<std::string> offers;
    offers.reserve(rank);
    for (const Axis& axis : axes) {
        offers.push_back(formatText("{} ({}{}length {})", offers.size(), axis.name,
                                    axis.name.empty() ? "" : ", ", formatCount(axis.length)));
    }
    throw Error(formatText("{} has no axis '{}'. Its axes are {}. Choose one of them for the "
                           "columns ⟦option feature-axis⟧.",
                           info.title(), choice, formatList(offers, rank)));
}

/// One axis, or FIRST:LAST.
ColumnAxes chosenAxes(const SourceInfo& info, const std::vector<Axis>& axes) {
    const std::string& choice = info.reading.featureAxis;
    const std::size_t colon =
        std::ranges::count(axes, choice, &Axis::name) > 0 ? choice.npos : choice.find(':');
    const bool isSpan = colon > 0 && colon < choice.size() - 1;
    const int first = axisCalled(isSpan ? choice.substr(0, colon) : choice, info, axes);
    const int last = isSpan ? axisCalled(choice.substr(colon + 1), info, axes) : first;
    if (first > last || last - first + 1 == std::ssize(axes)) {
        throw Error(formatText("The axes {} of {} cannot be the columns. Name the earlier one "
                               "first, and leave an axis for the rows ⟦option feature-axis⟧.",
                               choice, info.title()));
    }
    return {first, last + 1};
}

/// Nothing but its shape tells a stack of images from a cube of spectra.
void noteImageStack(SourceInfo& info, const std::vector<Axis>& axes) {
    const std::size_t last = axes.size() - 1;
    if (axes.size() < 3 || !axes[last].name.empty() ||
        (axes.size() == 3 && axes[1].length != axes[2].length))
        return;
    info.notes.push_back(
        formatText("The columns run along the last axis. If this is a stack of images, make each "
                   "image a row ⟦option feature-axis 1:{}⟧ or each pixel ⟦option feature-axis 0⟧.",
                   last));
}

MatrixShape shapeWith(const Extent& extent, ColumnAxes chosen, const Plan& plan) {
    const auto refuse = [](const char* problem, const char* remedy) {
        return MatrixShape{.obstacle = Obstacle{problem, remedy}};
    };
    constexpr const char* chooseAnother = "Choose an array of numbers.";
    if (extent.empty())
        return refuse("is a single value", chooseAnother);
    if (std::ranges::count(extent, 0) > 0)
        return refuse("is empty", chooseAnother);
    double rows = 1;
    double columns = 1;
    for (int position = 0; position < std::ssize(extent); ++position) {
        (position >= chosen.first && position < chosen.end ? columns : rows) *=
            double(std::uint64_t(extent[storedAxis(position, int(extent.size()), plan)]));
    }
    // Too many columns may yet become rows, if the user chooses another axis.
    if (valuesObstacle(rows * columns) || columns > std::numeric_limits<int>::max())
        return {.obstacle = sizeObstacle(rows, columns)};
    return {std::int64_t(rows), int(columns)};
}

/// Reads a range of rows as a few boxes.
class ArraySource final : public RowSource, public ConcurrentReading {
public:
    /// The axes are stored ones, each list in the order shown.
    ArraySource(std::unique_ptr<Store> store, SourceInfo info, std::vector<int> rowAxes,
                std::vector<int> columnAxes)
        : m_store(std::move(store)),
          m_extent(m_store->facts().extent),
          m_rowAxes(std::move(rowAxes)),
          m_columnAxes(std::move(columnAxes)),
          m_rowsPerStep(m_extent.size(), 0) {
        describe() = std::move(info);
        std::int64_t rows = 1;
        for (const int axis : std::views::reverse(m_rowAxes)) {
            m_rowsPerStep[axis] = rows;
            if (const auto grain = std::min(m_store->facts().grain[axis], m_extent[axis]);
                grain > 1)
                m_blockRows = grain * rows;
            rows *= m_extent[axis];
        }
    }

    bool isExactInFloat() const override { return m_store->facts().isExactInFloat; }
    ElementType narrowType() const override { return m_store->facts().narrowType; }
    bool isConcurrent() const override { return m_store->isConcurrent(); }
    std::int64_t blockRows() const override { return m_blockRows; }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        readRows(first, count, 0, info().columns, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        readRows(first, count, 0, info().columns, values);
    }
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        Annotation result = Annotation::zeros(count, isExactInFloat());
        readRows(first, count, column, 1, result.numbers.data());
        if (!m_store->facts().hasLongIntegers)
            return result;
        Annotation exact{Annotation::Type::Integer, {}, std::vector<std::int64_t>(count), {}};
        readRows(first, count, column, 1, exact.codes.data());
        exact.takeGapsFrom(result);
        return exact;
    }

private:
    /// `columns` is one or all.
    template <typename T>
    void readRows(std::int64_t first, std::int64_t count, int column, int columns, T* values) {
        requireRows(first, count);
        try {
            if (column < 0 || column >= info().columns)
                throw Failure("there is no such column");
            Box whole{Extent(m_extent.size(), 0), m_extent};
            Extent strides = m_rowsPerStep;
            for (std::int64_t& stride : strides)
                stride *= columns;
            std::int64_t step = 1;
            for (const int axis : std::views::reverse(m_columnAxes)) {
                whole.start[axis] = column / step % m_extent[axis];
                whole.size[axis] = columns == 1 ? 1 : m_extent[axis];
                strides[axis] = step;
                step *= m_extent[axis];
            }
            for (std::int64_t done = 0; done < count;) {
                Box box = whole;
                const std::int64_t rows = narrow(box, first + done, count - done);
                m_store->read(box, {values + done * columns, strides});
                done += rows;
            }
        } catch (const Failure& failure) {
            throw Error(formatText("Cannot read {}: {}. If the file is damaged, copy or download "
                                   "it again.",
                                   info().title(), failure.what()));
        }
    }

    /// Narrows a box to as many of these rows as one can hold, and returns their number.
    std::int64_t narrow(Box& box, std::int64_t first, std::int64_t count) const {
        for (const int axis : m_rowAxes) {
            const std::int64_t step = m_rowsPerStep[axis];
            box.start[axis] = first / step % m_extent[axis];
            box.size[axis] = 1;
            if (first % step == 0 && count >= step) {
                box.size[axis] = std::min(count / step, m_extent[axis] - box.start[axis]);
                return box.size[axis] * step;
            }
        }
        return 1;
    }

    std::unique_ptr<Store> m_store;
    Extent m_extent;
    std::vector<int> m_rowAxes;
    std::vector<int> m_columnAxes;
    Extent m_rowsPerStep;
    std::int64_t m_blockRows = 1;
};

void describeAxes(SourceInfo& info, std::vector<Axis> axes, ColumnAxes chosen) {
    Axis& joined = axes[chosen.first];
    for (int position = chosen.first + 1; position < chosen.end; ++position) {
        const std::string& name = axes[position].name;
        const bool areNamed = !joined.name.empty() && !name.empty();
        joined = {areNamed ? joined.name + " x " + name : "", {}, info.columns, {}};
    }
    axes.erase(axes.begin() + chosen.first + 1, axes.begin() + chosen.end);
    info.axes = std::move(axes);
    info.columnAxis = chosen.first;
}

} // namespace

MatrixShape measureExtent(const Extent& extent, const Plan& plan) {
    return shapeWith(extent, plannedAxes(int(extent.size()), plan), plan);
}

std::vector<int> storedColumnAxes(const Extent& extent, const SourceInfo& info, const Plan& plan) {
    const int rank = int(extent.size());
    const ColumnAxes chosen = info.reading.featureAxis.empty()
                                  ? plannedAxes(rank, plan)
                                  : chosenAxes(info, shownAxes(extent, plan));
    std::vector<int> axes;
    for (int position = chosen.first; position < chosen.end; ++position)
        axes.push_back(storedAxis(position, rank, plan));
    return axes;
}

std::unique_ptr<RowSource> openRows(std::unique_ptr<Store> store, SourceInfo info,
                                    const Plan& plan) {
    const Extent extent = store->facts().extent;
    const int rank = int(extent.size());
    std::vector<Axis> axes = shownAxes(extent, plan);
    const ColumnAxes planned = plannedAxes(rank, plan);
    ColumnAxes chosen = planned;
    if (!info.reading.featureAxis.empty())
        chosen = chosenAxes(info, axes);
    else if (!plan.columnAxis && plan.columnAxes == 1)
        noteImageStack(info, axes);
    const MatrixShape shape = shapeWith(extent, chosen, plan);
    requireNone(shape.obstacle, info);
    info.rows = shape.rows;
    info.columns = shape.columns;
    if (chosen != planned)
        info.columnNames.clear();
    if (rank > 2 || (rank == 2 && !(plan.axes.empty() && info.reading.featureAxis.empty())))
        describeAxes(info, std::move(axes), chosen);
    if (rank > 2 && chosen.end - chosen.first == 1 && info.subject == Subject::Matrix)
        info.subject = Subject::Spectra;

    std::vector<int> rowAxes;
    std::vector<int> columnAxes;
    for (int position = 0; position < rank; ++position) {
        const bool isColumns = position >= chosen.first && position < chosen.end;
        (isColumns ? columnAxes : rowAxes).push_back(storedAxis(position, rank, plan));
    }
    return std::make_unique<ArraySource>(std::move(store), std::move(info), std::move(rowAxes),
                                         std::move(columnAxes));
}

} // namespace lloydscope::array
