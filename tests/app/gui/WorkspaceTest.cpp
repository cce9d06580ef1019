#include "core/store/AtomicFile.h"
#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/support/Messages.h"
#include "tests/support/Suites.h"

#include <QComboBox>
#include <QSemaphore>
#include <QTest>

namespace lloydscope {

/// Saving and reopening all that the window holds, and the questions before runs go.
class WorkspaceTest : public QObject {
    Q_OBJECT

    bool save(const QString& name) {
        m_user->press(Qt::Key_S, Qt::ControlModifier);
        return m_user->answerDialog(m_user->path(name)) && !m_user->window().isWindowModified();
    }

    bool close() {
        m_user->press(Qt::Key_W, Qt::ControlModifier);
        return m_user->find<WelcomePage>().isVisible();
    }

    /// Leaves nothing of the view at its default.
    void arrangeAView() {
        test::User& user = *m_user;
        QVERIFY(user.run(4) && user.show("Columns") && user.search("axisX", "id"));
        QVERIFY(user.search("colour", "kind") && user.clickRow("clusters", 2));
        user.click("trails");
        user.turnWheel({200, 150}, 2);
        user.timeline().show(1);
        QVERIFY(user.wait());
        m_pose = user.picture().camera().pose();
    }

    void verifyTheView() {
        test::User& user = *m_user;
        QCOMPARE(user.error(), "");
        QCOMPARE(user.timeline().iteration(), 1);
        QCOMPARE(user.find<QComboBox>("show").currentText(), "Columns");
        QCOMPARE(user.find<QComboBox>("axisX").currentText(), "id");
        QCOMPARE(user.picture().picture().paint.colouring()->title, "kind");
        QCOMPARE(user.picture().picture().paint.chosen, 2);
        QCOMPARE(user.picture().camera().pose(), m_pose);
        QVERIFY(!user.picture().picture().showsTrails);
    }

    /// An export that lasts until the semaphore is released.
    std::shared_ptr<QSemaphore> startExport(const QString& name) {
        auto gate = std::make_shared<QSemaphore>();
        m_user->model().exporter.exportBytes(m_user->path(name), [gate](int, const Monitor&) {
            if (!gate->tryAcquire(1, test::patienceMs))
                throw Cancelled();
            return QByteArray("whole");
        });
        return gate;
    }

    std::unique_ptr<test::User> m_user;
    Camera::Pose m_pose{};

private slots:
    void init() {
        m_user = std::make_unique<test::User>();
        test::writeTableFile(m_user->path("table.csv"), 60);
        QVERIFY(m_user->drop(m_user->path("table.csv")));
        QVERIFY(!m_user->find<QAction>("saveWorkspace").isEnabled() && m_user->run(3));
    }
    void cleanup() { m_user.reset(); }

    void anotherWindowShowsTheSame() {
        arrangeAView();
        m_user->click("showCompare");
        QVERIFY(m_user->wait());
        QTest::keyClick(&m_user->find<QComboBox>("compareWith"), Qt::Key_Down);
        QVERIFY(m_user->wait());
        const QString scores = m_user->text("scores");
        QVERIFY(m_user->window().isWindowModified() && save("work"));
        QCOMPARE(m_user->text("unsaved"), "saved");

        const auto earlier = std::exchange(m_user, std::make_unique<test::User>());
        test::User& user = *m_user;
        QVERIFY(user.drop(earlier->path("work.h5")));
        QVERIFY(user.window().windowTitle().startsWith("work.h5 – table.csv"));
        QCOMPARE(user.model("runs").rowCount(), 2);
        QCOMPARE(user.find<QComboBox>("compareWith").currentText(), "kind");
        QCOMPARE(user.text("scores"), scores);
        verifyTheView();

        // It knows its file.
        QVERIFY(user.run(5));
        user.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(user.wait() && close() && user.drop(earlier->path("work.h5")));
        QCOMPARE(user.model("runs").rowCount(), 3);
    }

    void theSelectionComesBack() {
        test::User& user = *m_user;
        user.click("lasso");
        user.drag({{0, 0}, {user.picture().width() / 2, 0}, {0, 2 * user.picture().height()}});
        QVERIFY(user.wait() && user.model().viewState.selection());
        const QString selected = user.text("selected");
        QVERIFY(save("work.h5") && close() && user.drop(user.path("work.h5")));
        QCOMPARE(user.text("selected"), selected);
        QVERIFY(user.picture().picture().paint.selection);
    }

    void aMovedSourceIsAskedFor() {
        test::User& user = *m_user;
        arrangeAView();
        QVERIFY(save("work.h5") && close());
        QVERIFY(QFile::rename(user.path("table.csv"), user.path("moved.csv")));
        QVERIFY(user.drop(user.path("work.h5")));
        QVERIFY(user.text("sourceFault").contains("table.csv is not there"));
        QVERIFY(!user.find<QWidget>("run").isEnabled());
        user.click("locate");
        QVERIFY(user.answerDialog(user.path("moved.csv")));
        QVERIFY(!user.find<QWidget>("sourceFault").isVisible());
        verifyTheView();
        QVERIFY(user.run(5));
        QCOMPARE(user.model("runs").rowCount(), 3);
    }

    void savingWithoutTheSourceKeepsTheView() {
        test::User& user = *m_user;
        arrangeAView();
        QVERIFY(save("work.h5") && close());
        QVERIFY(QFile::rename(user.path("table.csv"), user.path("moved.csv")));
        QVERIFY(user.drop(user.path("work.h5")));
        user.model().annotator.nameCluster(0, "new");
        user.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(user.wait() && close());
        QVERIFY(QFile::rename(user.path("moved.csv"), user.path("table.csv")));
        QVERIFY(user.drop(user.path("work.h5")));
        QCOMPARE(user.model().document.names().at(0), "new");
        verifyTheView();
    }

    void aChangedSourceIsReportedAndTheRunsStillCompare() {
        test::User& user = *m_user;
        QVERIFY(user.run(4) && save("work.h5") && close());
        test::writeContents(user.path("table.csv"),
                            test::contents(user.path("table.csv")).replace("1000.5", "1001.5"));
        QVERIFY(user.drop(user.path("work.h5")));
        QVERIFY(user.text("sourceFault").contains("table.csv has changed since the run"));
        user.click("showCompare");
        QVERIFY(user.wait() && user.text("rowsCompared").contains("60 rows compared"));
    }

    void whateverWouldLoseRunsAsksFirst() {
        test::User& user = *m_user;
        test::writePointsFile(user.path("points.h5"), 50);
        const std::function<void()> gestures[]{
            [&] { user.press(Qt::Key_Q, Qt::ControlModifier); },
            [&] { user.press(Qt::Key_W, Qt::ControlModifier); },
            [&] { user.window().files().openFile(user.path("points.h5")); },
            [&] { user.window().files().openExample("iris"); }};
        for (const auto& gesture : gestures) {
            gesture();
            QCOMPARE(user.question(), "Run 1 has not been saved.");
            QVERIFY(user.answer("cancelQuestion") && user.wait());
            QVERIFY(user.window().isVisible() && user.model().document.run());
        }
        user.window().files().openFile(user.path("table.csv"));
        QVERIFY(user.question().isEmpty() && user.wait());
        QCOMPARE(user.model("runs").rowCount(), 1);
    }

    void savingAsksIfTheFileHasChanged() {
        test::User& user = *m_user;
        QVERIFY(save("work.h5") && close() && user.drop(user.path("work.h5")) && user.run(4));
        test::writeContents(user.path("work.h5"), "theirs");
        user.press(Qt::Key_S, Qt::ControlModifier);
        VERIFY_SAYS(user.question(), "changed on disk");
        QVERIFY(user.answer("saveElsewhere") && user.answerDialog(user.path("mine.h5")));
        QCOMPARE(test::contents(user.path("work.h5")), "theirs");

        user.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(user.question().isEmpty() && user.wait());
        test::writeContents(user.path("mine.h5"), "theirs");
        user.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(user.answer("replace") && user.wait());
        QVERIFY(close() && user.drop(user.path("mine.h5")));
        QCOMPARE(user.model("runs").rowCount(), 2);
    }

    void quittingAsksIfTheFileOfARunIsGoneOrReplaced() {
        test::User& user = *m_user;
        QVERIFY(save("work.h5"));
        test::writeContents(user.path("work.h5"), "theirs");
        QVERIFY(!close());
        VERIFY_SAYS(user.question(), "work.h5, which held Run 1, has changed on disk.");
        QVERIFY(user.answer("cancelQuestion") && QFile::remove(user.path("work.h5")));
        emit user.window().workbench().runListPanel->removalRequested(1);
        VERIFY_SAYS(user.question(), "gone or has changed");
        QVERIFY(user.answer("cancelQuestion"));
        user.press(Qt::Key_Q, Qt::ControlModifier);
        VERIFY_SAYS(user.question(), "work.h5, which held Run 1, is gone.");
        QVERIFY(user.answer("saveFirst") || !user.window().isVisible());
        QTRY_VERIFY_WITH_TIMEOUT(!user.window().isVisible(), test::patienceMs);
        QVERIFY(QFile::exists(user.path("work.h5")));
    }

    void whatIsWrittenIsAsPrivateAsTheSourceAndKeepsItsNames() {
        test::User& user = *m_user;
        QVERIFY(QFile::setPermissions(user.path("table.csv"), QFile::ReadOwner));
        test::writeContents(user.path("labels.csv"), "theirs");
        user.model().annotator.nameCluster(0, "new");
        QVERIFY(save("work.h5") && user.exportAs("exportLabels", user.path("labels.csv")));
        QVERIFY(user.exportAs("exportPicture", user.path("picture.png")));
        QVERIFY(test::contents(user.path("labels.csv")).contains("new"));
        for (const char* name : {"work.h5", "labels.csv", "picture.png"}) {
            const QFileInfo file(user.path(name));
            QVERIFY(file.exists() && !(file.permissions() & (QFile::ReadGroup | QFile::ReadOther)));
            VERIFY_REFUSES(checkWritable({file.filePath().toStdString()}, Monitor()),
                           "force its replacement");
        }
    }

    void workAfterAnotherFileWasOpenedIsAskedAboutToo() {
        test::User& user = *m_user;
        // Too large to be read unasked.
        test::addArray(user.path("large.h5"), "/X", {1001, 10'000}, [](int at) { return at % 7; });
        QVERIFY(save("work.h5") && user.drop(user.path("large.h5")));
        user.model().annotator.nameCluster(0, "new");
        user.click("apply");
        QCOMPARE(user.question(), "Run 1 has not been saved. The annotation is not saved, and only "
                                  "a workspace keeps it.");
        QVERIFY(user.answer("cancelQuestion") && user.wait());
        QCOMPARE(user.model().document.names().at(0), "new");
    }

    void closingWaitsForAnExportAndStaysIfItFails() {
        test::User& user = *m_user;
        QVERIFY(save("work.h5"));
        startExport("gone/out.bin")->release();
        QVERIFY(!user.window().close() && user.wait());
        QVERIFY(user.window().isVisible() && user.error().contains("out.bin"));

        const auto gate = startExport("out.bin");
        QVERIFY(!user.window().close() && user.window().isVisible());
        gate->release();
        QTRY_VERIFY_WITH_TIMEOUT(!user.window().isVisible(), test::patienceMs);
        QCOMPARE(test::contents(user.path("out.bin")), "whole");
    }

    void closingDuringASaveNeedsNoQuestion() {
        test::User& user = *m_user;
        user.model().exporter.saveWorkspace(user.path("work.h5"), {});
        QVERIFY(!user.window().close() && user.question().isEmpty());
        QTRY_VERIFY_WITH_TIMEOUT(!user.window().isVisible(), test::patienceMs);
        QCOMPARE(user.model().document.runs().unsaved(), 0);
    }

    void savingFirstWaitsForAnExport() {
        test::User& user = *m_user;
        QVERIFY(save("work.h5") && user.run(4));
        const auto gate = startExport("out.bin");
        QVERIFY(!close() && user.answer("saveFirst"));
        QCOMPARE(user.error(), "");
        gate->release();
        QVERIFY(user.wait() && !user.model().document.data() && user.drop(user.path("work.h5")));
        QCOMPARE(user.model("runs").rowCount(), 2);
    }

    void theWindowClosesOnlyAfterASaveThatWorked() {
        test::User& user = *m_user;
        test::writePointsFile(user.path("points.h5"), 50);
        QVERIFY(user.drop(user.path("points.h5")) && user.run(2));
        user.press(Qt::Key_Q, Qt::ControlModifier);
        QVERIFY(user.answer("saveFirst") && user.answerDialog(user.path("points.h5")));
        QVERIFY(user.window().isVisible() && user.error().contains("points.h5"));
        user.press(Qt::Key_Q, Qt::ControlModifier);
        QVERIFY(user.answer("saveFirst") && user.answerDialog(user.path("work.h5")));
        QVERIFY(!user.window().isVisible() && QFile::exists(user.path("work.h5")));
    }
};

LLOYDSCOPE_SUITE(WorkspaceTest)

} // namespace lloydscope

#include "WorkspaceTest.moc"
