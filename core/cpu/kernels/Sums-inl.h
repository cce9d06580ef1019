// Exact sums. Adding 1.5 * 2^52 units to a double of less than 2^51 units rounds it to whole units
// and leaves their number in its low bits, where integer additions collect it.
#if defined(LLOYDSCOPE_CPU_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LLOYDSCOPE_CPU_SUMS_INL
#undef LLOYDSCOPE_CPU_SUMS_INL
#else
#define LLOYDSCOPE_CPU_SUMS_INL
#endif

#include "core/cpu/kernels/Panel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lloydscope::cpu::HWY_NAMESPACE {

using LongTag = hn::RebindToSigned<DoubleTag>;
using BitsTag = hn::RebindToUnsigned<FloatTag>;
using Longs = hn::Vec<LongTag>;

constexpr LongTag longs;
constexpr hn::Half<FloatTag> halfFloats;
constexpr int doubleLanes = lanes / 2;
constexpr double roundingShift = 0x1.8p52;

/// The whole units in `shifted`, a value to which `shift` has been added.
HWY_INLINE Longs unitsIn(Doubles shifted, Doubles shift) {
    return hn::Sub(hn::BitCast(longs, shifted), hn::BitCast(longs, shift));
}

HWY_NOINLINE inline void splitIntoLimbs(const float* row, int sign, const SumLayout& layout,
                                        int first, int end, std::int64_t* limbs) {
    for (int column = first; column < end; ++column) {
        const ColumnFormat& format = layout.formats[column];
        format.split(floatParts(row[column]), [&](int limb, std::int64_t amount) {
            limbs[format.slot(column, limb)] += sign * amount;
        });
    }
}

/// Nearly every value is a whole number of its column's first unit, and touches no other limb.
inline void moveRow(const float* row, const SumLayout& layout, const double* inverseUnits,
                    std::int64_t* from, std::int64_t* to) {
    const auto split = [&](int first, int end) {
        if (from != nullptr)
            splitIntoLimbs(row, -1, layout, first, end, from);
        if (to != nullptr)
            splitIntoLimbs(row, 1, layout, first, end, to);
    };
    const int columns = layout.columns();
    const Doubles shift = hn::Set(doubles, roundingShift);
    int column = 0;
    for (; column + doubleLanes <= columns; column += doubleLanes) {
        const Doubles units = hn::Mul(hn::PromoteTo(doubles, hn::LoadU(halfFloats, row + column)),
                                      hn::LoadU(doubles, inverseUnits + column));
        const Doubles shifted = hn::Add(units, shift);
        if (!hn::AllTrue(doubles, hn::Eq(hn::Sub(shifted, shift), units))) [[unlikely]] {
            split(column, column + doubleLanes);
            continue;
        }
        const Longs whole = unitsIn(shifted, shift);
        if (from != nullptr)
            hn::StoreU(hn::Sub(hn::LoadU(longs, from + column), whole), longs, from + column);
        if (to != nullptr)
            hn::StoreU(hn::Add(hn::LoadU(longs, to + column), whole), longs, to + column);
    }
    for (; column < columns; ++column) {
        const double units = row[column] * inverseUnits[column];
        const auto whole = std::int64_t(units);
        if (double(whole) != units) [[unlikely]] {
            split(column, column + 1);
            continue;
        }
        if (from != nullptr)
            from[column] -= whole;
        if (to != nullptr)
            to[column] += whole;
    }
    if (from != nullptr)
        --from[layout.slotCount - 1];
    if (to != nullptr)
        ++to[layout.slotCount - 1];
}

/// Magnitudes order like their bits. One less than the bits puts zero last, as all ones.
struct Extremes {
    // GCC 14 would compile an implicit constructor without this target's instructions.
    HWY_INLINE Extremes() : largest(hn::Zero(BitsTag())), belowSmallest(hn::Set(BitsTag(), ~0U)) {}

    hn::Vec<BitsTag> largest;
    hn::Vec<BitsTag> belowSmallest;

    HWY_INLINE void meet(const float* values) {
        const auto magnitude = hn::BitCast(BitsTag(), hn::Abs(hn::LoadU(floats, values)));
        largest = hn::Max(largest, magnitude);
        belowSmallest = hn::Min(belowSmallest, hn::Sub(magnitude, hn::Set(BitsTag(), 1)));
    }
};

/// How many values addSquares takes: each adds at most 2^50 to an int64.
constexpr int squaresPerTile = 4096;

/// A float's square is exact as a double. Two limbs of 50 bits below the largest square hold it,
/// unless the floats' exponents differ by more than 26. `count` is a multiple of the lanes.
HWY_INLINE void addSquares(const float* values, int count, WideSum& squares) {
    Extremes extremes;
    for (int index = 0; index < count; index += lanes)
        extremes.meet(values + index);
    const std::uint32_t largest = hn::ReduceMax(BitsTag(), extremes.largest);
    const std::uint32_t smallest = hn::ReduceMin(BitsTag(), extremes.belowSmallest) + 1;
    const int top = floatParts(std::bit_cast<float>(largest)).exponent + 24;
    const int bottom = floatParts(std::bit_cast<float>(smallest)).exponent;
    if (largest >= 0x7f800000 || top - bottom > 50) {
        for (int index = 0; index < count; ++index)
            squares.addSquare(values[index]);
        return;
    }

    const Doubles highShift = hn::Set(doubles, roundingShift * powerOfTwo(2 * top - 50));
    const Doubles lowShift = hn::Set(doubles, roundingShift * powerOfTwo(2 * top - 100));
    Longs high = hn::Zero(longs);
    Longs low = hn::Zero(longs);
    for (int index = 0; index < count; index += doubleLanes) {
        const Doubles value = hn::PromoteTo(doubles, hn::LoadU(halfFloats, values + index));
        const Doubles shifted = hn::MulAdd(value, value, highShift);
        const Doubles rest = hn::MulSub(value, value, hn::Sub(shifted, highShift));
        high = hn::Add(high, unitsIn(shifted, highShift));
        low = hn::Add(low, unitsIn(hn::Add(rest, lowShift), lowShift));
    }
    squares.addProduct(hn::ReduceSum(longs, high), 1, 2 * top - 50);
    squares.addProduct(hn::ReduceSum(longs, low), 1, 2 * top - 100);
}

/// Notes the extremes of `count` stretches of `width` values, each of which holds whole rows.
HWY_INLINE void addExtremes(const float* values, std::int64_t count, int width, Survey& survey) {
    const int columns = int(survey.largest.size());
    for (int next = 0; next < width; next += lanes) {
        const int first = std::min(next, width - lanes);
        Extremes extremes;
        for (std::int64_t stretch = 0; stretch < count; ++stretch)
            extremes.meet(values + stretch * width + first);
        std::uint32_t largest[lanes];
        std::uint32_t belowSmallest[lanes];
        hn::StoreU(extremes.largest, BitsTag(), largest);
        hn::StoreU(extremes.belowSmallest, BitsTag(), belowSmallest);
        for (int lane = 0, column = first % columns; lane < lanes; ++lane) {
            if (largest[lane] != 0) {
                survey.largest[column] = std::max(survey.largest[column], largest[lane]);
                survey.smallest[column] =
                    std::min(survey.smallest[column], belowSmallest[lane] + 1);
            }
            column = column + 1 < columns ? column + 1 : 0;
        }
    }
}

inline void survey(const Matrix& rows, Survey& survey) {
    // Short rows are taken several at a time, to fill a vector.
    const int fold = (lanes - 1) / rows.columns + 1;
    const int width = fold * rows.columns;
    const std::int64_t stretches = rows.rows / fold;
    const std::int64_t cached = std::max(64, 16384 / width);
    for (std::int64_t first = 0; first < stretches; first += cached) {
        const std::int64_t count = std::min(cached, stretches - first);
        const float* values = rows.row<float>(0) + first * width;
        const std::int64_t size = count * width;
        const std::int64_t whole = size - size % lanes;
        for (std::int64_t index = 0; index < whole; index += squaresPerTile) {
            addSquares(values + index, int(std::min<std::int64_t>(squaresPerTile, whole - index)),
                       survey.squares);
        }
        for (std::int64_t index = whole; index < size; ++index)
            survey.squares.addSquare(values[index]);
        survey.squares.carry();
        addExtremes(values, count, width, survey);
    }
    survey.rows += stretches * fold;
    for (std::int64_t row = stretches * fold; row < rows.rows; ++row)
        survey.addRow(rows.row<float>(row));
}

} // namespace lloydscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
