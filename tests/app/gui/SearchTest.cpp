#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"

#include <QCheckBox>
#include <QSpinBox>
#include <QTest>

namespace lloydscope {

/// Improving a run and choosing K.
class SearchTest : public QObject {
    Q_OBJECT

    bool sweep(int from, int to) {
        m_user->click("chooseK");
        m_user->find<QSpinBox>("sweepFrom").setValue(from);
        m_user->find<QSpinBox>("sweepTo").setValue(to);
        m_user->click("startSweep");
        return m_user->wait();
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() { m_user.reset(); }

    void improvementsAreStepsOfTheTimelineAndOfTheRunFile() {
        test::User& user = *m_user;
        user.click("blobs");
        QVERIFY(user.wait());
        user.find<RunPanel>().setOptions({.init = Init::Random});
        QVERIFY(user.run(30));
        const auto plain = user.model().document.run();
        user.click("advanced");
        user.find<QCheckBox>("refine").setFocus();
        user.press(Qt::Key_Space);
        QVERIFY(user.run(30));
        const Snapshot last = user.timeline().snapshot();
        QCOMPARE_LT(user.model().document.run()->inertia(), plain->inertia());
        QVERIFY(user.text("summary").contains("improvement"));

        QVERIFY(user.exportAs("exportRun", user.path("run.h5")) && user.drop(user.path("run.h5")));
        QVERIFY(user.timeline().snapshot() == last && user.find<RunPanel>().options().refine);
        QCOMPARE(user.find<ChartView>("inertia").chart().marks.at(0).x(),
                 plain->iterations() + 1.0);
        user.timeline().show(plain->iterations());
        QVERIFY(user.wait() && user.timeline().snapshot() == plain->last);
    }

    void aSweepSuggestsKAndAClickOpensThatRun() {
        test::User& user = *m_user;
        test::addArray(user.path("five.h5"), "/X", {500, 2}, [](int at) {
            return float(at % 2 == 0 ? at / 2 % 5 * 10 : 0) + float(at * 37 % 101) / 50;
        });
        QVERIFY(user.drop(user.path("five.h5")));
        user.type("where", "total>=0");
        QVERIFY(sweep(3, 9));
        QCOMPARE(user.text("openSuggested"), "Open the coarse choice, K = 5");
        auto& chart = user.find<ChartView>("sweepInertia");
        QCOMPARE(user.curve("sweepInertia").size(), 7U);
        QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.placeOf(8).toPoint());
        QVERIFY(user.wait());
        QCOMPARE(user.timeline().snapshot().k(), 8);
        QVERIFY(user.model().document.run()->inertia() == user.curve("sweepInertia")[5]);
        QCOMPARE(chart.chart().cursor, 8.0);
        user.click("openSuggested");
        QVERIFY(user.wait());
        QCOMPARE(user.timeline().snapshot().counts, std::vector<std::int64_t>(5, 100));

        QVERIFY(sweep(2, 501));
        QVERIFY(user.text("sweepNotes").startsWith("K = 501 is more than the 500 rows"));
        QVERIFY(sweep(2, 3));
        user.window().files().openExample("iris");
        QVERIFY(user.giveUpRunsIfAsked() && user.curve("sweepInertia").empty());
    }

    void aSweepCanBeCancelled() {
        test::User& user = *m_user;
        user.click("galaxy");
        QVERIFY(user.wait());
        // Only a cancel ends such a sweep.
        user.type("tolerance", "-1");
        user.type("max-iterations", "2000000000");
        user.click("chooseK");
        user.find<QSpinBox>("sweepTo").setValue(5000);
        user.click("startSweep");
        QCOMPARE(user.text("startSweep"), "Cancel");
        user.click("startSweep");
        QVERIFY(user.wait());
        QCOMPARE(user.text("startSweep"), "Sweep");
        QTRY_VERIFY_WITH_TIMEOUT(!user.model().scheduler.isWorking(), test::patienceMs);

        user.click("startSweep");
        user.find<RunPanel>().cancelAction()->trigger();
        QCOMPARE(user.text("startSweep"), "Sweep");
        QVERIFY(!user.find<RunPanel>().cancelAction()->isEnabled());
        QTRY_VERIFY_WITH_TIMEOUT(!user.model().scheduler.isWorking(), test::patienceMs);
    }

    void aClickOnACurveDoesNotEndTheRunUnderWay() {
        test::User& user = *m_user;
        test::writePointsFile(user.path("points.h5"), 300);
        QVERIFY(user.drop(user.path("points.h5")) && sweep(2, 5));
        user.model().loader.startRun(test::endlessOptions(9));
        auto& chart = user.find<ChartView>("sweepInertia");
        QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.placeOf(3).toPoint());
        QCOMPARE(user.model().document.shownOptions().k, 9);
        QCOMPARE(chart.chart().cursor, 0.0);
    }
};

LLOYDSCOPE_SUITE(SearchTest)

} // namespace lloydscope

#include "SearchTest.moc"
