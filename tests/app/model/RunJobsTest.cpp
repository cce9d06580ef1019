#include "core/pipeline/engines/Cluster.h"
#include "tests/app/Models.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"

#include <QSignalSpy>
#include <QTest>

namespace lloydscope {

/// What a model must do on any engine.
class RunJobsTest : public QObject {
    Q_OBJECT

protected:
    RunJobsTest(EngineKind engine, const char* name) : m_engine(engine), m_engineName(name) {}

private:
    bool open(const char* example) {
        m_model->browser.open(test::exampleRequest(example));
        return test::settle(*m_model) && m_model->document.data();
    }

    bool run(int k) {
        m_model->loader.startRun({.k = k, .engine = m_engine});
        return test::settle(*m_model) && m_model->document.run();
    }

    bool runEndlessly(int k) {
        m_model->loader.startRun(test::endlessOptions(k, m_engine));
        return QTest::qWaitFor(
            [&] { return timeline().iteration() >= 3 && timeline().snapshot().k() == k; },
            test::patienceMs);
    }

    Run referenceRun(Options options) const {
        options.engine = EngineKind::Reference;
        Monitor monitor;
        return cluster(matrix(), options, monitor);
    }

    /// Waits until a long fast start is past its first pass. A GPU may be further on, but only a
    /// cancel ends the run.
    bool beginLongStart() {
        const QSignalSpy progress(&m_model->activity, &Activity::progressed);
        m_model->loader.startRun(
            {.k = 2000, .tolerance = -1, .maxIterations = 1'000'000, .engine = m_engine});
        return QTest::qWaitFor(
            [&] {
                return timeline().iterations() > 0 ||
                       (!progress.empty() && progress.last()[0].value<Phase>() == Phase::Seeding &&
                        progress.last()[1].toDouble() > 0.4);
            },
            test::patienceMs);
    }

    bool arrives() {
        return QTest::qWaitFor([&] { return !timeline().isLabelling(); }, test::patienceMs);
    }

    Matrix matrix() const { return m_model->document.data()->dataset->matrix.view(); }
    Timeline& timeline() { return m_model->viewState.timeline(); }

    EngineKind m_engine;
    std::string m_engineName;
    std::unique_ptr<Model> m_model;

private slots:
    void init() { m_model = std::make_unique<Model>(); }
    void cleanup() { m_model.reset(); }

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
        QCOMPARE(m_model->document.run()->engine, m_engineName);
        QCOMPARE(m_model->document.run()->stopReason, StopReason::Converged);
        QCOMPARE(timeline().iterations(), expected.iterations());
        QVERIFY(timeline().snapshot() == expected.last);

        timeline().show(2);
        QVERIFY(timeline().snapshot() == referenceRun({.k = 10, .maxIterations = 2}).last);
    }

    void reportsProgressAndGrowsLive() {
        QVERIFY(open("galaxy"));
        const QSignalSpy progress(&m_model->activity, &Activity::progressed);
        QVERIFY(runEndlessly(8));
        QTRY_VERIFY_WITH_TIMEOUT(!progress.empty() &&
                                     progress.last().first().value<Phase>() == Phase::Iterating,
                                 test::patienceMs);
        for (const QList<QVariant>& report : progress)
            QVERIFY(report[1].toDouble() >= 0 && report[1].toDouble() <= 1);
        QVERIFY(m_model->activity.isRunning());
        QCOMPARE(timeline().iteration(), timeline().iterations());

        // A user who steps back is not dragged along by new iterations.
        timeline().show(2);
        const int iterations = timeline().iterations();
        QTRY_VERIFY_WITH_TIMEOUT(timeline().iterations() > iterations, test::patienceMs);
        QCOMPARE(timeline().iteration(), 2);
    }

    void cancelKeepsFinishedIterationsAndRunsAgain() {
        QVERIFY(open("blobs"));
        const QSignalSpy failed(&m_model->activity, &Activity::failed);
        QVERIFY(runEndlessly(7));
        const int seen = timeline().iterations();
        m_model->activity.cancel();
        QVERIFY(test::settle(*m_model));

        const auto cancelled = m_model->document.run();
        QVERIFY(cancelled);
        QCOMPARE(cancelled->engine, m_engineName);
        QCOMPARE(cancelled->stopReason, StopReason::Cancelled);
        QVERIFY(cancelled->iterations() >= seen);
        QCOMPARE(timeline().iteration(), cancelled->iterations());
        // Once no row moves, nothing changes any more, so the reference may stop there.
        const Run expected = referenceRun({.k = 7,
                                           .init = Init::KMeansPlusPlus,
                                           .tolerance = 0,
                                           .maxIterations = cancelled->iterations()});
        QVERIFY(timeline().snapshot().labels == expected.last.labels);
        QVERIFY(timeline().snapshot().centroids == expected.last.centroids);

        QVERIFY(run(12));
        QCOMPARE(m_model->document.run()->engine, m_engineName);
        QVERIFY(timeline().snapshot() == referenceRun({.k = 12}).last);
        QVERIFY(failed.empty());
    }

    void aCancelledStartEndsWithExactLabels() {
        QVERIFY(open("galaxy") && beginLongStart());
        m_model->activity.cancel();
        QVERIFY(test::settle(*m_model) && m_model->document.run());
        QCOMPARE(m_model->document.run()->stopReason, StopReason::Cancelled);
        QCOMPARE_GT(timeline().history().passes(), 0);
        QCOMPARE(test::wrongLabel(matrix(), timeline().snapshot(), 997), "");
    }

    void aPassIsShownOnlyWithItsOwnLabels() {
        QVERIFY(open("digits") && run(10));
        const Snapshot last = timeline().snapshot();
        const int passes = timeline().history().passes();
        QList<int> shown;
        const QObject listener;
        connect(&timeline(), &Timeline::changed, &listener, [&] {
            shown << timeline().pass();
            if (timeline().iterations() > 0)
                QCOMPARE(test::wrongLabel(matrix(), timeline().snapshot()), "");
        });

        timeline().show(-1000);
        QVERIFY(timeline().isLabelling() && timeline().snapshot() == last);
        timeline().rest();
        QVERIFY(!timeline().isLabelling() && timeline().snapshot() == last);

        timeline().show(-1000);
        timeline().step(1);
        QVERIFY(arrives());
        QCOMPARE(shown, QList<int>{2});
        QVERIFY(timeline().snapshot().centroids ==
                HostMatrix(timeline().history().passCentroids(2)));

        timeline().setHalfSteps(true);
        timeline().show(0);
        QVERIFY(arrives());
        timeline().step(1);
        QVERIFY(timeline().pass() == passes && timeline().glide() == 1);
        timeline().step(1);
        QVERIFY(timeline().iteration() == 1 && timeline().glide() == 0);

        // Labels that are under way never reach other data.
        timeline().show(0);
        m_model->document.setData(nullptr);
        QTRY_VERIFY_WITH_TIMEOUT(!m_model->scheduler.isWorking(), test::patienceMs);
        QCoreApplication::processEvents();
        QCOMPARE(shown, (QList<int>{2, passes, 0, 0}));
    }

    void aPassStaysWhileTheRunGoesOn() {
        QVERIFY(open("blobs"));
        Options options = test::endlessOptions(7, m_engine);
        options.init = Init::Auto;
        m_model->loader.startRun(options);
        QTRY_VERIFY_WITH_TIMEOUT(timeline().iterations() > 0, test::patienceMs);
        timeline().show(-1000);
        QVERIFY(arrives());
        const int iterations = timeline().iterations();
        QTRY_VERIFY_WITH_TIMEOUT(timeline().iterations() > iterations, test::patienceMs);
        m_model->activity.cancel();
        QVERIFY(test::settle(*m_model));
        QCOMPARE(timeline().pass(), 1);
        QCOMPARE(test::wrongLabel(matrix(), timeline().snapshot()), "");
        timeline().show(timeline().iterations());
        timeline().rest();
        QVERIFY(timeline().snapshot() == m_model->document.run()->last);
    }

    void newRunSilencesTheOld() {
        QVERIFY(open("blobs"));
        QVERIFY(runEndlessly(7));
        const QSignalSpy ended(&m_model->document, &Document::runChanged);
        QVERIFY(run(4));
        QCOMPARE(ended.size(), 1);
        QVERIFY(timeline().snapshot() == referenceRun({.k = 4}).last);
    }

    void failedRunKeepsTheLast() {
        QVERIFY(open("iris"));
        QVERIFY(run(3));
        const Snapshot before = timeline().snapshot();
        const QSignalSpy failed(&m_model->activity, &Activity::failed);
        QVERIFY(run(151));
        QCOMPARE(failed.size(), 1);
        QVERIFY(failed.first().first().toString().contains("150 rows"));
        QVERIFY(timeline().snapshot() == before);
    }

    void otherDataEndsTheRun() {
        QVERIFY(open("blobs"));
        QVERIFY(runEndlessly(7));
        QVERIFY(open("iris"));
        QVERIFY(!m_model->document.run());
        QCOMPARE(timeline().iterations(), 0);
        QVERIFY(run(3));
        QCOMPARE(timeline().snapshot().labels.size(), 150U);
    }

    void closesDuringARun() {
        QVERIFY(open("blobs"));
        QVERIFY(runEndlessly(7));
        const std::weak_ptr<const Dataset> dataset = m_model->document.data()->dataset;
        m_model.reset();
        QVERIFY(dataset.expired());
    }

    void playsToTheEnd() {
        QVERIFY(open("blobs"));
        m_model->loader.startRun(
            {.k = 7, .init = Init::KMeansPlusPlus, .maxIterations = 3, .engine = m_engine});
        QVERIFY(test::settle(*m_model));
        QList<int> shown;
        connect(&timeline(), &Timeline::changed, [&] { shown << timeline().iteration(); });
        timeline().setPlaying(true);
        QTRY_VERIFY_WITH_TIMEOUT(!timeline().isPlaying(), test::patienceMs);
        QCOMPARE(shown, (QList<int>{1, 2, 3}));
    }

    void showsOnlyTheEndWithoutHistory() {
        QVERIFY(open("blobs"));
        m_model->loader.startRun({.k = 7, .engine = m_engine, .history = false});
        QVERIFY(test::settle(*m_model));
        timeline().show(1);
        timeline().setPlaying(true);
        QVERIFY(!timeline().isPlaying());
        QVERIFY(timeline().snapshot() == referenceRun({.k = 7}).last);
    }

    void anotherKUploadsNothing() {
        QVERIFY(open("iris") && run(3));
        QCOMPARE(m_model->document.run()->seconds.upload > 0, m_engine == EngineKind::Cuda);
        QVERIFY(run(5));
        QVERIFY(m_model->document.run()->seconds.upload == 0);
        QVERIFY(timeline().snapshot() == referenceRun({.k = 5}).last);
        QVERIFY(open("moons") && run(5));
        QVERIFY(timeline().snapshot() == referenceRun({.k = 5}).last);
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
