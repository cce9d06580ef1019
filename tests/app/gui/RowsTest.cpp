#include "tests/app/gui/Simulated.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"
#include "widgets/drawing/Drawing.h"

#include <QComboBox>
#include <QDir>
#include <QHeaderView>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QListWidget>
#include <QMenu>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <QTest>
#include <QToolTip>

namespace lloydscope {

/// Reading and curating an embedding set.
class RowsTest : public QObject {
    Q_OBJECT

    static constexpr int rows = 90;

    /// Three topics take turns.
    static QString textOf(int row) {
        const QStringList topics{"Apple and pear", "train and bus", "ДОЖДЬ and snow"};
        return row == 4 ? "<b>train</b>\n" + QString("long ").repeated(400) + "end"
                        : QString("%1 number %2").arg(topics[row % 3]).arg(row);
    }

    static void write(const QString& file, const QByteArray& bytes) {
        QFile output(file);
        QVERIFY(output.open(QIODevice::WriteOnly) && output.write(bytes) == bytes.size());
    }

    /// The last six rows repeat the vectors of the first six.
    QString writeSet(const std::function<void(QJsonObject&, int row)>& amend = {}) {
        QByteArray lines;
        for (int row = 0; row < rows; ++row) {
            const int like = row % 84;
            QJsonArray vector{
                0.5, std::sin(like), std::cos(like * 1.7), std::sin(like * 2.9), 0.5, 0.5, 0.5};
            vector[4 + row % 3] = 9.5;
            QJsonObject record{{"id", 1000 + row}, {"text", textOf(row)}, {"vector", vector}};
            if (amend)
                amend(record, row);
            lines += QJsonDocument(record).toJson(QJsonDocument::Compact) + '\n';
        }
        write(m_user->path("set.jsonl"), lines);
        return m_user->path("set.jsonl");
    }

    /// Asks for the cell, and waits for what that has read.
    QString cell(const QString& table, int row, int column) {
        m_user->cell(table, row, column);
        return m_user->wait() ? m_user->cell(table, row, column) : "";
    }

    int listed() { return m_user->model("rowTable").rowCount(); }
    int clusterOf(int row) { return m_user->timeline().snapshot().labels[row]; }
    std::int64_t kept() { return m_user->model().curator.keptOrAll().count(); }

    bool find(const QString& query) {
        m_user->press(Qt::Key_F, Qt::ControlModifier);
        auto& search = m_user->find<QLineEdit>("rowSearch");
        search.insert(query);
        m_user->press(Qt::Key_Return);
        return search.hasFocus() && m_user->wait();
    }

    bool sortBy(int column) {
        QHeaderView* header = m_user->find<QTableView>("rowTable").horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(column) + 12, 8});
        return m_user->wait();
    }

    bool toggleCluster(int cluster) {
        auto& table = m_user->find<QTableView>("clusters");
        QTest::mouseClick(table.viewport(), Qt::LeftButton, Qt::ControlModifier,
                          table.visualRect(table.model()->index(cluster, 0)).center());
        return m_user->wait();
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() { m_user.reset(); }

    void textsShowWhereverARowDoes() {
        test::User& user = *m_user;
        QVERIFY(user.drop(writeSet()));
        user.model().browser.setRecipe({.columns = {},
                                        .range = {},
                                        .where = "id>1000",
                                        .prepare = {},
                                        .metric = "cosine",
                                        .weights = {}});
        QVERIFY(user.run(3) && user.find<QWidget>("rowTable").isVisible());
        QCOMPARE(listed(), rows - 1);
        QCOMPARE(cell("rowTable", 0, 0), "1001");
        QCOMPARE(cell("rowTable", 0, 1), textOf(1));

        QVERIFY(user.clickRow("rowTable", 3));
        QCOMPARE(user.model().viewState.row(), 3);
        QCOMPARE(user.picture().picture().chosenRow, 3);
        QCOMPARE(user.find<QPlainTextEdit>("rowText").toPlainText(), textOf(4));
        user.click("showNearest");
        QVERIFY(user.wait());
        QCOMPARE(cell("nearest", 0, 0), textOf(88));
        QCOMPARE(cell("nearest", 0, 2), "1.000");

        QVERIFY(user.clickRow("clusters", clusterOf(0)));
        QCOMPARE(user.text("listedRows"), QString("30 rows in cluster %1").arg(clusterOf(0)));
        QVERIFY(user.find<QWidget>("typical").isVisible() &&
                cell("typical", 0, 0).contains("train"));
        user.click("showOutliers");
        QVERIFY(user.wait() && cell("outliers", 0, 0).contains("train"));

        QVERIFY(user.clickRow("clusters", clusterOf(0)));
        QTest::mouseClick(&user.picture(), Qt::LeftButton, {}, user.placeOfRow(70).toPoint());
        QVERIFY(user.wait());
        const auto picked = int(user.model().viewState.row().value_or(-1));
        QCOMPARE(user.find<QTableView>("rowTable").currentIndex().row(), picked);
        QCOMPARE(cell("rowTable", picked, 1), textOf(picked + 1));
        QVERIFY(user.toolTipAt(user.placeOfRow(70)).startsWith(textOf(picked + 1)));
    }

    void aToolTipGetsItsTextWhenThatHasBeenRead() {
        test::User& user = *m_user;
        QVERIFY(user.drop(writeSet()) && user.run(3));
        const QPoint place = user.placeOfRow(60).toPoint();
        QHelpEvent hover(QEvent::ToolTip, place, user.picture().mapToGlobal(place));
        QApplication::sendEvent(&user.picture(), &hover);
        QTRY_VERIFY(QToolTip::text().contains("Apple and pear number"));
        QToolTip::hideText();
    }

    void rowsAreFoundAndSorted() {
        test::User& user = *m_user;
        QVERIFY(user.drop(writeSet()) && user.run(3) && find("дождь"));
        QCOMPARE(user.text("listedRows"), "30 rows with “дождь”");
        QVERIFY(user.picture().picture().paint.selection->contains(2));
        QVERIFY(sortBy(1) && sortBy(1));
        QCOMPARE(cell("rowTable", 0, 1), textOf(89));
        QCOMPARE(cell("rowTable", 29, 1), textOf(11));
        QVERIFY(sortBy(3));
        QCOMPARE_LT(user.cell("rowTable", 0, 3).toDouble(),
                    user.cell("rowTable", 29, 3).toDouble());
        QVERIFY(find("1004"));
        QCOMPARE(listed(), 1);
        QVERIFY(cell("rowTable", 0, 1).startsWith("<b>train</b> long"));
        QVERIFY(find("nowhere") && listed() == 0 && !user.model().viewState.selection());
        QVERIFY(find(" "));
        QCOMPARE(listed(), rows);
    }

    void keywordsStandForNamesUntilTheyAreAdopted() {
        test::User& user = *m_user;
        QVERIFY(user.drop(writeSet([](QJsonObject& record, int row) {
            record["kind"] = row % 3 == 0 ? "fruit" : "other";
        })));
        QVERIFY(user.run(3) && user.clickRow("clusters", clusterOf(0)));
        QCOMPARE(user.text("keywords"), "Keywords: apple, pear");
        QCOMPARE(user.picture().picture().names.at(clusterOf(0)), "apple, pear");
        QVERIFY(user.model().document.names().empty());
        QVERIFY(user.exportAs("exportKeywords", user.path("words.csv")));
        QVERIFY(test::contents(user.path("words.csv")).contains(",дождь,"));

        user.model().annotator.nameCluster(clusterOf(1), "Traffic");
        user.find<QAction>("adoptKeywords").trigger();
        QCOMPARE(user.model().document.names().at(clusterOf(0)), "apple, pear");
        QCOMPARE(user.model().document.names().at(clusterOf(1)), "Traffic");

        user.find<QMenu>("textMenu").actions().first()->trigger();
        QVERIFY(user.wait());
        QCOMPARE(user.text("keywords"), "Keywords: fruit");
        QCOMPARE(cell("rowTable", 1, 1), "fruit");
    }

    void eachSourceKeepsItsOwnDroppedRows() {
        test::User& user = *m_user;
        const QString first = user.path("first.jsonl");
        QVERIFY(QFile::rename(writeSet(), first) && user.drop(first));
        user.model().curator.drop([](std::int64_t row) { return row < 7; });
        QVERIFY(user.drop(writeSet()) && !user.model().curator.kept());
        QVERIFY(user.drop(first) && kept() == rows - 7);
    }

    void rowsAreCuratedExportedAndKeptInAWorkspace() {
        test::User& user = *m_user;
        QVERIFY(user.drop(writeSet()) && user.run(3));
        user.click("findDuplicatesLink");
        user.find<QComboBox>("duplicatesMeasure").setCurrentIndex(1);
        QVERIFY(user.answer("findTheDuplicates") && user.wait());
        QCOMPARE(user.text("listedRows"), "12 rows in 6 groups");
        QCOMPARE(cell("rowTable", 1, 1), "1084");
        user.click("keepOneOfEachLink");
        QVERIFY(user.wait() && kept() == 84 &&
                !user.picture().picture().paint.selection->contains(84));
        user.click("findDuplicatesLink");
        QVERIFY(user.answer("findTheDuplicates") && user.wait());
        QCOMPARE(user.text("listedRows"), "90 rows, without duplicates");

        QVERIFY(user.clickRow("clusters", clusterOf(0)) && toggleCluster(clusterOf(1)) &&
                toggleCluster(clusterOf(2)));
        QVERIFY(toggleCluster(clusterOf(1)) && listed() == 60);
        user.click("dropRowsLink");
        QCOMPARE(user.text("keptRows"), "28 kept");
        user.click("undoDropLink");
        QVERIFY(user.wait() && kept() == 84 && user.clickRow("clusters", clusterOf(1)));
        user.click("dropRowsLink");

        user.click("drawSampleLink");
        user.find<QSpinBox>("sampleRows").setValue(5);
        user.find<QComboBox>("sampleKind").setCurrentIndex(2);
        QVERIFY(user.answer("drawTheSample") && user.wait() && listed() == 10);
        user.click("keepRowsLink");
        QVERIFY(user.run(2) && kept() == 10);

        user.click("exportKeptLink");
        user.find<QComboBox>("recordFormat").setCurrentIndex(1);
        user.find<QListWidget>("recordFields")
            .findItems("vector", Qt::MatchExactly)[0]
            ->setCheckState(Qt::Checked);
        QVERIFY(user.answer("exportTheRows") && user.answerDialog(user.path("kept.jsonl")));
        const QByteArrayList lines = test::contents(user.path("kept.jsonl")).trimmed().split('\n');
        QCOMPARE(lines.size(), 10);
        const QJsonObject last = QJsonDocument::fromJson(lines.last()).object();
        QCOMPARE(last.keys(), QStringList({"cluster", "cluster_name", "id", "map_x", "map_y",
                                           "text", "vector"}));
        QCOMPARE(last["text"].toString(), textOf(last["id"].toInt() - 1000));

        const std::vector<std::int64_t> dropped = user.model().curator.dropped();
        user.find<QAction>("saveWorkspace").trigger();
        QVERIFY(user.answerDialog(user.path("all.h5")) && !user.window().isWindowModified());
        user.window().files().closeFile();
        QVERIFY(user.drop(user.path("set.jsonl")) && kept() == rows &&
                user.drop(user.path("all.h5")));
        QVERIFY(user.model().curator.dropped() == dropped && !user.window().isWindowModified());
        user.find<QAction>("keepAllRows").trigger();
        QVERIFY(kept() == rows && user.window().isWindowModified());
    }

    void imagesShowAsThumbnails_data() {
        QTest::addColumn<bool>("arePaths");
        QTest::newRow("bytes") << false;
        QTest::newRow("paths") << true;
    }

    void imagesShowAsThumbnails() {
        QFETCH(const bool, arePaths);
        test::User& user = *m_user;
        QImage red(400, 200, QImage::Format_RGB32);
        red.fill(Qt::red);
        write(user.path("red.png"), encodePng(red));
        write(user.path("drawn.png"),
              "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>");
        QVERIFY(user.drop(writeSet([&](QJsonObject& record, int row) {
            record["image"] = row == 1   ? "drawn.png"
                              : row == 2 ? "gone.png"
                              : arePaths
                                  ? "red.png"
                                  : "data:image/png;base64," + QString(encodePng(red).toBase64());
        })));
        QVERIFY(user.run(3) && user.clickRow("rowTable", 0));
        const Excerpts& excerpts = *user.window().workbench().excerpts;
        QCOMPARE(excerpts.thumbnailOf(0).size(), QSize(160, 80));
        QVERIFY(excerpts.find(2) && excerpts.thumbnailOf(1).isNull() &&
                excerpts.thumbnailOf(2).isNull());
        const auto isRed = [](const QPixmap& shown) {
            return shown.toImage().pixelColor(shown.rect().center()) == Qt::red;
        };
        QVERIFY(isRed(user.find<QLabel>("rowImage").pixmap()));
        QVERIFY(
            isRed(user.model("rowTable").index(0, 0).data(Qt::DecorationRole).value<QPixmap>()));
        QCOMPARE(user.error(), "");
    }

    void aDroppedTableAnnotatesTheOpenDataAndItsRunStays() {
        test::User& user = *m_user;
        test::writeCloud(user.path("cloud.npy"), rows, 5);
        QByteArray texts = "text\n";
        QByteArray mixed = "text,year\n";
        for (int row = 0; row < rows; ++row) {
            texts += "the first of x" + QByteArray::number(row) + '\n';
            mixed += "the other of x" + QByteArray::number(row) + ",1999\n";
        }
        write(user.path("texts.csv"), texts);
        write(user.path("mixed.csv"), mixed);
        write(user.path("short.csv"), "text\nonly one row\n");
        QVERIFY(user.drop(user.path("cloud.npy")) && user.run(3));
        const auto run = user.model().document.run();
        QVERIFY(!user.find<QWidget>("rowTable").isVisible() && user.drop(user.path("texts.csv")));
        QVERIFY(user.model().document.run() == run && user.find<QWidget>("rowTable").isVisible());
        QCOMPARE(cell("rowTable", 2, 1), "the first of x2");

        QVERIFY(user.drop(user.path("short.csv")) && user.error().contains("has 1 row and"));
        QVERIFY(user.drop(user.path("mixed.csv")) && user.answer("annotate") && user.wait());
        QCOMPARE(cell("rowTable", 2, 4), "1999");
        QVERIFY(user.exportAs("exportRun", user.path("run.h5")));
        user.window().files().closeFile();
        QVERIFY(user.drop(user.path("run.h5")));
        QCOMPARE(cell("rowTable", 2, 1), "the other of x2");
    }

    void aFolderOfShardsOpensAndAChangedOneIsNotRead() {
        test::User& user = *m_user;
        const QString example = qEnvironmentVariable("LLOYDSCOPE_SOURCE_DIR") +
                                "/resources/examples/definitions.parquet";
        QVERIFY(QDir(user.path("")).mkdir("shards") &&
                QFile::copy(example, user.path("shards/1.parquet")));
        QVERIFY(QFile::copy(example, user.path("shards/2.parquet")));
        connect(&user.model().mapper, &Mapper::progressed, &user.model().mapper, &Mapper::cancel);
        QVERIFY(user.drop(user.path("shards")) && user.run(2));
        QCOMPARE(listed(), 4000);
        QCOMPARE(cell("rowTable", 2500, 1), cell("rowTable", 500, 1));
        write(user.path("shards/2.parquet"), "PAR1");
        QVERIFY(cell("rowTable", 3000, 1).isEmpty() && user.error().contains("has changed"));
    }
};

LLOYDSCOPE_SUITE(RowsTest)

} // namespace lloydscope

#include "RowsTest.moc"
