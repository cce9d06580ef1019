#include "core/prepare/Kernels.h"

#include "core/base/Simd.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/prepare/Kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lloydscope::prepare::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
template <typename T>
using LineTag = hn::CappedTag<T, lineBytes / sizeof(T)>;

/// Takes the lanes from `lane` on, as many at a time as stay in registers.
template <int Vectors, typename T>
HWY_INLINE void addLanes(T* sum, const T* table, std::int64_t lanes, WeightedRows<T> weights,
                         std::int64_t lane) {
    constexpr LineTag<T> line;
    constexpr std::int64_t step = hn::MaxLanes(line);
    using Part = hn::Vec<LineTag<T>>;
    for (; lane + Vectors * step <= lanes; lane += Vectors * step) {
        Part sums[Vectors];
        for (int part = 0; part < Vectors; ++part)
            sums[part] = hn::LoadU(line, sum + lane + part * step);
        for (std::int64_t index = 0; index < weights.count; ++index) {
            const Part weight = hn::Set(line, weights.values[index]);
            const T* row = table + weights.rows[index] * lanes + lane;
            for (int part = 0; part < Vectors; ++part)
                sums[part] = sums[part] + weight * hn::LoadU(line, row + part * step);
        }
        for (int part = 0; part < Vectors; ++part)
            hn::StoreU(sums[part], line, sum + lane + part * step);
    }
    if constexpr (Vectors > 1)
        addLanes<Vectors - 1>(sum, table, lanes, weights, lane);
}

template <typename T>
void addRows(T* sum, const T* table, int lanes, WeightedRows<T> weights) {
    addLanes<8>(sum, table, lanes, weights, 0);
}

template <int Vectors, typename T>
HWY_INLINE void spreadLanes(const T* row, T* table, std::int64_t lanes, WeightedRows<T> weights,
                            std::int64_t lane) {
    constexpr LineTag<T> line;
    constexpr std::int64_t step = hn::MaxLanes(line);
    using Part = hn::Vec<LineTag<T>>;
    for (; lane + Vectors * step <= lanes; lane += Vectors * step) {
        Part parts[Vectors];
        for (int part = 0; part < Vectors; ++part)
            parts[part] = hn::LoadU(line, row + lane + part * step);
        for (std::int64_t index = 0; index < weights.count; ++index) {
            const Part weight = hn::Set(line, weights.values[index]);
            T* sum = table + weights.rows[index] * lanes + lane;
            for (int part = 0; part < Vectors; ++part) {
                hn::StoreU(hn::LoadU(line, sum + part * step) + weight * parts[part], line,
                           sum + part * step);
            }
        }
    }
    if constexpr (Vectors > 1)
        spreadLanes<Vectors / 2>(row, table, lanes, weights, lane);
}

template <typename T>
void spreadRow(const T* row, T* table, int lanes, WeightedRows<T> weights) {
    spreadLanes<8>(row, table, lanes, weights, 0);
}

using Tag = LineTag<double>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag;
constexpr std::int64_t width = hn::MaxLanes(tag);

/// With u = m * 2^e and m within a factor sqrt(2) of 1, ln u = e ln 2 + 2 atanh s, where
/// s = (m - 1) / (m + 1). As s^2 < 0.03, eleven terms of the series leave under 2^-56.
HWY_INLINE Vector logarithm(Vector u) {
    constexpr hn::RebindToUnsigned<Tag> words;
    constexpr auto least = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
    constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
    const auto isTiny = u < hn::Set(tag, 0x1p-1000);
    const Vector normal = hn::IfThenElse(isTiny, u * hn::Set(tag, 0x1p100), u);
    const auto bits = hn::BitCast(words, normal) + hn::Set(words, one - least);
    const Vector big = hn::Set(tag, 0x1p52);
    const Vector exponent = hn::Or(hn::BitCast(tag, hn::ShiftRight<52>(bits)), big) - big -
                            hn::IfThenElse(isTiny, hn::Set(tag, 1123), hn::Set(tag, 1023));
    const Vector m =
        hn::BitCast(tag, hn::And(bits, hn::Set(words, (1ULL << 52) - 1)) + hn::Set(words, least));
    const Vector s = (m - hn::Set(tag, 1)) / (m + hn::Set(tag, 1));
    const Vector square = s * s;
    Vector series = hn::Set(tag, 2.0 / 21);
    for (int odd = 19; odd >= 1; odd -= 2)
        series = series * square + hn::Set(tag, 2.0 / odd);
    return exponent * hn::Set(tag, std::numbers::ln2) + s * series;
}

void logarithms(double* values, std::int64_t count, double addend, double factor) {
    for (std::int64_t index = 0; index < count; index += width) {
        const Vector x = hn::LoadN(tag, values + index, count - index);
        const Vector u = x + hn::Set(tag, addend);
        const Vector lostInSum = (x - (u - hn::Set(tag, addend))) / u;
        hn::StoreN((logarithm(u) + lostInSum) * hn::Set(tag, factor), tag, values + index,
                   count - index);
    }
}

// The compiler vectorises the plain loops below, none of which ends early.

bool tidyFloats(float* values, std::int64_t count) {
    constexpr std::uint32_t sign = 1U << 31;
    std::uint32_t largest = 0;
    std::uint32_t nearestToSign = ~0U;
    for (std::int64_t index = 0; index < count; ++index) {
        const auto bits = std::bit_cast<std::uint32_t>(values[index]);
        largest = std::max(largest, bits & ~sign);
        nearestToSign = std::min(nearestToSign, bits ^ sign);
    }
    for (std::int64_t index = 0; nearestToSign == 0 && index < count; ++index)
        values[index] += 0.0F;
    return largest < std::bit_cast<std::uint32_t>(HUGE_VALF);
}

bool areFinite(const double* values, std::int64_t count) {
    // Only the largest exponent carries into the sign.
    std::uint64_t carries = 0;
    for (std::int64_t index = 0; index < count; ++index)
        carries |= (std::bit_cast<std::uint64_t>(values[index]) & (0x7ffULL << 52)) + (1ULL << 52);
    return carries >> 63 == 0;
}

void roundToFloat(const double* HWY_RESTRICT values, const double* HWY_RESTRICT shifts,
                  std::int64_t count, Extremes extremes, float* HWY_RESTRICT target) {
    double* HWY_RESTRICT minimum = extremes.minimum;
    double* HWY_RESTRICT maximum = extremes.maximum;
    double* HWY_RESTRICT rounding = extremes.rounding;
    for (std::int64_t index = 0; index < count; ++index) {
        const double value = values[index];
        const double least = minimum[index];
        const double most = maximum[index];
        minimum[index] = value < least ? value : least;
        maximum[index] = value > most ? value : most;
        rounding[index] += std::abs(double(float(value)) - value);
        target[index] = float(value - shifts[index]) + 0.0F;
    }
}

void sumRows(const float* values, std::int64_t rows, int columns, float* totals) {
    constexpr hn::CappedTag<float, 4> four;
    constexpr int step = int(hn::MaxLanes(four));
    for (std::int64_t row = 0; row < rows; ++row, values += columns) {
        auto even = hn::Zero(four);
        auto odd = hn::Zero(four);
        int column = 0;
        for (; column + 2 * step <= columns; column += 2 * step) {
            even = even + hn::LoadU(four, values + column);
            odd = odd + hn::LoadU(four, values + column + step);
        }
        float total = hn::ReduceSum(four, even + odd);
        for (; column < columns; ++column)
            total += values[column];
        totals[row] = total;
    }
}

} // namespace

const Kernels* kernelTable() {
    static const Kernels table{addRows<double>, addRows<float>, spreadRow<float>, logarithms,
                               tidyFloats,      areFinite,      roundToFloat,     sumRows};
    return &table;
}

} // namespace lloydscope::prepare::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lloydscope::prepare {

HWY_EXPORT(kernelTable);

const Kernels& kernels() {
    return *HWY_DYNAMIC_DISPATCH(kernelTable)();
}

} // namespace lloydscope::prepare
#endif
