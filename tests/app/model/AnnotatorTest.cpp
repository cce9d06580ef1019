#include "tests/app/Models.h"
#include "tests/app/model/Desk.h"
#include "tests/support/Suites.h"

#include "core/export/Annotate.h"

#include <QTest>

namespace lloydscope {

/// How names make the annotation, and how that is undone and kept.
class AnnotatorTest : public QObject {
    Q_OBJECT

    /// Seeded by the first rows, K = 3 gives the clusters 0 1 2 0 0 0 1 2. Within the first, K = 2
    /// gives 0 1 0 1.
    static constexpr const char* eightRows =
        "name,x\na,0\nb,50\nc,100\nd,10\ne,1\nf,11\ng,51\nh,101\n";

    QString path(const QString& name) const { return m_desk->folder.filePath(name); }
    Model& model() { return m_desk->model; }
    Annotator& annotator() { return model().annotator; }
    RunList& runs() { return model().document.runs(); }

    bool settle() {
        return QTest::qWaitFor(
            [&] { return !model().activity.isBusy() && !model().exporter.isBusy(); },
            test::patienceMs);
    }

    bool open(const QString& file) {
        model().browser.open(test::fileRequest(file));
        return settle();
    }

    bool run(int k, const std::string& where = {}) {
        Recipe recipe;
        recipe.where = where;
        model().browser.setRecipe(recipe);
        model().loader.startRun({.k = k, .init = Init::First});
        return settle() && model().document.run();
    }

    bool goDeeper(int cluster) {
        model().loader.goDeeper(cluster, {.k = 2, .init = Init::First});
        return settle() && model().document.data()->info.recipe.within;
    }

    bool show(int number) {
        model().loader.showRun(number);
        return settle() && model().document.shownRun()->number == number;
    }

    bool save(const QString& name) {
        model().exporter.saveWorkspace(path(name), {});
        return settle() && runs().isSafe();
    }

    bool exportTo(const QString& name) {
        model().exporter.exportRun({path(name).toStdString()});
        return settle() && QFile::exists(path(name));
    }

    void nameRows(std::initializer_list<int> rows, const QString& name) {
        const auto mask = std::make_shared<RowMask>(model().document.data()->info.rows());
        for (const int row : rows)
            mask->insert(row);
        model().viewState.select(mask);
        annotator().nameSelection(name);
    }

    /// Each source row's name, or "-".
    QString names() {
        QStringList all;
        const auto& annotation = annotator().annotation();
        for (std::int64_t row = 0; annotation && row < std::ssize(annotation->labels); ++row)
            all << (annotation->labels[row] < 0 ? "-"
                                                : QString::fromStdString(annotation->nameOf(row)));
        return all.join(' ');
    }

    std::unique_ptr<test::Desk> m_desk;

private slots:
    void init() {
        m_desk = std::make_unique<test::Desk>();
        test::writeContents(path("eight.csv"), eightRows);
        QVERIFY(open(path("eight.csv")) && run(3));
        QVERIFY(!annotator().annotation());
    }

    void cleanup() {
        const QString failure = m_desk->failed.value(0).value(0).toString();
        m_desk.reset();
        QCOMPARE(failure, "");
    }

    void equalNamesAreOneGroupAndTheRunStays() {
        const Snapshot before = model().document.run()->last;
        annotator().nameCluster(1, "NK");
        annotator().nameCluster(2, " NK ");
        QCOMPARE(names(), "- NK NK - - - NK NK");
        QVERIFY(annotator().annotation()->groups ==
                (std::vector<OwnAnnotation::Group>{{"NK", clusterColour(1)}}));
        QVERIFY(model().document.run()->last == before);

        annotator().nameCluster(1, "B");
        QCOMPARE(names(), "- B NK - - - B NK");
        const auto& groups = annotator().annotation()->groups;
        QCOMPARE_NE(groups[0].colour, groups[1].colour);
        annotator().nameCluster(1, "");
        annotator().nameCluster(2, "2");
        QVERIFY(!annotator().annotation() && model().document.names().empty());
    }

    void groupsAreInNaturalOrder() {
        annotator().nameCluster(0, "T 10");
        annotator().nameCluster(1, "t 9");
        annotator().nameCluster(2, "b");
        QCOMPARE(annotator().annotation()->values().categories,
                 (std::vector<std::string>{"b", "t 9", "T 10"}));
    }

    void aSelectionOfWholeClustersMergesThem() {
        nameRows({1, 2, 6, 7}, "NK");
        QVERIFY(model().document.names() == (ClusterNames{{1, "NK"}, {2, "NK"}}));
        QCOMPARE(model().undoStack.toUndo()->title, "Merging the Clusters");
        annotator().nameCluster(2, "B");
        QCOMPARE(names(), "- NK B - - - NK B");
    }

    void finerNamesOutlastTheClusterAroundThem() {
        const QSignalSpy spared(&annotator(), &Annotator::spared);
        nameRows({0, 1}, "odd");
        QVERIFY(model().document.names().empty());
        annotator().nameCluster(0, "T");
        QCOMPARE(names(), "odd odd - T T T - -");
        QCOMPARE(spared.value(0).value(0).toInt(), 1);

        QVERIFY(goDeeper(0));
        annotator().nameCluster(1, "CD8");
        QVERIFY(show(1));
        annotator().nameCluster(0, "L");
        QCOMPARE(names(), "odd odd - CD8 L CD8 - -");
        QVERIFY(show(2));
        annotator().nameCluster(1, "");
        QCOMPARE(names(), "odd odd - L L L - -");
        nameRows({0}, "");
        QCOMPARE(names(), "- odd - L L L - -");
    }

    void foldingLeavesNoRowOfTheParentOut() {
        annotator().nameCluster(0, "T");
        annotator().nameCluster(1, "B");
        QVERIFY(goDeeper(0));
        annotator().nameCluster(1, "CD8");
        annotator().fold();
        QCOMPARE(names(), "T.0 B cluster 2 CD8 T.0 CD8 B cluster 2");
        QVERIFY(exportTo("table.csv"));
        QVERIFY(
            test::contents(path("table.csv"))
                .startsWith("name,x,cluster,cluster_name,annotation\na,0,0,T.0,T.0\nb,50,-1,,B\n"));
        QVERIFY(show(1));
        annotator().nameCluster(2, "NK");
        QCOMPARE(names(), "T.0 B NK CD8 T.0 CD8 B NK");
    }

    void namesAreCarriedToARunOnOtherRows() {
        annotator().nameCluster(0, "T");
        annotator().nameCluster(2, "NK");
        // The seeds are b, c, d and e.
        QVERIFY(run(4, "x>0"));
        const ClusterNames found =
            namesByOverlap(*annotator().annotation(), model().document.data()->info,
                           model().document.run()->last, Monitor());
        QVERIFY(found == (ClusterNames{{1, "NK"}, {2, "T"}, {3, "T"}}));
        QVERIFY(Annotator::worthCarrying(found, {{1, "own"}}, false) ==
                (ClusterNames{{2, "T"}, {3, "T"}}));
        QVERIFY(Annotator::worthCarrying(found, {{1, "own"}}, true).empty());
        QVERIFY(Annotator::worthCarrying({{0, "cluster 2"}}, {}, false).empty());
        annotator().addNames(found, "Carrying");
        annotator().nameCluster(2, "CD8");
        QCOMPARE(names(), "T - NK CD8 T CD8 - NK");
        QVERIFY(show(1));
        annotator().applyNames();
        QCOMPARE(names(), "T - NK T T T - NK");
    }

    void renamingAGroupReachesEveryRun() {
        annotator().nameCluster(0, "T");
        annotator().nameCluster(1, "B");
        QVERIFY(run(4));
        annotator().nameCluster(1, "B");
        annotator().recolourGroup(1, rgb(1, 2, 3));
        annotator().renameGroup(0, "T");
        QVERIFY(annotator().annotation()->groups ==
                (std::vector<OwnAnnotation::Group>{{"T", rgb(1, 2, 3)}}));
        QCOMPARE(runs().find(1)->finished.names.at(1), "T");
        QCOMPARE(runs().find(2)->finished.names.at(1), "T");
        annotator().renameGroup(0, "");
        QVERIFY(!annotator().annotation() && runs().find(1)->finished.names.empty());

        QVERIFY(save("empty.h5") && open(path("empty.h5")) && !annotator().annotation());
    }

    void namesAndDropsAreUndoneInOneOrder() {
        UndoStack& edits = model().undoStack;
        annotator().nameCluster(1, "B");
        model().curator.drop([](std::int64_t row) { return row == 2; });
        nameRows({0}, "odd");
        annotator().nameCluster(1, "B");
        edits.undo();
        QCOMPARE(names(), "- B - - - - B -");
        QVERIFY(model().curator.kept());
        edits.undo();
        edits.undo();
        QVERIFY(!model().curator.kept() && !annotator().annotation() && !edits.toUndo());
        QVERIFY(model().document.names().empty());
        edits.redo();
        edits.redo();
        QCOMPARE(model().document.names().at(1), "B");
        QCOMPARE(model().curator.dropped(), std::vector<std::int64_t>{2});
        annotator().nameCluster(2, "NK");
        QVERIFY(!edits.toRedo());

        QVERIFY(run(2));
        model().loader.removeRun(1);
        edits.undo();
        QCOMPARE(names(), "- B - - - - B -");
        test::writeTableFile(path("other.csv"), 8);
        QVERIFY(open(path("other.csv")) && run(2));
        QVERIFY(!annotator().annotation() && !edits.toUndo() && !edits.toRedo());
    }

    void eachDatasetOfAFileHasItsOwn() {
        test::writePointsFile(path("points.h5"), 10);
        model().browser.open(test::fileRequest(path("points.h5"), "/points"));
        QVERIFY(settle() && run(1));
        annotator().nameCluster(0, "p");
        model().browser.chooseDatasets({"/other"});
        QVERIFY(settle() && run(1) && !annotator().annotation());
        annotator().nameCluster(0, "o");
        QVERIFY(save("work.h5") && open(path("work.h5")));
        QVERIFY(names().startsWith("o o") && show(1) && names().startsWith("p p"));
    }

    void onlyAWorkspaceSavesMoreThanTheNamesOfOneRun() {
        annotator().nameCluster(1, "B");
        QVERIFY(exportTo("run.h5") && runs().isSafe());
        nameRows({0}, "odd");
        QVERIFY(exportTo("run.h5") && !runs().isSafe() && runs().unsaved() == 1);
        annotator().renameAnnotation("cell type");
        const OwnAnnotation made = *annotator().annotation();
        QVERIFY(save("work.h5") && runs().unsaved() == 0);
        nameRows({3}, "odd");
        QVERIFY(!runs().isSafe());
        model().undoStack.undo();
        QVERIFY(runs().isSafe());

        QVERIFY(open(path("run.h5")) && runs().isSafe());
        QCOMPARE(names(), "- B - - - - B -");
        QVERIFY(open(path("work.h5")) && runs().isSafe() && *annotator().annotation() == made);
        // A run file saves the run, but the workspace that had the annotation is then gone.
        QVERIFY(exportTo("work.h5") && !runs().isSafe());
    }

    void opensTheSamples() {
        QVERIFY(open(QFINDTESTDATA("../../core/io/workspace-format-1.h5")) && runs().isSafe());
        QCOMPARE(annotator().annotation()->nameOf(0), "setosa");
        QCOMPARE(annotator().annotation()->counts(), std::vector<std::int64_t>{50});

        QVERIFY(open(QFINDTESTDATA("../../core/io/annotated-format-2.h5")) && runs().isSafe());
        const OwnAnnotation& annotation = *annotator().annotation();
        QCOMPARE(annotation.name, "species guess");
        QCOMPARE(annotation.values().categories,
                 (std::vector<std::string>{"=größe", "other", "setosa.0", "setosa.1"}));
        QCOMPARE(annotation.groups[0].colour, rgb(1, 2, 3));
        QVERIFY(annotation.labels[148] == 0 && annotation.depths[148] == 1);
        QCOMPARE(annotation.labels[149], -1);
    }
};

LLOYDSCOPE_SUITE(AnnotatorTest)

} // namespace lloydscope

#include "AnnotatorTest.moc"
