#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTest>
#include <QTextDocumentFragment>

namespace lloydscope {

/// The list of runs, the Compare page, and going deeper.
class CompareTest : public QObject {
    Q_OBJECT

    ComparePanel& panel() { return m_user->find<ComparePanel>(); }
    PictureView& side(int which) { return *panel().views()[which]; }

    bool compareWith(const QString& name) {
        auto& box = m_user->find<QComboBox>("compareWith");
        const int entry = box.findText(name);
        for (int step = 0; step < box.count() && box.currentIndex() != entry; ++step)
            QTest::keyClick(&box, entry > box.currentIndex() ? Qt::Key_Down : Qt::Key_Up);
        return box.currentText() == name && m_user->wait();
    }

    bool openComparison() {
        m_user->click("showCompare");
        return m_user->wait();
    }

    QRgb pixelOfRow(int which, std::int64_t row) {
        const Picture& picture = side(which).picture();
        const QPointF at = picture.camera.toScreen(picture.arrangement.placement->at(row));
        return side(which).grab().toImage().pixel((at * picture.pixelRatio).toPoint());
    }

    std::unique_ptr<test::User> m_user;

private slots:
    /// Three groups of four rows, of which the first two lie close.
    void init() {
        m_user = std::make_unique<test::User>();
        QByteArray table = "x,y,kind\n";
        for (int row = 0; row < 12; ++row) {
            table += QByteArray::number(std::array{0, 30, 100}[row / 4] + row % 2 * 6.5) + ',' +
                     QByteArray::number(row / 2 % 2 * 20.5) + ',' +
                     (row < 5    ? "<b>a"
                      : row < 11 ? "=b"
                                 : "") +
                     '\n';
        }
        test::writeContents(m_user->path("table.csv"), table);
        QVERIFY(m_user->drop(m_user->path("table.csv")));
        m_user->type("prepare", "");
        m_user->find<RunPanel>().setOptions({.refine = true});
    }
    void cleanup() { m_user.reset(); }

    void theNameOfARunIsNoPattern() {
        QVERIFY(m_user->run(3));
        m_user->model().document.runs().rename(1, "top %2");
        QVERIFY(openComparison());
        QCOMPARE(std::ranges::count(panel().findChildren<QLabel*>(), QString("top %2, K = 3"),
                                    &QLabel::text),
                 1);
    }

    void runsOnDifferentContentsOfAFileComeWithAWarning() {
        test::User& user = *m_user;
        const QString file = user.path("table.csv");
        QVERIFY(user.run(3));
        user.type("prepare", "standardize");
        QVERIFY(user.run(2));
        test::writeContents(file, test::contents(file).replace("106.5", "6.5"));
        QVERIFY(user.drop(file) && user.run(4) && openComparison());
        QVERIFY(user.text("rowsCompared").contains("holds the data of only one of the runs"));
        QVERIFY(user.text("rowsCompared").contains("12 rows compared"));

        user.model().loader.showRun(1);
        QVERIFY(user.wait() && compareWith("Run 2"));
        QVERIFY(user.text("rowsCompared").startsWith("Down: Run 1"));
    }

    void runsAreListedShownRenamedAndRemoved() {
        test::User& user = *m_user;
        const QAbstractItemModelTester tester(&user.model("runs"));
        QVERIFY(!user.find<RunListPanel>().isVisible() && user.run(2));
        user.type("seed", "7");
        QVERIFY(user.run(3));
        QCOMPARE(user.cell("runs", 1, RunListPanel::Traits), "seed 7");
        QCOMPARE(user.cell("runs", 1, RunListPanel::Inertia), "1,387.5");
        QCOMPARE(user.text("unsaved"), "2 not saved");
        QVERIFY(user.clickRow("runs", 0));
        QCOMPARE(user.timeline().snapshot().k(), 2);
        QCOMPARE(user.find<RunPanel>().options().seed, 0U);

        user.find<QAction>("renameRun").trigger();
        QTest::keyClicks(user.find<RunListPanel>().findChild<QLineEdit*>(), "<i>two & co");
        user.press(Qt::Key_Return);
        QTRY_COMPARE(user.cell("runs", 0, RunListPanel::Name), "<i>two & co");
        const QString tip = user.model("runs").index(0, 0).data(Qt::ToolTipRole).toString();
        QVERIFY(QTextDocumentFragment::fromHtml(tip).toPlainText().startsWith("<i>two & co"));

        user.click("remove");
        QVERIFY(user.answer("cancelQuestion"));
        QCOMPARE(user.model("runs").rowCount(), 2);
        user.click("remove");
        QVERIFY(user.answer("discard") && user.wait());
        QCOMPARE(user.cell("runs", 0, RunListPanel::Name), "Run 2");
        QCOMPARE(user.timeline().snapshot().k(), 3);
    }

    void twoRunsHaveScoresMatchedColoursAndCurves() {
        test::User& user = *m_user;
        const QAbstractItemModelTester tester(&user.model("crossTable"));
        QVERIFY(openComparison());
        QCOMPARE(user.text("comparePlaceholder"), "There is no run to compare yet.");
        QVERIFY(user.run(4) && user.run(2) && user.run(3) && side(1).isVisible());
        QCOMPARE(user.find<QComboBox>("compareWith").currentText(), "Run 2");
        // scikit-learn's for [0] * 4 + [1] * 4 + [2] * 4 and [0] * 8 + [1] * 4.
        QCOMPARE(user.text("scores"), "Adjusted Rand index 0.5217  ·  NMI 0.7337");
        QCOMPARE(user.cell("crossTable", 3, 2), "12");
        QCOMPARE(pixelOfRow(0, 11), pixelOfRow(1, 11));
        QCOMPARE_NE(pixelOfRow(0, 0), pixelOfRow(0, 4));
        QCOMPARE(pixelOfRow(1, 0), pixelOfRow(1, 4));
        QVERIFY(pixelOfRow(1, 0) == pixelOfRow(0, 0) || pixelOfRow(1, 0) == pixelOfRow(0, 4));

        const auto& series = user.find<ChartView>("inertias").chart().series;
        QCOMPARE(series.size(), 3U);
        for (int number = 1; number <= 3; ++number) {
            QCOMPARE(series[number - 1].points.back().y(),
                     user.model().document.runs().find(number)->finished.run->inertia());
        }
        user.timeline().show(1);
        QVERIFY(user.wait());
        QCOMPARE(side(0).picture().moment.iteration(), 1);
    }

    void theCamerasAreLinked() {
        test::User& user = *m_user;
        QVERIFY(user.run(2) && user.run(3) && openComparison());
        const Camera::Pose first = side(0).camera().pose();
        QTest::mousePress(&side(1), Qt::LeftButton, {}, {100, 100});
        QTest::mouseMove(&side(1), {160, 120});
        QTest::mouseRelease(&side(1), Qt::LeftButton, {}, {160, 120});
        user.press(Qt::Key_Plus, Qt::ControlModifier);
        QVERIFY(side(1).camera().pose()[0] != first[0] && side(1).camera().pose()[3] > first[3]);
        QCOMPARE(side(0).camera().pose(), side(1).camera().pose());
        QCOMPARE(user.picture().camera().pose(), side(1).camera().pose());
    }

    void anAnnotationIsTabulatedExportedAndSelectedFrom() {
        test::User& user = *m_user;
        QVERIFY(user.run(3) && openComparison());
        QCOMPARE(user.find<QComboBox>("compareWith").currentText(), "kind");
        // scikit-learn's for [0] * 4 + [1] * 4 + [2] * 3 and [0] * 5 + [1] * 6.
        QCOMPARE(user.text("scores"), "Adjusted Rand index 0.3931  ·  NMI 0.5447");
        QVERIFY(user.text("rowsCompared").contains("11 rows compared; left out: 1 only in Run 1"));
        QVERIFY(user.exportAs("exportComparison", user.path("cross.csv")));
        const QByteArray csv = test::contents(user.path("cross.csv"));
        QVERIFY2(csv.count('\n') == 5 && csv.contains(",<b>a\n") && csv.contains("'=b"), csv);

        auto& table = user.find<QTableView>("crossTable");
        const auto& model = user.model("crossTable");
        const int middle = user.timeline().snapshot().labels[4];
        const int column = user.cell("crossTable", middle, 0) == "3" ? 0 : 1;
        QCOMPARE(model.headerData(column, Qt::Horizontal, Qt::DisplayRole), "=b");
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                          table.visualRect(model.index(middle, column)).center());
        QVERIFY(user.wait());
        user.click("clusterCell");
        QVERIFY(user.wait());
        QCOMPARE(*user.model().browser.within().rows, (std::vector<std::int64_t>{5, 6, 7}));

        QVERIFY(openComparison() && compareWith("x") && !panel().comparison());
        QVERIFY(user.text("rowsCompared").startsWith("'x' holds measurements"));
    }

    void aClusterIsClusteredAgainAndComparedWithItsParent() {
        test::User& user = *m_user;
        QVERIFY(user.run(2) && !user.find<QAction>("goDeeper").isEnabled());
        const int near = user.timeline().snapshot().labels[0];
        user.model().annotator.nameCluster(near, "<u>near");
        QVERIFY(user.clickRow("clusters", near));
        user.click("deeper");
        QVERIFY(user.wait());
        QCOMPARE(user.text("within"),
                 "Within <u>near of Run 1: 8 rows. All others get the label -1.");
        QCOMPARE(user.cell("runs", 1, RunListPanel::Name), "› Run 2");
        QVERIFY(user.exportAs("exportLabels", user.path("labels.csv")));
        const int a = user.timeline().snapshot().labels[0];
        const int b = 1 - a;
        QCOMPARE(test::labelsIn(user.path("labels.csv")),
                 (std::vector{a, a, a, a, b, b, b, b, -1, -1, -1, -1}));

        user.click("backToParent");
        QVERIFY(user.wait() && !user.find<QWidget>("within").isVisible() && openComparison());
        QCOMPARE(user.model().document.data()->info.rows(), 12);
        QVERIFY(user.text("rowsCompared").contains("8 rows compared; left out: 4 only in Run 1"));
        QCOMPARE(pixelOfRow(1, 11), unlabelledColour);

        QVERIFY(user.clickRow("runs", 1));
        user.press(Qt::Key_G, Qt::ControlModifier | Qt::ShiftModifier);
        QVERIFY(user.wait() && user.model().document.shownRun()->number == 1 &&
                user.clickRow("runs", 1));
        user.click("allRows");
        QVERIFY(user.wait() && !user.model().browser.within());
        QCOMPARE(user.model().document.data()->info.rows(), 12);
        QCOMPARE(user.model("runs").rowCount(), 2);
    }

    void anEarlierRunIsNotComparedWithAChangedSource() {
        test::User& user = *m_user;
        QVERIFY(user.run(2));
        user.click("showPreview");
        user.type("where", "x>1");
        QVERIFY(user.run(3));
        const QByteArray table = test::contents(user.path("table.csv"));
        test::writeContents(user.path("table.csv"), QByteArray(table).replace("=b", "<b>a"));
        QVERIFY(user.clickRow("runs", 0) && openComparison() && compareWith("kind"));
        QVERIFY(user.text("rowsCompared").contains("has changed since it was read"));

        test::writeContents(user.path("table.csv"), table);
        QVERIFY(user.drop(user.path("table.csv")));
        user.type("prepare", "");
        QVERIFY(user.run(4) && user.clickRow("runs", 0) && openComparison());
        QVERIFY(user.text("rowsCompared").contains("11 rows compared"));
    }

    void manyRowsAndPixelGridsAreComparedToo() {
        test::User& user = *m_user;
        user.find<RunPanel>().setOptions({.maxIterations = 5});
        test::writePointsFile(user.path("many.h5"), 60'000);
        test::addArray(user.path("cube.h5"), "/cube", {6, 8, 5},
                       [](int at) { return float(at / 5 % 8 * (1 + at % 5)); });
        for (const char* file : {"many.h5", "cube.h5"}) {
            QVERIFY(user.drop(user.path(file)) && user.run(2) && user.run(3) && openComparison());
            for (int which = 0; which < 2; ++which) {
                QCOMPARE(side(which).picture().moment.k(), 3 - which);
                QCOMPARE(side(which).note(), "");
                QVERIFY(std::ranges::any_of(side(which).drawing().layers, [](const auto& layer) {
                    return std::holds_alternative<QImage>(layer);
                }));
            }
        }
    }
};

LLOYDSCOPE_SUITE(CompareTest)

} // namespace lloydscope

#include "CompareTest.moc"
