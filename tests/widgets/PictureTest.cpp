#include "core/raster/Colouring.h"
#include "tests/app/Models.h"
#include "tests/support/Suites.h"
#include "widgets/drawing/Chart.h"
#include "widgets/drawing/Drawing.h"
#include "widgets/picture/PictureView.h"

#include <QTest>

#include <ranges>

namespace lloydscope {

/// A made-up run of two iterations, in which one row and one centroid move.
class PictureTest : public QObject {
    Q_OBJECT

    void arrange(const std::shared_ptr<const PointCloud>& cloud, std::int64_t rows) {
        m_view->arrange({std::make_shared<Placement>(placeCloud(cloud, Monitor()))}, rows);
    }

    void load(float scale, bool is3d) {
        m_scale = scale;
        const auto scaled = [scale](auto values) {
            for (float& value : values)
                value *= scale;
            return values;
        };
        const auto cloud = std::make_shared<PointCloud>();
        cloud->projection.dimensions = 3;
        cloud->projection.centre = {0, 0, 0};
        cloud->projection.axes = {1, 0, 0, 0, 1, 0, 0, 0, 1};
        cloud->coordinates = scaled(std::vector<float>{0, 0, 0, 6, 1, 2, 10, 8, 5, 1, 7, 4});
        // As in a run file's preview, the cloud lacks a row.
        cloud->rows = {0, 2, 3, 4};

        Iteration start;
        start.kind = IterationKind::Start;
        start.k = 2;
        start.reassignments = 5;
        start.changedClusters = {0, 1};
        start.changedCentroids =
            HostMatrix({scaled(std::vector<float>{5, 4, 1, 9, 3, 3}).data(), 2, 3});
        start.labels = {0, 1, 0, 1, 0};
        Iteration next;
        next.k = 2;
        next.reassignments = 1;
        next.changedClusters = {0};
        next.changedCentroids = HostMatrix({scaled(std::vector<float>{1, 4, 1}).data(), 1, 3});
        next.moves = {{2, 0, 1}};
        m_history = {};
        m_history.append(start);
        m_history.append(next);
        arrange(cloud, 5);
        m_view->set3d(is3d);
    }

    void show(int iteration) {
        const Moment moment = Moment().extended(m_history).at(iteration);
        CentroidPaths paths(m_view->picture().arrangement.placement);
        paths.extend(moment, Monitor());
        m_view->showIteration(moment, moment.snapshot(Monitor()));
        m_view->setPaths(paths);
    }

    QPointF positionOf(const Vector3& point) const {
        return m_view->camera().toScreen(
            {point[0] * m_scale, point[1] * m_scale, point[2] * m_scale});
    }

    QRgb pixel(const Vector3& point, QPointF offset = {}) const {
        const QPointF at = (positionOf(point) + offset) * m_view->devicePixelRatio();
        return m_view->grab().toImage().pixel(int(at.x()), int(at.y()));
    }

    /// Whether there is a dark line within a pixel or so.
    bool isInked(const Vector3& point, QPointF offset = {}) const {
        return std::ranges::any_of(std::array{-1.0, 0.0, 1.0}, [&](double down) {
            const QRgb colour = pixel(point, offset + QPointF(0, down));
            return std::max({qRed(colour), qGreen(colour), qBlue(colour)}) < 110;
        });
    }

    std::unique_ptr<PictureView> m_view;
    History m_history;
    double m_scale = 1;

private slots:
    void init() {
        m_view = std::make_unique<PictureView>();
        m_view->resize(700, 500);
        m_view->show();
        QVERIFY(QTest::qWaitForWindowExposed(m_view.get(), test::patienceMs));
    }
    void cleanup() { m_view.reset(); }

    void drawsEachMarkWhereItBelongs_data() {
        QTest::addColumn<float>("scale");
        QTest::addColumn<bool>("is3d");
        QTest::newRow("2-D") << 1.0F << false;
        QTest::newRow("3-D") << 1.0F << true;
        QTest::newRow("tiny") << 1e-30F << false;
        QTest::newRow("huge") << 1e30F << true;
    }
    void drawsEachMarkWhereItBelongs() {
        QFETCH(const float, scale);
        QFETCH(const bool, is3d);
        const Vector3 mover{6, 1, 2};
        const Vector3 onTrail{3.3, 4, 1};
        const QPointF ring(0, 6.3);
        const QPointF besideNumber(-6, 0);

        load(scale, is3d);
        QCOMPARE(pixel(mover), unlabelledColour);
        QCOMPARE(m_view->note(), "Sample of 4 of 5 rows");
        show(2);
        QCOMPARE(pixel({0, 0, 0}), clusterColour(0));
        QCOMPARE(pixel(mover), clusterColour(1));
        QVERIFY(isInked(mover, ring));
        QVERIFY(!isInked({10, 8, 5}, ring));
        QCOMPARE(pixel({1, 4, 1}, besideNumber), clusterColour(0));
        QVERIFY(isInked(onTrail));
        show(1);
        QCOMPARE(pixel(mover), clusterColour(0));
        QVERIFY(!isInked(mover, ring));
        QCOMPARE(pixel({5, 4, 1}, besideNumber), clusterColour(0));
        QVERIFY(!isInked(onTrail));
    }

    void followsTheMouse() {
        load(1, false);
        show(1);
        const Vector3 row{6, 1, 2};
        const auto drag = [&] {
            QTest::mousePress(m_view.get(), Qt::LeftButton, {}, {300, 300});
            QTest::mouseMove(m_view.get(), {340, 270});
            QTest::mouseRelease(m_view.get(), Qt::LeftButton, {}, {340, 270});
        };
        const QPointF home = positionOf(row);
        drag();
        QCOMPARE(positionOf(row), home + QPointF(40, -30));
        // QTest's own wheel event takes no account of the screen's scale.
        QWheelEvent turn(positionOf(row), {}, {}, {0, 600}, {}, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(m_view.get(), &turn);
        QCOMPARE_LT(QLineF(positionOf(row), home + QPointF(40, -30)).length(), 1);
        QCOMPARE(pixel(row), clusterColour(0));
        QTest::mouseDClick(m_view.get(), Qt::LeftButton);
        QCOMPARE(positionOf(row), home);

        m_view->set3d(true);
        const Vector3 before = m_view->camera().towardViewer();
        drag();
        QVERIFY(m_view->camera().towardViewer() != before);
        QCOMPARE(pixel(row), clusterColour(0));
    }

    void aFileLooksLikeTheScreen() {
        load(1, true);
        show(2);
        const QImage screen = m_view->grab().toImage();
        const QImage file =
            figureImage([this](QPainter& painter) { m_view->drawing().paint(painter); },
                        {screen.size(), m_view->devicePixelRatio()});
        int unlike = 0;
        for (int y = 0; y < screen.height(); ++y) {
            for (int x = 0; x < screen.width(); ++x)
                unlike += std::abs(qGray(screen.pixel(x, y)) - qGray(file.pixel(x, y))) > 100;
        }
        QCOMPARE_LT(unlike, screen.width() * screen.height() / 500);
    }

    void smoothsTheEdgesOfTrails() {
        load(1, true);
        show(2);
        const QImage image = m_view->grab().toImage();
        const QLineF trail(positionOf({4, 4, 1}), positionOf({2, 4, 1}));
        QSet<int> greys;
        for (int step = 0; step < 40; ++step) {
            const QPointF at = trail.pointAt(step / 40.0) + QPointF(0, 1);
            greys << qGray(image.pixel((at * m_view->devicePixelRatio()).toPoint()));
        }
        QCOMPARE_GT(greys.size(), 8);
    }

    void spreadsOneColumnIntoAStrip() {
        const auto cloud = std::make_shared<PointCloud>();
        cloud->projection.dimensions = 1;
        for (int row = 0; row < 500; ++row)
            cloud->coordinates.insert(cloud->coordinates.end(), {float(row % 3), 0, 0});
        arrange(cloud, 500);
        m_scale = 1;
        QCOMPARE(pixel({1, 0.3, 0}), unlabelledColour);
        QCOMPARE(pixel({1, -0.3, 0}), unlabelledColour);
        QVERIFY(pixel({0.7, 0.3, 0}) != unlabelledColour);
    }

    void stretchesAnAxisRatherThanLeaveHalfThePictureBlank() {
        const auto showBox = [&](float width, float height) {
            const auto cloud = std::make_shared<PointCloud>();
            cloud->projection.dimensions = 2;
            cloud->coordinates = {0, 0, 0, width, height, 0};
            arrange(cloud, 2);
            const Camera& camera = m_view->camera();
            const QPointF span = camera.toScreen({width, 0, 0}) - camera.toScreen({0, height, 0});
            return std::min(span.x() / camera.viewport().width(),
                            span.y() / camera.viewport().height());
        };
        QCOMPARE_GT(showBox(4, 4), 0.5);
        QCOMPARE(m_view->camera().stretch(), 1.0);
        QCOMPARE(m_view->note(), "");
        QCOMPARE_GT(showBox(1000, 1), 0.9);
        QVERIFY(m_view->note().startsWith("Height stretched ×"));
        QCOMPARE_GT(showBox(3, 50), 0.9);
        QVERIFY(m_view->note().startsWith("Width stretched ×"));
        m_view->setShown(&Picture::hasEqualAxes, true);
        QCOMPARE(m_view->camera().stretch(), 1.0);
        QCOMPARE(m_view->note(), "");
    }

    void fadesAllButTheChosenCluster() {
        load(1, false);
        show(1);
        m_view->chooseCluster(1);
        QCOMPARE(pixel({10, 8, 5}), clusterColour(1));
        QCOMPARE_GT(qGray(pixel({0, 0, 0})), 200);
        m_view->chooseCluster(std::nullopt);
        QCOMPARE(pixel({0, 0, 0}), clusterColour(0));
    }

    void aChartShadesARangeOfAFallingAxis() {
        ChartView view("chart", "Chart");
        Chart chart{.xRange = Chart::Range{90, 10}, .shaded = {{90, 60}}};
        chart.series.push_back({{{90, 0}, {10, 10}}});
        view.setChart(chart);
        view.resize(400, 300);
        view.show();
        QVERIFY(QTest::qWaitForWindowExposed(&view));
        QCOMPARE_LT(view.placeOf(90).x(), view.placeOf(10).x());
        const auto paint = [&](QPainter& painter) { view.drawing().paint(painter); };
        for (const QImage& image : {view.grab().toImage(), figureImage(paint, {view.size()})}) {
            const auto pixel = [&](double x) {
                return image.pixel((view.placeOf(x, 9.5) * image.width() / view.width()).toPoint());
            };
            QCOMPARE(pixel(73), theme::now().grid.rgb());
            QCOMPARE(pixel(47), theme::now().paper.rgb());
        }
    }

    void aLegendIsInNaturalOrderAndWhole_data() {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<int>("count");
        QTest::newRow("columns") << "T %1" << 60;
        QTest::newRow("wrapped") << "CD8-positive, alpha-beta effector memory T cell, state %1"
                                 << 11;
        QTest::newRow("signed") << "%1" << 14;
    }

    void aLegendIsInNaturalOrderAndWhole() {
        QFETCH(const QString, pattern);
        QFETCH(const int, count);
        QStringList expected;
        for (int number = 0; number < count; ++number)
            expected << pattern.arg(pattern == "%1" ? number - 3 : number);
        const auto colouring = std::make_shared<Colouring>();
        colouring->title = "type";
        colouring->counts.resize(Colouring::missing + 1);
        for (const QString& name : expected | std::views::reverse)
            colouring->categories.push_back(name.toStdString());
        const FigureSize size = FigureSize::printed({85, 57}, 300);
        Picture picture;
        picture.size = size.logical();
        picture.font = m_view->font();
        picture.isFigure = true;
        picture.paint.setColouring(colouring);
        picture.layOut();
        const Legend legend = picture.legend();
        QCOMPARE(legend.texts().mid(1), expected);
        QCOMPARE_LE(legend.area().right(), picture.size.width());
        const QByteArray svg = encodeFigure(
            [&](QPainter& painter) { legend.paint(painter, theme::light); }, size, "svg");
        QVERIFY(!svg.contains("…") && svg.contains(expected.last().toUtf8().right(2) + "</text>"));

        colouring->otherCategories = 500;
        const QStringList some = picture.legend().texts();
        QCOMPARE(some.last(), QString("and %1 more").arg(count + 500 + 2 - some.size()));
    }
};

LLOYDSCOPE_SUITE(PictureTest)

} // namespace lloydscope

#include "PictureTest.moc"
