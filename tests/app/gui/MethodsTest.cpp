#include "core/pipeline/engines/Cluster.h"
#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Suites.h"
#include "widgets/picture/Marks.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QDir>
#include <QSlider>
#include <QTest>

#include <algorithm>

namespace lloydscope {

/// The three ways to run, and the passes and repairs of a default run on the timeline.
class MethodsTest : public QObject {
    Q_OBJECT

    const Run& run() { return *m_user->model().document.run(); }
    const History& history() { return m_user->timeline().history(); }
    Method method() { return m_user->find<RunPanel>().method(); }
    bool openPoints() { return m_user->drop(m_user->path("points.h5")); }

    QString command() {
        m_user->find<QAction>("copyCommand").trigger();
        return QApplication::clipboard()->text();
    }

    void verifyAllShowPass(int pass) {
        test::User& user = *m_user;
        QVERIFY(user.wait());
        QCOMPARE(user.text("position"),
                 QString("Pass %1 of %2 of the fast start").arg(pass).arg(history().passes()));
        const int position = pass - history().passes();
        QCOMPARE(user.find<QSlider>().value(), position);
        QCOMPARE(user.find<ChartView>("inertia").chart().cursor, double(position));

        const Snapshot& shown = user.timeline().snapshot();
        QVERIFY(shown.centroids == HostMatrix(history().passCentroids(pass)));
        const Matrix matrix = user.model().document.data()->dataset->matrix.view();
        QCOMPARE(std::ssize(shown.labels), matrix.rows);
        QCOMPARE(test::wrongLabel(matrix, shown), "");
        QCOMPARE(user.cell("clusters", 1, ClusterModel::Rows),
                 QString::number(std::ranges::count(shown.labels, 1)));
        const Picture& picture = user.picture().picture();
        QCOMPARE(picture.moment.pass(), pass);
        const Projection projection =
            picture.arrangement.placement->projection.value_or(Projection());
        QVERIFY(centroidPlaces(picture).at(1) ==
                project(projection, RowReader<double>(shown.centroids)[1]));
    }

    /// How many lines of this colour the picture has.
    std::size_t legs(const QColor& colour) {
        std::size_t count = 0;
        for (const auto& layer : m_user->picture().drawing().layers) {
            if (const auto* lines = std::get_if<Lines>(&layer); lines && lines->colour == colour)
                count += lines->lines.size();
        }
        return count;
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() {
        m_user = std::make_unique<test::User>();
        test::writePointsFile(m_user->path("points.h5"), 900);
    }
    void cleanup() { m_user.reset(); }

    void listStatusAndCommandTellTheThreeApart() {
        test::User& user = *m_user;
        QVERIFY(openPoints() && user.run(6));
        QVERIFY(run().options == Options{.k = 6} && history().passes() > 0);
        QVERIFY(user.text("summary").contains("default run"));
        QVERIFY(command().endsWith("-k 6 -o run.h5"));

        user.click("quick");
        QVERIFY(user.run(6));
        QVERIFY(run().options.quick && run().iterations() == 1);
        QVERIFY(user.text("summary").contains("quick run"));
        QVERIFY(command().endsWith("-k 6 --quick -o run.h5"));

        user.click("textbook");
        QVERIFY(user.run(6));
        QVERIFY(run().options.init == Init::KMeansPlusPlus && history().passes() == 0);
        QVERIFY(user.text("summary").contains("textbook run"));
        QVERIFY(command().endsWith("-k 6 --init kmeans++ -o run.h5"));

        QStringList traits;
        for (const RunEntry& entry : entriesOf(user.model().document.runs()))
            traits << entry.traits;
        QCOMPARE(traits, QStringList({"", "quick", "textbook"}));
        QVERIFY(user.clickRow("runs", 1));
        QCOMPARE(method(), Method::Quick);
    }

    void examplesAreTextbookAndFilesAreNot() {
        test::User& user = *m_user;
        user.click("iris");
        QVERIFY(user.wait() && user.run(3));
        QCOMPARE(run().options.init, Init::KMeansPlusPlus);
        QVERIFY(openPoints());
        QCOMPARE(method(), Method::Default);
    }

    void theEngineAlsoDecidesWhereDataIsPreparedAndMapped() {
        test::User& user = *m_user;
        QVERIFY(openPoints());
        const OpenData& data = *user.model().document.data();
        const std::shared_ptr<const Accelerator> gpu = data.dataset->accelerator;
        QVERIFY(dynamic_cast<const ChosenGpu*>(gpu.get()) != nullptr);
        QVERIFY(data.origin->reopen(Monitor())->accelerator == gpu);

        constexpr double longWork = 1e9;
        QCOMPARE(gpu->takes(longWork), gpuStatus().usable);
        user.type("gpu-memory-limit", "half typed");
        user.choose("engine", int(EngineKind::Cpu));
        QVERIFY(!gpu->takes(longWork));
        user.choose("engine", int(EngineKind::Cuda));
        QCOMPARE(gpu->takes(longWork), gpuStatus().usable);
    }

    void nothingThatCanBeClickedTogetherIsRefused() {
        test::User& user = *m_user;
        QVERIFY(openPoints());
        user.type("restarts", "2");
        user.find<QCheckBox>("refine").click();
        user.choose("init", int(Init::Random));
        QCOMPARE(method(), Method::Textbook);
        for (const bool isBalanced : {true, false}) {
            user.find<QCheckBox>("balanced").setChecked(isBalanced);
            for (const char* way : {"textbook", "default", "quick"}) {
                user.click(way);
                QVERIFY(user.run(4));
                QCOMPARE(user.error(), "");
                QCOMPARE(methodName(methodOf(run().options)).toLower(), way);
                const bool searches = !isBalanced && method() != Method::Quick;
                QCOMPARE(user.find<QWidget>("refine").isEnabled(), searches);
                QCOMPARE(run().options.refine, searches);
            }
        }
        user.click("seeds");
        user.click("runFromSeeds");
        QVERIFY(user.wait());
        QCOMPARE(user.error(), "");
        QVERIFY(run().options.init == Init::Given && !run().options.quick);

        user.click("default");
        user.find<QCheckBox>("balanced").setChecked(true);
        user.click("chooseK");
        user.click("startSweep");
        QVERIFY(user.wait() && !user.curve("sweepInertia").empty());
    }

    void passesAreSteppedEveryWay() {
        test::User& user = *m_user;
        QVERIFY(openPoints());
        user.click("quick");
        QVERIFY(user.run(6));
        const int passes = history().passes();
        QCOMPARE_GE(passes, 2);
        QCOMPARE(user.text("position"), "Iteration 1 of 1");
        const std::size_t wholeTrails = legs(theme::now().faintInk);

        user.press(Qt::Key_Left);
        verifyAllShowPass(passes);
        user.press(Qt::Key_Home);
        QVERIFY(user.wait() && user.text("position") == "Seeds");
        QVERIFY(!user.find<QAction>("back").isEnabled());
        user.press(Qt::Key_Right);
        verifyAllShowPass(1);
        QCOMPARE_LT(legs(theme::now().faintInk), wholeTrails);
        user.click("forward");
        verifyAllShowPass(2);
        auto& slider = user.find<QSlider>();
        QTest::mouseClick(&slider, Qt::MiddleButton, {}, {1, slider.height() / 2});
        QVERIFY(user.wait() && user.text("position") == "Seeds");
        auto& curve = user.find<ChartView>("reassignments");
        QTest::mouseClick(&curve, Qt::LeftButton, {}, {int(curve.placeOf(0).x()), 30});
        verifyAllShowPass(passes);

        user.click("play");
        QTRY_VERIFY_WITH_TIMEOUT(!user.timeline().isPlaying(), test::patienceMs);
        QVERIFY(user.timeline().snapshot() == run().last);
    }

    void aRepairIsAMarkedStepWithItsTrail() {
        test::User& user = *m_user;
        QVERIFY(openPoints());
        const std::vector<QPointF>& marks = user.find<ChartView>("inertia").chart().marks;
        for (int seed = 0; seed < 20 && marks.empty(); ++seed) {
            user.type("seed", QString::number(seed));
            QVERIFY(user.run(30));
        }
        QVERIFY(!marks.empty());
        const int repair = int(marks.front().x());
        user.timeline().show(repair - 1);
        QVERIFY(user.wait() && !user.text("position").contains("repair"));
        QCOMPARE(legs(theme::now().errorInk), 0U);
        user.click("forward");
        QVERIFY(user.wait() && user.text("position").endsWith(", a repair"));
        QVERIFY(user.text("narration").startsWith("A repair moved"));
        QCOMPARE_GT(legs(theme::now().errorInk), 0U);
    }

    void thePassesLeaveMostOfAChartToItsCurve() {
        test::User& user = *m_user;
        QVERIFY(openPoints());
        user.type("tolerance", "-1");
        user.type("max-iterations", "2");
        QVERIFY(user.run(6));
        QCOMPARE_GT(history().passes(), run().iterations());
        auto& curve = user.find<ChartView>("reassignments");
        QCOMPARE_LT(curve.placeOf(1).x(), curve.width() / 2.0);
        const QPoint second(int(curve.placeOf(2 - history().passes()).x()), 30);
        QTest::mouseClick(&curve, Qt::LeftButton, {}, second);
        verifyAllShowPass(2);
    }

    void panelsFollowAPassAndFilesGetTheEnd() {
        test::User& user = *m_user;
        QVERIFY(openPoints() && user.run(5) && user.run(6));
        user.press(Qt::Key_Home);
        QVERIFY(user.wait() && user.clickRow("clusters", 1));
        QCOMPARE(user.text("profileState"), "Cluster 1, pass 1");
        user.click("showFlows");
        QVERIFY(user.wait() && user.model("flows").rowCount() == 0);
        QVERIFY(user.search("colour", "Distance") && user.show("Columns"));
        QCOMPARE(centroidPlaces(user.picture().picture()).size(), 6U);
        QVERIFY(user.exportAs("exportPicture", user.path("pass.png")));
        QCOMPARE(user.timeline().pass(), 1);

        user.click("showCompare");
        QVERIFY(user.wait());
        QVERIFY(*user.find<ComparePanel>().comparison()->first.snapshot == run().last);
        user.click("showPicture");
        QVERIFY(user.exportAs("exportLabels", user.path("labels.csv")));
        QCOMPARE(test::labelsIn(user.path("labels.csv")), run().last.labels);
        QCOMPARE(user.timeline().iteration(), run().iterations());

        user.timeline().show(0);
        QVERIFY(user.wait());
        const std::int64_t members = user.timeline().snapshot().counts.at(1);
        user.click("deeper");
        QVERIFY(user.wait());
        QCOMPARE(user.model().document.data()->info.rows(), members);
        QCOMPARE(user.error(), "");
    }

    void separationIsThatOfThePassShown() {
        test::User& user = *m_user;
        user.click("digits");
        QVERIFY(user.wait());
        user.click("default");
        QVERIFY(user.run(10) && user.show("Separation"));
        const auto atTheEnd = user.picture().picture().arrangement.placement;
        user.click("first");
        QVERIFY(user.wait() && user.show("PCA") && user.show("Separation"));
        const Picture& picture = user.picture().picture();
        QCOMPARE(picture.moment.pass(), 1);
        QVERIFY(picture.arrangement.placement->at(0) != atTheEnd->at(0));
        QCOMPARE(centroidPlaces(picture).size(), 10U);
        QCOMPARE(user.error(), "");
    }

    void aWorkspaceKeepsThePassesAndOpensAtTheEnd() {
        test::User& user = *m_user;
        QVERIFY(openPoints() && user.run(6));
        const Snapshot last = run().last;
        const HostMatrix first(history().passCentroids(1));
        user.press(Qt::Key_Home);
        QVERIFY(user.wait());
        user.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(user.answerDialog(user.path("work.h5")) && user.drop(user.path("work.h5")));
        QVERIFY(user.timeline().snapshot() == last);
        user.click("first");
        user.click("forward");
        verifyAllShowPass(1);
        QVERIFY(user.timeline().snapshot().centroids == first);
    }

    void runFromHereTakesThePassesCentroidsAndLeavesTheMethod() {
        test::User& user = *m_user;
        QVERIFY(openPoints() && user.run(6));
        user.press(Qt::Key_Home);
        QVERIFY(user.wait());
        const Snapshot pass = user.timeline().snapshot();
        user.click("textbook");
        user.click("seeds");
        user.click("runFromSeeds");
        QVERIFY(user.wait());
        QCOMPARE(history().passes(), 0);
        QVERIFY(centroidsAt(history(), 1) == pass.centroids);
        QVERIFY(std::ranges::equal(history().step(1).labels, pass.labels));

        QVERIFY(user.clickRow("runs", 0));
        QCOMPARE(method(), Method::Default);
        user.click("textbook");
        QVERIFY(user.clickRow("runs", 1));
        QCOMPARE(method(), Method::Textbook);
    }

    void framesBeginWithThePasses() {
        test::User& user = *m_user;
        QVERIFY(openPoints());
        user.click("quick");
        QVERIFY(user.run(6) && user.exportFigure("frames", "PNG", {320, 240}, "film"));
        const QStringList frames = QDir(user.path("")).entryList({"film-*"});
        QCOMPARE(frames.size(), history().passes() + 1);
        QVERIFY(QImage(user.path(frames[0])) != QImage(user.path(frames[1])));
    }

    void withoutTheSourceAPassHasOnlyItsCentroids() {
        test::User& user = *m_user;
        QVERIFY(openPoints() && user.run(6) && user.exportAs("exportRun", user.path("run.h5")));
        user.press(Qt::Key_W, Qt::ControlModifier);
        QVERIFY(QFile::remove(user.path("points.h5")) && user.open(user.path("run.h5")));
        QVERIFY(user.clickRow("clusters", 1));
        user.click("first");
        user.click("forward");
        QVERIFY(user.wait());
        QCOMPARE(user.timeline().pass(), 1);
        QVERIFY(user.timeline().snapshot().labels.empty());
        QCOMPARE(user.model("clusters").rowCount(), 0);
        QCOMPARE(centroidPlaces(user.picture().picture()).size(), 6U);
        QVERIFY(user.picture().note().contains("Without the source"));
        QVERIFY(user.exportAs("exportPicture", user.path("pass.png")));

        user.click("last");
        QVERIFY(user.wait() && !user.picture().note().contains("Without the source"));
        QCOMPARE(user.model("clusters").rowCount(), 6);
        QCOMPARE(user.error(), "");
    }

    void cancelSaysThatItAssignsAndASecondAbandons() {
        test::User& user = *m_user;
        user.click("galaxy");
        QVERIFY(user.wait());
        // A GPU would finish between the clicks.
        user.model().loader.startRun({.k = 3000, .engine = EngineKind::Cpu, .threads = 1});
        QTRY_COMPARE_WITH_TIMEOUT(user.text("phase"), "Seeding", test::patienceMs);
        user.click("cancel");
        // The real report may come too late for a test to click in time.
        emit user.model().activity.progressed(Phase::Iterating, 0);
        QVERIFY(user.text("phase").contains("Cancel again"));
        user.click("cancel");
        QVERIFY(user.wait() && !user.model().document.run());
        QVERIFY(user.text("summary").endsWith("cancelled"));
    }
};

LLOYDSCOPE_SUITE(MethodsTest)

} // namespace lloydscope

#include "MethodsTest.moc"
