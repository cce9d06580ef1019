// The engine has members of this name, which Qt defines as a macro.
#undef slots

#include "core/base/Error.h"
#include "core/neighbours/Forces.h"
#include "core/neighbours/Map.h"
#include "core/neighbours/Spectrum.h"
#include "tests/core/cpu/EachTarget.h"
#include "tests/support/Samples.h"
#include "tests/support/Suites.h"

#include <oneapi/tbb/global_control.h>

#include <QTest>

#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

using namespace lloydscope;
using namespace lloydscope::test;

namespace {

constexpr int islandCount = 6;

/// Row i lies in group i % islandCount, and the first three columns do not tell the groups apart.
Sample islandRows(std::int64_t rows) {
    Sample data = normalRows(rows, 3 + islandCount, 1);
    for (std::int64_t row = 0; row < rows; ++row)
        data.values[row * data.columns + 3 + row % islandCount] += 12;
    return data;
}

RowMap mapOf(const Sample& data, const MapOptions& options = {},
             std::int64_t mostLaidOut = mostLaidOutRows) {
    Projection firstColumns;
    firstColumns.dimensions = std::min(3, data.columns);
    firstColumns.centre.resize(data.columns);
    firstColumns.axes.resize(std::size_t(3) * data.columns);
    for (int axis = 0; axis < firstColumns.dimensions; ++axis)
        firstColumns.axes[axis * data.columns + axis] = 1;
    Monitor monitor;
    return makeMap(data.matrix(), firstColumns, options, monitor, {}, mostLaidOut);
}

Graph graphOf(const Matrix& rows, int count) {
    Monitor monitor;
    return {findNeighbours(rows, nullptr, count, {}, monitor), monitor};
}

/// The share of the rows' neighbours on the map that are of their own group.
double purityOf(const RowMap& map) {
    Monitor monitor;
    const Neighbours near = findNeighbours(
        {map.coordinates.data(), map.rows(), map.options.dimensions}, nullptr, 5, {}, monitor);
    double same = 0;
    for (std::int64_t row = 0; row < map.rows(); ++row) {
        for (const std::int32_t other : near.rowsOf(row))
            same += other % islandCount == row % islandCount ? 1 : 0;
    }
    return same / double(near.rows.size());
}

} // namespace

/// The graph of neighbours, its map and its eigenvectors.
class LayoutTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void theRoughFunctionsKeepTheirBounds() {
        for (int step = -3000; step < 3000; ++step) {
            const float exponent = float(step) * 0.0137F;
            QCOMPARE_LT(std::abs(roughExp2(exponent) / std::exp2(exponent) - 1), 2e-4F);
            QCOMPARE_LT(std::abs(roughLog2(std::exp2(exponent)) - exponent), 1e-3F);
        }
    }

    void theCurveHasUmapsParameters() {
        for (const auto& [distance, a, b] : {std::array{0.0, 1.933, 0.790},
                                             {0.1, 1.577, 0.895},
                                             {0.5, 0.583, 1.334},
                                             {1.0, 0.115, 1.929}}) {
            const Likeness fitted = Likeness::fit(distance);
            QCOMPARE_LT(std::abs(fitted.a - a), 0.005);
            QCOMPARE_LT(std::abs(fitted.b - b), 0.005);
        }
    }

    void weightsFallFromOneAndAddUpToTheLogarithm() {
        const std::vector<double> squares{0, 4, 5, 7, 9, 16, 30};
        std::vector<float> weights(7);
        weighNeighbours(squares, weights);
        QVERIFY(weights[0] == 1 && weights[1] == 1 &&
                std::ranges::is_sorted(weights, std::greater()));
        QCOMPARE_LT(std::abs(std::accumulate(weights.begin(), weights.end(), 0.0) - 3), 0.01);
    }

    void everyEdgeStandsAtBothEndsWithOneWeight() {
        const Sample data = normalRows(700, 5, 2);
        const Graph graph = graphOf(data.matrix(), 6);
        std::map<std::pair<std::int64_t, std::int64_t>, float> weights;
        for (std::int64_t row = 0; row < graph.rows(); ++row) {
            for (const Graph::Edge& edge : graph.edgesOf(row))
                QVERIFY(weights.emplace(std::pair(row, edge.row), edge.weight).second);
        }
        QCOMPARE_GT(weights.size(), 700U * 7);
        for (const auto& [ends, weight] : weights)
            QCOMPARE(weights.at({ends.second, ends.first}), weight);
    }

    void aSeedGivesOneMapOnEveryTargetAndAnyThreads() {
        const Sample data = islandRows(1500);
        for (const int dimensions : {2, 3}) {
            const RowMap expected = mapOf(data, {.dimensions = dimensions});
            QCOMPARE(expected.rows(), 1500);
            QCOMPARE_GT(purityOf(expected), 0.99);
            int threads = 0;
            forEachTarget([&](const char* target) {
                const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                                1 + 2 * threads++);
                QVERIFY2(mapOf(data, {.dimensions = dimensions}) == expected, target);
            });
        }
        QVERIFY(mapOf(data, {.seed = 1}).coordinates != mapOf(data).coordinates);
    }

    void rowsArePlacedAmongTheLandmarksOfTheirGroup() {
        const RowMap map = mapOf(islandRows(7000), {}, 3000);
        QCOMPARE(map.rows(), 7000);
        QCOMPARE_GT(purityOf(map), 0.99);
        QVERIFY(map.note.find("a sample of 1,500 rows") != std::string::npos);
    }

    void anyRowsGetFinitePlaces() {
        const Sample plain = normalRows(300, 4, 3);
        for (const Sample& data : {normalRows(1, 4, 1), normalRows(2, 4, 1), normalRows(9, 1, 1),
                                   plain.map([](float) { return 7; }),
                                   plain.map([](float x) { return x > 2 ? 3e38 : x; }),
                                   plain.map([](float x) { return 1e-44 * x; })}) {
            for (const MapOptions& options : {MapOptions{}, {2, 0, 3}, {256, 1}}) {
                const RowMap map = mapOf(data, options);
                QCOMPARE(map.rows(), data.rows());
                QVERIFY(std::ranges::all_of(map.coordinates,
                                            [](float x) { return std::abs(x) < 1000; }));
            }
        }
    }

    void aLayoutShowsItsEpochsAndCanBeCancelled() {
        const Sample data = islandRows(400);
        Monitor monitor;
        int epochs = 0;
        const MapListener listener = [&](const std::function<PointCloud()>& fetch) {
            QCOMPARE(fetch().size(), 400);
            if (++epochs == 3)
                monitor.cancel();
        };
        QVERIFY_THROWS_EXCEPTION(Cancelled, makeMap(data.matrix(), {}, {}, monitor, listener));
        QCOMPARE(epochs, 3);
    }

    void theEigenvectorsOfARingAreItsSlowestWaves() {
        constexpr int rows = 500;
        std::vector<double> circle;
        for (int row = 0; row < rows; ++row) {
            const double angle = 2 * std::numbers::pi * row / rows;
            circle.insert(circle.end(), {std::cos(angle), std::sin(angle)});
        }
        Monitor monitor;
        const std::vector<double> vectors =
            leadingEigenvectors(graphOf({circle.data(), rows, 2}, 2), 3, monitor).values;
        // They are the constant, and a sine and a cosine in some phase. The solver may leave 2 %
        // of other waves in each, which changes a product of two by up to 6 %.
        for (std::int64_t row = 0; row < rows; ++row) {
            const double* own = &vectors[3 * row];
            QCOMPARE_LT(std::abs(own[0] * own[0] * rows - 1), 0.06);
            const double wave = (own[1] * vectors[1] + own[2] * vectors[2]) * rows / 2;
            QCOMPARE_LT(std::abs(wave - circle[2 * row]), 0.06);
        }
    }

    void eachPieceOfAGraphGetsADirectionOfItsOwn() {
        const Sample data = islandRows(3000);
        Monitor monitor;
        const Graph graph = graphOf(data.matrix(), 10);
        QCOMPARE(graph.pieces(), islandCount);
        const std::vector<double> vectors = leadingEigenvectors(graph, islandCount, monitor).values;
        const auto product = [&](std::int64_t one, std::int64_t other) {
            return std::inner_product(&vectors[one * islandCount],
                                      &vectors[one * islandCount] + islandCount,
                                      &vectors[other * islandCount], 0.0);
        };
        for (std::int64_t row = 0; row < data.rows(); ++row) {
            const double cosine = product(row, 0) / std::sqrt(product(row, row) * product(0, 0));
            QCOMPARE_LT(std::abs(cosine - (row % islandCount == 0 ? 1 : 0)), 0.05);
        }
        const tbb::global_control alone(tbb::global_control::max_allowed_parallelism, 1);
        QVERIFY(leadingEigenvectors(graph, islandCount, monitor).values == vectors);
    }
};

LLOYDSCOPE_SUITE(LayoutTest)

#include "LayoutTest.moc"
