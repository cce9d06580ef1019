// Keeping and reading the bounds of a block. Each lane holds one row.
#if defined(LLOYDSCOPE_CPU_BOUNDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LLOYDSCOPE_CPU_BOUNDS_INL
#undef LLOYDSCOPE_CPU_BOUNDS_INL
#else
#define LLOYDSCOPE_CPU_BOUNDS_INL
#endif

#include "core/cpu/kernels/Panel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lloydscope::cpu::HWY_NAMESPACE {

// By the triangle inequality, a centroid that moves by d changes a row's distance by at most d.
// The sum or difference is rounded by at most 2^-24 of itself, and so is its product with
// 1 +- 2^-22, which therefore ends up on the safe side. Among subnormals the sum is exact, and
// rounding the product cannot cross it. A negative lower bound stays negative, and so true.
inline void loosen(const BlockBounds& bounds, const float* drifts, const GroupDrift* groupDrifts) {
    const int rows = bounds.rows;
    const std::int32_t* slots = bounds.slots;
    float* upper = bounds.upper;
    for (int row = 0; row < rows; row += lanes) {
        const Ints own =
            hn::IfThenElseZero(hn::FirstN(ints, rows - row), hn::Load(ints, slots + row));
        const Floats sum =
            hn::Add(hn::Load(floats, upper + row), hn::GatherIndex(floats, drifts, own));
        hn::Store(hn::Mul(sum, hn::Set(floats, 1 + 0x1p-22F)), floats, upper + row);
    }
    for (int group = 0; group < bounds.groups.count(); ++group) {
        const GroupDrift drift = groupDrifts[group];
        float* lower = bounds.lowerOf(group);
        for (int row = 0; drift.largest > 0 && row < rows; row += lanes) {
            const auto isOwn =
                hn::Eq(hn::Load(ints, slots + row), hn::Set(ints, drift.slotOfLargest));
            const Floats others =
                hn::IfThenElse(hn::RebindMask(floats, isOwn), hn::Set(floats, drift.second),
                               hn::Set(floats, drift.largest));
            const Floats difference = hn::Sub(hn::Load(floats, lower + row), others);
            hn::Store(hn::Mul(difference, hn::Set(floats, 1 - 0x1p-22F)), floats, lower + row);
        }
    }
}

HWY_INLINE hn::Mask<FloatTag> isUnsettled(const BlockBounds& bounds, int groups, int row) {
    Floats lower = hn::Load(floats, bounds.lower + row);
    for (int group = 1; group < groups; ++group)
        lower = hn::Min(lower, hn::Load(floats, bounds.lowerOf(group) + row));
    return hn::And(hn::Le(lower, hn::Load(floats, bounds.upper + row)),
                   hn::FirstN(floats, bounds.rows - row));
}

inline int listUnsettled(const BlockBounds& block, std::int32_t* out) {
    const BlockBounds bounds = block;
    const int groups = bounds.groups.count();
    int size = 0;
    for (int row = 0; row < bounds.rows; row += lanes)
        appendRows(out, size, row, isUnsettled(bounds, groups, row));
    return size;
}

inline void listByGroup(const BlockBounds& block, const RowLists& out) {
    const BlockBounds bounds = block;
    const int groups = bounds.groups.count();
    std::fill_n(out.sizes, groups, 0);
    for (int row = 0; row < bounds.rows; row += lanes) {
        const auto unsettled = isUnsettled(bounds, groups, row);
        if (hn::AllFalse(floats, unsettled))
            continue;
        const Floats upper = hn::Load(floats, bounds.upper + row);
        const hn::RebindToUnsigned<IntTag> naturals;
        const auto groupSize = hn::Set(naturals, bounds.groups.size);
        // Counted from the group's first slot; one before that wraps around.
        auto place = hn::BitCast(naturals, hn::Load(ints, bounds.slots + row));
        for (int group = 0; group < groups; ++group, place = hn::Sub(place, groupSize)) {
            const auto isOwn = hn::RebindMask(floats, hn::Lt(place, groupSize));
            const auto mayWin = hn::Le(hn::Load(floats, bounds.lowerOf(group) + row), upper);
            appendRows(out.begin(group), out.sizes[group], row,
                       hn::And(unsettled, hn::Or(isOwn, mayWin)));
        }
    }
}

} // namespace lloydscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
