#include "core/cpu/search/PairScreen.h"

#include "core/base/Text.h"
#include "core/kmeans/Distance.h"
#include "core/kmeans/ScreenFrame.h"

namespace lloydscope::cpu {

void measurePairs(const Matrix& rows, RowList list, const Matrix& points, const std::int32_t* which,
                  double* out) {
    if (rows.type == ElementType::Float32) {
        bestKernels().exactDistances(rows, list, points.row<float>(0), which, out);
        return;
    }
    for (std::size_t index = 0; index < list.size(); ++index)
        out[index] = exactDistance(rows, list[index], points, which != nullptr ? which[index] : 0);
}

PairScreen::Pairs::Pairs(int columns)
    : queries(mostQueries * mostPoints + mostLanes),
      points(queries.size()),
      panel(std::int64_t(2) * mostLanes * columns) {}

PairScreen::PairScreen(const Matrix& queries, const Matrix& rows,
                       std::span<const std::int32_t> order, const Survey& survey, Workers& workers,
                       Monitor& monitor) {
    if (rows.type == ElementType::Float64)
        return;
    m_screens = std::make_unique<Screens>(DirectScreen(queries, survey));
    if (IntegerScreen::suits(queries)) {
        RowBlocks blocks(queries, workers);
        ScreenFrame frame = fitScreenFrame(queries.copyRows(screenSampleRows(queries.rows)));
        m_screens->integer = IntegerScreen::make(blocks, m_kernels, std::move(frame.centre),
                                                 m_screens->direct.scale(), monitor);
    }
    const auto setPoints = [&](auto& screen, int bytes) {
        requireMemory(double(order.size()) * rows.columns * bytes,
                      "Searching " + formatCount(rows.rows, "row"));
        screen.resizePoints(int(order.size()));
        workers.forEachRange(std::ssize(order), 1 + 200'000 / rows.columns,
                             [&](std::int64_t first, std::int64_t end) {
                                 monitor.throwIfCancelled();
                                 for (; first < end; ++first)
                                     screen.setPoint(int(first), rows.row<float>(order[first]));
                             });
    };
    if (m_screens->integer) {
        setPoints(*m_screens->integer, sizeof(std::int16_t));
        m_view = m_screens->integer->view();
    } else {
        setPoints(m_screens->direct, sizeof(float));
        m_view = m_screens->direct.view(queries);
    }
}

int PairScreen::list(RowList queries, const double* querySquares, int begin,
                     std::span<const double> pointSquares, Pairs& pairs) const {
    if (!m_screens) {
        int size = 0;
        for (const std::int32_t query : queries) {
            for (int point = begin; point < begin + std::ssize(pointSquares); ++point, ++size) {
                pairs.queries[size] = query;
                pairs.points[size] = point;
            }
        }
        return size;
    }
    const auto reachOf = [&](double square) { return m_screens->direct.upperBound(square); };
    std::array<float, mostQueries> queryReaches{};
    std::array<float, mostPoints> pointReaches{};
    std::transform(querySquares, querySquares + queries.size(), queryReaches.begin(), reachOf);
    std::ranges::transform(pointSquares, pointReaches.begin(), reachOf);
    return m_kernels.listPairs(m_view, queries, queryReaches.data(), begin,
                               std::span(pointReaches).first(pointSquares.size()),
                               pairs.panel.data(), {pairs.queries.data(), pairs.points.data()});
}

} // namespace lloydscope::cpu
