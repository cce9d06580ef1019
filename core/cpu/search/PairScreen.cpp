#include "core/cpu/search/PairScreen.h"

#include "core/base/Text.h"
#include "core/kmeans/ScreenFrame.h"

namespace lloydscope::cpu {

PairScreen::Pairs::Pairs(int columns)
    : queries(mostQueries * mostPoints + mostLanes),
      points(queries.size()),
      panel(std::int64_t(2) * mostLanes * columns) {}

PairScreen::PairScreen(const Matrix& queries, const Matrix& rows,
                       std::span<const std::int32_t> order, const Survey& survey, Workers& workers,
                       Monitor& monitor)
    : m_screens{DirectScreen(queries, survey)} {
    if (IntegerScreen::suits(queries)) {
        RowBlocks blocks(queries, workers);
        ScreenFrame frame = fitScreenFrame(queries.copyRows(screenSampleRows(queries.rows)));
        m_screens.integer = IntegerScreen::make(blocks, m_kernels, std::move(frame.centre),
                                                m_screens.direct, monitor);
    }
    const auto setPoints = [&](auto& screen, int bytes) {
        requireMemory(double(order.size()) * rows.columns * bytes,
                      "Searching " + formatCount(rows.rows, "row"));
        screen.resizePoints(int(order.size()));
        workers.forEachRange(std::ssize(order), 1 + 200'000 / rows.columns,
                             [&](std::int64_t first, std::int64_t end) {
                                 monitor.throwIfCancelled();
                                 RowReader<float> points(rows);
                                 for (; first < end; ++first)
                                     screen.setPoint(int(first), points[order[first]]);
                             });
    };
    if (m_screens.integer) {
        setPoints(*m_screens.integer, sizeof(std::int16_t));
        m_view = m_screens.integer->view();
    } else {
        setPoints(m_screens.direct, sizeof(float));
        if (queries.type == ElementType::Float64)
            m_rounded = HostMatrix(queries, ElementType::Float32);
        m_view = m_screens.direct.view(m_rounded.empty() ? queries : m_rounded.view());
    }
}

int PairScreen::list(RowList queries, const double* querySquares, int begin,
                     std::span<const double> pointSquares, Pairs& pairs) const {
    const auto reachOf = [&](double square) { return m_screens.direct.upperBound(square); };
    std::array<float, mostQueries> queryReaches{};
    std::array<float, mostPoints> pointReaches{};
    std::transform(querySquares, querySquares + queries.size(), queryReaches.begin(), reachOf);
    std::ranges::transform(pointSquares, pointReaches.begin(), reachOf);
    return m_kernels.listPairs(m_view, queries, queryReaches.data(), begin,
                               std::span(pointReaches).first(pointSquares.size()),
                               pairs.panel.data(), {pairs.queries.data(), pairs.points.data()});
}

} // namespace lloydscope::cpu
