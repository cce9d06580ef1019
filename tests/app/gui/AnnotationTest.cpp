#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"

#include <QApplication>
#include <QColorDialog>
#include <QProcess>
#include <QTest>

namespace lloydscope {

/// Making one annotation with clicks and keys, and using it.
class AnnotationTest : public QObject {
    Q_OBJECT

    /// Seeded by the first rows, K = 3 gives the clusters 0 1 2 0 0 0 1 2. Within the first, K = 2
    /// gives 0 1 0 1.
    static constexpr const char* eightRows = "name,x,y\na,0,1\nb,50,40\nc,100,2\nd,10,3\ne,1,2\n"
                                             "f,11,2\ng,51,42\nh,101,1\n";

    /// "B 2, unnamed 6", or nothing while the panel is hidden.
    QString groups() {
        QStringList lines;
        const bool isShown = m_user->find<AnnotationPanel>().isVisible();
        for (int line = 0; isShown && line < m_user->model("groups").rowCount(); ++line)
            lines << m_user->cell("groups", line, 0) + ' ' + m_user->cell("groups", line, 1);
        return lines.join(", ");
    }

    bool lassoRow(int row) {
        const QPoint at = m_user->placeOfRow(row).toPoint();
        m_user->click("lasso");
        m_user->drag(QPolygon(QRect(at - QPoint(3, 3), at + QPoint(3, 3))));
        return m_user->wait() && m_user->model().viewState.selection();
    }

    bool undo() {
        m_user->press(Qt::Key_Z, Qt::ControlModifier);
        return m_user->wait();
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() {
        m_user = std::make_unique<test::User>();
        test::writeContents(m_user->path("eight.csv"), eightRows);
        QVERIFY(m_user->drop(m_user->path("eight.csv")));
        m_user->model().browser.setRecipe({});
        m_user->find<RunPanel>().setOptions({.init = Init::First});
        QVERIFY(m_user->run(3));
    }

    void cleanup() {
        const QString error = m_user->error();
        m_user.reset();
        QCOMPARE(error, "");
    }

    void itAppearsWithTheFirstNameAndGoesWithItsUndo() {
        test::User& user = *m_user;
        QVERIFY(groups().isEmpty() && !user.search("colour", "My annotation"));
        QVERIFY(user.nameLine("clusters", 1, "<b>NK") && user.nameLine("clusters", 2, "<b>NK"));
        QCOMPARE(groups(), "<b>NK 4, unnamed 4");
        QVERIFY(user.model("groups")
                    .index(0, 0)
                    .data(Qt::ToolTipRole)
                    .toString()
                    .contains("&lt;b&gt;NK"));
        user.click("showAnnotation");
        QVERIFY(user.wait());
        QCOMPARE(user.legend(), QStringList({"annotation", "<b>NK", "missing"}));
        QCOMPARE(user.picture().picture().paint.full(2, 2), clusterColour(1));

        QCOMPARE(user.find<QAction>("undo").text(), "&Undo Naming the Cluster");
        QVERIFY(undo() && user.cell("clusters", 2, 0) == "2");
        QCOMPARE(user.picture().picture().paint.colouring()->counts[0], 2);
        QVERIFY(undo() && groups().isEmpty() && !user.picture().picture().paint.colouring());
        QCOMPARE(user.find<QComboBox>("colour").currentText(), "Cluster");
        user.press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
        QCOMPARE(groups(), "<b>NK 2, unnamed 6");
        QVERIFY(user.search("colour", "My annotation") &&
                user.picture().picture().paint.colouring());
    }

    void clustersAreMergedAndALassoIsNamed() {
        test::User& user = *m_user;
        QVERIFY(user.clickRow("clusters", 1) && user.clickRow("clusters", 2, Qt::ControlModifier));
        user.click("nameSelection");
        QVERIFY(user.answerName("NK"));
        QCOMPARE(user.cell("clusters", 2, 0), "2 NK");

        QVERIFY(lassoRow(1));
        user.press(Qt::Key_N, Qt::ControlModifier);
        QVERIFY(user.answerName("doublet"));
        QCOMPARE(groups(), "doublet 1, NK 3, unnamed 4");
        QVERIFY(!user.model().viewState.selection() && user.legend().contains("doublet"));

        user.click("showRows");
        QVERIFY(user.clickRow("groups", 0) && user.text("selected") == "1 row selected");
        user.click("dropRowsLink");
        QVERIFY(user.find<QWidget>("undoDropLink").isVisible());
        QVERIFY(undo() && !user.model().curator.kept() && groups().contains("doublet"));
        QVERIFY(!user.find<QWidget>("undoDropLink").isVisible());
        QVERIFY(undo() && groups() == "NK 4, unnamed 4");
    }

    void groupsAreEditedInTheirTable() {
        test::User& user = *m_user;
        QVERIFY(user.nameLine("clusters", 0, "T") && user.nameLine("clusters", 1, "B"));
        QVERIFY(user.nameLine("groups", 0, "T"));
        QTRY_COMPARE(groups(), "T 6, unnamed 2");
        QCOMPARE(user.cell("clusters", 1, 0), "1 T");

        QVERIFY(user.clickRow("groups", 0));
        user.find<QAction>("recolourGroup").trigger();
        user.find<QColorDialog>().setCurrentColor(Qt::red);
        user.find<QColorDialog>().accept();
        QTRY_COMPARE(user.model().annotator.annotation()->groups[0].colour, rgb(255, 0, 0));

        user.click("renameAnnotation");
        QVERIFY(user.answerName("cell_type"));
        QCOMPARE(user.model("groups").headerData(0, Qt::Horizontal), "cell_type");
        QVERIFY(user.clickRow("groups", 0));
        user.press(Qt::Key_Delete);
        QVERIFY(groups().isEmpty() && user.model("runs").rowCount() == 1);
    }

    void aDeeperRunIsFoldedAndItsNamesAreCarriedOn() {
        test::User& user = *m_user;
        QVERIFY(user.nameLine("clusters", 1, "B") && user.nameLine("clusters", 0, "T"));
        QVERIFY(!user.find<QWidget>("carry").isVisible());
        user.type("k", "2");
        user.click("deeper");
        QVERIFY(user.wait() && !user.find<QWidget>("carry").isVisible());
        QVERIFY(user.nameLine("clusters", 1, "CD8"));
        QVERIFY(!user.find<QWidget>("carry").isVisible());
        user.click("fold");
        QVERIFY(user.wait() && user.model().document.shownRun()->number == 1);
        QCOMPARE(groups(), "B 2, CD8 2, cluster 2 2, T.0 2");
        QCOMPARE(user.legend(), QStringList({"annotation", "B", "CD8", "cluster 2", "T.0"}));

        QVERIFY(user.run(4));
        user.click("carry");
        QCOMPARE(user.cell("clusters", 3, 0), "3 CD8");
        QVERIFY(user.wait() && !user.find<QWidget>("carry").isVisible());
        QVERIFY(undo() && user.cell("clusters", 3, 0) == "3" &&
                user.find<QWidget>("carry").isVisible());
    }

    void itIsComparedAndHasMarkers() {
        test::User& user = *m_user;
        QVERIFY(user.nameLine("clusters", 1, "far") && user.nameLine("clusters", 2, "far"));
        user.press(Qt::Key_F5);
        QVERIFY(user.wait() &&
                user.find<QComboBox>("compareWith").currentText() == "My annotation");
        QCOMPARE(user.find<ComparePanel>().comparison()->table.rows, 4);
        QVERIFY(undo() && user.find<ComparePanel>().comparison()->table.rows == 2);

        user.press(Qt::Key_F6);
        QVERIFY(user.wait() && user.model("markers").rowCount() == 6);
        user.choose("markersOf", 1);
        QCOMPARE(user.model("markers").rowCount(), 4);
        QCOMPARE(user.cell("markers", 0, 0) + user.cell("markers", 0, 1), "fary");
        QVERIFY(user.exportAs("exportMarkers", user.path("markers.csv")));
        const QByteArrayList lines = test::contents(user.path("markers.csv")).trimmed().split('\n');
        QVERIFY(lines.size() == 3 && lines[1].startsWith("far,y,"));
        QVERIFY(undo() && user.model("markers").rowCount() == 6);
        QCOMPARE(user.cell("markers", 0, 0), "0");

        user.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(user.answerDialog(user.path("work.h5")));
        user.press(Qt::Key_F3);
        QVERIFY(user.drop(user.path("work.h5")) && user.find<MarkerPanel>().isVisible());
    }

    void itIsNotLostAndTheCommandLineExportsTheSame() {
        test::User& user = *m_user;
        QVERIFY(user.exportAs("exportRun", user.path("run.h5")) &&
                !user.window().isWindowModified());
        QVERIFY(lassoRow(1));
        user.click("nameSelection");
        QVERIFY(user.answerName("=1+1") && user.window().isWindowModified());
        QVERIFY(user.exportAs("exportTable", user.path("window.csv")));
        QVERIFY(
            test::contents(user.path("window.csv")).contains("\nb,50,40,1,'=1+1\nc,100,2,2,\n"));

        user.click("remove");
        QCOMPARE(user.question(), "The annotation is not saved, and goes with the last run.");
        QVERIFY(user.answer("cancelQuestion"));
        user.press(Qt::Key_W, Qt::ControlModifier);
        QCOMPARE(user.question(), "The annotation is not saved, and only a workspace keeps it.");
        QVERIFY(user.answer("saveFirst") && user.answerDialog(user.path("work.h5")));
        QVERIFY(user.find<WelcomePage>().isVisible() && user.drop(user.path("work.h5")));
        QCOMPARE(groups(), "=1+1 1, unnamed 7");
        QVERIFY(user.legend().contains("=1+1") && !user.window().isWindowModified());

        QCOMPARE(QProcess::execute(QCoreApplication::applicationDirPath() + "/lloydscope-cli",
                                   {"export", user.path("work.h5"), "-o", user.path("line.csv")}),
                 0);
        QCOMPARE(test::contents(user.path("line.csv")), test::contents(user.path("window.csv")));
    }
};

LLOYDSCOPE_SUITE(AnnotationTest)

} // namespace lloydscope

#include "AnnotationTest.moc"
