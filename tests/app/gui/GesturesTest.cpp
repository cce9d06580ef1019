#include "core/base/Text.h"
#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"
#include "widgets/picture/Marks.h"

#include <QTest>

#include <cmath>

namespace lloydscope {

/// The picture and the timeline under the mouse.
class GesturesTest : public QObject {
    Q_OBJECT

    bool runBlobs() {
        m_user->click("blobs");
        return m_user->wait() && m_user->run(12);
    }

    const Picture& picture() { return m_user->picture().picture(); }
    const Snapshot& snapshot() { return m_user->timeline().snapshot(); }
    QPointF centroid(int cluster) {
        return picture().camera.toScreen(centroidPlaces(picture())[cluster]);
    }

    /// How many of the picture's pixels are neither paper nor grey.
    int colouredPixels() {
        const QImage image = m_user->picture().grab().toImage();
        int count = 0;
        for (int pixel = 0; pixel < image.width() * image.height(); ++pixel)
            count +=
                image.pixelColor(pixel % image.width(), pixel / image.width()).hsvSaturation() > 60;
        return count;
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() { m_user.reset(); }

    void drawsAMillionRowsWholeAndASampleOnlyWhileTheViewMoves() {
        test::User& user = *m_user;
        user.picture().setUsesCard(false);
        user.click("galaxy");
        QVERIFY(user.wait() && user.runEndlessly(6));
        user.press(Qt::Key_Escape);
        QVERIFY(user.wait());
        QCOMPARE(user.picture().note(), "");
        const int whole = colouredPixels();
        const QImage last = user.picture().grab().toImage();
        user.timeline().show(1);
        QCOMPARE(user.picture().note(), "");
        QVERIFY(user.wait() && user.picture().grab().toImage() != last);
        user.press(Qt::Key_End);
        QVERIFY(user.wait() && user.picture().grab().toImage() == last);

        QTest::mousePress(&user.picture(), Qt::LeftButton, {}, {300, 300});
        QTest::mouseMove(&user.picture(), {310, 300});
        QCOMPARE(user.picture().note(), "Sample of 20,000 of 1,000,000 rows");
        QCOMPARE_LT(colouredPixels(), whole);
        QTest::mouseRelease(&user.picture(), Qt::LeftButton, {}, {310, 300});
        QVERIFY(user.wait());
        QCOMPARE(user.picture().note(), "");

        // Close up, single rows are dots again, and can be told apart.
        user.click("view2d");
        user.click("moves");
        const std::int64_t row = 123'456;
        for (int notch = 0; notch < 60; ++notch)
            user.turnWheel(user.placeOfRow(row), 1);
        QVERIFY(user.wait());
        QCOMPARE(user.pixelAt(user.placeOfRow(row)),
                 picture().paint.palette.of(snapshot().labels[row]));
        QCOMPARE(user.toolTipAt(user.placeOfRow(row)),
                 QString("Row 123,456\nCluster %1").arg(snapshot().labels[row]));
    }

    void mapCoordinatesStaySharpAtAnyZoom() {
        test::User& user = *m_user;
        test::writeContents(user.path("map.csv"),
                            "east,north\n4000000,100\n4100000,900000\n4200000,5\n"
                            "5000000.01,5000000.01\n5000000.02,5000000.01\n");
        QVERIFY(user.drop(user.path("map.csv")));
        user.click("showPicture");
        QVERIFY(user.wait() && user.show("Columns"));
        user.drag({user.placeOfRow(3).toPoint(), user.picture().rect().center()});
        for (int notch = 0; notch < 90; ++notch)
            user.turnWheel(user.placeOfRow(3), 1);
        const QPointF one = user.placeOfRow(3);
        const QPointF other = user.placeOfRow(4);
        QVERIFY(other.x() - one.x() > 40 && other.x() - one.x() < 200 && other.y() == one.y());
        QCOMPARE(user.pixelAt(one), unlabelledColour);
        QCOMPARE(user.pixelAt(other), unlabelledColour);
        QVERIFY(user.pixelAt((one + other) / 2) != unlabelledColour);
        QVERIFY(std::ranges::any_of(user.picture().drawing().captions, [](const Caption& caption) {
            return caption.text.startsWith("5000000.0");
        }));
    }

    void playbackGlidesAndHalfStepsSeparateUpdateFromAssign() {
        test::User& user = *m_user;
        QVERIFY(runBlobs());
        user.timeline().show(1);
        const QPointF seed = centroid(0);
        const std::vector labels = snapshot().labels;
        user.press(Qt::Key_Right);
        const QPointF mean = centroid(0);
        QVERIFY(QLineF(seed, mean).length() > 1);

        user.timeline().show(1);
        user.click("halfSteps");
        user.press(Qt::Key_Right);
        QVERIFY(centroid(0) == mean && snapshot().labels == labels);
        QVERIFY(user.text("position").startsWith("Iteration 2 of"));
        QVERIFY(user.text("position").endsWith("centroids moved"));
        user.press(Qt::Key_Right);
        QVERIFY(centroid(0) == mean && snapshot().labels != labels);
        QVERIFY(user.text("position").endsWith("rows assigned"));
        user.press(Qt::Key_Left);
        QVERIFY(centroid(0) == mean && snapshot().labels == labels);
        user.press(Qt::Key_Left);
        QVERIFY(centroid(0) == seed);

        user.click("halfSteps");
        int glides = 0;
        bool isOnTheWay = true;
        const QObject listener;
        connect(&user.timeline(), &Timeline::glided, &listener, [&](double share) {
            const int iteration = user.timeline().iteration();
            if (share == 0 || share == 1)
                return;
            const auto at = [&](int when) {
                return picture().camera.toScreen(picture().paths.at(when)[0]);
            };
            const QLineF way(at(iteration), at(iteration + 1));
            isOnTheWay &= QLineF(way.pointAt(share), centroid(0)).length() < 1e-6;
            ++glides;
        });
        user.click("play");
        QTRY_VERIFY_WITH_TIMEOUT(glides > 3, test::patienceMs);
        user.click("play");
        QVERIFY(isOnTheWay && user.timeline().glide() == 0);
    }

    void bordersRunBetweenNeighbouringCentroids() {
        test::User& user = *m_user;
        test::writeContents(user.path("two.csv"), "x,y\n-5,-3\n-5,3\n5.5,-3\n5.5,3\n");
        QVERIFY(user.drop(user.path("two.csv")) && user.run(2));
        const QPointF between = (centroid(0) + centroid(1)) / 2;
        QCOMPARE_GT(qGray(user.pixelAt(between)), 220);
        user.click("borders");
        QCOMPARE_LT(qGray(user.pixelAt(between)), 190);
        QCOMPARE(user.picture().drawing().badges.size(), 2U);
        user.press(Qt::Key_J, Qt::ControlModifier);
        QVERIFY(user.picture().drawing().badges.empty());
        user.window().files().openExample("iris");
        QVERIFY(user.giveUpRunsIfAsked() && !user.find<QAction>("borders").isEnabled());
    }

    void aLecturerPlacesCentroidsAndRunsOn() {
        test::User& user = *m_user;
        QVERIFY(runBlobs());
        const auto earlier = user.model().document.run();
        user.click("seeds");
        QVERIFY(user.wait());
        const QPoint from = centroid(2).toPoint();
        const Vector3 dragged = picture().camera.fromScreen(centroid(2) + QPointF(50, -20));
        const Vector3 added = picture().camera.fromScreen({100, 50});
        user.drag({from, from + QPoint(20, 0), from + QPoint(50, -20)});
        QTest::mouseClick(&user.picture(), Qt::RightButton, {}, centroid(11).toPoint());
        QTest::mouseClick(&user.picture(), Qt::RightButton, {}, centroid(10).toPoint());
        QTest::mouseClick(&user.picture(), Qt::LeftButton, {}, {100, 50});
        QCOMPARE(user.text("runFromSeeds"), "Run from Here, K = 11");
        user.click("runFromSeeds");
        QVERIFY(user.wait() && user.model().document.run() != earlier);
        QCOMPARE(user.model().document.run()->options.init, Init::Given);
        QCOMPARE(user.find<RunPanel>().options().k, 11);
        user.timeline().show(1);
        QCOMPARE(snapshot().k(), 11);
        QCOMPARE(snapshot().centroids.at(0, 0), earlier->last.centroids.at(0, 0));
        QCOMPARE_LT(QLineF(centroid(2), picture().camera.toScreen(dragged)).length(), 0.01);
        QCOMPARE_LT(QLineF(centroid(10), picture().camera.toScreen(added)).length(), 0.01);

        // From nothing, and in more columns than the picture has axes.
        user.window().files().openExample("iris");
        QVERIFY(user.giveUpRunsIfAsked());
        user.click("showPicture");
        user.click("seeds");
        QVERIFY(user.wait() && !user.find<QWidget>("runFromSeeds").isEnabled());
        for (const std::int64_t row : {0, 60, 120})
            QTest::mouseClick(&user.picture(), Qt::LeftButton, {}, user.placeOfRow(row).toPoint());
        user.click("runFromSeeds");
        QVERIFY(user.wait());
        QCOMPARE(snapshot().counts.at(0), 50);
    }

    void theLassoSelectsForPictureTableAndExport() {
        test::User& user = *m_user;
        QVERIFY(runBlobs());
        user.click("lasso");
        const QRect box(centroid(1).toPoint() - QPoint(30, 30), QSize(150, 90));
        user.drag({box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft()});
        QVERIFY(user.wait());
        std::vector<int> inside;
        int ofCluster = 0;
        for (int row = 0; row < 9000; ++row) {
            if (QRectF(box.topLeft(), box.bottomRight()).contains(user.placeOfRow(row))) {
                inside.push_back(row);
                ofCluster += snapshot().labels[row] == 1;
            }
        }
        QCOMPARE(user.text("selected"),
                 QString("%1 selected").arg(formatCount(std::ssize(inside), "row").c_str()));
        QCOMPARE(user.cell("clusters", 1, ClusterModel::Selected), QString::number(ofCluster));
        QCOMPARE(user.text("profileState"), "The selection");
        QVERIFY(user.exportAs("exportSelectedLabels", user.path("some.csv")));
        const QByteArrayList lines = test::contents(user.path("some.csv")).split('\n');
        QCOMPARE(lines.size(), std::ssize(inside) + 2);
        QVERIFY(lines[1].startsWith(QByteArray::number(inside[0]) + ','));
        QVERIFY(user.exportAs("exportSelectedRows", user.path("some.h5")));
        QCOMPARE(test::openRows(user.path("some.h5").toStdString(), "/values")->info().rows,
                 std::ssize(inside));

        const int faded = colouredPixels();
        const QPoint other = centroid(6).toPoint();
        user.drag({other - QPoint(30, 30), other + QPoint(30, -30), other + QPoint(0, 40)},
                  Qt::ShiftModifier);
        QVERIFY(user.wait() && user.model().viewState.selection()->count() > std::ssize(inside));
        QVERIFY(user.model().viewState.selection()->contains(inside[0]));
        user.click("dropSelection");
        QVERIFY(!user.model().viewState.selection() && colouredPixels() > 2 * faded);
    }

    void lassosInThreeDimensionsAddUpEvenIfOneIsStillUnderWay() {
        test::User& user = *m_user;
        user.click("galaxy");
        QVERIFY(user.wait());
        user.click("showPicture");
        user.click("lasso");
        QVERIFY(user.wait() && picture().camera.is3d());
        const QPoint middle = user.picture().rect().center();
        const QRect one(middle, QSize(60, 40));
        const QRect other(middle - QPoint(90, 50), QSize(50, 70));
        for (const QRect box : {one, other})
            user.drag({box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft()},
                      Qt::ShiftModifier);
        QVERIFY(user.wait() && user.model().viewState.selection());
        int wrong = 0;
        for (int row = 0; row < 1'000'000; ++row) {
            const auto holds = [place = user.placeOfRow(row)](QRect box) {
                return QRectF(box.topLeft(), box.bottomRight()).contains(place);
            };
            wrong +=
                user.model().viewState.selection()->contains(row) != (holds(one) || holds(other));
        }
        QCOMPARE(wrong, 0);

        // Other data takes the selection and its profile away.
        QCOMPARE(user.text("profileState"), "The selection");
        user.click("showPreview");
        user.type("where", "total>0");
        user.click("apply");
        QVERIFY(user.wait() && !user.model().viewState.selection());
    }

    void stepsThroughAHistoryOnDiskAndShowsTheEndOfNone() {
        test::User& user = *m_user;
        user.click("galaxy");
        QVERIFY(user.wait());
        const auto runAndGoBack = [&](const Options& options) {
            user.find<RunPanel>().setOptions(options);
            if (!user.run(5))
                return QImage();
            user.press(Qt::Key_Left);
            return user.wait() ? user.picture().grab().toImage() : QImage();
        };
        const QImage fromMemory = runAndGoBack({.maxIterations = 4});
        QCOMPARE(runAndGoBack({.maxIterations = 4, .historyMemory = 0}), fromMemory);
        QCOMPARE(snapshot().iteration, 3);
        QCOMPARE_LT(user.timeline().history().bytesInMemory(), 1e6);

        QVERIFY(!runAndGoBack({.maxIterations = 4, .history = false}).isNull());
        QVERIFY(user.text("position").startsWith("Iteration 4 of 4, with no history"));
        QCOMPARE(centroidPlaces(picture()).size(), 5U);
        QVERIFY(user.search("colour", "distance") && user.clickRow("clusters", 2));
        QCOMPARE(user.error(), "");
    }

    void aSelectionIsSharedByImageAndPoints() {
        test::User& user = *m_user;
        test::FileWriter(user.path("cube.h5").toStdString()).add("/cube", {6, 8, 2});
        QVERIFY(user.drop(user.path("cube.h5")));
        user.type("prepare", "");
        QVERIFY(user.run(1));
        user.click("lasso");
        const auto at = [&](double x, double y) {
            const auto axes = picture().scales().axes;
            return picture()
                .camera.toScreen({axes[0].coordinate(x), axes[1].coordinate(y), 0})
                .toPoint();
        };
        user.drag({at(0.6, 0.6), at(3.4, 0.6), at(3.4, 2.4), at(0.6, 2.4)});
        QVERIFY(user.wait());
        QCOMPARE(user.text("selected"), "6 rows selected");
        QCOMPARE(user.pixelAt(at(1, 1)), clusterColour(0));
        QCOMPARE_GT(qGray(user.pixelAt(at(5, 1))), 200);
        QVERIFY(user.toolTipAt(at(5, 1)).startsWith("x = 5, y = 1"));
        QVERIFY(user.show("As clustered"));
        user.click("trails");
        QCOMPARE(user.pixelAt(user.placeOfRow(9)), clusterColour(0));
        QCOMPARE_GT(qGray(user.pixelAt(user.placeOfRow(40))), 200);
    }

    void theCurvesShowThresholdTimeAndFlows() {
        test::User& user = *m_user;
        user.click("blobs");
        QVERIFY(user.wait());
        user.type("tolerance", "0.01");
        QVERIFY(user.run(12));
        auto& curve = user.find<ChartView>("reassignments");
        QCOMPARE(curve.chart().limit.value_or(Chart::Limit{}).y, 90.0);
        QVERIFY(user.curve("reassignments").back() <= 90 &&
                curve.placeOf(1, 0).y() < curve.height());
        const QImage image = curve.grab().toImage();
        const auto y = int(curve.placeOf(1, 90).y() * image.devicePixelRatio());
        int red = 0;
        for (int x = 0; x < image.width(); ++x)
            red += qRed(image.pixel(x, y)) > qBlue(image.pixel(x, y)) + 60;
        QCOMPARE_GT(red, image.width() / 4);

        user.click("showTime");
        const History& history = user.timeline().history();
        QCOMPARE(user.curve("time")[1], history.step(2).seconds * 1000);
        QVERIFY(user.find<ChartView>("time").isVisible() && user.text("reading").endsWith(" ms"));

        user.click("showFlows");
        user.timeline().show(1);
        user.press(Qt::Key_Right);
        QVERIFY(user.wait());
        const Flow largest = flowsOf(user.timeline().moment(), Monitor()).front();
        QCOMPARE(user.cell("flows", 0, TimelinePanel::From), QString::number(largest.from));
        QCOMPARE(user.cell("flows", 0, TimelinePanel::To), QString::number(largest.to));
        QCOMPARE(user.cell("flows", 0, TimelinePanel::Rows), QString::number(largest.rows));
        user.timeline().show(1);
        QVERIFY(user.wait());
        QCOMPARE(user.model("flows").rowCount(), 0);
    }
};

LLOYDSCOPE_SUITE(GesturesTest)

} // namespace lloydscope

#include "GesturesTest.moc"
