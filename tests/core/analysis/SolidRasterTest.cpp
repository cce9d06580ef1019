#include "core/raster/SolidRaster.h"
#include "core/prepare/FitProjection.h"
#include "core/raster/PointColours.h"
#include "tests/core/analysis/Clustered.h"
#include "tests/support/Suites.h"

#include <QTest>

using namespace lloydscope;
using namespace lloydscope::test;

/// What a 3-D view is made of, without a screen.
class SolidRasterTest : public QObject {
    Q_OBJECT

    /// Down the third axis, from three units away.
    static RenderRequest requestFor(Clustered& data, int side) {
        const auto placement = std::make_shared<const Placement>(
            placeRows(data.dataset, fitProjection(*data.dataset, data.monitor), data.monitor));
        const ScreenMap map{
            {}, {side / 2.0, side / 2.0}, {0.7 * side, 0, 0}, {0, -0.7 * side, 0}, {0, 0, 1 / 3.0}};
        return {{placement, map, side, side}, {}, data.end, false};
    }

private slots:
    void aPixelHasItsNearestPoint_data() {
        QTest::addColumn<QString>("look");
        for (const char* look : {"plain", "cut", "hidden", "chosen"})
            QTest::newRow(look) << look;
    }

    void aPixelHasItsNearestPoint() {
        QFETCH(const QString, look);
        Clustered data(uniformRows(200'000, 3, 1), 4, 3);
        RenderRequest request = requestFor(data, 100);
        if (look == "cut")
            request.view.map.cut = Cut{2, 0.1, 1};
        if (look == "hidden")
            request.paint.hidden =
                std::make_shared<const std::vector<bool>>(std::vector{false, true});
        if (look == "chosen")
            request.paint.chosen = 2;
        const Rendering rendering = SolidRaster().draw(request, data.monitor);
        QCOMPARE_LT(rendering.depths->diameter(), 1);

        const std::vector<std::int32_t>& labels = data.run->last.labels;
        const auto nearness = [&](std::int64_t row) {
            const bool isFaded = row >= 0 && look == "chosen" && labels[row] != 2;
            return row < 0 ? -20 : request.view.placement->at(row)[2] - (isFaded ? 10 : 0);
        };
        std::vector<std::int64_t> nearest(10'000, -1);
        for (std::int64_t row = 0; row < 200'000; ++row) {
            const auto [x, y, z] = request.view.placement->at(row);
            if ((look == "cut" && z > 0.1) || (look == "hidden" && labels[row] == 1))
                continue;
            const double scale = 70 * 3 / (3 - z);
            std::int64_t& held = nearest[int(50 - scale * y) * 100 + int(50 + scale * x)];
            held = nearness(row) > nearness(held) ? row : held;
        }
        for (int pixel = 0; pixel < 10'000; ++pixel) {
            QCOMPARE_LT(
                std::abs(nearness(rendering.depths->pointAt(pixel)) - nearness(nearest[pixel])),
                1e-5);
            QCOMPARE(rendering.pixels[pixel] != 0, nearest[pixel] >= 0);
        }
    }

    void theEyeDomeDarkensWhatLiesBehindAnEdge() {
        const ScreenMap map{{}, {}, {1, 0, 0}, {0, 1, 0}, {0, 0, 0.001}};
        std::vector<DepthMap::Spot> spots;
        for (int y = 0; y < 20; ++y) {
            for (int x = 0; x < 30; ++x)
                spots.push_back({0, {x + 0.5, y + 0.5}, map.depth({0, 0, x < 15 ? 50.0 : 0.0})});
        }
        const auto light = DepthMap({nullptr, map, 40, 20}, 0.5, spots).light();
        const auto at = [&](int x) { return int(light[10 * 40 + x]); };
        QCOMPARE(at(14), 255);
        QCOMPARE_LT(at(15), 200);
        QCOMPARE(at(20), 255);
        // The paper casts no shadow, so a lone point has its true colour.
        QCOMPARE(at(29), 255);
    }

    void aStepKeepsTheDepthsAndGivesTheImageOfAFreshStart() {
        Clustered data(uniformRows(100'000, 3, 2), 7, 6);
        RenderRequest request = requestFor(data, 200);
        request.marksMoves = true;
        SolidRaster raster;
        const Rendering last = raster.draw(request, data.monitor);
        request.moment = data.end.at(2);
        const Rendering second = raster.draw(request, data.monitor);
        QVERIFY(second.depths == last.depths && second.pixels != last.pixels);
        QVERIFY(second.pixels == SolidRaster().draw(request, data.monitor).pixels);

        request.paint.chosen = 1;
        for (const int iteration : {2, 5}) {
            request.moment = data.end.at(iteration);
            QVERIFY(raster.draw(request, data.monitor).pixels ==
                    SolidRaster().draw(request, data.monitor).pixels);
        }
    }

    void theCardsColoursChangeOnlyWhereRowsHaveMoved() {
        // Sorted along one axis, the rows that move between two clusters lie close together.
        Sample rows = uniformRows(400'000, 3, 3);
        for (std::int64_t row = 0; row < rows.rows(); ++row)
            rows.values[3 * row] = float(row) / 2000;
        Clustered data(rows, 3, 12);
        RenderRequest request = requestFor(data, 100);
        request.marksMoves = true;
        PointColours followed;
        std::vector<Rgb> card(400'000);
        const auto show = [&](int iteration) {
            request.moment = data.end.at(iteration);
            const auto snapshot = request.moment.snapshot(data.monitor);
            std::int64_t sent = 0;
            for (const auto& [first, end] : followed.update(request, *snapshot)) {
                std::ranges::copy(followed.colours().subspan(first, end - first), &card[first]);
                sent += end - first;
            }
            PointColours fresh;
            fresh.update(request, *snapshot);
            return std::ranges::equal(card, fresh.colours()) ? sent : -1;
        };
        QCOMPARE(show(9), 400'000);
        QCOMPARE(show(9), 0);
        for (const int iteration : {10, 11, 12, 11, 9}) {
            const std::int64_t sent = show(iteration);
            QVERIFY2(sent > 0 && sent < 40'000, qPrintable(QString::number(sent)));
        }
        QCOMPARE_GT(show(1), 0);
        request.paint.hidden = std::make_shared<const std::vector<bool>>(std::vector{true});
        QCOMPARE(show(9), 400'000);
        QCOMPARE_GT(show(10), 0);

        // The window winds its labels on while a run goes on, and a frame may come in between.
        const auto early = std::make_shared<const Run>(
            cluster(data.matrix(),
                    {.k = 3, .init = Init::First, .maxIterations = 10, .engine = EngineKind::Cpu},
                    data.monitor));
        request.moment = Moment().extended(early->history).at(10);
        followed.update(request, data.snapshotAt(10));
        QCOMPARE(followed.update(request, data.snapshotAt(11)).at(0).end, 400'000);
    }
};

LLOYDSCOPE_SUITE(SolidRasterTest)
#include "SolidRasterTest.moc"
