#pragma once

#include "core/base/Memory.h"
#include "core/base/Monitor.h"
#include "core/kmeans/Options.h"
#include "core/matrix/Accelerator.h"

#include <climits>

// Each query's nearest rows. The matrices are in host memory, and their weights do not count.
// Queries have the rows' columns and pointType(). Without any, each row is a query, and is not its
// own neighbour. The functions throw Cancelled or Error.
namespace lloydscope {

struct Neighbours {
    static constexpr int most = 256;
    /// Rows are numbered in 32 bits, which halves the memory of a graph.
    static constexpr std::int64_t mostRows = INT_MAX - 1;
    /// Stands in a list for a row that has yet to be found.
    static constexpr std::int32_t none = INT_MAX;

    Neighbours() = default;
    /// With `none` at an infinite distance throughout.
    Neighbours(std::int64_t queries, int perQuery);

    int count = 1;
    /// `count` for each query: nearest first, and of equals the lowest.
    Buffer<std::int32_t> rows;
    /// The exactDistance of each, which is squared.
    Buffer<double> squares;

    std::int64_t queries() const { return std::ssize(rows) / count; }
    std::span<const std::int32_t> rowsOf(std::int64_t query) const {
        return std::span(rows).subspan(query * count, count);
    }
    std::span<const double> squaresOf(std::int64_t query) const {
        return std::span(squares).subspan(query * count, count);
    }
    /// Takes in a row that the query's list lacks, if it belongs there.
    void offer(std::int64_t query, std::int32_t row, double square);

    bool operator==(const Neighbours&) const = default;
};

/// Throws Error unless `count` neighbours can be found among so many rows.
void validateNeighbourCount(int count, std::int64_t rows, bool hasQueries);

/// The exact neighbours, with the same bits from every engine. Of `machine`, only the engine and
/// the threads count. A `gpu` is offered float32 rows and narrower ones.
Neighbours findNeighbours(const Matrix& rows, const Matrix* queries, int count,
                          const Options& machine, Monitor& monitor,
                          const Accelerator* gpu = nullptr);

/// Whether the neighbours that a graph is made of are the exact ones. It goes by the size alone.
constexpr bool hasExactGraph(std::int64_t rows, int columns) {
    return rows <= 16'384 || double(rows) * double(rows) * columns <= 0x1p39;
}

/// The neighbours that a graph is made of. Unless hasExactGraph(), they are the exact ones among
/// the rows of each query's nearest cells, which also is the same everywhere.
Neighbours findGraphNeighbours(const Matrix& rows, const Matrix* queries, int count,
                               Monitor& monitor, const Accelerator* gpu = nullptr);

} // namespace lloydscope
