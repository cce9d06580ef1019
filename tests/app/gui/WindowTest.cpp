#include "app/gui/Settings.h"
#include "core/base/Text.h"
#include "core/raster/Colouring.h"
#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"

#include <QLabel>
#include <QProgressBar>
#include <QScreen>
#include <QSlider>
#include <QTest>
#include <QTreeView>

namespace lloydscope {

class WindowTest : public QObject {
    Q_OBJECT

    QPointF positionOfRow(std::int64_t row) { return m_user->placeOfRow(row); }

    /// As the display has it, so through VTK, Qt's compositing and the X server.
    QRgb pixelOfRow(std::int64_t row) {
        MainWindow& window = m_user->window();
        const QImage image = window.screen()->grabWindow(window.winId()).toImage();
        const QPointF at = m_user->picture().mapTo(&window, positionOfRow(row));
        return image.pixel(int(at.x() * image.devicePixelRatio()),
                           int(at.y() * image.devicePixelRatio()));
    }

    /// The move of an iteration whose row has the most room around it.
    Move loneliestMove(int iteration) {
        const auto room = [&](const Move& move) {
            double least = std::numeric_limits<double>::max();
            for (std::int64_t row = 0; row < m_user->model().document.data()->info.rows(); ++row) {
                if (row != move.row)
                    least = std::min(least,
                                     QLineF(positionOfRow(row), positionOfRow(move.row)).length());
            }
            return least;
        };
        return std::ranges::max(m_user->timeline().history().step(iteration).moves, {}, room);
    }

    void verifyAllShow(int iteration) {
        const History& history = m_user->timeline().history();
        QCOMPARE(m_user->timeline().iteration(), iteration);
        QCOMPARE(m_user->find<QSlider>().value(), iteration);
        const QLocale english(QLocale::English);
        QCOMPARE(m_user->find<QLabel>("position").text(),
                 QString("Iteration %1 of %2")
                     .arg(english.toString(iteration), english.toString(history.iterations())));

        const auto& curve = m_user->find<ChartView>("reassignments");
        const auto& inertiaCurve = m_user->find<ChartView>("inertia");
        QCOMPARE(curve.chart().cursor, double(iteration));
        QCOMPARE(inertiaCurve.chart().cursor, double(iteration));
        const std::vector<double> reassignments = m_user->curve("reassignments");
        const std::vector<double> inertia = m_user->curve("inertia");
        QCOMPARE(std::ssize(reassignments), history.iterations());
        QCOMPARE(std::ssize(inertia), history.iterations());
        for (int index = 0; index < history.iterations(); ++index) {
            QCOMPARE(std::int64_t(reassignments[index]), history.step(index + 1).reassignments);
            QCOMPARE(inertia[index], history.step(index + 1).inertia);
        }

        Snapshot expected;
        seek(expected, history, iteration);
        const auto& table = m_user->find<ClusterModel>();
        QCOMPARE(table.rowCount(), expected.k());
        for (int cluster = 0; cluster < expected.k(); ++cluster) {
            QCOMPARE(table.index(cluster, ClusterModel::Rows).data().toString().toStdString(),
                     formatCount(expected.counts[cluster]));
        }
    }

    QString summary() { return m_user->find<QLabel>("summary").text(); }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() {
        clearRecentFiles();
        m_user = std::make_unique<test::User>();
        test::writePointsFile(m_user->path("points.h5"), 400);
    }
    void cleanup() { m_user.reset(); }

    void opensRunsStepsExportsAndReopens() {
        test::User& user = *m_user;
        QVERIFY(user.open(user.path("points.h5")));
        QCOMPARE(user.find<QTreeView>().currentIndex().data().toString(), "points");

        QVERIFY(user.runEndlessly(4));
        verifyAllShow(user.timeline().iterations());
        QVERIFY(user.find<StatusLine>().findChild<QProgressBar*>()->isVisible());
        QTRY_COMPARE(user.find<QLabel>("phase").text(), "Iterating");
        user.click("cancel");
        QVERIFY(user.wait());
        QCOMPARE(user.model().document.run()->stopReason, StopReason::Cancelled);
        QVERIFY(summary().contains("cancelled after"));
        QVERIFY(!user.find<StatusLine>().findChild<QProgressBar*>()->isVisible());
        verifyAllShow(user.model().document.run()->iterations());

        user.type("tolerance", "0");
        QVERIFY(user.run(5));
        QVERIFY(summary().contains("converged after"));
        const int last = user.timeline().iterations();
        QVERIFY(last > 3);
        verifyAllShow(last);

        user.click("trails");
        for (int iteration = last - 1; iteration >= 2; --iteration) {
            user.press(Qt::Key_Left);
            verifyAllShow(iteration);
        }
        const Move move = loneliestMove(2);
        QTRY_COMPARE(pixelOfRow(move.row), clusterColour(move.to));
        user.click("back");
        verifyAllShow(1);
        QTRY_COMPARE(pixelOfRow(move.row), clusterColour(move.from));
        user.click("forward");

        QVERIFY(user.exportAs("exportRun", user.path("run")));
        QVERIFY(user.exportAs("exportLabels", user.path("labels.csv")));
        QVERIFY(user.exportAs("exportCentroids", user.path("centroids.csv")));
        QVERIFY(user.exportAs("exportPicture", user.path("picture.png")));
        QCOMPARE(user.error(), "");
        QVERIFY(test::contents(user.path("labels.csv"))
                    .contains(QString("\n%1,%2,").arg(move.row).arg(move.to).toUtf8()));
        QCOMPARE(test::contents(user.path("centroids.csv")).count('\n'), 6);
        const QImage picture(user.path("picture.png"));
        Picture withLegend = user.picture().picture();
        withLegend.isFigure = true;
        withLegend.layOut();
        const QPointF at =
            withLegend.camera.toScreen(withLegend.arrangement.placement->at(move.row));
        QCOMPARE(picture.pixel((at * withLegend.pixelRatio).toPoint()), clusterColour(move.to));

        for (const bool sourceIsThere : {true, false}) {
            user.type("k", "9");
            user.press(Qt::Key_W, Qt::ControlModifier);
            QVERIFY(user.giveUpRunsIfAsked());
            QVERIFY(user.find<WelcomePage>().isVisible());
            QVERIFY(sourceIsThere || QFile::remove(user.path("points.h5")));
            QVERIFY(user.open(user.path("run.h5")));
            QCOMPARE(user.timeline().iterations(), last);
            verifyAllShow(2);
            QCOMPARE(user.find<RunPanel>().options().k, 5);
            QCOMPARE(summary().contains("preview"), !sourceIsThere);
            QCOMPARE(user.find<QWidget>("run").isEnabled(), sourceIsThere);
            QTRY_COMPARE(pixelOfRow(move.row), clusterColour(move.to));
            user.press(Qt::Key_Left);
            QTRY_COMPARE(pixelOfRow(move.row), clusterColour(move.from));
        }
    }

    void stepsEveryWay() {
        test::User& user = *m_user;
        user.click("blobs");
        QVERIFY(user.wait());
        QCOMPARE(user.find<RunPanel>().options().k, 12);
        user.type("max-iterations", "6");
        user.press(Qt::Key_Return);
        QVERIFY(user.wait());
        QVERIFY(summary().contains("limit"));

        user.press(Qt::Key_Home);
        QCOMPARE(user.text("position"), "Seed 1 of 12");
        for (int seed = 0; seed < 12; ++seed)
            user.press(Qt::Key_Right);
        verifyAllShow(1);
        user.press(Qt::Key_Right);
        verifyAllShow(2);
        user.press(Qt::Key_End);
        verifyAllShow(6);
        user.click("first");
        QCOMPARE(user.text("position"), "Seed 1 of 12");
        user.click("last");
        verifyAllShow(6);

        auto& slider = user.find<QSlider>();
        QTest::mouseClick(&slider, Qt::MiddleButton, {}, {1, slider.height() / 2});
        QCOMPARE(user.text("position"), "Seed 1 of 12");

        auto& curve = user.find<ChartView>("reassignments");
        curve.grab();
        const auto at = [&](int iteration) {
            return QPoint(int(curve.placeOf(iteration).x()), 30);
        };
        QTest::mousePress(&curve, Qt::LeftButton, {}, at(3));
        verifyAllShow(3);
        QTest::mouseMove(&curve, at(5));
        verifyAllShow(5);
        QTest::mouseRelease(&curve, Qt::LeftButton, {}, at(5));

        user.press(Qt::Key_Space);
        QVERIFY(user.timeline().isPlaying());
        user.click("play");
        QVERIFY(!user.timeline().isPlaying());
        user.click("play");
        QTRY_VERIFY_WITH_TIMEOUT(!user.timeline().isPlaying(), test::patienceMs);
        verifyAllShow(6);
    }

    void opensByDropPickAndRecentFile() {
        test::User& user = *m_user;
        QVERIFY(user.drop(user.path("points.h5")));
        QCOMPARE(user.model().document.data()->info.rows(), 400);
        user.clickDataset("/other");
        QVERIFY(user.wait());
        QCOMPARE(user.model().document.data()->info.rows(), 10);

        test::User later;
        later.click("recent");
        QVERIFY(later.wait());
        QCOMPARE(later.model().document.data()->info.rows(), 400);
    }

    void countsTheRowsLeftOut() {
        test::User& user = *m_user;
        test::addAwkwardDatasets(user.path("points.h5"));
        user.model().browser.open(test::fileRequest(user.path("points.h5"), "/gaps"));
        QVERIFY(user.wait());
        QCOMPARE(user.text("gaps"), "gaps in 2 of 5 rows");
        QVERIFY(user.find<Banner>("warnings").isVisible());
        QVERIFY2(user.warnings().contains("2 of 5 rows"), qPrintable(user.warnings()));
        QVERIFY(user.run(1));
        QVERIFY(user.exportAs("exportLabels", user.path("labels.csv")));
        QCOMPARE(test::labelsIn(user.path("labels.csv")), (std::vector{0, -1, 0, -1, 0}));
    }

    void saysSoWhenACancelLeavesNothing() {
        test::User& user = *m_user;
        // Cancelled as the work is announced, so before any result can have arrived.
        connect(&user.model().document, &Document::runStarted, this, [&user] {
            connect(
                &user.model().activity, &Activity::changed, &user.window(),
                [&user] { user.click("cancel"); }, Qt::SingleShotConnection);
        });
        user.click("galaxy");
        QVERIFY(user.wait());
        QVERIFY(user.run(1000));
        QVERIFY(!user.model().document.run());
        QVERIFY2(summary().endsWith("cancelled"), qPrintable(summary()));
        QCOMPARE(user.error(), "");
        QVERIFY(user.find<QWidget>("run").isEnabled());
    }

    void keepsRunInSightInALowWindow() {
        test::User& user = *m_user;
        QVERIFY(user.open(user.path("points.h5")));
        user.window().resize(1366, 520);
        user.click("advanced");
        QTRY_COMPARE(user.window().height(), 520);
        QVERIFY(user.wait());
        const auto& run = user.find<QWidget>("run");
        QCOMPARE(run.visibleRegion().boundingRect(), run.rect());
        user.type("seed", "7");
        QVERIFY(user.run(3));
        QCOMPARE(user.model().document.run()->options.seed, 7U);
    }

    void closesDuringARun() {
        QVERIFY(m_user->open(m_user->path("points.h5")));
        QVERIFY(m_user->runEndlessly(4));
        const std::weak_ptr<const Dataset> dataset = m_user->model().document.data()->dataset;
        m_user->press(Qt::Key_Q, Qt::ControlModifier);
        QVERIFY(m_user->question().startsWith("The run under way will be lost."));
        QVERIFY(m_user->window().isVisible() && m_user->model().activity.isRunning());
        QVERIFY(m_user->answer("discard"));
        QVERIFY(!m_user->window().isVisible());
        m_user.reset();
        QVERIFY(dataset.expired());
    }
};

LLOYDSCOPE_SUITE(WindowTest)

} // namespace lloydscope

#include "WindowTest.moc"
