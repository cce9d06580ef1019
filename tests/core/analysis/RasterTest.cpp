#include "core/raster/Raster.h"
#include "core/analysis/Statistics.h"
#include "core/prepare/FitProjection.h"
#include "core/raster/CentroidGeometry.h"
#include "core/raster/Lasso.h"
#include "tests/core/analysis/Clustered.h"
#include "tests/support/Suites.h"

#include <QTest>

#include <cmath>
#include <map>
#include <numbers>
#include <set>

using namespace lloydscope;
using namespace lloydscope::test;

namespace {

std::shared_ptr<const Placement> placementOf(Clustered& data) {
    return std::make_shared<const Placement>(
        placeRows(data.dataset, fitProjection(*data.dataset, data.monitor), data.monitor));
}

/// A slanted view of the unit cube around 0, `side` pixels wide.
ScreenMap slanted(double side) {
    return {{}, {side / 2, side / 2}, {0.6 * side, 0, 0.2 * side}, {0, -0.6 * side, 0.1 * side}};
}

/// By the angles that the edges span, which shares nothing with the lasso's own way.
bool encloses(const std::vector<Vector2>& corners, const Vector2& point) {
    double angle = 0;
    for (std::size_t index = 0; index < corners.size(); ++index) {
        const Vector2& from = corners[index];
        const Vector2& to = corners[(index + 1) % corners.size()];
        angle += std::remainder(std::atan2(to[1] - point[1], to[0] - point[0]) -
                                    std::atan2(from[1] - point[1], from[0] - point[0]),
                                2 * std::numbers::pi);
    }
    return std::lround(angle / 2 / std::numbers::pi) % 2 != 0;
}

} // namespace

/// What the picture is made of, without a screen.
class RasterTest : public QObject {
    Q_OBJECT
private slots:
    void aPixelHasTheCommonestColourOfItsPoints() {
        Clustered data(uniformRows(1'200'000, 3, 1), 5, 3);
        const Viewfinder large{placementOf(data), slanted(1500), 1500, 1500};
        const RenderRequest request{large, {}, data.end, false};
        const Rendering frame = Raster().draw(request, data.monitor);
        QCOMPARE(frame.pointsInView, 1'200'000);

        // Small views have one pixel to a point, so the colour can be told.
        const Viewfinder coarse{large.placement, slanted(400), 400, 400, 0.5};
        const RenderRequest small{coarse, {}, data.end, false};
        const Rendering image = Raster().draw(small, data.monitor);
        std::vector<std::array<int, 5>> expected(160'000);
        for (std::int64_t row = 0; row < 1'200'000; ++row) {
            const auto [x, y] = small.view.map.apply(small.view.placement->at(row));
            ++expected[int(y) * 400 + int(x)][data.run->last.labels[row]];
        }
        std::map<int, int> opacities;
        int mixed = 0;
        for (std::size_t pixel = 0; pixel < expected.size(); ++pixel) {
            const auto& counts = expected[pixel];
            const int rows = std::accumulate(counts.begin(), counts.end(), 0);
            QCOMPARE(image.pixels[pixel] != 0, rows > 0);
            QCOMPARE((*image.pointAt)[pixel] >= 0, rows > 0);
            if (rows > 0) {
                const int commonest = int(std::ranges::max_element(counts) - counts.begin());
                QCOMPARE(image.pixels[pixel] | 0xff000000, clusterColour(commonest));
                opacities[rows] = int(image.pixels[pixel] >> 24);
                mixed += counts[commonest] < rows ? 1 : 0;
            }
        }
        QCOMPARE_GT(mixed, 10'000);
        QVERIFY(opacities[1] >= 63 && opacities[1] < opacities[5] && opacities[5] < opacities[15]);
    }

    void onAScaleAPixelHasTheColourOfItsMean() {
        Clustered data(uniformRows(30'000, 2, 1), 1, 1);
        Annotation values;
        for (int row = 0; row < 30'000; ++row)
            values.numbers.push_back(std::array{0.0, 0.0, 0.0, 253.0, std::nan("")}[row % 5]);
        const Viewfinder onePixel{placementOf(data), {{}, {0.5, 0.5}}, 1, 1, 0.1};
        RenderRequest request{onePixel, {}, data.end};
        request.paint.setColouring(
            std::make_shared<const Colouring>(colourRows("", values, false, data.monitor)));
        QCOMPARE(Raster().draw(request, data.monitor).pixels[0] | 0xff000000,
                 request.paint.ofShade(63));
    }

    void onAMapACentroidLiesAmidItsMembers() {
        // Two thirds of cluster 0 are on one island and the rest on another, and cluster 1 is a
        // ring.
        const auto map = std::make_shared<RowMap>();
        Snapshot snapshot{.labels = {}, .centroids = {}, .counts = {900, 900}};
        const Sample noise = normalRows(900, 2, 1);
        for (std::int64_t row = 0; row < 900; ++row) {
            map->coordinates.insert(map->coordinates.end(),
                                    {noise.values[2 * row] + (row % 3 == 0 ? 60.0F : 0.0F),
                                     noise.values[2 * row + 1], 9 * std::cos(float(row)),
                                     9 * std::sin(float(row))});
            snapshot.labels.insert(snapshot.labels.end(), {0, 1});
        }
        const std::vector<Vector3> places = CentroidPaths::placesIn(
            std::make_shared<const Placement>(placeMap(map, Monitor())), snapshot, Monitor());
        QCOMPARE_LT(std::hypot(places[0][0], places[0][1]), 1.5);
        QCOMPARE_LT(std::abs(std::hypot(places[1][0], places[1][1]) - 9), 0.3);
    }

    void clustersSideBySideOnAMapDifferToo() {
        for (const int k : {13, 24, 200}) {
            const Sample centroids = uniformRows(k, 50, 8);
            const Sample places = uniformRows(k, 2, 9);
            const Palette palette = Palette::apart(centroids.matrix(), Monitor(), places.matrix());
            for (int cluster = 0; cluster < k; ++cluster) {
                for (const Neighbour& near : nearestRows(places.matrix(), cluster, 6, Monitor()))
                    QCOMPARE_GT(colourDistance(palette.of(cluster), palette.of(int(near.index))),
                                0.06);
            }
        }
    }

    void followingTheMovesGivesTheImageOfBinningAfresh() {
        Clustered data(uniformRows(200'000, 3, 2), 9, 12);
        const Viewfinder view{placementOf(data), slanted(300), 300, 280};
        RenderRequest request{view, {}, data.end, true};
        const auto odd = std::make_shared<RowMask>(200'000);
        for (int row = 1; row < 200'000; row += 2)
            odd->insert(row);
        for (const bool fades : {false, true}) {
            request.paint.chosen = fades ? std::optional(3) : std::nullopt;
            request.paint.selection = fades ? odd : nullptr;
            Raster following;
            for (const int iteration : {12, 11, 9, 10, 12, 1, 2, 3, 2, 12}) {
                request.moment = data.end.at(iteration);
                QVERIFY(following.draw(request, data.monitor).pixels ==
                        Raster().draw(request, data.monitor).pixels);
            }
        }
    }

    void fewPointsInViewComeOneByOne() {
        Clustered data(uniformRows(100'000, 2, 3), 4, 2);
        const ScreenMap map{{}, {50, 50}, {1000, 0, 0}, {0, 1000, 0}};
        const auto placement = placementOf(data);
        const Rendering frame =
            Raster().draw({{placement, map, 100, 100}, {}, data.end}, data.monitor);
        std::vector<std::int64_t> expected;
        for (std::int64_t row = 0; row < 100'000; ++row) {
            if (std::abs(placement->at(row)[0]) < 0.05 && std::abs(placement->at(row)[1]) < 0.05)
                expected.push_back(row);
        }
        QVERIFY(!frame.isImage() && expected.size() > 900);
        QCOMPARE(frame.points, expected);
    }

    void mapCoordinatesKeepTheirCentimetresAcrossAContinent() {
        const auto east = std::make_shared<Annotation>();
        east->numbers = {0, 1e6, 2e6, 5'000'000.01, 5'000'000.02, std::nan("")};
        const std::vector<NamedValues> axes{{"east", east}, {"again", east}};
        const Placement placement = placeRows(axes, false, Monitor());
        const double unit = placement.scales.axes[0].unit;
        const ScreenMap map{placement.at(3), {}, {1e4 * unit, 0, 0}, {}};
        QVERIFY(std::abs(map.apply(placement.at(4))[0] - 100) < 0.01);
        QCOMPARE(placement.gaps, 1);
        QCOMPARE(placement.sample, (std::vector<std::int64_t>{0, 1, 2, 3, 4}));
    }

    void theLassoIsExactOverAllRows() {
        Clustered data(uniformRows(150'000, 3, 4), 1);
        const auto placement = placementOf(data);
        std::vector<Vector2> corners;
        corners.reserve(23);
        for (int corner = 0; corner < 23; ++corner) // A star that crosses itself.
            corners.push_back({200 + (60 + 4 * corner) * std::cos(corner * 1.3),
                               200 + (150 - 3 * corner) * std::sin(corner * 1.3)});
        RowMask rows(150'000);
        Lasso(corners, slanted(400)).select(*placement, rows, data.monitor);
        QVERIFY(rows.count() > 10'000);
        for (std::int64_t row = 0; row < 150'000; ++row)
            QCOMPARE(rows.contains(row), encloses(corners, slanted(400).apply(placement->at(row))));
        QVERIFY(!Lasso({}, {}).contains(0, 0) && !Lasso({{0, 0}, {5, 0}}, {}).contains(2, 0));
    }

    void bordersLieHalfwayBetweenTheTwoNearestSites() {
        const Sample sample = uniformRows(200, 2, 5);
        std::vector<Vector3> sites;
        sites.reserve(sample.rows());
        for (std::int64_t row = 0; row < sample.rows(); ++row)
            sites.push_back({sample.values[2 * row], sample.values[2 * row + 1], 0});
        const auto borders = voronoiBorders(sites, {{-1e4, -1e4}, {1e4, 1e4}});
        // Euler's formula, less the few sites of the convex hull.
        QVERIFY(borders.size() > 570 && borders.size() <= 594);
        for (const auto& [from, to] : borders) {
            std::vector<double> distances(sites.size());
            std::ranges::transform(sites, distances.begin(), [&](const Vector3& site) {
                return std::hypot(site[0] - (from[0] + to[0]) / 2, site[1] - (from[1] + to[1]) / 2);
            });
            std::ranges::sort(distances);
            QVERIFY(distances[1] - distances[0] < 1e-9);
        }
        QCOMPARE(voronoiBorders(std::vector<Vector3>{{0, 0}, {0, 0}, {0.5, 0}}, {}).size(), 1U);
    }

    void centroidsWithoutAProjectionSitAtTheirMembersMean() {
        Clustered data(uniformRows(500, 2, 6), 3);
        const auto numbers = std::make_shared<Annotation>();
        for (int row = 0; row < 500; ++row)
            numbers->numbers.push_back(row);
        const std::vector<NamedValues> axes{{"a", numbers}, {"b", numbers}};
        const auto placement = std::make_shared<Placement>(placeRows(axes, true, data.monitor));
        CentroidPaths paths(placement);
        paths.extend(data.end, data.monitor);
        QCOMPARE(paths.workToExtend(data.end), 0);
        for (int iteration = 1; iteration <= data.run->iterations(); ++iteration) {
            const Snapshot snapshot = data.snapshotAt(iteration);
            double sum = 0;
            for (int row = 0; row < 500; ++row)
                sum += snapshot.labels[row] == 1 ? row : 0;
            QCOMPARE(placement->scales.axes[0].value(paths.at(iteration)[1][0]),
                     sum / double(snapshot.counts[1]));
        }
    }

    void withoutAProjectionAPassHasPlacesOnceItHasLabels() {
        const Sample sample = uniformRows(500, 2, 6);
        Monitor monitor;
        const Run run = cluster(sample.matrix(), {.k = 3, .engine = EngineKind::Cpu}, monitor);
        const Moment end = Moment().extended(run.history).at(run.iterations());
        const auto numbers = std::make_shared<Annotation>();
        Snapshot halves{.labels = {}, .centroids = {}, .counts = {250, 250, 0}};
        for (int row = 0; row < 500; ++row) {
            numbers->numbers.push_back(row);
            halves.labels.push_back(row / 250);
        }
        const std::vector<NamedValues> axes{{"a", numbers}, {"b", numbers}};
        const auto placement = std::make_shared<Placement>(placeRows(axes, true, monitor));
        CentroidPaths paths(placement);
        paths.extend(end, monitor);
        QCOMPARE(paths.workToExtend(end.atPass(2, std::make_shared<const Snapshot>())), 0);
        const Moment pass = end.atPass(2, std::make_shared<const Snapshot>(halves));
        QVERIFY(paths.at(pass.position()).empty());
        paths.extend(pass, monitor);
        QCOMPARE(placement->scales.axes[0].value(paths.at(pass.position())[1][0]), 374.5);
        QVERIFY(paths.at(pass.position() - 1).empty() && paths.workToExtend(pass) == 0);
    }

    void theSeparatingPlaneIgnoresSpreadWithinClusters() {
        Sample sample = normalRows(4000, 6, 7);
        for (std::int64_t row = 0; row < sample.rows(); ++row)
            sample.values[6 * row] *= 100;
        Clustered data(sample, 1);
        const std::vector<float> centroids{0, 0, 0, 5, 0, 0, 0, 0, 0, -5, 0, 0};
        const Projection projection =
            fitSeparation(*data.dataset, {centroids.data(), 2, 6},
                          std::vector<std::int64_t>{2000, 2000}, data.monitor);
        QVERIFY(std::abs(projection.axes[3]) > 0.999 && std::abs(projection.axes[6]) > 0.99);
        QVERIFY(projection.axisNames[0].starts_with("Separation 1 (100"));
    }

    void neighboursDifferForEveryReaderAtAThousandClusters_data() {
        QTest::addColumn<int>("columns");
        for (const int columns : {2, 3, 50})
            QTest::addRow("%d columns", columns) << columns;
    }
    void neighboursDifferForEveryReaderAtAThousandClusters() {
        QFETCH(const int, columns);
        const Sample sample = uniformRows(1000, columns, 8);
        const Palette palette = Palette::apart(sample.matrix(), Monitor());
        std::set<Rgb> colours;
        double least = 1;
        for (int cluster = 0; cluster < 1000; ++cluster) {
            colours.insert(palette.of(cluster));
            for (const Neighbour& near : nearestRows(sample.matrix(), cluster, 6, Monitor()))
                least = std::min(least,
                                 colourDistance(palette.of(cluster), palette.of(int(near.index))));
        }
        QCOMPARE(colours.size(), 1000U);
        QCOMPARE_GT(least, 0.06);
        // Pure red and green are far apart for most readers, and these two are not for some.
        QCOMPARE_LT(colourDistance(rgb(200, 60, 40), rgb(110, 130, 30)), 0.06);
    }
};

LLOYDSCOPE_SUITE(RasterTest)

#include "RasterTest.moc"
