#include "tests/app/Sessions.h"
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
        const auto plain = user.session().run();
        user.click("advanced");
        user.find<QCheckBox>("refine").setFocus();
        user.press(Qt::Key_Space);
        QVERIFY(user.run(30));
        const Snapshot last = user.timeline().snapshot();
        QCOMPARE_LT(user.session().run()->inertia(), plain->inertia());
        QVERIFY(user.text("summary").contains("improvement"));

        QVERIFY(user.exportAs("exportRun", user.path("run.h5")) && user.drop(user.path("run.h5")));
        QVERIFY(user.timeline().snapshot() == last && user.find<RunPanel>().options().refine);
        QCOMPARE(user.find<CurveChart>("inertia").curve().marked.at(0), plain->iterations() + 1);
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
        QCOMPARE(user.text("openSuggested"), "Open the suggestion, K = 5");
        auto& chart = user.find<CurveChart>("sweepInertia");
        QCOMPARE(chart.curve().values.size(), 7U);
        QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.placeOf(6).toPoint());
        QVERIFY(user.wait());
        QCOMPARE(user.timeline().snapshot().k(), 8);
        QVERIFY(user.session().run()->inertia() == chart.curve().values[5]);
        QCOMPARE(chart.curve().cursor, 6);
        user.click("openSuggested");
        QVERIFY(user.wait());
        QCOMPARE(user.timeline().snapshot().counts, std::vector<std::int64_t>(5, 100));

        QVERIFY(sweep(2, 501));
        QVERIFY(user.text("sweepNotes").startsWith("K = 501 is more than the 500 rows"));
        QVERIFY(sweep(2, 3));
        user.window().files().openExample("iris");
        QVERIFY(user.giveUpRunsIfAsked() && chart.curve().values.empty());
    }

    void aSweepCanBeCancelled() {
        test::User& user = *m_user;
        user.click("galaxy");
        QVERIFY(user.wait());
        user.click("chooseK");
        user.find<QSpinBox>("sweepTo").setValue(5000);
        user.click("startSweep");
        QCOMPARE(user.text("startSweep"), "Cancel");
        user.click("startSweep");
        QVERIFY(user.wait());
        QCOMPARE(user.text("startSweep"), "Sweep");

        user.click("startSweep");
        user.find<RunPanel>().cancelAction()->trigger();
        QCOMPARE(user.text("startSweep"), "Sweep");
        QVERIFY(!user.find<RunPanel>().cancelAction()->isEnabled());
    }

    void aClickOnACurveDoesNotEndTheRunUnderWay() {
        test::User& user = *m_user;
        test::writePointsFile(user.path("points.h5"), 300);
        QVERIFY(user.drop(user.path("points.h5")) && sweep(2, 5));
        user.session().startRun(test::endlessOptions(9));
        auto& chart = user.find<CurveChart>("sweepInertia");
        QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.placeOf(2).toPoint());
        QCOMPARE(user.session().shownOptions().k, 9);
        QCOMPARE(chart.curve().cursor, 0);
    }
};

LLOYDSCOPE_SUITE(SearchTest)

} // namespace lloydscope

#include "SearchTest.moc"
