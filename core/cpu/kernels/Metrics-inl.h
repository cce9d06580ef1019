// The arithmetic of the two screens. Each gives a row and a point a key, an int32 that grows with
// their distance. search/Screens.cpp derives the margins.
#if defined(LLOYDSCOPE_CPU_METRICS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LLOYDSCOPE_CPU_METRICS_INL
#undef LLOYDSCOPE_CPU_METRICS_INL
#else
#define LLOYDSCOPE_CPU_METRICS_INL
#endif

#include "core/cpu/kernels/Panel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lloydscope::cpu::HWY_NAMESPACE {

// A key grows in a variable of the very type that the compiler adds in. Given Highway's type for
// integers, GCC keeps each key in two registers, runs out of them and loses half the speed.
template <class Sum>
HWY_INLINE Sum asSum(Ints key) {
    return reinterpret_cast<Sum>(key.raw);
}

template <class Sum>
HWY_INLINE Ints asKey(Sum sum) {
    return {reinterpret_cast<decltype(Ints::raw)>(sum)};
}

/// Keys are the bits of float32 sums of squared differences, which order like integers.
struct DirectMetric {
    using Sum [[gnu::vector_size(sizeof(Ints))]] = float;
    static constexpr int chunk = chunkRows;

    static HWY_INLINE int panelWords(const ScreenView& screen) { return screen.words; }

    static HWY_INLINE void pack(const ScreenView& screen, const std::int32_t* rows,
                                std::int32_t* panel, std::int32_t* /*rowTerms*/) {
        const Floats scale = hn::Set(floats, screen.scale);
        packPanel(screen.rows, screen.words, rows, screen.words, panel,
                  [&](Floats values) HWY_ATTR { return hn::Mul(values, scale); });
    }

    static HWY_INLINE Ints start(const ScreenView& /*screen*/, int /*point*/) {
        return hn::Zero(ints);
    }

    static HWY_INLINE Ints add(Ints key, Ints rows, Ints point) {
        const Floats difference = hn::Sub(hn::BitCast(floats, rows), hn::BitCast(floats, point));
        return hn::BitCast(ints, hn::MulAdd(difference, difference, hn::BitCast(floats, key)));
    }

    static HWY_INLINE Floats leastSquare(Ints key, const std::int32_t* /*rowTerms*/) {
        return hn::BitCast(floats, hn::Min(key, hn::BitCast(ints, hn::Set(floats, FLT_MAX))));
    }

    static HWY_INLINE Floats greatestSquare(Ints key, const std::int32_t* /*rowTerms*/) {
        return hn::BitCast(floats, key);
    }

    /// An int32 that can be compared between rows, and the greatest that a pair can have whose
    /// leastSquare() is at most `square`.
    static HWY_INLINE Ints rank(Ints key, const std::int32_t* /*rowTerms*/) { return key; }

    static HWY_INLINE Ints greatestRank(Floats square) {
        const auto isFinite = hn::RebindMask(ints, hn::Lt(square, hn::Set(floats, FLT_MAX)));
        return hn::IfThenElse(isFinite, hn::BitCast(ints, square), hn::Set(ints, INT_MAX));
    }
};

/// The same for rows of more than stretchLength columns.
struct StretchedMetric : DirectMetric {};

/// For a row q and a point p, stored negated, the key is floor(|p|^2 / 2) - q.p and the row's term
/// is floor(|q|^2 / 2). Their sum is at most 1 below |q - p|^2 / 2, which fits in an int32.
struct IntegerMetric {
    using Sum [[gnu::vector_size(sizeof(Ints))]] = std::uint32_t;
    static constexpr int chunk = chunkRows;

    /// The term of a row that lies too far out to be stored.
    static constexpr std::int32_t outside = 1 << 29;

    static HWY_INLINE int panelWords(const ScreenView& screen) { return screen.words; }

    static HWY_INLINE void pack(const ScreenView& screen, const std::int32_t* rows,
                                std::int32_t* panel, std::int32_t* rowTerms) {
        const int words = screen.words;
        packPanel(screen.rows, words, rows, words, panel, Unchanged());
        Ints low = hn::Zero(ints);
        Ints high = low;
        for (std::int64_t word = 0; word < words; ++word) {
            const Ints first = hn::Load(ints, panel + word * panelRows);
            const Ints second = hn::Load(ints, panel + word * panelRows + lanes);
            low = add(low, first, first);
            high = add(high, second, second);
        }
        hn::Store(hn::ShiftRight<1>(low), ints, rowTerms);
        hn::Store(hn::ShiftRight<1>(high), ints, rowTerms + lanes);
    }

    static HWY_INLINE Ints start(const ScreenView& screen, int point) {
        return hn::Set(ints, screen.halfSquares[point]);
    }

    static HWY_INLINE Ints add(Ints key, Ints rows, Ints point) {
        const hn::Repartition<std::int16_t, IntTag> shorts;
        Ints odd = hn::Zero(ints);
        const Ints even = hn::ReorderWidenMulAccumulate(ints, hn::BitCast(shorts, rows),
                                                        hn::BitCast(shorts, point), key, odd);
        return hn::RearrangeToOddPlusEven(even, odd);
    }

    static HWY_INLINE Floats leastSquare(Ints key, const std::int32_t* rowTerms) {
        const Ints term = hn::Load(ints, rowTerms);
        // INT_MAX stands for no point at all.
        const Ints sum = hn::Add(hn::Min(key, hn::Sub(hn::Set(ints, INT_MAX), term)), term);
        return hn::ConvertTo(floats, hn::IfThenZeroElse(hn::Eq(term, hn::Set(ints, outside)),
                                                        hn::Max(sum, hn::Zero(ints))));
    }

    static HWY_INLINE Floats greatestSquare(Ints key, const std::int32_t* rowTerms) {
        const Ints term = hn::Load(ints, rowTerms);
        return hn::IfThenElse(hn::RebindMask(floats, hn::Eq(term, hn::Set(ints, outside))),
                              hn::Set(floats, infinity),
                              hn::ConvertTo(floats, hn::Add(hn::Add(key, term), hn::Set(ints, 1))));
    }

    static HWY_INLINE Ints rank(Ints key, const std::int32_t* rowTerms) {
        return hn::Add(key, hn::Load(ints, rowTerms));
    }

    /// The conversion saturates.
    static HWY_INLINE Ints greatestRank(Floats square) { return hn::ConvertTo(ints, square); }
};

template <class Metric>
HWY_INLINE Floats lowerBound(const Margin& margin, Ints key, const std::int32_t* rowTerms) {
    return hn::MulSub(hn::Sqrt(Metric::leastSquare(key, rowTerms)), hn::Set(floats, margin.below),
                      hn::Set(floats, margin.offset));
}

template <class Metric>
HWY_INLINE Floats upperBound(const Margin& margin, Ints key, const std::int32_t* rowTerms) {
    return hn::MulAdd(hn::Sqrt(Metric::greatestSquare(key, rowTerms)),
                      hn::Set(floats, margin.above), hn::Set(floats, margin.offset));
}

/// Sets the keys of a panel's two vectors of rows to what the words from `begin` to `end` give, for
/// `count` points from `first` on. All their keys grow in registers.
template <class Metric, int count, class Sum>
HWY_INLINE void measureWords(const ScreenView& screen, const std::int32_t* panel, int first,
                             std::int64_t begin, std::int64_t end, Sum (&low)[count],
                             Sum (&high)[count]) {
    const std::int64_t words = screen.words;
    const std::int32_t* points = static_cast<const std::int32_t*>(screen.points) + first * words;
    HWY_UNROLL(8)
    for (int point = 0; point < count; ++point)
        low[point] = high[point] = asSum<Sum>(Metric::start(screen, first + point));
    for (std::int64_t word = begin; word < end; ++word) {
        const Ints lowRows = hn::Load(ints, panel + word * panelRows);
        const Ints highRows = hn::Load(ints, panel + word * panelRows + lanes);
        HWY_UNROLL(8)
        for (int point = 0; point < count; ++point) {
            const Ints value = hn::Set(ints, wordAt(points, point * words + word));
            low[point] = asSum<Sum>(Metric::add(asKey(low[point]), lowRows, value));
            high[point] = asSum<Sum>(Metric::add(asKey(high[point]), highRows, value));
        }
    }
}

/// Adds each lane of a direct key to its float64 total.
HWY_INLINE void addToTotals(Ints key, double* totals) {
    const Floats sums = hn::BitCast(floats, key);
    double* upper = totals + lanes / 2;
    hn::Store(hn::Add(hn::Load(doubles, totals), hn::PromoteLowerTo(doubles, sums)), doubles,
              totals);
    hn::Store(hn::Add(hn::Load(doubles, upper), hn::PromoteUpperTo(doubles, sums)), doubles, upper);
}

/// A total beyond FLT_MAX becomes infinite, as a float32 sum would.
HWY_INLINE Ints keyOfTotals(const double* totals) {
    const hn::Half<FloatTag> half;
    return hn::BitCast(ints, hn::Combine(floats,
                                         hn::DemoteTo(half, hn::Load(doubles, totals + lanes / 2)),
                                         hn::DemoteTo(half, hn::Load(doubles, totals))));
}

/// Calls `take(point, low, high)` with the keys of a panel's two vectors of rows, for `count`
/// points from `first` on.
template <class Metric, int count, class Take>
HWY_INLINE void measureTile(const ScreenView& screen, const std::int32_t* panel, int first,
                            Take& take) {
    const std::int64_t words = screen.words;
    using Sum = typename Metric::Sum;
    Sum low[count];
    Sum high[count];
    if constexpr (std::is_same_v<Metric, StretchedMetric>) {
        HWY_ALIGN double totals[count][panelRows] = {};
        for (std::int64_t word = 0; word < words; word += stretchLength) {
            measureWords<Metric>(screen, panel, first, word, std::min(words, word + stretchLength),
                                 low, high);
            HWY_UNROLL(8)
            for (int point = 0; point < count; ++point) {
                addToTotals(asKey(low[point]), totals[point]);
                addToTotals(asKey(high[point]), totals[point] + lanes);
            }
        }
        HWY_UNROLL(8)
        for (int point = 0; point < count; ++point) {
            low[point] = asSum<Sum>(keyOfTotals(totals[point]));
            high[point] = asSum<Sum>(keyOfTotals(totals[point] + lanes));
        }
    } else {
        measureWords<Metric>(screen, panel, first, 0, words, low, high);
    }
    HWY_UNROLL(8)
    for (int point = 0; point < count; ++point)
        take(first + point, asKey(low[point]), asKey(high[point]));
}

constexpr int tilePoints = 4;

/// measureTile for any number of points. Calls `beforeTile()` once for every tilePoints of them.
template <class Metric, class Take, class BeforeTile>
HWY_INLINE void measurePanel(const ScreenView& screen, const std::int32_t* panel, int first,
                             int end, Take take, BeforeTile beforeTile) {
    for (; first + tilePoints <= end; first += tilePoints) {
        beforeTile();
        measureTile<Metric, tilePoints>(screen, panel, first, take);
    }
    if (first < end)
        beforeTile();
    for (; first + 2 <= end; first += 2)
        measureTile<Metric, 2>(screen, panel, first, take);
    if (first < end)
        measureTile<Metric, 1>(screen, panel, first, take);
}

} // namespace lloydscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
