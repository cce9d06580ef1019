#pragma once

#include "core/cuda/search/Query.h"

#include <algorithm>

// The half-precision screen. Tensor cores score every pair of a row and a centroid, and the bound
// in ScreenBound.cuh proves most rows' labels from their two best scores. For the ambiguous rest, a
// second pass collects the centroids within reach, and exactDistance decides among those.

namespace lloydscope::cuda {

/// Past this width the bound's proof does not hold.
constexpr int screenColumnLimit = 65536;

/// Centroids are padded to whole tiles of the widest kernel.
constexpr int screenCentroidPadding = 256;

/// The frame of ScreenFrame. `centre` is padded with zeros to a multiple of 64.
struct DeviceFrame {
    const float* centre = nullptr;
    float scale = 1;
};

struct RowNorms {
    float squared;  ///< The squared length of the half-precision row.
    float residual; ///< At least its distance from the true row in the frame.
};

/// The matrix in the frame and in half precision.
struct HalfRows {
    DeviceFrame frame;
    int stride = 0; ///< Columns, padded with zeros to a multiple of 8.
    std::uint16_t* values = nullptr;
    RowNorms* norms = nullptr;

    LLOYDSCOPE_HOST_DEVICE const std::uint16_t* row(std::int64_t index) const {
        return values + index * stride;
    }

    /// The same memory as the place of the rows from `first` on. No earlier row may be accessed.
    HalfRows startingAt(std::int64_t first) const {
        return {frame, stride, values - first * stride, norms - first};
    }
};

/// The negated centroids in the frame and in half precision, so that a dot product plus the bias,
/// half the squared length, is the score. They are stored slice by slice of columns, in the order
/// in which a kernel loads them.
struct HalfCentroids {
    enum class Layout {
        Mma,  ///< Slices of 32 columns.
        Wgmma ///< Slices of 64 columns, in the 128-byte swizzle of shared memory.
    };

    Layout layout = Layout::Mma;
    int paddedK = 0;
    int paddedColumns = 0; ///< A multiple of 64.
    std::uint16_t* values = nullptr;
    float* biases = nullptr;        ///< Infinite for padding.
    CentroidNorms* norms = nullptr; ///< Starts at 0.
    /// The centroid in each place. Without a list, that is all of them in order.
    RowSet members;
    /// Optional: set for each place whose centroid equals one of a lower index. It loses every tie,
    /// so it is left out like padding.
    const std::uint8_t* twins = nullptr;

    /// How many places a kernel must score; at least one, if only of padding.
    LLOYDSCOPE_HOST_DEVICE int places() const {
        return members.size() > 0 ? int(members.size()) : 1;
    }

    /// Where a centroid's eight values from column 8 x `octet` on lie.
    LLOYDSCOPE_HOST_DEVICE std::uint16_t* at(std::int64_t cluster, int octet) const {
        if (layout == Layout::Mma)
            return values + ((std::int64_t(octet / 4) * paddedK + cluster) * 4 + octet % 4) * 8;
        return values +
               ((std::int64_t(octet / 8) * paddedK + cluster) * 8 + (octet ^ cluster) % 8) * 8;
    }
};

/// How a row's candidates are noted: with a bit for each place or, where that would take too
/// much memory, for each 2^shift of them.
struct CandidateMask {
    int words = 0;
    int shift = 0;

    static CandidateMask of(int k, int columns) {
        const int mostBits = std::clamp(32 * columns, 512, 4096);
        int shift = 0;
        while ((k - 1) >> shift >= mostBits)
            ++shift;
        return {((k - 1) >> shift) / 32 + 1, shift};
    }
};

/// The rows that the first pass leaves open.
struct AmbiguousRows {
    RowSet rows;
    float* limits = nullptr; ///< Per position: no centroid with a greater score is the nearest.
    CandidateMask mask;
    /// A mask per position, all zero between searches. A stray bit would only cost time.
    std::uint32_t* candidates = nullptr;
    /// Rows that the screen cannot help: out of its range, with most centroids as candidates, or
    /// beyond the capacity of `rows`. They go to assignTiled.
    RowSet leftovers;

    LLOYDSCOPE_HOST_DEVICE std::uint32_t* candidatesOf(std::uint32_t position) const {
        return candidates + std::size_t(position) * mask.words;
    }
};

/// A range of places.
struct Window {
    int first;
    int end;
};

/// So many consecutive rows of a list share a Window.
constexpr int windowRows = 128;

/// Which centroids the rows meet, where both are sorted along an axis: see AxisOrder. Heights are
/// in the frame. All null where rows meet every centroid.
struct AxisWindows {
    const float* rowHeights = nullptr;
    /// Per row: when it was last screened, its nearest centroid's height differed by no more.
    float* reaches = nullptr;
    const float* centroidHeights = nullptr; ///< By place, so ascending.
    const Window* ofTiles = nullptr;
};

/// Everything that the screen's kernels take.
struct Screen {
    Query query;
    HalfRows rows;
    HalfCentroids centroids;
    /// Those that the first pass scores: all, or only the Movers.
    HalfCentroids rivals;
    AmbiguousRows ambiguous;
    AxisWindows windows;

    bool meetsOnlyMovers() const { return rivals.members.listSize != nullptr; }
};

void convertRows(const Gpu& gpu, const Matrix& matrix, const HalfRows& rows, RowSet range);
/// Does nothing if `halted` is given and set.
void convertCentroids(const Gpu& gpu, const float* centroids, int columns, const DeviceFrame& frame,
                      const HalfCentroids& half, const std::uint32_t* halted);

/// The first pass on mma.sync: settles `rows` or adds them to the ambiguous rows.
void screenWithMma(const Gpu& gpu, const Screen& screen, RowSet rows);
void collectWithMma(const Gpu& gpu, const Screen& screen);

/// The first pass on wgmma, in two launches. `rankings` is scratch of rankingBytes per row.
void screenWithWgmma(const Gpu& gpu, const Screen& screen, RowSet rows, void* rankings);
void collectWithWgmma(const Gpu& gpu, const Screen& screen);
constexpr std::size_t rankingBytes = 12;

/// Only store each row's Ranking among the rivals. Of the query they need the record, K and the
/// columns.
void rankWithMma(const Gpu& gpu, const Screen& screen, RowSet rows, void* rankings);
void rankWithWgmma(const Gpu& gpu, const Screen& screen, RowSet rows, void* rankings);

/// Whether this program holds wgmma code that the current GPU can run.
bool canRunWgmma();

/// Settles the ambiguous rows among their collected candidates, or adds them to the leftovers.
void recheck(const Gpu& gpu, const Screen& screen);

/// Owns the memory of HalfCentroids.
class HalfCentroidStore {
public:
    explicit HalfCentroidStore(Gpu& gpu) : m_values(gpu), m_biases(gpu) {}

    /// The caller sets `norms`.
    HalfCentroids reserve(HalfCentroids::Layout layout, int k, int padding, int columns) {
        HalfCentroids half;
        half.layout = layout;
        half.paddedK = int(roundUp(k, padding));
        half.paddedColumns = int(roundUp(columns, 64));
        half.members.capacity = k;
        half.values = m_values.resize(std::size_t(half.paddedK) * half.paddedColumns);
        half.biases = m_biases.resize(half.paddedK);
        return half;
    }

    void release() {
        m_values.release();
        m_biases.release();
    }

private:
    DeviceArray<std::uint16_t> m_values;
    DeviceArray<float> m_biases;
};

} // namespace lloydscope::cuda
