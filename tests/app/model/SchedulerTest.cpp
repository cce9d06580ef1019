#include "app/model/Scheduler.h"
#include "core/base/Error.h"
#include "tests/app/Models.h"
#include "tests/support/Suites.h"

#include <QSemaphore>
#include <QSignalSpy>
#include <QTest>

#include <atomic>
#include <list>

namespace lloydscope {
namespace {

Delivery workUntilCancelled(Job& job) {
    for (;;) {
        job.monitor().report(Phase::Reading, 0.5);
        QThread::msleep(1);
    }
}

/// As a cancelled fast start does, it has a last step that only abandon() ends.
Lane::Work withLastStep(QSemaphore& begun) {
    return [&begun](Job& job) -> Delivery {
        Monitor patient(job.monitor(), 0, 1);
        patient.setPatient(true);
        begun.release();
        for (;;) {
            patient.report(job.monitor().isCancelled() ? Phase::Iterating : Phase::Seeding, 0);
            QThread::msleep(1);
        }
    };
}

} // namespace

class SchedulerTest : public QObject {
    Q_OBJECT

    Scheduler m_scheduler;

private slots:
    void worksElsewhereAndDeliversHere() {
        Lane lane(m_scheduler);
        const QThread* worked = nullptr;
        const QThread* delivered = nullptr;
        lane.start([&](Job&) -> Delivery {
            worked = QThread::currentThread();
            return [&] { delivered = QThread::currentThread(); };
        });
        QVERIFY(lane.isBusy());
        QTRY_VERIFY_WITH_TIMEOUT(!lane.isBusy(), test::patienceMs);
        QVERIFY(worked && worked != thread());
        QCOMPARE(delivered, thread());
    }

    void dropsStaleResults() {
        Lane lane(m_scheduler);
        QList<int> heard;
        const auto answer = [&](int number) {
            return [&, number](Job& job) -> Delivery {
                job.publish([&, number] { heard << -number; });
                return [&, number] { heard << number; };
            };
        };
        lane.start(answer(1));
        lane.wait();
        lane.abandon();
        lane.start(answer(2));
        lane.wait();
        lane.start(answer(3));
        QTRY_VERIFY_WITH_TIMEOUT(!lane.isBusy(), test::patienceMs);
        heard.removeAll(-3);
        QCOMPARE(heard, QList<int>{3});
    }

    void coalescesProgressAndUpdates() {
        Lane lane(m_scheduler);
        const QSignalSpy progress(&lane, &Lane::progressed);
        QSemaphore reported;
        QList<int> heard;
        lane.start([&](Job& job) {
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
        Lane lane(m_scheduler);
        const QSignalSpy cancelled(&lane, &Lane::cancelled);
        const QSignalSpy failed(&lane, &Lane::failed);
        lane.start(workUntilCancelled);
        lane.cancel();
        QTRY_VERIFY_WITH_TIMEOUT(!lane.isBusy(), test::patienceMs);
        QCOMPARE(cancelled.size(), 1);
        QVERIFY(failed.empty());
    }

    void aLastStepReportsProgressUntilTheSecondCancel() {
        QSemaphore begun;
        Lane lane(m_scheduler);
        const QSignalSpy progress(&lane, &Lane::progressed);
        const QSignalSpy cancelled(&lane, &Lane::cancelled);
        lane.start(withLastStep(begun));
        begun.acquire();
        lane.cancel();
        QTRY_VERIFY_WITH_TIMEOUT(!progress.empty() &&
                                     progress.last().first().value<Phase>() == Phase::Iterating,
                                 test::patienceMs);
        QVERIFY(lane.isStopping());
        lane.cancel();
        QTRY_COMPARE_WITH_TIMEOUT(cancelled.size(), 1, test::patienceMs);
    }

    void jobsThatNobodyHearsTakeNoLastStep() {
        QSemaphore begun;
        auto lane = std::make_unique<Lane>(m_scheduler);
        for (int job = 0; job < 2; ++job) {
            lane->start(withLastStep(begun));
            QVERIFY(begun.tryAcquire(1, test::patienceMs));
        }
        lane->abandon();
        QTRY_VERIFY_WITH_TIMEOUT(!m_scheduler.isWorking(), test::patienceMs);
        lane->start(withLastStep(begun));
        begun.acquire();
        lane.reset();
        QVERIFY(m_scheduler.isIdle());
    }

    void longJobsStarveNoOtherLane() {
        std::list<Lane> busy;
        for (int count = 0; count <= QThread::idealThreadCount(); ++count)
            busy.emplace_back(m_scheduler).start(workUntilCancelled);
        Lane lane(m_scheduler);
        int heard = 0;
        lane.start([](const Monitor&) { return 7; }, [&](int result) { heard = result; });
        QTRY_COMPARE_WITH_TIMEOUT(heard, 7, test::patienceMs);
        QVERIFY(!m_scheduler.isIdle());
        busy.clear();
        QVERIFY(m_scheduler.isIdle());
    }

    void aJobWaitsForTheOneThatItReplaces() {
        Lane lane(m_scheduler);
        QSemaphore begun;
        std::atomic<bool> hasEnded = false;
        lane.start([&](Job&) -> Delivery {
            begun.release();
            QThread::msleep(50);
            hasEnded = true;
            return [] {};
        });
        begun.acquire();
        bool cameAfter = false;
        lane.start([&](const Monitor&) { return hasEnded.load(); },
                   [&](bool result) { cameAfter = result; });
        QTRY_VERIFY_WITH_TIMEOUT(!lane.isBusy(), test::patienceMs);
        QVERIFY(cameAfter);
    }

    void ofQueuedJobsOnlyTheLastFollows() {
        Lane lane(m_scheduler);
        QList<int> heard;
        for (const int number : {1, 2, 3})
            lane.queue([number](const Monitor&) { return number; }, [&](int got) { heard << got; });
        QTRY_VERIFY_WITH_TIMEOUT(!lane.isBusy(), test::patienceMs);
        QCOMPARE(heard, (QList<int>{1, 3}));
    }

    void reportsWhatIsThrown() {
        Lane lane(m_scheduler);
        const QSignalSpy failed(&lane, &Lane::failed);
        lane.start([](Job&) -> Delivery { throw Error("Zu groß."); });
        QTRY_COMPARE_WITH_TIMEOUT(failed.size(), 1, test::patienceMs);
        QCOMPARE(failed.last().first().toString(), "Zu groß.");
        lane.start([](Job&) -> Delivery { throw std::bad_alloc(); });
        QTRY_COMPARE_WITH_TIMEOUT(failed.size(), 2, test::patienceMs);
        QVERIFY(failed.last().first().toString().contains("memory"));
    }
};

LLOYDSCOPE_SUITE(SchedulerTest)

} // namespace lloydscope

#include "SchedulerTest.moc"
