#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/support/HeldMemory.h"
#include "tests/support/Suites.h"

#include <QRandomGenerator>
#include <QSpinBox>
#include <QTableView>
#include <QTest>

namespace lloydscope {

/// The window neither hangs nor grows, whenever its work is broken off.
class EnduranceTest : public QObject {
    Q_OBJECT

    using Start = std::function<void(test::User&)>;

    QString path(const char* name) const { return m_folder.filePath(name); }

    /// Each starts from a finished run, and does not wait.
    std::map<QString, Start> jobs() const {
        const auto chooseCluster = [](test::User& user) {
            user.find<QTableView>("clusters").selectRow(1);
        };
        return {
            {"listing",
             [this](test::User& user) {
                 user.model().browser.open(test::fileRequest(path("crowd.h5")));
             }},
            {"reading",
             [this](test::User& user) {
                 user.model().browser.open(test::fileRequest(path("long.csv")));
             }},
            {"preparing",
             [](test::User& user) {
                 Recipe recipe = user.model().browser.recipe();
                 recipe.prepare = "standardize,pca:2";
                 user.model().browser.setRecipe(recipe);
                 user.model().loader.applyRecipe();
             }},
            {"running",
             [](test::User& user) { user.model().loader.startRun(test::endlessOptions(9)); }},
            {"improving",
             [](test::User& user) {
                 user.model().loader.startRun({.k = 40, .refine = true, .restarts = 1000});
             }},
            {"sweeping",
             [](test::User& user) {
                 user.click("chooseK");
                 user.find<QSpinBox>("sweepTo").setValue(200);
                 user.click("startSweep");
             }},
            {"stepping", [](test::User& user) { user.timeline().show(1); }},
            {"profiling", chooseCluster},
            {"selecting",
             [](test::User& user) {
                 user.click("lasso");
                 user.drag({{0, 0}, {user.picture().width(), 0}, {0, user.picture().height()}});
             }},
            {"comparing", [](test::User& user) { user.click("showCompare"); }},
            {"going deeper",
             [](test::User& user) { user.model().loader.goDeeper(1, test::endlessOptions(3)); }},
            {"exporting",
             [this](test::User& user) {
                 user.model().exporter.exportRun({path("out.h5").toStdString()});
             }},
            {"saving", [this](test::User& user) {
                 user.model().exporter.saveWorkspace(path("out.h5"), {});
             }}};
    }

    QTemporaryDir m_folder;

private slots:
    void initTestCase() {
        test::writeTableFile(path("table.csv"), 30'000);
        test::writeTableFile(path("long.csv"), 200'000);
        test::writePointsFile(path("points.h5"), 2000);
        test::addCrowd(path("crowd.h5"), 3000);
    }

    void anyJobGivesWay_data() {
        QTest::addColumn<QString>("job");
        for (const auto& [name, start] : jobs())
            QTest::newRow(qPrintable(name)) << name;
    }

    // First to another file, and then to the closing of the window.
    void anyJobGivesWay() {
        QFETCH(const QString, job);
        QFile::remove(path("out.h5"));
        auto user = std::make_unique<test::User>();
        for (const bool closes : {false, true}) {
            QVERIFY(user->drop(path("table.csv")) && user->run(4));
            jobs().at(job)(*user);
            QTest::qWait(QRandomGenerator::global()->bounded(closes ? 5 : 20));
            if (closes)
                break;
            QVERIFY(user->drop(path("points.h5")));
            QCOMPARE(user->error(), "");
            QCOMPARE(user->model().document.data()->info.rows(), 2000);
            QVERIFY(!user->model().document.run());
        }
        user->window().close();
        QTRY_VERIFY_WITH_TIMEOUT(!user->model().exporter.isBusy(), test::patienceMs);
        QVERIFY(user->question().isEmpty() || user->answer("discard"));
        QVERIFY(!user->window().isVisible());
        user.reset();
        if (Monitor monitor; job == "exporting" || job == "saving")
            QCOMPARE(readResult(path("out.h5").toStdString(), monitor).shown.k(), 4);
    }

    // LLOYDSCOPE_ROUNDS says how many. Memory is judged from 200 on, when the caches are full.
    void roundsOfOpenRunCancelAndClose() {
        const auto rounds = qEnvironmentVariableIntegerValue("LLOYDSCOPE_ROUNDS").value_or(5);
        test::User user;
        double settled = 0;
        for (int round = 1; round <= rounds; ++round) {
            QVERIFY(user.drop(path("points.h5")));
            user.model().loader.startRun(test::endlessOptions(2 + round % 9));
            QTest::qWait(QRandomGenerator::global()->bounded(120));
            user.find<RunPanel>().cancelAction()->trigger();
            QVERIFY(user.wait());
            user.window().files().closeFile();
            QVERIFY(user.giveUpRunsIfAsked() && !user.model().document.data());
            QCOMPARE(user.error(), "");
            if (round % 100 == 0)
                qInfo("%.1f MB after %d rounds", test::residentBytes() / 1e6, round);
            settled = round == 200 ? test::residentBytes() : settled;
        }
        if (settled > 0)
            QCOMPARE_LT(test::residentBytes(), settled + 10e6);
    }
};

LLOYDSCOPE_SUITE(EnduranceTest)

} // namespace lloydscope

#include "EnduranceTest.moc"
