#include "core/store/RunFile.h"
#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Suites.h"

#include <QApplication>
#include <QClipboard>
#include <QProcess>
#include <QTest>

namespace lloydscope {

/// Edit > Copy as Command.
class CommandTest : public QObject {
    Q_OBJECT

    static float valueAt(int at) { return float(at * 37 % 101 + at * 11 % 13) - 50; }

    QString copy() {
        QApplication::clipboard()->clear();
        m_user->find<QAction>("copyCommand").trigger();
        return QApplication::clipboard()->text();
    }

    /// Has a shell run the command, and says how its run differs from the window's.
    QString versusShell() { return versusShell(copy()); }
    QString versusShell(const QString& command) {
        QProcess shell;
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("PATH", QApplication::applicationDirPath());
        shell.setProcessEnvironment(environment);
        shell.setWorkingDirectory(m_user->path("."));
        shell.start("/bin/sh", {"-c", command});
        if (!shell.waitForFinished(120'000) || shell.exitCode() != 0)
            return shell.arguments().last() + shell.readAllStandardError();
        Monitor monitor;
        SavedRun saved = readRunFile(m_user->path("run.h5").toStdString(), monitor);
        const Model& model = m_user->model();
        if (saved.dataset.contentHash != model.document.data()->info.contentHash)
            return "The data differs: " + shell.arguments().last();
        saved.run.stopReason = model.document.run()->stopReason;
        return test::difference(saved.run, *model.document.run());
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() { m_user.reset(); }

    void aShellMakesTheSameRunWhateverTheNames() {
        test::User& user = *m_user;
        const QString file = user.path("Ada's $HOME `x` \"é\" *.h5");
        test::addArray(file, "/a b;c", {400, 6}, valueAt);
        QVERIFY(user.drop(file));
        QVERIFY(!user.find<QAction>("copyCommand").isEnabled());
        user.type("columns", "!2");
        user.type("range", "-1:4");
        user.type("where", "#0<40 and total>-150");
        user.type("prepare", "standardize, pca:3");
        user.choose("metric", 1);
        user.find<RunPanel>().setOptions({.seed = ~0ULL,
                                          .init = Init::Random,
                                          .tolerance = -1,
                                          .maxIterations = 7,
                                          .refine = true,
                                          .restarts = 2});
        QVERIFY2(user.run(5) && user.model().document.run(),
                 qPrintable(user.model().browser.refusal()));
        QVERIFY(user.model().document.run()->options.spherical);
        // What has been typed since does not count.
        user.type("where", "");
        user.find<RunPanel>().setOptions({});
        QCOMPARE(versusShell(), QString());

        const QString command = copy();
        QVERIFY(user.drop(user.path("run.h5")));
        QCOMPARE(copy(), command);
    }

    void bothTakeTheSameSuggestion() {
        test::User& user = *m_user;
        test::writeTableFile(user.path("table.csv"), 60);
        QVERIFY(user.drop(user.path("table.csv")) && user.run(3));
        QCOMPARE(user.text("prepare"), "standardize");
        QCOMPARE(versusShell("lloydscope-cli cluster table.csv -k 3 -o run.h5"), QString());

        user.click("showPreview");
        user.click("unprepared");
        QVERIFY(user.run(3));
        QCOMPARE(user.model().document.data()->info.columns(), 3);
        QCOMPARE(versusShell(), QString());
    }

    void severalFilesAndDatasetsAreNamed() {
        test::User& user = *m_user;
        const QStringList files{user.path("one.h5"), user.path("two.h5")};
        for (const QString& file : files) {
            test::addArray(file, "/x", {200, 2}, valueAt);
            test::addArray(file, "/y", {200, 1}, valueAt);
        }
        QVERIFY(user.drop(files));
        user.model().browser.chooseDatasets({"/x", "/y"});
        QVERIFY(user.wait());
        user.find<RunPanel>().setOptions({.balanced = true});
        QVERIFY(user.run(8));
        QCOMPARE(user.model().document.data()->info.source.columns, 3);
        QCOMPARE(versusShell(), QString());
    }

    void aCancelledRunIsCutOffByTheLimit() {
        test::User& user = *m_user;
        test::addArray(user.path("a.h5"), "/X", {4000, 3}, valueAt);
        QVERIFY(user.drop(user.path("a.h5")) && user.runEndlessly(9));
        user.click("cancel");
        QVERIFY(user.wait());
        QCOMPARE(versusShell(), QString());
    }

    void aDeeperRunFollowsTheRunsThatItLiesWithin() {
        test::User& user = *m_user;
        test::addArray(user.path("a.h5"), "/X", {900, 3}, valueAt);
        test::addArray(user.path("a.h5"), "/w", {900}, [](int row) { return float(row % 3); });
        QVERIFY(user.drop(user.path("a.h5")));
        user.type("weights", "/w");
        user.type("prepare", "standardize");
        QVERIFY(user.run(3));
        for (int depth = 0; depth < 2; ++depth) {
            QVERIFY(user.clickRow("clusters", 1));
            user.click("deeper");
            QVERIFY(user.wait());
        }
        QCOMPARE(copy().count("lloydscope-cli"), 3);
        QCOMPARE(versusShell(), QString());
        const QString command = copy();
        user.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(user.answerDialog(user.path("work.h5")) && user.drop(user.path("work.h5")));
        QCOMPARE(copy(), command);

        // No command ends at an earlier iteration of the parent, so a run file lends the rows.
        QVERIFY(user.clickRow("runs", 0));
        user.timeline().show(1);
        QVERIFY(user.clickRow("clusters", 0));
        user.click("deeper");
        QVERIFY(user.wait() && copy().isEmpty() && user.error().contains("Export the run file"));
        QVERIFY(user.exportAs("exportRun", user.path("parent-4.h5")));
        QCOMPARE(versusShell(), QString());
        QVERIFY(user.clickRow("clusters", 2));
        user.click("deeper");
        QVERIFY(user.wait());
        QCOMPARE(versusShell(), QString());
    }

    void whatNoCommandMakesIsExplained() {
        test::User& user = *m_user;
        user.click("iris");
        QVERIFY(user.wait() && user.run(3));
        QVERIFY(copy().isEmpty() && user.error().startsWith("An example is not a file"));
        test::addArray(user.path("a.h5"), "/X", {40, 1}, valueAt);
        QVERIFY(user.drop(user.path("a.h5")));
        user.model().document.startRun({}, {0, 1});
        QVERIFY(user.wait());
        QVERIFY(copy().isEmpty() && user.error().contains("given centroids"));
    }
};

LLOYDSCOPE_SUITE(CommandTest)

} // namespace lloydscope

#include "CommandTest.moc"
