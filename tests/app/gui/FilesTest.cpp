#include "app/gui/Settings.h"
#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"

#include <QApplication>
#include <QDataStream>
#include <QFileDialog>
#include <QTableView>
#include <QTest>
#include <QTreeView>

namespace lloydscope {

/// What the window opens, labels and exports.
class FilesTest : public QObject {
    Q_OBJECT

    const DatasetInfo& info() { return m_user->model().document.data()->info; }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() {
        m_user = std::make_unique<test::User>();
        test::writeTableFile(m_user->path("table.csv"), 60);
        test::writePointsFile(m_user->path("points.h5"), 400);
    }
    void cleanup() { m_user.reset(); }

    void opensSeveralFilesAsOneMatrix() {
        test::User& user = *m_user;
        test::writePointsFile(user.path("more.h5"), 50);
        QVERIFY(user.drop(QStringList{user.path("points.h5"), user.path("more.h5")}));
        QCOMPARE(info().rows(), 450);
        user.clickDataset("/other");
        QVERIFY(user.wait());
        QCOMPARE(info().rows(), 20);

        user.press(Qt::Key_O, Qt::ControlModifier);
        QVERIFY(
            user.answerDialog('"' + user.path("more.h5") + "\" \"" + user.path("points.h5") + '"'));
        QCOMPARE(info().rows(), 450);
        QCOMPARE(recentFiles().first(), user.path("more.h5"));
    }

    void combinesDatasetsAsColumns() {
        test::User& user = *m_user;
        for (const char* path : {"stars/x", "stars/y", "stars/z", "dust/x"})
            test::addArray(user.path("points.h5"), path, {12}, [](int row) { return row * 0.3F; });
        QVERIFY(user.open(user.path("points.h5")));
        user.clickDataset("/stars/z");
        user.clickDataset("/stars/x", Qt::ControlModifier);
        QVERIFY(user.wait());
        QCOMPARE(info().source.columnNames, (std::vector<std::string>{"x", "z"}));

        user.clickDataset("/dust/x", Qt::ControlModifier);
        QVERIFY(user.wait());
        QVERIFY2(user.error().contains("one group"), qPrintable(user.error()));
        QCOMPARE(user.find<QTreeView>().selectionModel()->selectedRows().size(), 2);
        QVERIFY(user.run(2));
        QCOMPARE(info().columns(), 2);
    }

    void keepsTheRunWhileAnotherDatasetIsLookedAt() {
        test::User& user = *m_user;
        QVERIFY(user.open(user.path("points.h5")));
        QVERIFY(user.run(3));
        const auto run = user.model().document.run();
        user.clickDataset("/other");
        QVERIFY(user.wait());
        QCOMPARE(user.model("values").rowCount(), 10);
        QCOMPARE(user.model().document.run(), run);
        QVERIFY(user.run(3));
        QCOMPARE(info().rows(), 10);
    }

    void isUsableBeforeTheListingEnds() {
        test::User& user = *m_user;
        test::addCrowd(user.path("points.h5"), 40'000);
        bool pickedEarly = false;
        connect(&user.model().browser, &SourceBrowser::listingChanged, &user.window(), [&] {
            if (!user.model().browser.listing().isOutline)
                return;
            user.clickDataset("/other");
            user.find<QTreeView>().expand(user.find<DataPanel>().indexOf("/crowd"));
            pickedEarly = user.model().activity.isListing() && user.model().activity.isReading();
        });
        QVERIFY(user.open(user.path("points.h5")));
        QVERIFY(pickedEarly);
        QCOMPARE(info().source.dataset, "/other");
        const QModelIndex crowd = user.find<DataPanel>().indexOf("/crowd");
        QCOMPARE(crowd.model()->rowCount(crowd), 40'000);
        QVERIFY(user.find<QTreeView>().isExpanded(crowd));
        QCOMPARE(
            user.find<QTreeView>().selectionModel()->selectedRows(1).value(0).data().toString(),
            "10×2");
    }

    void labelsOtherDataWithASavedRun() {
        test::User& user = *m_user;
        QVERIFY(user.open(user.path("table.csv")));
        QVERIFY(user.run(4));
        const Snapshot model = user.timeline().snapshot();
        QVERIFY(user.exportAs("exportRun", user.path("model.h5")));

        // The same first rows, whose own means and deviations differ.
        test::writeTableFile(user.path("new.csv"), 3);
        QVERIFY(user.open(user.path("new.csv")));
        user.find<QAction>("label").trigger();
        QVERIFY(user.answerDialog(user.path("model.h5")));
        QCOMPARE(user.error(), "");
        QVERIFY(user.picture().isVisible());
        QCOMPARE(user.timeline().iterations(), 1);
        QVERIFY(user.timeline().snapshot().centroids == model.centroids);
        QVERIFY(user.text("summary").contains("model.h5"));
        QVERIFY(user.exportAs("exportLabels", user.path("labels.csv")));
        QCOMPARE(test::labelsIn(user.path("labels.csv")),
                 std::vector(model.labels.begin(), model.labels.begin() + 3));

        QVERIFY(user.exportAs("exportRun", user.path("labelled.h5")));
        QVERIFY(user.open(user.path("labelled.h5")));
        QVERIFY(user.text("summary").contains("given centroids"));
        QVERIFY(user.run(2));
        QCOMPARE(user.model().document.run()->stopReason, StopReason::Converged);
        QVERIFY(!user.text("summary").contains("given centroids"));
    }

    void offersTheExportsThatSuit() {
        test::User& user = *m_user;
        QVERIFY(user.open(user.path("table.csv")));
        QVERIFY(!user.find<QAction>("exportTable").isEnabled());
        QVERIFY(user.run(2));
        QVERIFY(!user.find<QAction>("exportTiff").isEnabled());
        QVERIFY(user.find<QAction>("exportTiff").toolTip().contains("cube"));
        QVERIFY(!user.find<QAction>("exportRows").isEnabled());
        QVERIFY(user.exportAs("exportTable", user.path("whole")));
        QVERIFY(test::contents(user.path("whole.csv")).contains("id,mass,kind,width,cluster"));

        auto* clusters = user.find<ClusterPanel>().findChild<QTableView*>();
        QTest::mouseClick(clusters->viewport(), Qt::LeftButton, {},
                          clusters->visualRect(clusters->model()->index(1, 0)).center());
        user.find<QAction>("exportRows").trigger();
        const auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
        QVERIFY(dialog);
        QCOMPARE(dialog->selectedFiles(), QStringList{user.path("table-k2-cluster1.h5")});
        QVERIFY(user.answerDialog(user.path("part.h5")));
        const std::int64_t size = user.timeline().snapshot().counts[1];
        QVERIFY(user.open(user.path("part.h5")));
        QCOMPARE(info().source.rows, size);
    }

    void exportsACloudWithItsClusters() {
        test::User& user = *m_user;
        constexpr int points = 40;
        const auto coordinate = [](int at) { return float(at * at % 37) / 4; };
        test::addArray(user.path("cloud.h5"), "/cloud", {points, 3}, coordinate);
        QVERIFY(user.open(user.path("cloud.h5")));
        QVERIFY(user.run(3));
        QVERIFY(!user.find<QAction>("exportPng").isEnabled());
        QVERIFY(user.exportAs("exportPly", user.path("labelled")));

        const QByteArray file = test::contents(user.path("labelled.ply"));
        QVERIFY(file.contains("element vertex 40\nproperty float x\n"));
        const QByteArray headerEnd = "end_header\n";
        QDataStream records(file.mid(file.indexOf(headerEnd) + headerEnd.size()));
        records.setByteOrder(QDataStream::LittleEndian);
        records.setFloatingPointPrecision(QDataStream::SinglePrecision);
        for (int point = 0; point < points; ++point) {
            for (int axis = 0; axis < 3; ++axis) {
                float value = 0;
                records >> value;
                QCOMPARE(value, coordinate(3 * point + axis));
            }
            quint8 red = 0;
            quint8 green = 0;
            quint8 blue = 0;
            qint32 label = 0;
            records >> red >> green >> blue >> label;
            QCOMPARE(label, user.timeline().snapshot().labels[point]);
            QCOMPARE(rgb(red, green, blue), clusterColour(label));
        }
        QVERIFY(records.atEnd());
    }

    void saysWhatAnExportLacks() {
        test::User& user = *m_user;
        QVERIFY(user.open(user.path("table.csv")));
        QVERIFY(user.run(2));
        QVERIFY(QFile::remove(user.path("table.csv")));
        QVERIFY(user.exportAs("exportLabels", user.path("labels.csv")));
        QVERIFY2(user.warnings().contains("labels.csv"), qPrintable(user.warnings()));
        QCOMPARE(test::labelsIn(user.path("labels.csv")).size(), 60U);
    }
};

LLOYDSCOPE_SUITE(FilesTest)

} // namespace lloydscope

#include "FilesTest.moc"
