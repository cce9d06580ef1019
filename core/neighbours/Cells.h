#pragma once

#include "core/base/Parallel.h"
#include "core/kmeans/Engine.h"
#include "core/matrix/Accelerator.h"

#include <cmath>
#include <numeric>

// A coarse k-means that sorts rows into cells, for a search to go by. The matrices are float32 or
// float64. The functions throw Cancelled or Error.
namespace lloydscope {

/// Smaller cells would not fill the screen's panels, and more would cost more than their rows.
int cellCount(std::int64_t rows);

/// How many cells an approximate search takes for a query.
constexpr int nearCells = 12;

/// Up to `cells` distinct ones, from a balanced run on a sample, and so the same everywhere. With a
/// `gpu`, it may throw GpuFull.
HostMatrix cellCentroids(const Matrix& rows, int cells, Workers& workers, Monitor& monitor,
                         const Accelerator* gpu = nullptr);

/// Each row's nearest centroid, exactly.
std::vector<std::int32_t> nearestCells(const Matrix& rows, const Matrix& centroids,
                                       Workers& workers, Monitor& monitor);

/// Of both matrices. Throws Error for NaN and Inf.
Survey surveyOf(const Matrix& rows, const Matrix* queries, Workers& workers, Monitor& monitor);

// Which cells can hold a neighbour. Let q be a query, r the distance to the farthest row in its
// list, h any centroid, and x a row within r of q whose nearest centroid is c. Then
//
//   |h - c|    <=  2 |x - h|  <=  2 (|q - h| + r),
//   |q - c|    <=  |x - c| + r, and
//   |q - c|^2  <=  |q - h|^2 + 2 r |h - c|, as x lies on c's side of their bisector.
//
// exactDistance, which gives these lengths and has chosen c, is off by a factor below 1 + 2^-26.
// The slack pays for that. In the last line the choice of c costs up to 2^-25 (|q - h| + r)^2.
constexpr double cellSlack = 0x1p-20;

/// The last two of these, with squares for all but the `gap` |h - c| and the `radius` of c's cell.
inline bool mayHoldNeighbour(double toCell, double toHome, double worst, double gap,
                             double radius) {
    const double reach = std::sqrt(worst);
    const double ball = radius + reach;
    const double bisector = toHome + 2 * reach * gap + cellSlack * worst;
    return std::isinf(worst) || toCell <= (1 + cellSlack) * std::min(ball * ball, bisector);
}

/// Rows or queries in the order of their cells, and ascending within each.
struct ByCell {
    /// One cell with all of these, in their own order.
    explicit ByCell(std::span<const std::int32_t> all = {})
        : starts{0, int(all.size())}, members(all.begin(), all.end()) {}

    /// `cellOf` gives a cell, or -1 to leave one out.
    ByCell(std::int64_t count, std::int64_t cells, const auto& cellOf) : starts(cells + 1) {
        for (std::int64_t member = 0; member < count; ++member) {
            if (const int cell = cellOf(member); cell >= 0)
                ++starts[cell + 1];
        }
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        members.resize(starts.back());
        std::vector<int> next = starts;
        for (std::int32_t member = 0; member < count; ++member) {
            if (const int cell = cellOf(member); cell >= 0)
                members[next[cell]++] = member;
        }
    }

    int cells() const { return int(starts.size()) - 1; }
    std::span<const std::int32_t> of(int cell) const {
        return std::span(members).subspan(starts[cell], starts[cell + 1] - starts[cell]);
    }

    std::vector<int> starts;
    std::vector<std::int32_t> members;
};

std::size_t hashOfRow(const Matrix& rows, std::int64_t row);

/// The rows by their `labels`. Of equal rows it lists only the first `copies`.
ByCell withoutSurplus(const Matrix& rows, std::vector<std::int32_t> labels, std::int64_t cells,
                      int copies, Workers& workers, Monitor& monitor);

} // namespace lloydscope
