#include "core/base/Monitor.h"
#include "tests/app/Models.h"
#include "tests/app/gui/PlainPoints.h"
#include "tests/app/gui/Simulated.h"
#include "tests/app/gui/Timings.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"

#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <QOpenGLWidget>
#include <QSlider>
#include <QTest>

#include <sys/resource.h>

#include <cmath>
#include <random>

namespace lloydscope {

/// Notes the longest time that the GUI thread has gone without looking for events.
class StallWatch : public QObject {
public:
    StallWatch() {
        m_pulse.setTimerType(Qt::PreciseTimer);
        m_pulse.callOnTimeout(this, [this] { m_longest = std::max(m_longest, m_since.lap()); });
        m_pulse.start(2);
    }
    double take() {
        m_since.lap();
        return std::exchange(m_longest, 0);
    }

private:
    QTimer m_pulse;
    Stopwatch m_since;
    double m_longest = 0;
};

/// Prints how quickly the picture answers with LLOYDSCOPE_BENCH_ROWS rows, or ten million. A
/// benchmark, and so not listed for CTest: run `lloydscope-test-gui SlowPictureBench`.
class SlowPictureBench : public QObject {
    Q_OBJECT

    /// Runs an event loop, as the program does, until `isDone` and all is on the screen.
    template <typename Done>
    static void waitUntil(const Done& isDone) {
        while (!isDone())
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QCoreApplication::processEvents();
    }

    /// A graphics card draws after the calls have returned.
    void awaitCard() {
        for (auto* surface : m_user->picture().findChildren<QOpenGLWidget*>()) {
            surface->makeCurrent();
            surface->context()->functions()->glFinish();
            surface->doneCurrent();
        }
    }

    /// Times each round until the whole picture is on the screen, and lets other work end after it.
    template <typename Gesture>
    void measure(const char* what, const Gesture& gesture, bool awaitsFrame = true) {
        std::vector<double> seconds;
        m_stalls->take();
        for (int round = 0; round < 20; ++round) {
            const Stopwatch stopwatch;
            gesture(round);
            waitUntil([&] {
                return !awaitsFrame ||
                       (!m_user->timeline().isWinding() && m_user->picture().isComplete());
            });
            awaitCard();
            seconds.push_back(stopwatch.seconds());
            if (awaitsFrame)
                waitUntil([&] { return m_user->window().isSettled(); });
        }
        test::report(what, seconds, m_stalls->take());
    }

    void measureMotion(const char* what, Qt::MouseButton button) {
        PictureView* view = &m_user->picture();
        QTest::mousePress(view, button, {}, {300, 300});
        measure(what, [&](int round) { QTest::mouseMove(view, {305 + 3 * round, 300}); }, false);
        QTest::mouseRelease(view, button);
    }

    void measureView() {
        test::User& user = *m_user;
        PictureView* view = &user.picture();
        const int last = user.timeline().iterations();
        QVERIFY(user.wait());
        measureMotion(view->camera().is3d() ? "Rotate, one frame" : "Pan, one frame",
                      Qt::LeftButton);
        measure(
            "Zoom, one frame",
            [&](int round) { user.turnWheel({400, 300}, round % 2 == 0 ? 1 : -1); }, false);
        measure("Full picture after release",
                [&](int round) { user.drag({{300, 300}, {round % 2 == 0 ? 320 : 280, 300}}); });
        user.timeline().show(1);
        QVERIFY(user.wait());
        measure("One step, from the first on", [&](int) { user.press(Qt::Key_Right); });
        std::mt19937 bits;
        measure("Jump to any iteration", [&](int round) {
            user.find<TimelinePanel>().findChild<QSlider*>()->setValue(
                round < 4 ? round % 2 == 0 ? last : 1 : 1 + int(bits() % last));
        });
        user.click("lasso");
        QPolygon outline;
        for (int corner = 0; corner < 100; ++corner)
            outline << view->rect().center() +
                           (QPointF(std::cos(corner / 16.0), std::sin(corner / 16.0)) *
                            (150 + 40 * std::sin(corner / 2.0)))
                               .toPoint();
        measure("Lasso, until it is shown", [&](int) {
            const auto before = user.model().viewState.selection();
            user.drag(outline);
            waitUntil([&] { return user.model().viewState.selection() != before; });
        });
        user.click("dropSelection");
        user.click("lasso");
    }

    std::unique_ptr<test::User> m_user;
    std::unique_ptr<StallWatch> m_stalls;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() { m_user.reset(); }

    void manyRows() {
        test::User& user = *m_user;
        const std::int64_t rows =
            qEnvironmentVariable("LLOYDSCOPE_BENCH_ROWS", "10000000").toLongLong();
        test::writeCloud(user.path("cloud.npy"), rows);
        m_stalls = std::make_unique<StallWatch>();
        Stopwatch stopwatch;
        QVERIFY(user.drop(user.path("cloud.npy")));
        user.click("showPicture");
        waitUntil([&] { return !user.model().activity.isBusy() && user.window().isSettled(); });
        test::report("Open, until the first picture", {stopwatch.lap()}, m_stalls->take());
        user.type("k", "64");
        user.click("run");
        waitUntil([&] { return !user.model().activity.isBusy() && user.window().isSettled(); });
        QCOMPARE(user.error(), "");
        const History& history = user.timeline().history();
        test::report("Run", {stopwatch.seconds()}, m_stalls->take());
        qInfo("%lld rows, %d iterations, %lld moves, %.0f MB of history in memory",
              static_cast<long long>(rows), history.iterations(),
              static_cast<long long>(movesBetween(history, 1, history.iterations())),
              history.bytesInMemory() / 1e6);
        user.picture().setFocus();
        for (const char* view : {"view3d", "view2d"}) {
            user.click(view);
            QVERIFY(user.wait());
            qInfo("%s, drawn by the %s", view,
                  user.picture().picture().isResident() ? "graphics card" : "processor");
            measureView();
        }
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        qInfo("Peak memory: %.2f GB", double(usage.ru_maxrss) * 1024 / 1e9);
        if (!haveGraphicsCard())
            return;
        test::withPlainPoints(user.picture(), *user.picture().picture().arrangement.placement,
                              user.timeline().snapshot().labels, [&](const auto& turn) {
                                  measure(
                                      "Plain VTK points, one frame", [&](int) { turn(); }, false);
                              });
    }

    void aMillionClusters() {
        ClusterPanel panel;
        panel.moreAction()->setChecked(true);
        panel.resize(500, 600);
        panel.show();
        std::mt19937 bits;
        std::vector<std::int64_t> counts(1'000'000);
        std::ranges::generate(counts, [&] { return bits() % 1000; });
        m_stalls = std::make_unique<StallWatch>();
        measure("A million clusters, one step", [&](int) { panel.setCounts(counts); }, false);
        auto* table = panel.findChild<QTableView*>("clusters");
        measure(
            "A million clusters, one scroll",
            [&](int) { table->scrollTo(panel.model().index(int(bits() % 1'000'000), 0)); }, false);
        measure(
            "A million clusters, one sort",
            [&](int round) { table->sortByColumn(ClusterModel::Rows, Qt::SortOrder(round % 2)); },
            false);
    }
};

LLOYDSCOPE_SUITE(SlowPictureBench)

} // namespace lloydscope

#include "SlowPictureBench.moc"
