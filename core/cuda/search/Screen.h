#pragma once

#include "core/cuda/Iteration.h"

// The half-precision screen. Tensor cores score every pair of a row and a centroid, and the bound
// in ScreenBound.cuh proves most rows' labels from their two best scores. For the doubtful rest, a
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

/// The rows that the first pass leaves open.
struct Doubts {
    static constexpr int candidateLimit = 16;

    RowSet rows;
    float* limits = nullptr; ///< Per position: no centroid with a greater score is the nearest.
    std::uint32_t* candidateCounts = nullptr;
    std::int32_t* candidates = nullptr; ///< candidateLimit per position.
    /// Rows that the screen cannot help: out of its range, with too many candidates, or beyond the
    /// capacity of `rows`. They go to assignTiled.
    RowSet leftovers;
};

/// Everything that the screen's kernels take.
struct Screen {
    Iteration iteration;
    HalfRows rows;
    HalfCentroids centroids;
    /// Those that the first pass scores: all, or only the movers of Pruning.h.
    HalfCentroids rivals;
    Doubts doubts;

    LLOYDSCOPE_HOST_DEVICE bool meetsOnlyMovers() const { return rivals.members.list != nullptr; }
};

void convertRows(const Gpu& gpu, const Matrix& matrix, const HalfRows& rows, RowSet range);
/// Does nothing if `halted` is given and set.
void convertCentroids(const Gpu& gpu, const float* centroids, int columns, const DeviceFrame& frame,
                      const HalfCentroids& half, const std::uint32_t* halted);

/// The first pass on mma.sync: settles `rows` or adds them to the doubts.
void screenWithMma(const Gpu& gpu, const Screen& screen, RowSet rows);
void collectWithMma(const Gpu& gpu, const Screen& screen);

/// The first pass on wgmma, in two launches. `rankings` is scratch of rankingBytes per row.
void screenWithWgmma(const Gpu& gpu, const Screen& screen, RowSet rows, void* rankings);
void collectWithWgmma(const Gpu& gpu, const Screen& screen);
constexpr std::size_t rankingBytes = 12;
/// Whether this program holds wgmma code that the current GPU can run.
bool canRunWgmma();

/// Settles the doubtful rows among their collected candidates, or adds them to the leftovers.
void recheck(const Gpu& gpu, const Screen& screen);

} // namespace lloydscope::cuda
