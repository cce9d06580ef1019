// Vector types, and panels: rows transposed so that each has a lane of its own.
#if defined(LLOYDSCOPE_CPU_PANEL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LLOYDSCOPE_CPU_PANEL_INL
#undef LLOYDSCOPE_CPU_PANEL_INL
#else
#define LLOYDSCOPE_CPU_PANEL_INL
#endif

#include "core/cpu/Kernels.h"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lloydscope::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, mostLanes>;
using IntTag = hn::RebindToSigned<FloatTag>;
using DoubleTag = hn::Repartition<double, FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using Doubles = hn::Vec<DoubleTag>;

constexpr FloatTag floats;
constexpr IntTag ints;
constexpr DoubleTag doubles;
constexpr int lanes = int(hn::MaxLanes(floats));
constexpr float infinity = std::numeric_limits<float>::infinity();

/// A panel holds word 0 of this many rows, then word 1 of each, and so on.
constexpr int panelRows = 2 * lanes;

HWY_INLINE std::int32_t wordAt(const void* words, std::int64_t index) {
    std::int32_t word = 0;
    std::memcpy(&word, static_cast<const std::int32_t*>(words) + index, sizeof word);
    return word;
}

/// One word of each row.
template <class Tag>
HWY_INLINE hn::Vec<Tag> loadWords(Tag tag, const float* const* rows, int word) {
    if constexpr (hn::MaxLanes(Tag()) == 4) {
        const auto at = [&](int row) { return std::bit_cast<float>(wordAt(rows[row], word)); };
        return hn::Dup128VecFromValues(tag, at(0), at(1), at(2), at(3));
    } else {
        const hn::Half<Tag> half;
        return hn::Combine(tag, loadWords(half, rows + hn::MaxLanes(half), word),
                           loadWords(half, rows, word));
    }
}

/// Four words of every fourth row, one row to each 128-bit block.
template <class Tag>
HWY_INLINE hn::Vec<Tag> loadQuads(Tag tag, const float* const* rows, int word) {
    if constexpr (hn::MaxLanes(Tag()) == 4) {
        return hn::LoadU(tag, rows[0] + word);
    } else {
        const hn::Half<Tag> half;
        return hn::Combine(tag, loadQuads(half, rows + hn::MaxLanes(half), word),
                           loadQuads(half, rows, word));
    }
}

/// Fills a panel with `words` words from each of `panelRows` rows that start `stride` words apart,
/// passing each vector through `change`.
template <class Change>
HWY_INLINE void packPanel(const void* base, std::int64_t stride, const std::int32_t* rows,
                          int words, std::int32_t* HWY_RESTRICT panel, Change change) {
    for (int half = 0; half < panelRows; half += lanes) {
        const float* starts[lanes];
        for (int lane = 0; lane < lanes; ++lane)
            starts[lane] = static_cast<const float*>(base) + rows[half + lane] * stride;
        const auto at = [&](std::int64_t word) { return panel + word * panelRows + half; };
        const auto store = [&](int word, auto vector) HWY_ATTR {
            hn::Store(hn::BitCast(ints, change(hn::BitCast(floats, vector))), ints, at(word));
        };

        if (words < 4) {
            for (int word = 0; word < words; ++word)
                store(word, loadWords(floats, starts, word));
            continue;
        }
        for (int next = 0; next < words; next += 4) {
            // The last four overlap those before, so that nothing is read beyond a row.
            const int word = std::min(next, words - 4);
            const Floats a = loadQuads(floats, starts, word);
            const Floats b = loadQuads(floats, starts + 1, word);
            const Floats c = loadQuads(floats, starts + 2, word);
            const Floats d = loadQuads(floats, starts + 3, word);
            const Doubles abLow = hn::BitCast(doubles, hn::InterleaveLower(floats, a, b));
            const Doubles cdLow = hn::BitCast(doubles, hn::InterleaveLower(floats, c, d));
            const Doubles abHigh = hn::BitCast(doubles, hn::InterleaveUpper(floats, a, b));
            const Doubles cdHigh = hn::BitCast(doubles, hn::InterleaveUpper(floats, c, d));
            store(word, hn::InterleaveLower(doubles, abLow, cdLow));
            store(word + 1, hn::InterleaveUpper(doubles, abLow, cdLow));
            store(word + 2, hn::InterleaveLower(doubles, abHigh, cdHigh));
            store(word + 3, hn::InterleaveUpper(doubles, abHigh, cdHigh));
        }
    }
}

struct Unchanged {
    HWY_INLINE Floats operator()(Floats words) const { return words; }
};

/// Copies `count` > 0 entries and fills up `padded` with the last.
template <int size>
HWY_INLINE void padList(const std::int32_t* list, int count, std::int32_t (&padded)[size]) {
    if (count == size) {
        std::memcpy(padded, list, sizeof padded);
        return;
    }
    std::fill(std::copy_n(list, count, padded), padded + size, list[count - 1]);
}

/// Appends to a list those of the rows from `first` on that `mask` selects.
HWY_INLINE void appendRows(std::int32_t* list, int& size, int first, hn::Mask<FloatTag> mask) {
    size += int(
        hn::CompressStore(hn::Iota(ints, first), hn::RebindMask(ints, mask), ints, list + size));
}

} // namespace lloydscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
