#include "app/gui/Presenters.h"
#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"

#include <QComboBox>
#include <QLabel>
#include <QTest>

namespace lloydscope {

/// The preview, the recipe and the warnings.
class PreviewTest : public QObject {
    Q_OBJECT

    QString ticks() {
        const auto& model = m_user->find<ColumnModel>();
        QString marks;
        for (int row = 0; row < model.rowCount(); ++row)
            marks += model.index(row, 0).data(Qt::CheckStateRole) == Qt::Checked ? 'x' : '-';
        return marks;
    }

    const DatasetInfo& info() { return m_user->model().document.data()->info; }

    void verifyHas(const QString& text, const QString& part) {
        QVERIFY2(text.contains(part), qPrintable(text));
    }

    bool apply() {
        m_user->click("apply");
        return m_user->wait();
    }

    /// Writes run.h5 as release 0.1.0 did, which had no attribute for that read option.
    bool storeWithout(const char* attribute) {
        const QString file = m_user->path("run.h5");
        return m_user->exportAs("exportRun", file) &&
               H5Adelete(test::FileWriter(file.toStdString(), test::FileWriter::Mode::Extend),
                         attribute) >= 0;
    }

    /// In Windows-1250.
    static constexpr const char* polishTable = "name,d\xB3ugo\x9C\xE6,y\n\xA3\xF3"
                                               "d\x9F,1,2\nb,3,5\nc,4,9\n";

    std::unique_ptr<test::User> m_user;

private slots:
    void init() {
        m_user = std::make_unique<test::User>();
        test::writeTableFile(m_user->path("table.csv"), 60);
        QVERIFY(m_user->open(m_user->path("table.csv")));
        QCOMPARE(m_user->error(), "");
    }
    void cleanup() { m_user.reset(); }

    void showsATableAndSuggestsItsRecipe() {
        test::User& user = *m_user;
        QVERIFY(user.find<QWidget>("values").isVisible());
        const auto& values = user.model("values");
        QStringList cells{values.headerData(1, Qt::Vertical, Qt::DisplayRole).toString()};
        for (int column = 0; column < values.columnCount(); ++column) {
            cells << values.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString() + '=' +
                         values.index(1, column).data().toString();
        }
        QCOMPARE(cells.join(' '), "p1 id=2 mass=1000.5 kind=b width=0.81");
        QCOMPARE(ticks(), "-xx");
        QCOMPARE(user.text("prepare"), "standardize");
        verifyHas(user.text("reason"), "'id'");
        verifyHas(user.text("memory"), "is free");
        verifyHas(user.text("caption"), "60 rows × 3 columns");
        QCOMPARE(user.warnings(), "");

        QVERIFY(user.run(2));
        QVERIFY(user.picture().isVisible());
        verifyHas(user.text("caption"), "Recipe: standardize  ·  2 of 3 columns");
        QCOMPARE(info().preparation.columns, (std::vector{1, 2}));
    }

    void runsWhatTheControlsShow() {
        test::User& user = *m_user;
        user.tick(1);
        QCOMPARE(ticks(), "--x");
        user.type("where", "kind==b");
        user.type("prepare", "");
        user.type("k", "1");
        user.find<QWidget>("where").setFocus();
        user.press(Qt::Key_Return);
        QVERIFY(user.wait());
        QCOMPARE(info().rows(), 30);
        QCOMPARE(info().preparation.columns, std::vector{2});
        QCOMPARE_LT(std::abs(user.timeline().snapshot().centroids.at(0, 0) - 0.85), 0.01);
        verifyHas(user.text("caption"), "rows where kind==b");

        user.click("showPreview");
        user.type("columns", "id,mass");
        QCOMPARE(ticks(), "xx-");
        user.click("showPicture");
        QVERIFY(user.model().document.run());
        verifyHas(user.text("caption"), "Run will use");
        user.click("showPreview");
        user.click("suggested");
        QCOMPARE(ticks(), "-xx");
        QCOMPARE(user.text("where"), "");
    }

    void warnsOfADominantColumn() {
        test::User& user = *m_user;
        user.click("unprepared");
        QCOMPARE(ticks(), "xxx");
        QVERIFY(apply());
        QVERIFY(user.find<Banner>("warnings").isVisible());
        verifyHas(user.warnings(), "mass");
        verifyHas(user.warnings(), "standardize");
        user.click("suggested");
        QVERIFY(apply());
        QVERIFY(!user.find<Banner>("warnings").isVisible());
    }

    void offersTheCosineForRowsOfLengthOne() {
        test::User& user = *m_user;
        test::addArray(user.path("unit.h5"), "rows", {50, 2}, [](int index) {
            const int angle = index / 2;
            return float(index % 2 == 0 ? std::cos(angle) : std::sin(angle));
        });
        QVERIFY(user.open(user.path("unit.h5")));
        QCOMPARE(user.model().browser.recipe(), Recipe());
        user.click("offer-metric");
        QVERIFY(user.run(2));
        QVERIFY(info().recipe.isCosine());
    }

    void warnsOfClustersThatFollowTotals() {
        test::User& user = *m_user;
        test::addArray(user.path("counts.h5"), "counts", {300, 40}, [](int index) {
            const int depth = 1 + index / 40;
            return float(index % 40 < 15 ? depth * (1 + index % 5) + index % 7 : 0);
        });
        QVERIFY(user.open(user.path("counts.h5")));
        verifyHas(user.text("prepare"), "normalize,log1p");
        user.click("unprepared");
        QVERIFY(user.run(4));
        QVERIFY(user.find<Banner>("warnings").isVisible());
        verifyHas(user.warnings(), "normalize");
    }

    void keepsThePreviewOfARecipeThatFails() {
        test::User& user = *m_user;
        user.type("prepare", "polish");
        QTRY_VERIFY(user.text("problem").contains("polish"));
        user.click("suggested");
        user.click("none");
        QCOMPARE(ticks(), "---");
        QVERIFY(user.run(2));
        verifyHas(user.text("problem"), "No column");

        test::writeContents(user.path("gaps.csv"), "a,b\n1.5,\n,2.5\n3.5,\n,7.5\n");
        QVERIFY(user.open(user.path("gaps.csv")));
        user.click("offer-missing");
        QCOMPARE(user.find<QComboBox>("missing").currentText(), "mean");
        QVERIFY(!user.find<QWidget>("offer-missing").isVisible());
        user.choose("missing", 0);
        QVERIFY(user.run(2));
        QVERIFY(user.find<QLabel>("problem").isVisible());
        verifyHas(user.text("problem"), "mean");
        QCOMPARE(user.model("values").index(0, 1).data().toString(), "missing");
        user.choose("missing", 1);
        QVERIFY(user.run(2));
        QCOMPARE(user.text("problem"), "");
        QCOMPARE(info().rows(), 4);
    }

    void leavesOutFillValuesUnlessTheyAreKept() {
        test::User& user = *m_user;
        {
            const hdf5::Handle creation(H5Pcreate(H5P_DATASET_CREATE));
            const std::vector<double> values{1, 2, 3, 4, 5, 6, -9, -9};
            hdf5::check(H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &values.back()));
            test::FileWriter file(user.path("fill.h5").toStdString());
            hdf5::check(H5Dwrite(file.declare("X", {4, 2}, H5T_IEEE_F32LE, creation),
                                 H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
        }
        QVERIFY(user.open(user.path("fill.h5")));
        QVERIFY(user.run(2));
        QCOMPARE(info().rows(), 3);
        user.click("showPreview");
        user.choose("missing", user.find<QComboBox>("missing").findText("keep-fill"));
        QVERIFY(user.run(2));
        QCOMPARE(info().rows(), 4);
        user.click("showPreview");
        user.choose("missing", 0);
        QVERIFY(user.run(2));
        QCOMPARE(info().rows(), 3);
    }

    void searchesManyColumnsAndLoadsOnlyWhenAsked() {
        test::User& user = *m_user;
        test::addArray(user.path("wide.h5"), "X", {340, 30'000},
                       [](int index) { return float(index % 977) / 7; });
        QVERIFY(user.open(user.path("wide.h5")));
        QVERIFY(!user.model().document.data());
        user.click("none");
        user.type("search", "column 2999");
        user.click("all");
        QCOMPARE(ticks(), QString(11, 'x'));
        QCOMPARE(user.text("columnCount"), "11 of 30,000 ticked");
        user.click("showPicture");
        QVERIFY(user.wait());
        QCOMPARE(info().columns(), 11);
        QCOMPARE(info().preparation.columns.front(), 2999);
    }

    void turnsACubeAndCutsItsSpectra() {
        test::User& user = *m_user;
        test::addArray(user.path("cube.h5"), "cube", {8, 5, 6},
                       [](int index) { return float(1 + index * 7 % 23); });
        QVERIFY(user.open(user.path("cube.h5")));
        user.click("offer-prepare");
        QCOMPARE(user.text("prepare"), "normalize");
        verifyHas(user.text("caption"), "40 rows × 6 columns");
        user.choose("feature-axis", 0);
        verifyHas(user.text("caption"), "30 rows × 8 columns  ·  a grid of 5 × 6");
        user.type("range", "2:5");
        QCOMPARE(ticks(), "--xxxx--");
        QVERIFY(user.run(2));
        QCOMPARE(info().rows(), 30);
        QCOMPARE(info().columns(), 4);
    }

    void turnsATableAndTakesItsHeader() {
        test::User& user = *m_user;
        test::writeContents(user.path("t.csv"), "0,0.5,1,2\n7,1.5,9,4\n8,2.5,3,1\n5,8.5,6,2\n"
                                                "6,0.5,2,7\n4,3.5,1,3\n");
        QVERIFY(user.open(user.path("t.csv")));
        user.choose("header", 1);
        verifyHas(user.text("caption"), "6 rows × 4 columns");
        user.choose("header", 2);
        verifyHas(user.text("caption"), "5 rows × 4 columns");
        QCOMPARE(user.model().browser.source()->overview.source.columnName(1), "0.5");

        user.choose("feature-axis", 0);
        verifyHas(user.text("caption"), "3 rows × 5 columns");
        QCOMPARE(user.model().browser.source()->overview.source.columnName(0), "7");
        QCOMPARE(user.find<QComboBox>("header").currentText(), "1");
        user.clickDataset("/");
        QVERIFY(user.wait());
        verifyHas(user.text("caption"), "3 rows × 5 columns");
        user.choose("feature-axis", 1);
        verifyHas(user.text("caption"), "5 rows × 4 columns");
    }

    void aTurnedSquareTableHasOtherRows() {
        test::User& user = *m_user;
        test::writeContents(user.path("square.csv"), "name,a,b,c\nx,1,5,2\ny,7,3,9\nz,4,8,1\n");
        QVERIFY(user.open(user.path("square.csv")) && user.run(2));
        user.click("showPreview");
        user.choose("feature-axis", 0);
        QVERIFY(user.run(2));
        const auto& runs = user.model().document.runs().all();
        QCOMPARE(runs.size(), 2U);
        QVERIFY(!haveSameRows(runs.front().data->info.source, runs.back().data->info.source));
        QCOMPARE(entriesOf(user.model().document.runs()).last().traits, "feature-axis 0");
    }

    void offersEncodingsForOtherBytes() {
        test::User& user = *m_user;
        test::writeContents(user.path("pl.csv"), polishTable);
        QVERIFY(user.drop(user.path("pl.csv")));
        verifyHas(user.error(), "line 1");
        user.click("Central European");
        QVERIFY(user.wait());
        QCOMPARE(user.error(), "");
        QCOMPARE(user.model().browser.source()->overview.source.columnName(0), "długość");
        QVERIFY(user.run(2));
        QCOMPARE(info().source.reading.encoding, "windows-1250");
    }

    void offersEncodingsForTheSourceOfAStoredRun() {
        test::User& user = *m_user;
        test::writeContents(user.path("pl.csv"), polishTable);
        QVERIFY(user.drop(user.path("pl.csv")));
        user.click("Western");
        QVERIFY(user.wait() && user.run(2) && storeWithout("encoding"));
        QVERIFY(user.drop(user.path("run.h5")) && user.model().document.run());
        verifyHas(user.text("sourceFault"), "name its encoding");
        user.model().annotator.nameCluster(0, "kept");
        user.click("Central European");
        QVERIFY(user.wait() && user.model().document.data()->dataset);
        QCOMPARE(user.error(), "");
        QCOMPARE(info().source.columnName(0), "długość");
        QCOMPARE(user.model().document.data()->cloud.projection.axisNames[0], "długość");
        QCOMPARE(user.model().document.names().at(0), "kept");
        QVERIFY(user.exportAs("exportLabels", user.path("labels.csv")));
        verifyHas(test::contents(user.path("labels.csv")), "Łódź");

        // It joins a list whose source is read in that way.
        QVERIFY(user.drop(user.path("table.csv")) && user.drop(user.path("pl.csv")));
        user.click("Central European");
        QVERIFY(user.wait());
        user.model().loader.addSavedRun(user.path("run.h5"));
        QVERIFY(user.wait() && user.model().document.run());

        // The source has moved as well.
        QVERIFY(QFile::rename(user.path("pl.csv"), user.path("moved.csv")));
        QVERIFY(user.drop(user.path("run.h5")));
        user.click("locate");
        QVERIFY(user.answerDialog(user.path("moved.csv")));
        user.click("Central European");
        QVERIFY(user.wait() && user.model().document.data()->dataset);
    }

    void offersBothFormatsForASquareSparseMatrix() {
        test::User& user = *m_user;
        const QString file = user.path("square.h5");
        test::FileWriter(file.toStdString())
            .add("/m/shape", {2}, {3, 3}, H5T_STD_I64LE)
            .add("/m/indptr", {4}, {0, 2, 3, 4}, H5T_STD_I64LE)
            .add("/m/indices", {4}, {0, 1, 2, 0}, H5T_STD_I64LE)
            .add("/m/data", {4}, {1, 2, 3, 4});
        QVERIFY(user.drop(file) && !user.model().browser.source());
        user.click("CSC, column by column");
        QVERIFY(user.wait());
        QCOMPARE(user.cell("values", 0, 2), "4");

        // A wrong choice for a stored run leaves the other on offer.
        QVERIFY(user.run(2) && storeWithout("sparse_format"));
        QVERIFY(user.drop(user.path("run.h5")));
        user.click("CSR, row by row");
        QVERIFY(user.wait() && !user.model().document.data()->dataset);
        user.click("CSC, column by column");
        QVERIFY(user.wait() && user.model().document.data()->dataset);
    }

    void weightsAreAPartOfTheRecipe() {
        test::User& user = *m_user;
        test::writeContents(user.path("w.csv"),
                            "x,y,n,bad,kind\n0,1,3,1,a\n4,1,1,-2,b\n9,1,0,1,c\n");
        QVERIFY(user.drop(user.path("w.csv")));
        user.type("columns", "x,y,n");
        user.type("prepare", "");
        for (const auto& [name, cause] : {std::pair{"bad", "has the weight -2"},
                                          {"kind", "is text"},
                                          {"m", "no column or annotation 'm'"}}) {
            user.type("weights", name);
            QVERIFY(user.run(1) && !user.model().document.run());
            QVERIFY2(user.text("problem").contains(cause), qPrintable(user.text("problem")));
        }
        user.type("weights", "n");
        QCOMPARE(ticks(), "xx--");
        QVERIFY(user.run(1));
        QCOMPARE(user.timeline().snapshot().centroids.toDoubles(), (std::vector{1.0, 1.0}));
        QVERIFY(user.text("caption").endsWith("weighted by n"));
        user.click("moreColumns");
        QVERIFY(user.clickRow("clusters", 0));
        QCOMPARE(user.cell("clusters", 0, ClusterModel::Inertia).toDouble(), 12.0);
        QVERIFY(user.text("profileState").endsWith("unweighted"));
        QVERIFY(user.picture().note().isEmpty() && user.show("Columns"));
        QCOMPARE(user.picture().note(), "Centroids at their rows' unweighted mean");
    }

    void bringsBackTheRecipeOfARunFile() {
        test::User& user = *m_user;
        user.type("where", "id>10");
        user.type("prepare", "log10,standardize");
        QVERIFY(user.run(3));
        const Recipe recipe = info().recipe;
        QVERIFY(user.exportAs("exportRun", user.path("run.h5")));
        user.press(Qt::Key_W, Qt::ControlModifier);
        QVERIFY(user.open(user.path("run.h5")));
        QVERIFY(user.picture().isVisible());
        QVERIFY(user.model().browser.recipe() == recipe);
        QCOMPARE(user.text("where"), "id>10");
        QCOMPARE(user.text("prepare"), "log10,standardize");
        QCOMPARE(ticks(), "-xx");
        QVERIFY(user.model().browser.isApplied());
    }
};

LLOYDSCOPE_SUITE(PreviewTest)

} // namespace lloydscope

#include "PreviewTest.moc"
