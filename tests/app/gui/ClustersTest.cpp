#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"
#include "widgets/clusters/ClusterProfilePanel.h"
#include "widgets/picture/Marks.h"

#include <QApplication>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QTest>

#include <cmath>

namespace lloydscope {
namespace {

/// Seeded by the first rows, it ends with the centroids 2, 10.5 and 30.5.
constexpr const char* sevenRows =
    "name,x,kind\n<i>a</i>,0,p\nb,10,q\nc,30,q\nd,1,p\ne,5,p\nf,11,q\ng,31,q\n";

} // namespace

/// The table of clusters and the details under it.
class ClustersTest : public QObject {
    Q_OBJECT

    bool runSeven() {
        test::writeContents(m_user->path("seven.csv"), sevenRows);
        if (!m_user->drop(m_user->path("seven.csv")))
            return false;
        m_user->model().browser.setRecipe({});
        m_user->find<RunPanel>().setOptions({.init = Init::First});
        return m_user->run(3);
    }

    void clickHeading(const QString& table, int column) {
        QHeaderView* header = m_user->find<QTableView>(table).horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(column) + 12, 8});
    }

    QStringList columnOf(const QString& table, int column) {
        QStringList cells;
        for (int row = 0; row < m_user->find<QTableView>(table).model()->rowCount(); ++row)
            cells << m_user->cell(table, row, column);
        return cells;
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() { m_user.reset(); }

    void theTableMeasuresAndSortsWithoutLosingTheChoice() {
        test::User& user = *m_user;
        QVERIFY(runSeven() &&
                user.find<QTableView>("clusters").isColumnHidden(ClusterModel::Radius));
        user.click("moreColumns");
        QVERIFY(user.wait() && user.clickRow("clusters", 1));
        QCOMPARE(columnOf("clusters", ClusterModel::Inertia), (QStringList{"14", "0.5", "0.5"}));
        QCOMPARE(columnOf("clusters", ClusterModel::Radius), (QStringList{"3", "0.5", "0.5"}));
        QTRY_COMPARE(columnOf("clusters", ClusterModel::Nearest), (QStringList{"1", "0", "1"}));
        clickHeading("clusters", ClusterModel::Inertia);
        QCOMPARE(columnOf("clusters", ClusterModel::Cluster), (QStringList{"1", "2", "0"}));
        QCOMPARE(user.find<ClusterModel>().headerData(ClusterModel::Inertia, Qt::Horizontal,
                                                      Qt::DisplayRole),
                 "Inertia ↑");
        QCOMPARE(user.find<ClusterPanel>().chosen(), std::optional(1));
        QVERIFY(user.clickRow("clusters", 2));
        QCOMPARE(user.picture().picture().paint.chosen, std::optional(0));
        user.picture().setFocus();
        user.press(Qt::Key_Left);
        QVERIFY(user.wait());
        QCOMPARE(columnOf("clusters", ClusterModel::Inertia), (QStringList{"1", "1", "26"}));
    }

    void aMillionClustersFindOnlyTheNearestThatAreInSight() {
        ClusterPanel panel;
        panel.moreAction()->setChecked(true);
        std::vector<std::int64_t> counts(1'000'000);
        std::ranges::generate(
            counts, [next = 0]() mutable { return 1 + next++ * std::int64_t(7919) % 1'000'000; });
        std::vector<int> wanted;
        connect(&panel.model(), &ClusterModel::nearestWanted, this,
                [&](const std::vector<int>& clusters) { wanted = clusters; });
        panel.setCounts(counts);
        panel.model().sort(ClusterModel::Rows, Qt::DescendingOrder);
        panel.show();
        QTRY_VERIFY(!wanted.empty());
        QVERIFY(wanted.size() < 100 && counts[wanted[0]] > 999'900);
        QCOMPARE(panel.model().index(0, ClusterModel::Rows).data().toString(), "1,000,000");
    }

    void namesStayTextAndReachTheExports() {
        test::User& user = *m_user;
        QVERIFY(runSeven());
        QVERIFY(user.nameLine("clusters", 0, "=low, <b>"));
        QCOMPARE(user.cell("clusters", 0, 0), "0 =low, <b>");
        QCOMPARE(user.toolTipAt(user.placeOfRow(0)), "<i>a</i>\nCluster 0: =low, <b>");
        QVERIFY(user.exportAs("exportLabels", user.path("labels.csv")));
        QVERIFY(test::contents(user.path("labels.csv"))
                    .startsWith("name,label,distance,row,cluster_name,annotation\n"
                                "<i>a</i>,0,2,0,\"'=low, <b>\",\"'=low, <b>\"\nb,1,0.5,1,1,\n"));
        QVERIFY(user.exportAs("exportRun", user.path("run.h5")) && user.run(2));
        QCOMPARE(user.cell("clusters", 0, 0), "0");
        QVERIFY(user.drop(user.path("run.h5")));
        QCOMPARE(user.cell("clusters", 0, 0), "0 =low, <b>");
    }

    void aDoubleClickNamesAClusterWhosePlaceTheDetailsTake() {
        test::User& user = *m_user;
        user.click("digits");
        QVERIFY(user.wait() && user.run(14));
        QVERIFY(user.nameLine("clusters", 12, "sevens"));
        QCOMPARE(user.cell("clusters", 12, 0), "12 sevens");
    }

    void listsTypicalRowsAndOutliersAndTellsAboutOne() {
        test::User& user = *m_user;
        QVERIFY(runSeven() && user.clickRow("clusters", 0));
        user.click("showTypical");
        QVERIFY(user.wait());
        QCOMPARE(columnOf("typical", 0), (QStringList{"d", "<i>a</i>", "e"}));
        user.click("showOutliers");
        QVERIFY(user.wait() && user.clickRow("outliers", 0));
        QCOMPARE(columnOf("outliers", 2), (QStringList{"3", "2", "1"}));
        QCOMPARE(user.picture().picture().chosenRow, std::optional<std::int64_t>(4));

        QTest::mouseClick(&user.picture(), Qt::LeftButton, {}, user.placeOfRow(6).toPoint());
        QVERIFY(user.wait() && user.find<RowPanel>().isVisible());
        QCOMPARE(user.text("rowName"), "g");
        QCOMPARE(user.text("rowCluster"), "Cluster 2, at a distance of 0.5");
        QCOMPARE(user.text("rowStays"), "In 2 all along");
        QCOMPARE(columnOf("rowValues", 1), (QStringList{"g", "q", "31"}));
        user.click("showNearest");
        QVERIFY(user.wait());
        QCOMPARE(columnOf("nearest", 0).mid(0, 2), (QStringList{"c", "f"}));
        QVERIFY(user.clickRow("nearest", 1));
        QCOMPARE(user.cell("nearest", 0, 0), "b");
        user.window().files().openExample("iris");
        QVERIFY(user.giveUpRunsIfAsked() && !user.picture().picture().chosenRow &&
                !user.find<DetailsPanel>().isVisible());
    }

    void digitsShowAsImagesAndARowTellsItsJourney() {
        test::User& user = *m_user;
        user.click("digits");
        QVERIFY(user.wait() && user.run(10));
        // Engines list their moves in any order.
        const Move move = std::ranges::min(user.timeline().history().step(2).moves, {}, &Move::row);
        QTest::mouseClick(&user.picture(), Qt::LeftButton, {}, user.placeOfRow(move.row).toPoint());
        QVERIFY(user.wait());
        const std::int64_t row = user.picture().picture().chosenRow.value_or(-1);
        QCOMPARE(row, move.row);
        QVERIFY(user.text("rowStays")
                    .startsWith(QString("In %1, %2 from iteration 2").arg(move.from).arg(move.to)));
        const QImage image = user.find<QLabel>("rowImage").pixmap().toImage().scaled(8, 8);
        const float* values = user.model().document.data()->dataset->matrix.row<float>(row);
        const float brightest = *std::max_element(values, values + 64);
        for (int pixel = 0; pixel < 64; ++pixel)
            QCOMPARE(qRed(image.pixel(pixel % 8, pixel / 8)),
                     std::lround(255 * values[pixel] / brightest));
        QVERIFY(user.clickRow("clusters", 3) && user.find<QLabel>("meanImage").isVisible());
    }

    void coloursByDistanceAndByMovesThroughTheIterations() {
        test::User& user = *m_user;
        QVERIFY(runSeven() && user.search("colour", "distance"));
        user.click("trails");
        QCOMPARE(user.legend().first(), "Distance to centroid");
        QCOMPARE(user.pixelAt(user.placeOfRow(4)), scaleColour(1));
        QCOMPARE(
            user.picture().picture().paint.colouring()->scale.value_or(Colouring::Scale()).high,
            3.0);
        user.picture().setFocus();
        user.press(Qt::Key_Home);
        QVERIFY(user.wait());
        QCOMPARE(
            user.picture().picture().paint.colouring()->scale.value_or(Colouring::Scale()).high,
            5.0);

        user.window().files().openExample("blobs");
        QVERIFY(user.giveUpRunsIfAsked() && user.run(12) && user.search("colour", "moved"));
        const Colouring& moved = *user.picture().picture().paint.colouring();
        QCOMPARE(moved.title, "Times moved");
        QVERIFY(moved.shades[user.timeline().history().step(2).moves.front().row] > 0 &&
                moved.counts[0] > 4000);
    }

    void markersAndColoursAreFreeOfTheRowsDepth() {
        // The deep rows have more counts of "down", yet a smaller share. All shares are of 100.
        test::User& user = *m_user;
        test::writeContents(user.path("cells.csv"), "up,down,rest,offset\n"
                                                    "120,22,58,-9\n10,15,75,1\n124,24,52,0\n"
                                                    "12,16,72,2\n14,17,69,3\n");
        QVERIFY(user.drop(user.path("cells.csv")));
        Recipe recipe;
        recipe.columns = "!offset";
        recipe.prepare = "normalize,log1p,top:1,standardize";
        user.model().browser.setRecipe(recipe);
        user.find<RunPanel>().setOptions({.init = Init::First});
        QVERIFY(user.run(2) && user.clickRow("clusters", 0));
        const ClusterProfile& profile = user.find<ClusterProfilePanel>().profile();
        QCOMPARE(profile.means[1], (std::log(12.0) + std::log(13.0)) / 2);
        // SciPy's ttest_ind(log1p([11, 12]), log1p([15, 16, 17]), equal_var=False).
        QCOMPARE_LT(std::abs(profile.t[1] + 5.848118181533), 1e-9);
        QCOMPARE(profile.means[3], -4.5);
        QCOMPARE(user.text("profileValues"), "Values after normalize, log1p; * as in the source");
        QCOMPARE(columnOf("profile", 0), (QStringList{"up", "down", "rest", "* offset"}));
        QVERIFY(user.exportAs("exportProfile", user.path("markers.csv")));
        const QByteArrayList lines = test::contents(user.path("markers.csv")).split('\n');
        QVERIFY(lines[1].startsWith("up,") && lines[1].endsWith(",\"after normalize, log1p\""));
        QVERIFY(lines[2].startsWith("offset,") && lines[2].endsWith(",as in the source"));

        const auto lowestColour = [&] {
            return user.picture()
                .picture()
                .paint.colouring()
                ->scale.value_or(Colouring::Scale())
                .low;
        };
        QVERIFY(user.show("Columns") && user.clickRow("profile", 1));
        QCOMPARE(lowestColour(), std::log(12.0));
        QCOMPARE(user.legend().first(4).join(' '), "down after normalize, log1p");
        QVERIFY(user.clickRow("profile", 3));
        QCOMPARE(lowestColour(), -9.0);
        QVERIFY(!user.legend().contains("after"));

        // Without the source, a run file has only its means, and says that they are not prepared.
        QVERIFY(user.exportAs("exportRun", user.path("run.h5")));
        QVERIFY(user.drop(user.path("run.h5")) && user.clickRow("clusters", 0));
        QCOMPARE(profile.means[1], (std::log(12.0) + std::log(13.0)) / 2);
        QVERIFY(QFile::remove(user.path("cells.csv")) && user.drop(user.path("run.h5")));
        QVERIFY(user.clickRow("clusters", 0));
        QCOMPARE(profile.means[1], 23.0);
        QCOMPARE(user.text("profileValues"), "Values as in the source");
    }

    void clusteringComponentsShowsAnEmbeddingAndNamesGenes() {
        test::User& user = *m_user;
        const QString file = user.path("cells.h5");
        const auto type = [](int row) { return float(row % 2); };
        test::addArray(file, "/X", {40, 30}, [&](int at) {
            return at % 30 == 17 ? 9 * type(at / 30) + float(at % 7) / 7 : float(at % 11);
        });
        test::addArray(file, "/obsm/X_pca", {40, 4}, [&](int at) {
            return (at % 4 == 2 ? 20 * type(at / 4) : 0) + float(at % 3);
        });
        test::addArray(file, "/obsm/X_umap", {40, 2},
                       [](int at) { return float(at / 2 % (at % 2 == 0 ? 2 : 40)); });
        user.model().browser.open(test::fileRequest(file, "/obsm/X_pca"));
        QVERIFY(user.wait() && user.run(2) && user.show("X_umap"));
        const Picture& picture = user.picture().picture();
        const int odd = user.timeline().snapshot().labels[1];
        const Vector3 place = centroidPlaces(picture)[odd];
        QCOMPARE(picture.scales().axes[0].value(place[0]), 1.0);
        QCOMPARE(picture.scales().axes[1].value(place[1]), 20.0);

        QCOMPARE(user.find<QComboBox>("valuesFrom").currentText(), "/X");
        QVERIFY(user.clickRow("clusters", odd));
        QCOMPARE(user.cell("profile", 0, ClusterProfilePanel::Name), "column 17");
        QVERIFY(user.exportAs("exportProfile", user.path("markers.csv")));
        const QByteArrayList lines = test::contents(user.path("markers.csv")).split('\n');
        QVERIFY(lines.size() == 32 && lines[0] == "column,welch_t,mean,mean_of_others,values");
        QVERIFY(lines[1].startsWith("column 17,") && lines[1].endsWith(",as in the source"));
        QVERIFY(user.clickRow("profile", 0));
        QCOMPARE(user.legend().first(), "column 17");

        user.choose("valuesFrom", 0);
        QCOMPARE(columnOf("profile", 0).size(), 4);
        clickHeading("profile", ClusterProfilePanel::WelchT);
        QCOMPARE(user.cell("profile", 0, ClusterProfilePanel::Name), "column 2");
        QVERIFY(user.show("Separation"));
        QVERIFY(picture.scales().axes[0].name.starts_with("Separation 1"));
        QCOMPARE_LT(std::abs(centroidPlaces(picture)[0][1] - centroidPlaces(picture)[1][1]), 1e-3);
    }
};

LLOYDSCOPE_SUITE(ClustersTest)

} // namespace lloydscope

#include "ClustersTest.moc"
