#include "app/jobs/JobRunner.h"
#include "core/data/Error.h"
#include "tests/app/Sessions.h"
#include "tests/support/Suites.h"

#include <QSemaphore>
#include <QSignalSpy>
#include <QTest>

namespace lloydscope {
namespace {

Delivery workUntilCancelled(Job& job) {
    for (;;) {
        job.monitor().report(Phase::Reading, 0.5);
        QThread::msleep(1);
    }
}

} // namespace

class JobRunnerTest : public QObject {
    Q_OBJECT

private slots:
    void worksElsewhereAndDeliversHere() {
        JobRunner runner;
        const QThread* worked = nullptr;
        const QThread* delivered = nullptr;
        runner.start([&](Job&) -> Delivery {
            worked = QThread::currentThread();
            return [&] { delivered = QThread::currentThread(); };
        });
        QVERIFY(runner.isBusy());
        QTRY_VERIFY_WITH_TIMEOUT(!runner.isBusy(), test::patienceMs);
        QVERIFY(worked && worked != thread());
        QCOMPARE(delivered, thread());
    }

    void dropsStaleResults() {
        JobRunner runner;
        QList<int> heard;
        const auto answer = [&](int number) {
            return [&, number](Job& job) -> Delivery {
                job.publish([&, number] { heard << -number; });
                return [&, number] { heard << number; };
            };
        };
        runner.start(answer(1));
        runner.wait();
        runner.abandon();
        runner.start(answer(2));
        runner.wait();
        runner.start(answer(3));
        QTRY_VERIFY_WITH_TIMEOUT(!runner.isBusy(), test::patienceMs);
        heard.removeAll(-3);
        QCOMPARE(heard, QList<int>{3});
    }

    void coalescesProgressAndUpdates() {
        JobRunner runner;
        const QSignalSpy progress(&runner, &JobRunner::progressed);
        QSemaphore reported;
        QList<int> heard;
        runner.start([&](Job& job) {
            for (int update = 1; update <= 1000; ++update) {
                job.monitor().report(Phase::Seeding, 0.1);
                job.publish([&, update] { heard << update; });
            }
            job.monitor().report(Phase::Reading, 0.5);
            reported.release();
            return workUntilCancelled(job);
        });
        reported.acquire();
        QTRY_VERIFY_WITH_TIMEOUT(!progress.empty(), test::patienceMs);
        QCOMPARE(heard, QList<int>{1000});
        QCOMPARE(progress.first().first().value<Phase>(), Phase::Reading);
    }

    void cancelIsNoFailure() {
        JobRunner runner;
        const QSignalSpy cancelled(&runner, &JobRunner::cancelled);
        const QSignalSpy failed(&runner, &JobRunner::failed);
        runner.start(workUntilCancelled);
        runner.cancel();
        QTRY_VERIFY_WITH_TIMEOUT(!runner.isBusy(), test::patienceMs);
        QCOMPARE(cancelled.size(), 1);
        QVERIFY(failed.empty());
    }

    void reportsWhatIsThrown() {
        JobRunner runner;
        const QSignalSpy failed(&runner, &JobRunner::failed);
        runner.start([](Job&) -> Delivery { throw Error("Zu groß."); });
        QTRY_COMPARE_WITH_TIMEOUT(failed.size(), 1, test::patienceMs);
        QCOMPARE(failed.last().first().toString(), "Zu groß.");
        runner.start([](Job&) -> Delivery { throw std::bad_alloc(); });
        QTRY_COMPARE_WITH_TIMEOUT(failed.size(), 2, test::patienceMs);
        QVERIFY(failed.last().first().toString().contains("memory"));
    }
};

LLOYDSCOPE_SUITE(JobRunnerTest)

} // namespace lloydscope

#include "JobRunnerTest.moc"
