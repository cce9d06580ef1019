#include "core/base/Monitor.h"
#include "core/pipeline/Pipeline.h"
#include "tests/app/Models.h"
#include "tests/app/gui/Simulated.h"
#include "tests/app/gui/Timings.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"

#include <QScrollBar>
#include <QTest>
#include <QTreeView>

#include <fstream>
#include <random>
#include <ranges>

namespace lloydscope {

using test::report;

/// Prints how quickly the window answers with much data. A benchmark, and so not listed for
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

    struct Delay {
        double heard = 0;
        double ended = 0;
        double drawn = 0;
    };

    /// From letting go of Cancel at a moment chosen beforehand, so that waiting for a frame to end
    /// counts too.
    static Delay cancelAfter(test::User& user, int milliseconds) {
        QWidget* cancel = &user.find<QWidget>("cancel");
        QTest::mousePress(cancel, Qt::LeftButton);
        QEventLoop loop;
        Delay delay;
        const Stopwatch stopwatch;
        const auto elapsed = [&] { return stopwatch.seconds() - milliseconds / 1000.0; };
        QTimer::singleShot(milliseconds, Qt::PreciseTimer, cancel, [&] {
            QTest::mouseRelease(cancel, Qt::LeftButton);
            delay.heard = elapsed();
        });
        connect(&user.model().activity, &Activity::changed, &loop, [&] {
            delay.ended = elapsed();
            loop.quit();
        });
        loop.exec();
        QCoreApplication::processEvents();
        delay.drawn = elapsed();
        return delay;
    }

private slots:
    void tenMillionTexts() {
        constexpr int rows = 10'000'000;
        test::User user;
        test::writeCloud(user.path("cloud.npy"), rows);
        {
            std::ofstream lines(user.path("texts.txt").toStdString());
            for (std::mt19937 bits; const int row : std::views::iota(0, rows))
                lines << "word" << bits() % 5000
                      << " begins a text about as long as a sentence is, which is number " << row
                      << '\n';
        }
        Monitor monitor;
        ExportRequest output{user.path("set.parquet").toStdString()};
        output.fields = {"row", "text", "vector"};
        runCluster({.data = {{{user.path("cloud.npy").toStdString()},
                              {},
                              {.annotations = user.path("texts.txt").toStdString()}}},
                    .options = {.k = 2, .quick = true},
                    .output = output},
                   {monitor});
        QVERIFY(user.drop(user.path("set.parquet")) && user.run(20));

        auto& table = user.find<QTableView>("rowTable");
        const auto settled = [&](const std::function<void()>& gesture) {
            return timed([&] {
                gesture();
                QCoreApplication::processEvents();
                while (!user.window().isSettled())
                    QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
            });
        };
        const auto jumps = [&](const char* drawn, const char* filled) {
            std::vector<double> frames;
            std::vector<double> texts;
            for (std::mt19937 bits; frames.size() < 20;) {
                frames.push_back(
                    timed([&] { table.verticalScrollBar()->setValue(int(bits() % rows)); }));
                texts.push_back(frames.back() + settled([] {}));
            }
            report(drawn, frames);
            report(filled, texts);
        };
        jumps("Jump, drawn", "Jump, with its texts");
        report("Sort by the text",
               {settled([&] { emit table.horizontalHeader()->sectionClicked(1); })});
        jumps("Jump when sorted, drawn", "Jump when sorted, with its texts");
        emit table.horizontalHeader()->sectionClicked(1);
        emit table.horizontalHeader()->sectionClicked(1);
        QVERIFY(user.wait());
        report("List a cluster", {settled([&] { user.model().viewState.chooseCluster(3); })});
        auto& search = user.find<QLineEdit>("rowSearch");
        search.setText("WORD4711");
        report("Find a word", {settled([&] { emit search.returnPressed(); })});
        QCOMPARE_GT(table.model()->rowCount(), 1000);
    }

    void hundredThousandObjects() {
        test::User user;
        test::writePointsFile(user.path("crowd.h5"), 400);
        test::addCrowd(user.path("crowd.h5"), 100'000);
        std::vector<double> outline;
        std::vector<double> whole;
        std::vector<double> unfolding;
        for (int round = 0; round < 3; ++round) {
            user.model().browser.close();
            const Stopwatch stopwatch;
            user.window().files().openFile(user.path("crowd.h5"));
            QVERIFY(QTest::qWaitFor([&] { return user.model().browser.listing().isOutline; },
                                    test::patienceMs));
            QCoreApplication::processEvents();
            outline.push_back(stopwatch.seconds());
            QVERIFY(user.wait());
            whole.push_back(stopwatch.seconds());
            unfolding.push_back(timed(
                [&] { user.find<QTreeView>().expand(user.find<DataPanel>().indexOf("/crowd")); }));
        }
        report("100,000 objects, until the tree", outline);
        report("100,000 objects, until all shapes", whole);
        report("Unfolding their group", unfolding);
    }

    void thirtyThousandColumns() {
        test::User user;
        test::addArray(user.path("wide.h5"), "X", {400, 30'000},
                       [](int index) { return float(index % 977) / 7; });
        QVERIFY(user.open(user.path("wide.h5")));
        std::vector<double> ticks;
        std::vector<double> searches;
        for (int round = 0; round < 20; ++round) {
            ticks.push_back(timed([&] { user.tick(round % 10); }));
            searches.push_back(timed([&] { user.type("search", round % 2 == 0 ? "7" : "c"); }));
        }
        report("One tick among 30,000 columns", ticks);
        report("One letter of a search", searches);
    }

    void millionRows() {
        test::User user;
        user.click("galaxy");
        QVERIFY(user.wait());

        std::mt19937 bits;
        std::vector<double> heard;
        std::vector<double> ended;
        std::vector<double> drawn;
        for (int round = 0; round < 20; ++round) {
            QVERIFY(user.runEndlessly(40 + round % 2));
            const Delay delay = cancelAfter(user, 50 + int(bits() % 500));
            heard.push_back(delay.heard);
            ended.push_back(delay.ended);
            drawn.push_back(delay.drawn);
            QCOMPARE(user.model().document.run()->stopReason, StopReason::Cancelled);
        }
        report("Cancel, until the engine is told", heard);
        report("Cancel, until the run has ended", ended);
        report("Cancel, until its end is drawn", drawn);
    }
};

LLOYDSCOPE_SUITE(SlowResponseBench)

} // namespace lloydscope

#include "SlowResponseBench.moc"
