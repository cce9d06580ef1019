#include "app/jobs/Examples.h"
#include "app/jobs/Exporter.h"
#include "tests/app/Sessions.h"
#include "tests/app/jobs/Desk.h"
#include "tests/support/Suites.h"

#include <QDir>
#include <QSignalSpy>
#include <QTest>

namespace lloydscope {

class FileJobsTest : public QObject {
    Q_OBJECT

    QString path(const QString& name) const { return m_desk->folder.filePath(name); }
    Session& session() { return m_desk->session; }

    bool open(const QString& name, const QString& dataset = {}) {
        session().openFile(path(name), dataset);
        return test::settle(session());
    }

    bool runAndShowIteration2() {
        session().startRun({.k = 5});
        const bool settled = test::settle(session());
        session().timeline().show(2);
        return settled && session().timeline().iterations() > 2;
    }

    bool exportAs(const char* format, const QString& name) {
        const QSignalSpy exported(&m_desk->exporter, &Exporter::exported);
        m_desk->exporter.exportRun({path(name).toStdString(), format});
        return QTest::qWaitFor([&] { return !m_desk->exporter.isBusy(); }, test::patienceMs) &&
               exported.size() == 1;
    }

    std::unique_ptr<test::Desk> m_desk;

private slots:
    void init() {
        m_desk = std::make_unique<test::Desk>();
        test::writePointsFile(path("points.h5"), 500);
    }
    void cleanup() { m_desk.reset(); }

    void readsTheLikeliestOrTheChosenDataset() {
        QVERIFY(open("points.h5"));
        QCOMPARE(session().data()->info.source.dataset, "/points");
        QCOMPARE(session().data()->placement->points, 500);
        session().chooseDatasets({"/other"});
        QVERIFY(test::settle(session()));
        QCOMPARE(session().data()->info.rows(), 10);
        QVERIFY(m_desk->failed.empty());
    }

    void badInputCostsNothing() {
        QVERIFY(open("points.h5"));
        QVERIFY(runAndShowIteration2());
        const auto run = session().run();
        test::writeContents(path("text.h5"), "not HDF5");
        test::writeContents(path("short.h5"), test::contents(path("points.h5")).left(3000));

        for (const char* name : {"text.h5", "short.h5", "absent.h5"}) {
            QVERIFY(open(name));
            QCOMPARE(m_desk->failed.size(), 1);
            QVERIFY(m_desk->failed.takeFirst().first().toString().contains(name));
        }
        for (const char* dataset : {"/name", "/absent"}) {
            session().chooseDatasets({dataset});
            QVERIFY(test::settle(session()));
            QCOMPARE(m_desk->failed.size(), 1);
            QVERIFY(m_desk->failed.takeFirst().first().toString().contains(dataset));
        }
        test::writePointsFile(path("second.h5"), 100);
        session().openFile(path("second.h5"), "/name");
        QVERIFY(test::settle(session()));
        QCOMPARE(m_desk->failed.size(), 1);
        QVERIFY(m_desk->failed.takeFirst().first().toString().contains("Your run is kept"));
        QCOMPARE(session().run(), run);
        QCOMPARE(session().timeline().iteration(), 2);

        QVERIFY(open("second.h5"));
        QCOMPARE(session().data()->info.rows(), 100);
        QVERIFY(!session().run());
    }

    void exportsTheIterationShown() {
        QVERIFY(open("points.h5"));
        QVERIFY(runAndShowIteration2());
        QVERIFY(exportAs("labels", "labels.csv"));
        QVERIFY(std::ranges::equal(test::labelsIn(path("labels.csv")),
                                   session().timeline().snapshot().labels));
        QVERIFY(exportAs("centroids", "centroids.csv"));
        QCOMPARE(test::contents(path("centroids.csv")).count('\n'), 6);
    }

    void neverOverwritesTheSource() {
        QVERIFY(open("points.h5"));
        QVERIFY(runAndShowIteration2());
        const QByteArray before = test::contents(path("points.h5"));
        const QSignalSpy failed(&m_desk->exporter, &Exporter::failed);
        QVERIFY(!exportAs("run", "points.h5"));
        m_desk->exporter.exportBytes(path("points.h5"),
                                     [](int, const Monitor&) { return QByteArray("picture"); });
        QTRY_COMPARE_WITH_TIMEOUT(failed.size(), 2, test::patienceMs);
        QCOMPARE(test::contents(path("points.h5")), before);
    }

    void closingFinishesAnExport() {
        QVERIFY(open("points.h5"));
        QVERIFY(runAndShowIteration2());
        Exporter(session()).exportRun({path("labels.csv").toStdString()});
        QCOMPARE(test::contents(path("labels.csv")).count('\n'), 501);
    }

    void reopensARun_data() {
        QTest::addColumn<QString>("fate");
        QTest::addColumn<bool>("usesSource");
        QTest::newRow("source in place") << "unchanged" << true;
        QTest::newRow("moved along") << "moved" << true;
        QTest::newRow("source removed") << "not there" << false;
        QTest::newRow("source changed") << "has changed" << false;
    }
    void reopensARun() {
        QFETCH(const QString, fate);
        QFETCH(const bool, usesSource);
        QVERIFY(open("points.h5"));
        QVERIFY(runAndShowIteration2());
        const Snapshot shown = session().timeline().snapshot();
        const auto run = session().run();
        const Vector3 place = session().data()->placement->at(7);
        QVERIFY(QDir().mkdir(path("moved")));
        QVERIFY(exportAs("run", "moved/run.h5"));
        session().close();

        if (fate == "moved")
            QVERIFY(QFile::rename(path("points.h5"), path("moved/points.h5")));
        else if (fate == "not there")
            QVERIFY(QFile::remove(path("points.h5")));
        else if (fate == "has changed")
            test::writePointsFile(path("points.h5"), 500, 2);

        QVERIFY(open("moved/run.h5"));
        QVERIFY(m_desk->failed.empty());
        const QString provenance = QString::fromStdString(session().data()->provenance);
        const QString said = provenance + QString::fromStdString(session().data()->sourceFault);
        QVERIFY2(said.contains(fate), qPrintable(said));
        QCOMPARE(provenance.contains("preview"), !usesSource);
        QCOMPARE(float(session().data()->placement->at(7)[1]), float(place[1]));
        QVERIFY(session().timeline().snapshot() == shown);
        session().timeline().show(run->iterations());
        QVERIFY(session().timeline().snapshot() == run->last);
        QVERIFY(exportAs("run", "again.h5"));

        session().startRun({.k = 2});
        QVERIFY(test::settle(session()));
        QCOMPARE(m_desk->failed.empty(), usesSource);
    }

    void reopensARunOnAnExample() {
        session().openExample("blobs");
        QVERIFY(test::settle(session()));
        QVERIFY(runAndShowIteration2());
        QVERIFY(exportAs("run", "run.h5"));
        session().close();
        QVERIFY(open("run.h5"));
        QVERIFY(session().data()->dataset);
        QCOMPARE(session().timeline().iteration(), 2);
    }

    void examplesAreWhatTheySay() {
        for (const Example& example : examples()) {
            session().openExample(QString::fromStdString(example.name));
            QVERIFY(test::settle(session()));
            QCOMPARE(session().data()->info.rows(), example.rows);
            QCOMPARE(session().data()->info.columns(), example.columns);
        }
        QVERIFY(m_desk->failed.empty());
    }

    void irisReachesItsPublishedOptimum() {
        session().openExample("iris");
        QVERIFY(test::settle(session()));
        double best = std::numeric_limits<double>::infinity();
        for (std::uint64_t seed = 0; seed < 20; ++seed) {
            session().startRun({.k = findExample("iris")->k, .seed = seed});
            QVERIFY(test::settle(session()));
            best = std::min(best, session().run()->inertia());
        }
        QCOMPARE_LT(std::abs(best - 78.8514), 1e-3);
    }
};

LLOYDSCOPE_SUITE(FileJobsTest)

} // namespace lloydscope

#include "FileJobsTest.moc"
