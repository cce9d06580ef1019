#include "tests/app/Models.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"

#include <QDir>
#include <QRandomGenerator>
#include <QSignalSpy>
#include <QTemporaryDir>
#include <QTest>

#include <thread>

namespace lloydscope {

/// Cancels each long job at random moments. LLOYDSCOPE_ROUNDS says how often.
class CancelTest : public QObject {
    Q_OBJECT

protected:
    explicit CancelTest(EngineKind engine)
        : m_options{.k = 6, .maxIterations = 12, .engine = engine} {}

private:
    using Clock = std::chrono::steady_clock;

    bool finish() {
        const QDeadlineTimer deadline(test::patienceMs);
        while (isBusy() && !deadline.hasExpired())
            pause();
        return !isBusy();
    }
    bool isBusy() const {
        return m_model->activity.isBusy() || m_model->exporter.isBusy() ||
               m_model->sweeper.isBusy();
    }
    static void pause() {
        QCoreApplication::processEvents();
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    QString path(const char* name) const { return m_folder.filePath(name); }

    /// Until the points have one finished run.
    bool prepare() {
        m_model->browser.close();
        m_model->browser.open(test::fileRequest(path("points.h5"), "/points"));
        if (!finish())
            return false;
        m_model->loader.startRun(m_options);
        return finish() && m_model->document.run();
    }

    void cancelAll() {
        m_model->activity.cancel();
        m_model->exporter.cancel();
        m_model->sweeper.cancel();
    }

    /// Whether a cancel that follows `start` leaves the job undone.
    bool isCutShort(const std::function<void()>& start) {
        const QSignalSpy cancelled(&m_model->activity, &Activity::cancelled);
        const QSignalSpy exported(&m_model->exporter, &Exporter::exported);
        const QSignalSpy swept(&m_model->sweeper, &Sweeper::swept);
        start();
        const bool isExport = m_model->exporter.isBusy();
        const bool isSweep = m_model->sweeper.isBusy();
        cancelAll();
        if (!finish())
            return false;
        if (isExport || isSweep)
            return exported.empty() && swept.empty();
        return !cancelled.empty() || (m_model->document.run() &&
                                      m_model->document.run()->stopReason == StopReason::Cancelled);
    }

    /// `check` must hold after each round, whenever the cancel has come.
    void cancelAtRandom(const std::function<void()>& start, const std::function<bool()>& check,
                        bool needsRun = false) {
        const QSignalSpy failures(&m_model->activity, &Activity::failed);
        const QSignalSpy refusals(&m_model->loader, &Loader::refused);
        const QSignalSpy exportFailures(&m_model->exporter, &Exporter::failed);
        const QSignalSpy sweepFailures(&m_model->sweeper, &Sweeper::failed);
        const auto rounds = qEnvironmentVariableIntegerValue("LLOYDSCOPE_ROUNDS").value_or(10);
        Clock::duration whole = std::chrono::minutes(1);
        for (int round = 0; round <= rounds; ++round) {
            if (needsRun || round == 0)
                QVERIFY(prepare());
            const Clock::time_point began = Clock::now();
            const double share = round == 0 ? 1 : QRandomGenerator::global()->generateDouble();
            start();
            while (isBusy() && Clock::now() < began + share * whole)
                pause();
            whole = round == 0 ? Clock::now() - began : whole;
            cancelAll();
            QVERIFY2(finish(), "A cancelled job has not ended.");
            for (const QSignalSpy* spy : {&failures, &refusals, &exportFailures, &sweepFailures})
                QCOMPARE(spy->value(0).value(0).toString(), "");
            QVERIFY(check());
            QCOMPARE(QDir(m_folder.path()).entryList({".lloydscope*"}, QDir::Files | QDir::Hidden),
                     QStringList());
        }
        // A short job may end before even the promptest cancel, but not every time.
        bool hasStopped = false;
        for (int trial = 0; trial < 50 && !hasStopped; ++trial) {
            QVERIFY(prepare());
            hasStopped = isCutShort(start);
            QVERIFY(check());
        }
        QVERIFY2(hasStopped, "The job is done in spite of the cancel.");
        QVERIFY(prepare() && m_model->document.run()->last == m_expected);
    }

    bool isConsistent() const {
        return !m_model->document.run() ||
               test::wrongLabel(m_model->document.data()->dataset->matrix.view(),
                                m_model->document.run()->last)
                   .isEmpty();
    }

    void cancelRuns(const Options& options) {
        cancelAtRandom([&] { m_model->loader.startRun(options); },
                       [&] {
                           const bool holds = isConsistent();
                           if (m_model->document.runs().all().size() > 1)
                               m_model->loader.removeRun(m_model->document.runs().latest()->number);
                           return holds;
                       });
    }

    /// The file is the old one, or one that `isWhole`.
    void cancelWriting(const char* name, const std::function<void()>& start,
                       const std::function<bool()>& isWhole) {
        cancelAtRandom(
            [&] {
                test::writeContents(path(name), "old");
                start();
            },
            [&] { return test::contents(path(name)) == "old" || isWhole(); });
    }

    bool opensWhole(const char* name) const {
        Monitor monitor;
        return readResult(path(name).toStdString(), monitor).run->last == m_expected;
    }

    Options m_options;
    QTemporaryDir m_folder;
    Snapshot m_expected;
    std::unique_ptr<Model> m_model;

private slots:
    void initTestCase() {
        if (m_options.engine == EngineKind::Cuda && !test::haveGpu())
            return;
        test::writePointsFile(path("points.h5"), 3000);
        test::addCrowd(path("crowd.h5"), 150);
        test::addArray(path("wide.h5"), "/X", {1500, 40},
                       [](int at) { return float(at % 89 + at % 7); });
        test::writeTableFile(path("table.csv"), 5000);
        m_model = std::make_unique<Model>();
        QVERIFY(prepare());
        m_expected = m_model->document.run()->last;
        m_model->exporter.exportRun({path("saved.h5").toStdString()});
        QVERIFY(finish());
    }

    void opening_data() {
        QTest::addColumn<QString>("file");
        for (const char* name : {"crowd.h5", "table.csv", "saved.h5"})
            QTest::newRow(name) << path(name);
    }
    void opening() {
        QFETCH(const QString, file);
        cancelAtRandom(
            [&] {
                m_model->browser.close();
                m_model->browser.open(test::fileRequest(file));
            },
            [&] { return !m_model->document.data() || m_model->document.data()->info.rows() > 0; });
    }

    void preparing() {
        cancelAtRandom(
            [&] {
                m_model->browser.close();
                m_model->browser.open(
                    {.files = {path("wide.h5").toStdString()},
                     .recipeParts = {{&Recipe::prepare, "log1p,standardize,pca:5"}}});
            },
            [&] {
                return !m_model->document.data() || m_model->document.data()->info.columns() == 5;
            });
    }

    void running() { cancelRuns(m_options); }

    void stopsARunUnderWay() {
        Options options = m_options;
        options.tolerance = -1;
        options.maxIterations = 1'000'000;
        QVERIFY(prepare());
        QSignalSpy progressed(&m_model->activity, &Activity::progressed);
        QVERIFY(isCutShort([&] {
            m_model->loader.startRun(options);
            QVERIFY(progressed.wait(test::patienceMs));
        }));
        QVERIFY(isConsistent());
    }

    void searching() {
        Options options = m_options;
        options.refine = true;
        options.restarts = 2;
        cancelRuns(options);
    }

    void balancing() {
        Options options = m_options;
        options.balanced = true;
        cancelRuns(options);
    }

    void sweeping() {
        std::vector<int> ks;
        const QObject listener;
        connect(&m_model->sweeper, &Sweeper::swept, &listener, [&](const Sweep& swept) {
            ks.clear();
            for (const auto& point : swept.points)
                ks.push_back(point.k);
        });
        cancelAtRandom(
            [&] { m_model->sweeper.start({2, 3}, m_options); },
            [&] { return ks.empty() || ks == std::vector{2} || ks == std::vector{2, 3}; });
        QVERIFY(!ks.empty());

        // A cancelled sweep is not heard any more, so only its worker shows whether it has stopped.
        QSignalSpy progressed(&m_model->sweeper, &Sweeper::progressed);
        m_model->sweeper.start({2, 3}, test::endlessOptions(3, m_options.engine));
        QVERIFY(progressed.wait(test::patienceMs) && m_model->scheduler.isWorking());
        m_model->sweeper.cancel();
        QTRY_VERIFY_WITH_TIMEOUT(!m_model->scheduler.isWorking(), test::patienceMs);
    }

    void goingDeeper() {
        cancelAtRandom([&] { m_model->loader.goDeeper(1, m_options); },
                       [&] { return isConsistent() && !m_model->document.runs().empty(); }, true);
    }

    void labelling() {
        cancelAtRandom([&] { m_model->loader.labelWith(path("saved.h5"), m_options); },
                       [&] {
                           return m_model->document.run() &&
                                  m_model->document.run()->last.labels == m_expected.labels;
                       },
                       true);
    }

    void addingARun() {
        cancelAtRandom(
            [&] { m_model->loader.addSavedRun(path("saved.h5")); },
            [&] { return m_model->document.run() && m_model->document.run()->last == m_expected; });
    }

    void locatingTheSource() {
        cancelAtRandom([&] { m_model->loader.locateSource(path("points.h5")); },
                       [&] { return m_model->document.run() && isConsistent(); });
    }

    void exportingFrames() {
        const QStringList frames{path("1.png"), path("2.png"), path("3.png")};
        const QByteArray frame(100'000, 'x');
        const auto isWhole = [&](const QString& file) {
            return !QFile::exists(file) || (test::contents(file) == frame && QFile::remove(file));
        };
        cancelAtRandom(
            [&] {
                m_model->exporter.exportFrames(
                    frames, [&](int, const Monitor&) { return QByteArray(frame); });
            },
            [&] { return std::ranges::all_of(frames, isWhole); });
    }

    void exportingLabels() {
        cancelWriting(
            "out.csv",
            [&] { m_model->exporter.exportRun({path("out.csv").toStdString(), "labels"}); },
            [&] { return test::labelsIn(path("out.csv")) == m_expected.labels; });
    }

    void exportingTheRun() {
        cancelWriting(
            "out.h5", [&] { m_model->exporter.exportRun({path("out.h5").toStdString()}); },
            [&] { return opensWhole("out.h5"); });
    }

    void savingTheWorkspace() {
        cancelWriting(
            "work.h5", [&] { m_model->exporter.saveWorkspace(path("work.h5"), {}); },
            [&] { return opensWhole("work.h5"); });
    }
};

class CpuCancelTest : public CancelTest {
    Q_OBJECT
public:
    CpuCancelTest() : CancelTest(EngineKind::Cpu) {}
};

class CudaCancelTest : public CancelTest {
    Q_OBJECT
public:
    CudaCancelTest() : CancelTest(EngineKind::Cuda) {}
};

LLOYDSCOPE_SUITE(CpuCancelTest)
LLOYDSCOPE_SUITE(CudaCancelTest)

} // namespace lloydscope

#include "CancelTest.moc"
