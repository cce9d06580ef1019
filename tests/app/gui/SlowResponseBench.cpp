#include "core/data/Stopwatch.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"

#include <QTest>

#include <random>

namespace lloydscope {
namespace {

void report(const char* what, std::vector<double> seconds) {
    std::ranges::sort(seconds);
    qInfo("%-34s median %4.0f ms, longest %4.0f ms", what, 1000 * seconds[seconds.size() / 2],
          1000 * seconds.back());
}

} // namespace

/// Prints how quickly the window answers with a million rows. A benchmark, and so not listed for
/// CTest: run `lloydscope-test-gui SlowResponseBench`.
class SlowResponseBench : public QObject {
    Q_OBJECT

    /// Until the result is on the screen.
    template <typename Gesture>
    static double timed(Gesture gesture) {
        const Stopwatch stopwatch;
        gesture();
        QCoreApplication::processEvents();
        return stopwatch.seconds();
    }

    /// From a moment chosen beforehand, so that waiting for a frame to end counts too.
    static double cancelAfter(test::User& user, int milliseconds) {
        QEventLoop loop;
        const Stopwatch stopwatch;
        QTimer::singleShot(milliseconds, Qt::PreciseTimer, [&] { user.click("cancel"); });
        connect(&user.session(), &Session::activityChanged, &loop, &QEventLoop::quit);
        loop.exec();
        return stopwatch.seconds() - milliseconds / 1000.0;
    }

private slots:
    void millionRows() {
        test::User user;
        user.click("galaxy");
        QVERIFY(user.wait());

        std::mt19937 bits;
        std::vector<double> cancels;
        for (int round = 0; round < 20; ++round) {
            QVERIFY(user.runEndlessly(40 + round % 2));
            cancels.push_back(cancelAfter(user, int(bits() % 500)));
            QCOMPARE(user.session().run()->stopReason, StopReason::Cancelled);
        }
        report("Cancel, until the run has ended", cancels);

        user.type("max-iterations", "30");
        QVERIFY(user.run(40));
        std::vector<double> steps;
        std::vector<double> turns;
        std::vector<double> complete;
        QTest::mousePress(&user.picture(), Qt::LeftButton, {}, {300, 300});
        for (int round = 1; round <= 20; ++round) {
            steps.push_back(timed([&] { user.press(Qt::Key_Left); }));
            turns.push_back(timed([&] { QTest::mouseMove(&user.picture(), {300 + round, 300}); }));
            complete.push_back(timed([&] { user.picture().settle(); }));
        }
        QTest::mouseRelease(&user.picture(), Qt::LeftButton);
        QCOMPARE(user.timeline().iteration(), 10);
        report("One step back", steps);
        report("One frame of turning", turns);
        report("All points, after a pause", complete);
    }
};

LLOYDSCOPE_SUITE(SlowResponseBench)

} // namespace lloydscope

#include "SlowResponseBench.moc"
