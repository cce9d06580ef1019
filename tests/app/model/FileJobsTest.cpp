#include "app/model/Examples.h"
#include "tests/app/Models.h"
#include "tests/app/model/Desk.h"
#include "tests/support/Suites.h"

#include <QDir>
#include <QSignalSpy>
#include <QTest>

namespace lloydscope {

class FileJobsTest : public QObject {
    Q_OBJECT

    QString path(const QString& name) const { return m_desk->folder.filePath(name); }
    Model& model() { return m_desk->model; }

    bool open(const QString& name, const QString& dataset = {}) {
        model().browser.open(test::fileRequest(path(name), dataset));
        return test::settle(model());
    }

    bool runAndShowIteration2() {
        model().loader.startRun({.k = 5});
        const bool settled = test::settle(model());
        model().viewState.timeline().show(2);
        return settled && model().viewState.timeline().iterations() > 2;
    }

    bool exportAs(const char* format, const QString& name) {
        const QSignalSpy exported(&model().exporter, &Exporter::exported);
        model().exporter.exportRun({path(name).toStdString(), format});
        return QTest::qWaitFor([&] { return !model().exporter.isBusy(); }, test::patienceMs) &&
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
        QCOMPARE(model().document.data()->info.source.dataset, "/points");
        QCOMPARE(model().document.data()->placement->points, 500);
        model().browser.chooseDatasets({"/other"});
        QVERIFY(test::settle(model()));
        QCOMPARE(model().document.data()->info.rows(), 10);
        QVERIFY(m_desk->failed.empty());
    }

    void badInputCostsNothing() {
        QVERIFY(open("points.h5"));
        QVERIFY(runAndShowIteration2());
        const auto run = model().document.run();
        test::writeContents(path("text.h5"), "not HDF5");
        test::writeContents(path("short.h5"), test::contents(path("points.h5")).left(3000));

        for (const char* name : {"text.h5", "short.h5", "absent.h5"}) {
            QVERIFY(open(name));
            QCOMPARE(m_desk->failed.size(), 1);
            QVERIFY(m_desk->failed.takeFirst().first().toString().contains(name));
        }
        for (const char* dataset : {"/name", "/absent"}) {
            model().browser.chooseDatasets({dataset});
            QVERIFY(test::settle(model()));
            QCOMPARE(m_desk->failed.size(), 1);
            QVERIFY(m_desk->failed.takeFirst().first().toString().contains(dataset));
        }
        test::writePointsFile(path("second.h5"), 100);
        model().browser.open(test::fileRequest(path("second.h5"), "/name"));
        QVERIFY(test::settle(model()));
        QCOMPARE(m_desk->failed.size(), 1);
        QVERIFY(m_desk->failed.takeFirst().first().toString().contains("Your run is kept"));
        QCOMPARE(model().document.run(), run);
        QCOMPARE(model().viewState.timeline().iteration(), 2);

        QVERIFY(open("second.h5"));
        QCOMPARE(model().document.data()->info.rows(), 100);
        QVERIFY(!model().document.run());
    }

    void exportsTheIterationShown() {
        QVERIFY(open("points.h5"));
        QVERIFY(runAndShowIteration2());
        QVERIFY(exportAs("labels", "labels.csv"));
        QVERIFY(std::ranges::equal(test::labelsIn(path("labels.csv")),
                                   model().viewState.timeline().snapshot().labels));
        QVERIFY(exportAs("centroids", "centroids.csv"));
        QCOMPARE(test::contents(path("centroids.csv")).count('\n'), 6);
    }

    void neverOverwritesTheSource() {
        QVERIFY(open("points.h5"));
        QVERIFY(runAndShowIteration2());
        const QByteArray before = test::contents(path("points.h5"));
        const QSignalSpy failed(&model().exporter, &Exporter::failed);
        QVERIFY(!exportAs("run", "points.h5"));
        model().exporter.exportBytes(path("points.h5"),
                                     [](int, const Monitor&) { return QByteArray("picture"); });
        QTRY_COMPARE_WITH_TIMEOUT(failed.size(), 2, test::patienceMs);
        QCOMPARE(test::contents(path("points.h5")), before);
    }

    void closingFinishesAnExport() {
        QVERIFY(open("points.h5"));
        QVERIFY(runAndShowIteration2());
        Model& own = model();
        Exporter(own.scheduler, own.document, own.browser, own.viewState, own.mapper)
            .exportRun({path("labels.csv").toStdString()});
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
        const Snapshot shown = model().viewState.timeline().snapshot();
        const auto run = model().document.run();
        const Vector3 place = model().document.data()->placement->at(7);
        QVERIFY(QDir().mkdir(path("moved")));
        QVERIFY(exportAs("run", "moved/run.h5"));
        model().browser.close();

        if (fate == "moved")
            QVERIFY(QFile::rename(path("points.h5"), path("moved/points.h5")));
        else if (fate == "not there")
            QVERIFY(QFile::remove(path("points.h5")));
        else if (fate == "has changed")
            test::writePointsFile(path("points.h5"), 500, 2);

        QVERIFY(open("moved/run.h5"));
        QVERIFY(m_desk->failed.empty());
        const QString provenance = QString::fromStdString(model().document.data()->provenance);
        const QString said =
            provenance + QString::fromStdString(model().document.data()->sourceFault);
        QVERIFY2(said.contains(fate), qPrintable(said));
        QCOMPARE(provenance.contains("preview"), !usesSource);
        QCOMPARE(float(model().document.data()->placement->at(7)[1]), float(place[1]));
        QVERIFY(model().viewState.timeline().snapshot() == shown);
        model().viewState.timeline().show(run->iterations());
        QVERIFY(model().viewState.timeline().snapshot() == run->last);
        QVERIFY(exportAs("run", "again.h5"));

        model().loader.startRun({.k = 2});
        QVERIFY(test::settle(model()));
        QCOMPARE(m_desk->failed.empty(), usesSource);
    }

    void reopensARunOnAnExample() {
        model().browser.open(test::exampleRequest("blobs"));
        QVERIFY(test::settle(model()));
        QVERIFY(runAndShowIteration2());
        QVERIFY(exportAs("run", "run.h5"));
        model().browser.close();
        QVERIFY(open("run.h5"));
        QVERIFY(model().document.data()->dataset);
        QCOMPARE(model().viewState.timeline().iteration(), 2);
    }

    void examplesAreWhatTheySay() {
        for (const Example& example : examples()) {
            model().browser.open(test::exampleRequest(QString::fromStdString(example.name)));
            QVERIFY(test::settle(model()));
            QCOMPARE(model().document.data()->info.rows(), example.rows);
            QCOMPARE(model().document.data()->info.columns(), example.columns);
        }
        QVERIFY(m_desk->failed.empty());
    }

    void irisReachesItsPublishedOptimum() {
        model().browser.open(test::exampleRequest("iris"));
        QVERIFY(test::settle(model()));
        double best = std::numeric_limits<double>::infinity();
        for (std::uint64_t seed = 0; seed < 20; ++seed) {
            model().loader.startRun({.k = findExample("iris")->k, .seed = seed});
            QVERIFY(test::settle(model()));
            best = std::min(best, model().document.run()->inertia());
        }
        QCOMPARE_LT(std::abs(best - 78.8514), 1e-3);
    }
};

LLOYDSCOPE_SUITE(FileJobsTest)

} // namespace lloydscope

#include "FileJobsTest.moc"
