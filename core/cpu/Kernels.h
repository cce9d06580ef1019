#pragma once

#include "core/base/Parallel.h"
#include "core/kmeans/ClusterSums.h"
#include "core/kmeans/MiniBatches.h"
#include "core/matrix/Matrix.h"

#include <algorithm>

// The vector code, behind plain types. A "point" is a centroid or a candidate seed.
namespace lloydscope::cpu {

/// The most 32-bit lanes that a vector has.
constexpr int mostLanes = 16;
/// How many rows a kernel transposes at a time.
constexpr int chunkRows = 64;
/// The same with AMX, which would otherwise wait for the points, and the longest row that it takes.
constexpr int tiledChunkRows = 256;
constexpr int mostTileWords = 1024;

/// The words that a kernel's `panels` argument has room for.
constexpr std::int64_t panelRoom(int columns) {
    const int tiledWords = columns <= 2 * mostTileWords ? (columns + 63) / 64 * 32 : 0;
    return std::max<std::int64_t>(std::int64_t(chunkRows) * columns,
                                  std::int64_t(tiledChunkRows) * tiledWords);
}

/// The most float32 additions that a square of the direct screen passes through. Longer rows are
/// summed in stretches, which are added up in float64, so that the error does not grow with them.
constexpr int stretchLength = 256;
/// The length within which the integer screen's rows lie, in its own units.
constexpr float integerRowRadius = 32000;

/// Turns a screen's computed distance d into bounds on the real one: it is at least
/// `d * below - offset` and at most `d * above + offset`, even when these are rounded to float32.
struct Margin {
    float below = 0;
    float above = 0;
    float offset = 0;
};

/// The operands of a screen, as rows of 32-bit words: one float each, or two int16.
struct ScreenView {
    bool integer = false;
    int words = 0;
    const void* rows = nullptr;
    const void* points = nullptr;
    Margin margin;

    /// Direct screen: what a row's values are multiplied by. The points' already are.
    float scale = 1;
    /// Integer screen: half of each point's squared length, rounded down.
    const std::int32_t* halfSquares = nullptr;
    /// Integer screen: nonzero for each point that yields lower bounds only. Null if none does.
    const std::uint8_t* clipped = nullptr;

    /// The same with `first` as row 0.
    ScreenView from(std::int64_t first) const {
        ScreenView view = *this;
        view.rows = static_cast<const std::int32_t*>(rows) + first * words;
        return view;
    }
};

/// K centroids in an order where each run of `size` is a group. A slot is a place in that order.
struct Grouping {
    int k = 0;
    int size = 1;

    int count() const { return (k - 1) / size + 1; }
    int begin(int group) const {
        return int(std::min<std::int64_t>(k, std::int64_t(group) * size));
    }
    int end(int group) const { return begin(group + 1); }
};

/// What is known about a block's rows. Distances are real ones, not squared, times the direct
/// screen's scale. A row is settled when all its lower bounds exceed its upper bound.
struct BlockBounds {
    int rows = 0;
    int stride = 0;
    Grouping groups;
    std::int32_t* slots = nullptr; ///< Each row's own centroid.
    float* upper = nullptr;        ///< At least the distance to that centroid.
    float* lower = nullptr;        ///< Per group: at most the distance to any other in the group.
    /// While groups are scanned one by one: the lower bound that is due to the own group.
    float* runnerUp = nullptr;

    float* lowerOf(int group) const { return lower + std::int64_t(group) * stride; }
};

/// Upper bounds on how far the centroids of a group have moved since the last iteration.
struct GroupDrift {
    float largest = 0;
    float second = 0;
    std::int32_t slotOfLargest = -1;
};

/// Several ascending lists of a block's rows, `stride` entries apart.
struct RowLists {
    std::int32_t* rows = nullptr;
    int* sizes = nullptr;
    int stride = 0;

    std::int32_t* begin(int list) const { return rows + std::int64_t(list) * stride; }
    std::span<const std::int32_t> operator[](int list) const {
        return {begin(list), std::size_t(sizes[list])};
    }
};

using RowList = std::span<const std::int32_t>;

constexpr int mostPairedPoints = 256;

/// Pairs of a row and a point. Both arrays have room for all that may come, and mostLanes more.
struct PairList {
    std::int32_t* rows = nullptr;
    std::int32_t* points = nullptr;
};

/// The kernels for one instruction set. Any thread may call them. Their matrices are float32.
struct Kernels {
    const char* target;
    /// A scan takes as long for one row as for this many.
    int panelRows;
    /// It takes this many points at a time.
    int tilePoints;

    /// Adds rows to a survey.
    void (*survey)(const Matrix& rows, Survey& survey);
    /// Takes a row out of one cluster's limbs and adds it to another's, as ClusterSums::add does.
    /// Either may be null. `inverseUnits` has 2^-unitExponent for each column.
    void (*moveRow)(const float* row, const SumLayout& layout, const double* inverseUnits,
                    std::int64_t* from, std::int64_t* to);

    /// Stores `(value - centre) * factor` as int16, each row padded to whole words. A row longer
    /// than integerRowRadius becomes (-32768, 0, ...). Returns the largest squared length of what
    /// rounding took from another row.
    float (*quantise)(const Matrix& rows, const float* centre, float factor, std::int16_t* out);

    /// Widens the bounds by how far each slot's centroid, and each group, has moved.
    void (*loosen)(const BlockBounds& bounds, const float* drifts, const GroupDrift* groupDrifts);
    /// Lists the rows that are not settled, and returns their number.
    int (*listUnsettled)(const BlockBounds& bounds, std::int32_t* out);
    /// Lists for each group the unsettled rows that it may win or that belong to it.
    void (*listByGroup)(const BlockBounds& bounds, const RowLists& out);

    /// Gives rows the centroid that the screen finds nearest, and new bounds.
    void (*scanAll)(const ScreenView& screen, const BlockBounds& bounds, RowList rows,
                    std::int32_t* panels, const Worker& worker);
    /// Bounds the rows' distance to all of one group. Where the group's nearest centroid has an
    /// upper bound no greater than the row's, sets `slots`, `upper` and `runnerUp`.
    void (*scanGroup)(const ScreenView& screen, const BlockBounds& bounds, RowList rows, int group,
                      std::int32_t* panels, const Worker& worker);
    /// Lists for each point those of the first `rows` rows that it may be within `reaches` of.
    void (*listWithinReach)(const ScreenView& screen, int rows, int points, const float* reaches,
                            std::int32_t* panels, const RowLists& out);
    /// Lists the pairs of a listed row and a point from `begin` on that may lie within the reach of
    /// either, and returns their number. There are at most mostPairedPoints points.
    int (*listPairs)(const ScreenView& screen, RowList rows, const float* rowReaches, int begin,
                     std::span<const float> pointReaches, std::int32_t* panel, const PairList& out);

    /// A RowRanker.
    void (*rankRows)(const std::int16_t* rows, const SketchPoints& points, std::span<RowRank> ranks,
                     const Worker& worker);

    /// The direct screen's squared distances from one row to `count` points from `first` on.
    /// Returns the least.
    float (*directSquares)(const ScreenView& screen, int row, int first, int count, float* out);
    /// exactDistance from each listed row to its point: `which[i]`, or the first if that is null.
    /// Both matrices may also be float64.
    void (*exactDistances)(const Matrix& block, RowList rows, const Matrix& points,
                           const std::int32_t* which, double* out);
};

/// Whether the processor has AMX for bytes, and Linux lets this process use it.
bool mayUseAmx();

/// The kernels for the best instruction set that this processor has.
const Kernels& bestKernels();
/// The instruction sets that there are kernels for, as Highway's target bits.
std::int64_t compiledTargets();

} // namespace lloydscope::cpu
