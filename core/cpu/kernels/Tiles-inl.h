// The keys of IntegerMetric on AMX, which multiplies tiles of bytes. An int16 is 256 times a signed
// byte plus an unsigned one, so four products of bytes give the very same key.
#if defined(LLOYDSCOPE_CPU_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LLOYDSCOPE_CPU_TILES_INL
#undef LLOYDSCOPE_CPU_TILES_INL
#else
#define LLOYDSCOPE_CPU_TILES_INL
#endif

#include "core/cpu/kernels/Metrics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lloydscope::cpu::HWY_NAMESPACE {

/// A tile has `lanes` lines of `lanes` words. Two vectors of words fill a line of each of two.
constexpr int stepWords = 2 * lanes;

inline bool fillsTiles(const ScreenView& screen) {
    return screen.integer && screen.words >= 24 && screen.words <= mostTileWords;
}

/// Gives the calling thread its tiles while it lives.
class TileSession {
public:
    TileSession() {
        struct alignas(64) {
            std::uint8_t palette[16] = {1};
            std::uint16_t bytes[16] = {};
            std::uint8_t lines[16] = {};
        } shapes;
        std::fill_n(shapes.bytes, 8, 4 * lanes);
        std::fill_n(shapes.lines, 8, lanes);
        asm volatile("ldtilecfg %0" ::"m"(shapes));
    }
    TileSession(const TileSession&) = delete;
    TileSession& operator=(const TileSession&) = delete;
    ~TileSession() { asm volatile("tilerelease"); }
};

template <int Tile>
HWY_INLINE void loadTile(const std::int32_t* first, std::int64_t strideWords) {
    asm volatile("tileloadd (%0,%1,4), %%tmm%c2" ::"r"(first), "r"(strideWords), "i"(Tile)
                 : "memory");
}

template <int Tile>
HWY_INLINE void storeTile(std::int32_t* first) {
    asm volatile("tilestored %%tmm%c2, (%0,%1,4)" ::"r"(first), "r"(std::int64_t(lanes)), "i"(Tile)
                 : "memory");
}

/// Replaces two vectors of int16 with their low bytes and their high bytes.
HWY_INLINE void splitBytes(Ints first, Ints second, std::int32_t* low, std::int32_t* high) {
    const Ints even = hn::Set(ints, 0x00ff00ff);
    hn::Store(hn::BitwiseIfThenElse(even, first, hn::ShiftLeft<8>(second)), ints, low);
    hn::Store(hn::BitwiseIfThenElse(even, hn::ShiftRight<8>(first), second), ints, high);
}

/// In each step of its panels, the low bytes come before the high ones.
struct TileMetric : IntegerMetric {
    static constexpr int chunk = tiledChunkRows;

    static HWY_INLINE int panelWords(const ScreenView& screen) {
        return (screen.words + stepWords - 1) / stepWords * stepWords;
    }

    static HWY_INLINE void pack(const ScreenView& screen, const std::int32_t* rows,
                                std::int32_t* panel, std::int32_t* rowTerms) {
        IntegerMetric::pack(screen, rows, panel, rowTerms);
        constexpr std::int64_t digitWords = std::int64_t(lanes) * panelRows;
        std::int32_t* const end = panel + std::int64_t(panelWords(screen)) * panelRows;
        std::fill(panel + std::int64_t(screen.words) * panelRows, end, 0);
        for (; panel < end; panel += 2 * digitWords) {
            for (std::int32_t* low = panel; low < panel + digitWords; low += lanes) {
                splitBytes(hn::Load(ints, low), hn::Load(ints, low + digitWords), low,
                           low + digitWords);
            }
        }
    }
};

/// Up to `lanes` points, split into bytes, and their products with the rows of a chunk.
class PointTile {
public:
    HWY_INLINE PointTile(const ScreenView& screen, int first, int count)
        : m_steps(TileMetric::panelWords(screen) / stepWords) {
        for (int point = 0; point < lanes; ++point) {
            const std::int32_t* words =
                static_cast<const std::int32_t*>(screen.points) +
                std::int64_t(first + std::min(point, count - 1)) * screen.words;
            const auto load = [&](int word) HWY_ATTR {
                return word + lanes <= screen.words
                           ? hn::LoadU(ints, words + word)
                           : hn::LoadN(ints, words + std::min(word, screen.words),
                                       std::max(0, screen.words - word));
            };
            for (int step = 0; step < m_steps; ++step) {
                splitBytes(load(step * stepWords), load(step * stepWords + lanes),
                           m_bytes[step][0][point], m_bytes[step][1][point]);
            }
        }
    }

    /// Multiplies the points with one vector of a panel's rows, the chunk's `strip`-th. The
    /// products of the last two strips are kept.
    HWY_INLINE void multiply(const std::int32_t* rows, int strip) {
        asm volatile("tilezero %tmm0; tilezero %tmm1; tilezero %tmm2");
        constexpr std::int64_t digitWords = std::int64_t(lanes) * panelRows;
        // Tile registers are not renamed, so each is loaded as long after its last use as can be.
        for (int step = 0; step < m_steps; ++step, rows += 2 * digitWords) {
            loadTile<4>(m_bytes[step][0][0], lanes);
            loadTile<6>(rows, panelRows);
            asm volatile("tdpbuud %tmm6, %tmm4, %tmm0");
            loadTile<7>(rows + digitWords, panelRows);
            asm volatile("tdpbusd %tmm7, %tmm4, %tmm1");
            loadTile<5>(m_bytes[step][1][0], lanes);
            asm volatile("tdpbsud %tmm6, %tmm5, %tmm1");
            asm volatile("tdpbssd %tmm7, %tmm5, %tmm2");
        }
        storeTile<0>(m_products[strip % 2][0][0]);
        storeTile<1>(m_products[strip % 2][1][0]);
        storeTile<2>(m_products[strip % 2][2][0]);
    }

    /// The dot products of a strip's rows with one point.
    HWY_INLINE Ints products(int strip, int point) const {
        const auto part = [&](int digits) HWY_ATTR {
            return hn::Load(ints, m_products[strip % 2][digits][point]);
        };
        return hn::Add(part(0), hn::ShiftLeft<8>(hn::Add(part(1), hn::ShiftLeft<8>(part(2)))));
    }

private:
    int m_steps;
    HWY_ALIGN std::int32_t m_bytes[mostTileWords / stepWords][2][lanes][lanes];
    HWY_ALIGN std::int32_t m_products[2][3][lanes][lanes];
};

} // namespace lloydscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
