// Screening rows for all the points that may be among their nearest. Each lane holds one row.
#if defined(LLOYDSCOPE_CPU_PAIRS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LLOYDSCOPE_CPU_PAIRS_INL
#undef LLOYDSCOPE_CPU_PAIRS_INL
#else
#define LLOYDSCOPE_CPU_PAIRS_INL
#endif

#include "core/cpu/kernels/Scan-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lloydscope::cpu::HWY_NAMESPACE {

/// The greatest rank whose lowerBound() may be within each of `count` reaches. It solves that bound
/// for the square; the factor pays for four roundings, and FLT_MIN for underflow.
template <class Metric>
HWY_INLINE Ints rankLimit(const Margin& margin, const float* reaches, int count) {
    const Floats root = hn::Div(
        hn::Add(hn::LoadN(floats, reaches, std::max(count, 0)), hn::Set(floats, margin.offset)),
        hn::Set(floats, margin.below));
    return Metric::greatestRank(
        hn::MulAdd(hn::Mul(root, root), hn::Set(floats, 1 + 0x1p-20F), hn::Set(floats, FLT_MIN)));
}

template <class Metric>
HWY_NOINLINE int listPairsWith(const ScreenView& screen, RowList rows, const float* rowReaches,
                               int begin, std::span<const float> pointReaches, std::int32_t* panel,
                               const PairList out) {
    const int points = int(pointReaches.size());
    HWY_ALIGN std::int32_t pointLimits[mostPairedPoints];
    for (int point = 0; point < points; point += lanes) {
        hn::Store(rankLimit<Metric>(screen.margin, &pointReaches[point], points - point), ints,
                  pointLimits + point);
    }
    int size = 0;
    for (int first = 0; first < std::ssize(rows); first += panelRows) {
        const int count = std::min(panelRows, int(rows.size()) - first);
        HWY_ALIGN std::int32_t list[panelRows];
        HWY_ALIGN std::int32_t rowTerms[panelRows];
        padList(&rows[first], count, list);
        Metric::pack(screen, list, panel, rowTerms);
        const auto limitFrom = [&](int lane) HWY_ATTR {
            const Ints limit = rankLimit<Metric>(
                screen.margin, rowReaches + first + std::min(lane, count), count - lane);
            if constexpr (std::is_same_v<Metric, IntegerMetric>) {
                return hn::IfThenElse(
                    hn::Eq(hn::Load(ints, rowTerms + lane), hn::Set(ints, Metric::outside)),
                    hn::Set(ints, INT_MAX), limit);
            }
            return limit;
        };
        const Ints lowLimit = limitFrom(0);
        const Ints highLimit = limitFrom(lanes);
        const auto append = [&](int point, hn::Mask<IntTag> isFar, int lane) HWY_ATTR {
            hn::StoreU(hn::Set(ints, point), ints, out.points + size);
            size += int(
                hn::CompressStore(hn::Load(ints, list + lane),
                                  hn::AndNot(isFar, hn::FirstN(ints, std::max(0, count - lane))),
                                  ints, out.rows + size));
        };
        measurePanel<Metric>(
            screen, panel, begin, begin + points,
            [&](int point, Ints low, Ints high) HWY_ATTR {
                const Ints own = hn::Set(ints, pointLimits[point - begin]);
                const auto isLowFar = hn::Gt(Metric::rank(low, rowTerms), hn::Max(lowLimit, own));
                const auto isHighFar =
                    hn::Gt(Metric::rank(high, rowTerms + lanes), hn::Max(highLimit, own));
                if (HWY_LIKELY(hn::AllTrue(ints, hn::And(isLowFar, isHighFar))))
                    return;
                append(point, isLowFar, 0);
                append(point, isHighFar, lanes);
            },
            [] {});
    }
    return size;
}

inline int listPairs(const ScreenView& screen, RowList rows, const float* rowReaches, int begin,
                     std::span<const float> pointReaches, std::int32_t* panel,
                     const PairList& out) {
    int size = 0;
    withMetric(screen, [&](auto metric) HWY_ATTR {
        size = listPairsWith<decltype(metric)>(screen, rows, rowReaches, begin, pointReaches, panel,
                                               out);
    });
    return size;
}

} // namespace lloydscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
