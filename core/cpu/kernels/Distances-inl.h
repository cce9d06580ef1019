// Distances for the few rows that screening in panels leaves open.
#if defined(LLOYDSCOPE_CPU_DISTANCES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LLOYDSCOPE_CPU_DISTANCES_INL
#undef LLOYDSCOPE_CPU_DISTANCES_INL
#else
#define LLOYDSCOPE_CPU_DISTANCES_INL
#endif

#include "core/cpu/kernels/Panel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lloydscope::cpu::HWY_NAMESPACE {

/// Each lane holds one column. Sums the first `length` of each point's `columns`.
template <int count>
HWY_INLINE void directSquaresOfStretch(const float* row, Floats scale, const float* points,
                                       std::int64_t columns, std::int64_t length, float* out) {
    Floats sums[count];
    for (Floats& sum : sums)
        sum = hn::Zero(floats);
    const auto add = [&](std::int64_t column, auto load) HWY_ATTR {
        const Floats values = hn::Mul(load(row + column), scale);
        HWY_UNROLL(8)
        for (int point = 0; point < count; ++point) {
            const Floats difference = hn::Sub(values, load(points + point * columns + column));
            sums[point] = hn::MulAdd(difference, difference, sums[point]);
        }
    };
    std::int64_t column = 0;
    for (; column + lanes <= length; column += lanes)
        add(column, [](const float* from) HWY_ATTR { return hn::LoadU(floats, from); });
    if (column < length) {
        add(column,
            [&](const float* from) HWY_ATTR { return hn::LoadN(floats, from, length - column); });
    }
    HWY_UNROLL(8)
    for (int point = 0; point < count; ++point)
        out[point] = hn::ReduceSum(floats, sums[point]);
}

template <int count>
HWY_INLINE void directSquaresOf(const float* row, Floats scale, const float* points,
                                std::int64_t columns, float* out) {
    // A square passes through the additions of its lane, and then those across the lanes.
    constexpr std::int64_t stretch = std::int64_t(stretchLength - lanes) * lanes;
    if (columns <= stretch) {
        directSquaresOfStretch<count>(row, scale, points, columns, columns, out);
        return;
    }
    double totals[count] = {};
    for (std::int64_t first = 0; first < columns; first += stretch) {
        directSquaresOfStretch<count>(row + first, scale, points + first, columns,
                                      std::min(stretch, columns - first), out);
        for (int point = 0; point < count; ++point)
            totals[point] += out[point];
    }
    for (int point = 0; point < count; ++point)
        out[point] = float(totals[point]);
}

inline float directSquares(const ScreenView& screen, int row, int first, int count, float* out) {
    const std::int64_t columns = screen.words;
    const float* values = static_cast<const float*>(screen.rows) + row * columns;
    const float* points = static_cast<const float*>(screen.points) + first * columns;
    const Floats scale = hn::Set(floats, screen.scale);
    int point = 0;
    for (; point + 4 <= count; point += 4)
        directSquaresOf<4>(values, scale, points + point * columns, columns, out + point);
    for (; point < count; ++point)
        directSquaresOf<1>(values, scale, points + point * columns, columns, out + point);
    return *std::min_element(out, out + count);
}

#if HWY_NATIVE_FMA
/// Each lane holds one row and adds its columns in order, as exactDistance does.
inline void exactDistancesOfPanel(const Matrix& block, const std::int32_t* rows,
                                  const float* points, const std::int32_t* which, double* out) {
    constexpr int slice = 128;
    constexpr int width = lanes / 2;
    HWY_ALIGN std::int32_t rowPanel[slice * panelRows];
    HWY_ALIGN std::int32_t pointPanel[slice * panelRows];
    const auto widen = [](const std::int32_t* words) HWY_ATTR {
        const auto values = hn::BitCast(hn::Half<FloatTag>(), hn::Load(hn::Half<IntTag>(), words));
        return hn::PromoteTo(doubles, values);
    };

    Doubles sums[4] = {hn::Zero(doubles), hn::Zero(doubles), hn::Zero(doubles), hn::Zero(doubles)};
    for (int first = 0, count = 0; first < block.columns; first += count) {
        count = std::min(slice, block.columns - first);
        packPanel(block.row<float>(0) + first, block.columns, rows, count, rowPanel, Unchanged());
        if (which != nullptr)
            packPanel(points + first, block.columns, which, count, pointPanel, Unchanged());
        for (int column = 0; column < count; ++column) {
            const Doubles common = hn::Set(doubles, points[first + column]);
            HWY_UNROLL(4)
            for (int part = 0; part < 4; ++part) {
                const int at = column * panelRows + part * width;
                const Doubles difference = hn::Sub(
                    widen(rowPanel + at), which != nullptr ? widen(pointPanel + at) : common);
                sums[part] = hn::MulAdd(difference, difference, sums[part]);
            }
        }
    }
    for (std::int64_t part = 0; part < 4; ++part)
        hn::StoreU(sums[part], doubles, out + part * width);
}
#endif

/// Several rows at a time, since each addition of a row waits for the one before.
HWY_INLINE void exactDistancesInFloat64(const Matrix& block, RowList rows, const Matrix& points,
                                        const std::int32_t* which, double* out) {
    constexpr std::size_t abreast = 4;
    for (std::size_t first = 0; first < rows.size(); first += abreast) {
        const std::size_t count = std::min(abreast, rows.size() - first);
        const double* values[abreast];
        const double* centres[abreast];
        double sums[abreast] = {};
        for (std::size_t part = 0; part < abreast; ++part) {
            const std::size_t index = first + std::min(part, count - 1);
            values[part] = block.row<double>(rows[index]);
            centres[part] = points.row<double>(which != nullptr ? which[index] : 0);
        }
        for (int column = 0; column < block.columns; ++column) {
            HWY_UNROLL(4)
            for (std::size_t part = 0; part < abreast; ++part)
                sums[part] = addExactTerm(sums[part], values[part][column], centres[part][column]);
        }
        std::copy_n(sums, count, out + first);
    }
}

HWY_FLATTEN inline void exactDistances(const Matrix& block, RowList rows, const Matrix& targets,
                                       const std::int32_t* which, double* out) {
    if (block.type == ElementType::Float64) {
        exactDistancesInFloat64(block, rows, targets, which, out);
        return;
    }
    const float* points = targets.row<float>(0);
    const int size = int(rows.size());
    int index = 0;
#if HWY_NATIVE_FMA
    // A panel takes as long as a few rows on their own.
    for (; index + 3 < size; index += panelRows) {
        const int count = std::min(panelRows, size - index);
        std::int32_t panelList[panelRows];
        std::int32_t panelPoints[panelRows];
        double distances[panelRows];
        padList(&rows[index], count, panelList);
        if (which != nullptr)
            padList(which + index, count, panelPoints);
        exactDistancesOfPanel(block, panelList, points, which != nullptr ? panelPoints : nullptr,
                              distances);
        std::copy_n(distances, count, out + index);
    }
#endif
    for (; index < size; ++index) {
        const std::int64_t point = which != nullptr ? which[index] : 0;
        out[index] = exactDistance(block.row<float>(rows[index]), points + point * block.columns,
                                   block.columns);
    }
}

} // namespace lloydscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
