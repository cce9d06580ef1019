#include "core/neighbours/Neighbours.h"

#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/kmeans/Engines.h"
#include "core/neighbours/CellSearch.h"
#include "core/neighbours/DeviceSearch.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lloydscope {
namespace {

/// A matrix in its pointType() and without weights, which is a copy only if it is narrow.
class Widened {
public:
    explicit Widened(const Matrix& matrix)
        : m_copy(matrix.isNarrow() ? HostMatrix(matrix, ElementType::Float32) : HostMatrix()),
          m_view(matrix.isNarrow() ? m_copy.view() : matrix) {
        m_view.weights = nullptr;
    }

    const Matrix& view() const { return m_view; }

private:
    HostMatrix m_copy;
    Matrix m_view;
};

/// Just what the definition says.
Neighbours measureAllPairs(const Matrix& rows, const Matrix* queries, int count, Workers& workers,
                           Monitor& monitor) {
    const Matrix& asked = queries != nullptr ? *queries : rows;
    for (const Matrix* matrix : {&rows, &asked}) // This refuses NaN and Inf.
        static_cast<void>(SumLayout(makeReferenceEngine(*matrix)->survey(monitor)));
    Neighbours found(asked.rows, count);
    workers.forEach(
        {asked.rows, double(asked.rows) * double(rows.size()), &monitor, Phase::Searching},
        [&](std::int64_t query, const Worker& worker) {
            for (std::int32_t row = 0; row < rows.rows; ++row) {
                worker.throwIfCancelled();
                if (queries != nullptr || row != query)
                    found.offer(query, row, exactDistance(asked, query, rows, row));
            }
        });
    return found;
}

enum class Method { AllPairs, AllCells, NearCells };

/// Roughly what one core takes for a search, or 0 where a GPU is unlikely to be quicker. The GPU's
/// exact search meets all pairs, while on few columns the host's passes over nearly all.
double hostSeconds(Method method, const Matrix& rows, std::int64_t queries) {
    if (method == Method::NearCells)
        return double(queries) * (1e-5 + 2e-7 * rows.columns);
    const bool prunesWell = rows.columns < (rows.rows > 2'000'000 ? 16 : 6);
    return prunesWell ? 0 : 2e-11 * double(queries) * double(rows.size());
}

Neighbours searchWith(Method method, const Matrix& rows, const Matrix* queries, int count,
                      int threads, const Accelerator* gpu, Monitor& monitor) {
    validateNeighbourCount(count, rows.rows, queries != nullptr);
    if (queries != nullptr && queries->rows > Neighbours::mostRows) {
        throw Error(formatText("At most {} queries are searched at a time. Split them up.",
                               formatCount(Neighbours::mostRows)));
    }
    if (queries != nullptr && queries->columns != rows.columns) {
        throw Error(formatText("The queries have {}, and the rows {}.",
                               formatCount(queries->columns, "column"), formatCount(rows.columns)));
    }
    monitor.report(Phase::Searching, 0);
    Workers workers(threads);
    const Widened points(rows);
    const Widened asked(queries != nullptr ? *queries : Matrix());
    const Matrix* given = queries != nullptr ? &asked.view() : nullptr;
    if (method == Method::AllPairs)
        return measureAllPairs(points.view(), given, count, workers, monitor);

    const bool isExact = method == Method::AllCells;
    const auto onHost = [&] {
        return (isExact ? searchAllCells : searchNearCells)(points.view(), given, count, workers,
                                                            monitor);
    };
    const std::int64_t queryCount = queries != nullptr ? queries->rows : rows.rows;
    if (gpu == nullptr || rows.type == ElementType::Float64 || queryCount == 0 ||
        !gpu->takes(hostSeconds(method, rows, queryCount)))
        return onHost();
    try {
        return (isExact ? searchAllOnGpu : searchNearOnGpu)(*gpu, points.view(), given, count,
                                                            workers, monitor);
    } catch (const GpuFull&) {
        return onHost();
    }
}

} // namespace

Neighbours::Neighbours(std::int64_t queries, int perQuery) : count(perQuery) {
    requireMemory(double(queries) * count * (sizeof(std::int32_t) + sizeof(double)),
                  formatText("Keeping {} for each of {}", formatCount(count, "neighbour"),
                             formatCount(queries, "row")));
    rows.resize(queries * count);
    squares.resize(queries * count);
    Workers(0).forEachRange(queries * count, 1 << 19, [&](std::int64_t first, std::int64_t end) {
        std::fill_n(&rows[first], end - first, none);
        std::fill_n(&squares[first], end - first, std::numeric_limits<double>::infinity());
    });
}

void Neighbours::offer(std::int64_t query, std::int32_t row, double square) {
    std::int32_t* ownRows = &rows[query * count];
    double* ownSquares = &squares[query * count];
    const auto precedes = [&](int place) {
        return square < ownSquares[place] || (square == ownSquares[place] && row < ownRows[place]);
    };
    int place = count - 1;
    if (!precedes(place))
        return;
    for (; place > 0 && precedes(place - 1); --place) {
        ownRows[place] = ownRows[place - 1];
        ownSquares[place] = ownSquares[place - 1];
    }
    ownRows[place] = row;
    ownSquares[place] = square;
}

void validateNeighbourCount(int count, std::int64_t rows, bool hasQueries) {
    if (count < 1 || count > Neighbours::most) {
        throw Error(formatText("The number of neighbours ⟦option neighbours⟧ must be from 1 to {}.",
                               Neighbours::most));
    }
    if (rows > Neighbours::mostRows) {
        throw Error(formatText("Neighbours are found among at most {}. Choose some of the {} "
                               "⟦option where⟧.",
                               formatCount(Neighbours::mostRows, "row"), formatCount(rows)));
    }
    if (const std::int64_t others = hasQueries ? rows : rows - 1; count > others) {
        throw Error(formatText(
            "With {}, a row has at most {}. Ask for fewer ⟦option neighbours⟧, or use more rows.",
            formatCount(rows, "row"), formatCount(others, "neighbour")));
    }
}

Neighbours findNeighbours(const Matrix& rows, const Matrix* queries, int count,
                          const Options& machine, Monitor& monitor, const Accelerator* gpu) {
    return searchWith(machine.engine == EngineKind::Reference ? Method::AllPairs : Method::AllCells,
                      rows, queries, count, machine.threads, gpu, monitor);
}

Neighbours findGraphNeighbours(const Matrix& rows, const Matrix* queries, int count,
                               Monitor& monitor, const Accelerator* gpu) {
    return searchWith(hasExactGraph(rows.rows, rows.columns) ? Method::AllCells : Method::NearCells,
                      rows, queries, count, 0, gpu, monitor);
}

} // namespace lloydscope
