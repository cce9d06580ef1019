#include "core/run/Cluster.h"
#include "tests/app/Sessions.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"

#include <QSignalSpy>
#include <QTest>

namespace lloydscope {

/// What a session must do on any engine.
class RunJobsTest : public QObject {
    Q_OBJECT

protected:
    RunJobsTest(EngineKind engine, const char* name) : m_engine(engine), m_engineName(name) {}

private:
    bool open(const char* example) {
        m_session->openExample(example);
        return test::settle(*m_session) && m_session->data();
    }

    bool run(int k) {
        m_session->startRun({.k = k, .engine = m_engine});
        return test::settle(*m_session) && m_session->run();
    }

    bool runEndlessly(int k) {
        m_session->startRun(test::endlessOptions(k, m_engine));
        return QTest::qWaitFor(
            [&] { return timeline().iteration() >= 3 && timeline().snapshot().k() == k; },
            test::patienceMs);
    }

    Run referenceRun(Options options) const {
        options.engine = EngineKind::Reference;
        Monitor monitor;
        return cluster(m_session->data()->dataset->matrix.view(), options, monitor);
    }

    Timeline& timeline() { return m_session->timeline(); }

    EngineKind m_engine;
    std::string m_engineName;
    std::unique_ptr<Session> m_session;

private slots:
    void init() { m_session = std::make_unique<Session>(); }
    void cleanup() { m_session.reset(); }

    void runsLikeTheReference_data() {
        QTest::addColumn<QByteArray>("example");
        QTest::newRow("2 columns") << QByteArray("blobs");
        QTest::newRow("64 columns") << QByteArray("digits");
    }
    void runsLikeTheReference() {
        QFETCH(const QByteArray, example);
        QVERIFY(open(example.constData()));
        QVERIFY(run(10));
        const Run expected = referenceRun({.k = 10});
        QCOMPARE(m_session->run()->engine, m_engineName);
        QCOMPARE(m_session->run()->stopReason, StopReason::Converged);
        QCOMPARE(timeline().iterations(), expected.iterations());
        QVERIFY(timeline().snapshot() == expected.last);

        timeline().show(2);
        QVERIFY(timeline().snapshot() == referenceRun({.k = 10, .maxIterations = 2}).last);
    }

    void reportsProgressAndGrowsLive() {
        QVERIFY(open("galaxy"));
        const QSignalSpy progress(m_session.get(), &Session::progressed);
        QVERIFY(runEndlessly(8));
        QTRY_VERIFY_WITH_TIMEOUT(!progress.empty() &&
                                     progress.last().first().value<Phase>() == Phase::Iterating,
                                 test::patienceMs);
        for (const QList<QVariant>& report : progress)
            QVERIFY(report[1].toDouble() >= 0 && report[1].toDouble() <= 1);
        QVERIFY(m_session->isRunning());
        QCOMPARE(timeline().iteration(), timeline().iterations());

        // A user who steps back is not dragged along by new iterations.
        timeline().show(2);
        const int iterations = timeline().iterations();
        QTRY_VERIFY_WITH_TIMEOUT(timeline().iterations() > iterations, test::patienceMs);
        QCOMPARE(timeline().iteration(), 2);
    }

    void cancelKeepsFinishedIterationsAndRunsAgain() {
        QVERIFY(open("blobs"));
        const QSignalSpy failed(m_session.get(), &Session::failed);
        QVERIFY(runEndlessly(7));
        const int seen = timeline().iterations();
        m_session->cancel();
        QVERIFY(test::settle(*m_session));

        const auto cancelled = m_session->run();
        QVERIFY(cancelled);
        QCOMPARE(cancelled->engine, m_engineName);
        QCOMPARE(cancelled->stopReason, StopReason::Cancelled);
        QVERIFY(cancelled->iterations() >= seen);
        QCOMPARE(timeline().iteration(), cancelled->iterations());
        // Once no row moves, nothing changes any more, so the reference may stop there.
        const Run expected =
            referenceRun({.k = 7, .tolerance = 0, .maxIterations = cancelled->iterations()});
        QVERIFY(timeline().snapshot().labels == expected.last.labels);
        QVERIFY(timeline().snapshot().centroids == expected.last.centroids);

        QVERIFY(run(12));
        QCOMPARE(m_session->run()->engine, m_engineName);
        QVERIFY(timeline().snapshot() == referenceRun({.k = 12}).last);
        QVERIFY(failed.empty());
    }

    void newRunSilencesTheOld() {
        QVERIFY(open("blobs"));
        QVERIFY(runEndlessly(7));
        const QSignalSpy ended(m_session.get(), &Session::runChanged);
        QVERIFY(run(4));
        QCOMPARE(ended.size(), 1);
        QVERIFY(timeline().snapshot() == referenceRun({.k = 4}).last);
    }

    void failedRunKeepsTheLast() {
        QVERIFY(open("iris"));
        QVERIFY(run(3));
        const Snapshot before = timeline().snapshot();
        const QSignalSpy failed(m_session.get(), &Session::failed);
        QVERIFY(run(151));
        QCOMPARE(failed.size(), 1);
        QVERIFY(failed.first().first().toString().contains("150 rows"));
        QVERIFY(timeline().snapshot() == before);
    }

    void otherDataEndsTheRun() {
        QVERIFY(open("blobs"));
        QVERIFY(runEndlessly(7));
        QVERIFY(open("iris"));
        QVERIFY(!m_session->run());
        QCOMPARE(timeline().iterations(), 0);
        QVERIFY(run(3));
        QCOMPARE(timeline().snapshot().labels.size(), 150U);
    }

    void closesDuringARun() {
        QVERIFY(open("blobs"));
        QVERIFY(runEndlessly(7));
        const std::weak_ptr<const Dataset> dataset = m_session->data()->dataset;
        m_session.reset();
        QVERIFY(dataset.expired());
    }

    void playsToTheEnd() {
        QVERIFY(open("blobs"));
        m_session->startRun({.k = 7, .maxIterations = 3, .engine = m_engine});
        QVERIFY(test::settle(*m_session));
        QList<int> shown;
        connect(&timeline(), &Timeline::changed, [&] { shown << timeline().iteration(); });
        timeline().setPlaying(true);
        QTRY_VERIFY_WITH_TIMEOUT(!timeline().isPlaying(), test::patienceMs);
        QCOMPARE(shown, (QList<int>{1, 2, 3}));
    }

    void showsOnlyTheEndWithoutHistory() {
        QVERIFY(open("blobs"));
        m_session->startRun({.k = 7, .engine = m_engine, .history = false});
        QVERIFY(test::settle(*m_session));
        timeline().show(1);
        timeline().setPlaying(true);
        QVERIFY(!timeline().isPlaying());
        QVERIFY(timeline().snapshot() == referenceRun({.k = 7}).last);
    }
};

class CpuRunJobsTest : public RunJobsTest {
    Q_OBJECT

public:
    CpuRunJobsTest() : RunJobsTest(EngineKind::Cpu, "cpu") {}
};

class CudaRunJobsTest : public RunJobsTest {
    Q_OBJECT

public:
    CudaRunJobsTest() : RunJobsTest(EngineKind::Cuda, "cuda") {}

private slots:
    void initTestCase() { std::ignore = test::haveGpu(); }
};

LLOYDSCOPE_SUITE(CpuRunJobsTest)
LLOYDSCOPE_SUITE(CudaRunJobsTest)

} // namespace lloydscope

#include "RunJobsTest.moc"
