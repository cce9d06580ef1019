#include "core/store/RunFile.h"
#include "tests/app/Models.h"
#include "tests/app/model/Desk.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Suites.h"

#include <QSignalSpy>
#include <QTest>

namespace lloydscope {

/// A document's list of runs, runs within runs, and the workspace that keeps them.
class RunListTest : public QObject {
    Q_OBJECT

    QString path(const QString& name) const { return m_desk->folder.filePath(name); }
    Model& model() { return m_desk->model; }
    RunList& runs() { return model().document.runs(); }
    QString failure() {
        return m_desk->failed.empty() ? "" : m_desk->failed.takeLast()[0].toString();
    }

    QString fault() { return QString::fromStdString(model().document.data()->sourceFault); }

    bool settle() {
        return QTest::qWaitFor(
            [&] {
                return !model().activity.isBusy() && !model().exporter.isBusy() &&
                       !runs().isMakingRoom();
            },
            test::patienceMs);
    }

    bool open(const QString& name) {
        model().browser.open(test::fileRequest(path(name)));
        return settle();
    }

    bool run(int k, const Recipe& recipe = {}) {
        model().browser.setRecipe(recipe);
        model().loader.startRun({.k = k});
        return settle() && model().document.run() && model().document.run()->last.k() == k;
    }

    bool show(int number) {
        model().loader.showRun(number);
        return settle() && model().document.shownRun() &&
               model().document.shownRun()->number == number;
    }

    bool goDeeper(std::optional<int> cluster, int k) {
        model().loader.goDeeper(cluster, {.k = k});
        return settle() && model().document.run() && model().document.data()->info.recipe.within;
    }

    bool save(const QString& name, const SavedView& view = {}) {
        model().exporter.saveWorkspace(path(name), view);
        return settle() && runs().unsaved() == 0;
    }

    bool exportRun(const QString& name) {
        model().exporter.exportRun({path(name).toStdString()});
        return settle() && QFile::exists(path(name));
    }

    bool add(const QString& name) {
        model().loader.addSavedRun(path(name));
        return settle();
    }

    std::vector<std::int32_t> sourceLabels() {
        return model().document.data()->info.sourceLabels(
            model().viewState.timeline().snapshot().labels);
    }

    void select(std::initializer_list<int> rows) {
        const auto set = std::make_shared<RowMask>(model().document.data()->info.rows());
        for (const int row : rows)
            set->insert(row);
        model().viewState.select(set);
    }

    static Recipe recipeWith(std::string Recipe::* part, const std::string& text) {
        Recipe recipe;
        recipe.*part = text;
        return recipe;
    }

    std::unique_ptr<test::Desk> m_desk;

private slots:
    void init() {
        m_desk = std::make_unique<test::Desk>();
        test::writePointsFile(path("points.h5"), 500);
        test::addArray(path("points.h5"), "/w", {500}, [](int row) { return float(row % 4); });
        QVERIFY(open("points.h5"));
    }
    void cleanup() {
        const QString unexpected = failure();
        m_desk.reset();
        QCOMPARE(unexpected, "");
    }

    void aRunComesBackWithItsDataIterationAndNames() {
        QVERIFY(run(5));
        model().viewState.timeline().show(2);
        model().annotator.nameCluster(1, "left");
        const Snapshot shown = model().viewState.timeline().snapshot();
        model().browser.chooseDatasets({"/other"});
        QVERIFY(settle() && run(2, recipeWith(&Recipe::prepare, "standardize")));
        QVERIFY(model().document.names().empty());

        QVERIFY(show(1) && model().browser.isApplied());
        QCOMPARE(model().browser.source()->address.dataset, "/points");
        QCOMPARE(model().browser.recipe().prepare, "");
        QVERIFY(model().viewState.timeline().snapshot() == shown);
        QCOMPARE(model().document.names().at(1), "left");
    }

    void theSameRunIsListedOnceAndNamesStayApart() {
        QVERIFY(run(3) && run(4) && run(3));
        QCOMPARE(runs().all().size(), 2U);
        QCOMPARE(model().document.shownRun()->number, 1);
        runs().rename(2, " Run  1 ");
        QCOMPARE(runs().find(2)->name, "Run 1 (2)");
        runs().rename(2, "");
        QCOMPARE(runs().find(2)->name, "Run 2");
    }

    void whereARunWasComputedDoesNotSetItApart() {
        QVERIFY(run(3));
        model().loader.startRun({.k = 3, .engine = EngineKind::Reference, .threads = 1});
        QVERIFY(settle());
        QCOMPARE(runs().all().size(), 1U);
        QCOMPARE(model().document.run()->options.engine, EngineKind::Reference);
    }

    void aSavedRunThatTheListHasLosesNoName() {
        QVERIFY(run(3));
        model().annotator.nameCluster(0, "left");
        QVERIFY(exportRun("named.h5"));
        const std::string named = path("named.h5").toStdString();
        model().browser.close();

        QVERIFY(open("points.h5") && run(3) && add("named.h5"));
        QCOMPARE(runs().all().size(), 1U);
        QCOMPARE(model().document.shownRun()->runFile, named);
        QCOMPARE(model().document.shownRun()->savedIn, named);

        // No file has both names.
        model().annotator.nameCluster(0, "");
        model().annotator.nameCluster(1, "right");
        QVERIFY(save("work.h5") && add("named.h5"));
        QVERIFY(model().document.names() == (ClusterNames{{0, "left"}, {1, "right"}}));
        QCOMPARE(runs().unsaved(), 1);

        model().annotator.nameCluster(0, "west");
        QVERIFY(add("named.h5") && add("named.h5"));
        QCOMPARE(runs().all().size(), 2U);
        QCOMPARE(model().document.names().at(0), "left");
        QCOMPARE(runs().find(1)->finished.names.at(0), "west");
    }

    void onlyAWorkspaceSavesTheNameOfARun() {
        QVERIFY(run(3));
        runs().rename(1, "best");
        QVERIFY(exportRun("run.h5"));
        QCOMPARE(runs().unsaved(), 1);
        QVERIFY(save("work.h5") && exportRun("run.h5"));
        QCOMPARE(runs().find(1)->savedIn, path("work.h5").toStdString());
    }

    void runsOutOfSightGiveUpTheirMemoryAndComeBackWhole() {
        test::writePointsFile(path("many.h5"), 50'000);
        test::addArray(path("many.h5"), "/w", {50'000}, [](int row) { return float(row % 4); });
        QVERIFY(open("many.h5"));
        runs().setSpareBytes(0);
        QVERIFY(run(5, recipeWith(&Recipe::weights, "/w")));
        const Run first = *model().document.run();
        const std::weak_ptr<const Dataset> matrix = model().document.data()->dataset;
        QVERIFY(run(4));
        QTRY_VERIFY(matrix.expired());
        // Small steps stay, but not the first labels.
        QCOMPARE_LE(runs().find(1)->finished.run->history.bytesInMemory(),
                    first.history.bytesInMemory() - 200'000);
        QVERIFY(show(1));
        QCOMPARE(test::difference(*model().document.run(), first), "");
        const History& history = model().document.run()->history;
        QVERIFY(history.passes() > 0 && history.passes() == first.history.passes());
        QCOMPARE(history.passCentroids(1).toDoubles(), first.history.passCentroids(1).toDoubles());
        QCOMPARE(model().document.data()->dataset->matrix.view().weight(3), 3.0F);
    }

    void subLabelsLandOnTheRowsOfTheirCluster() {
        QVERIFY(run(3, recipeWith(&Recipe::where, "#0>-0.5")));
        for (int depth = 0; depth < 2; ++depth) {
            const std::vector outer = sourceLabels();
            QVERIFY(goDeeper(1, 2));
            model().exporter.exportRun({path("labels.csv").toStdString()});
            QVERIFY(settle());
            const std::vector inner = test::labelsIn(path("labels.csv"));
            QCOMPARE(inner, sourceLabels());
            for (int row = 0; row < 500; ++row)
                QCOMPARE(inner[row] >= 0, outer[row] == 1);
        }
        QCOMPARE(model().browser.within().title, "cluster 1 of Run 2");
        model().loader.removeRun(3);
        QVERIFY(settle());
        QCOMPARE(model().document.shownRun()->number, 2);
    }

    void aSelectionIsClusteredWithNoMoreClustersThanRows() {
        model().browser.setRecipe(recipeWith(&Recipe::where, "#0>1"));
        model().loader.applyRecipe();
        QVERIFY(settle());
        const DatasetInfo info = model().document.data()->info;
        select({0, 7, 30});
        QVERIFY(goDeeper(std::nullopt, 8));
        QCOMPARE(model().document.run()->last.counts, (std::vector<std::int64_t>{1, 1, 1}));
        QCOMPARE(*model().browser.within().rows,
                 (std::vector{info.sourceRow(0), info.sourceRow(7), info.sourceRow(30)}));
    }

    void aChangedSourceIsNotGoneInto() {
        QVERIFY(run(3));
        test::writePointsFile(path("points.h5"), 500, 2);
        QVERIFY(!goDeeper(0, 2));
        QVERIFY(failure().contains("has changed since the run"));
        QCOMPARE(model().document.shownRun()->number, 1);
    }

    void rowNumbersAreNotAppliedToAChangedSource() {
        const Recipe scaled = recipeWith(&Recipe::prepare, "standardize");
        QVERIFY(run(3) && exportRun("model.h5") && goDeeper(0, 2));
        Recipe within = scaled;
        within.within = model().browser.within();
        test::writePointsFile(path("points.h5"), 500, 2);
        QVERIFY(!run(4, within));
        QVERIFY(failure().contains("the rows of cluster 0 of Run 1 may no longer be the same"));
        model().loader.labelWith(path("model.h5"), {});
        QVERIFY(settle() && failure().contains("has changed since the run"));
        QCOMPARE(runs().all().size(), 2U);

        test::writePointsFile(path("points.h5"), 500);
        QVERIFY(run(4, within));
        test::writePointsFile(path("points.h5"), 500, 2);
        QVERIFY(run(5, scaled));
    }

    void aRunWhoseDatasetHasLeftTheFileShowsItsPreview() {
        runs().setSpareBytes(0);
        QVERIFY(run(3) && run(4, recipeWith(&Recipe::prepare, "standardize")));
        QVERIFY(QFile::remove(path("points.h5")));
        test::addArray(path("points.h5"), "/w", {500}, [](int row) { return float(row); });
        QVERIFY(show(1) && !model().document.data()->dataset);
        QVERIFY(fault().contains("/points"));
    }

    void aRunNeverTakesItsRemovedParentsNumber() {
        QVERIFY(run(3) && goDeeper(0, 2));
        model().loader.removeRun(1);
        model().loader.removeRun(2);
        QVERIFY(run(4, model().browser.recipe()));
        QCOMPARE(model().browser.within().parent, 1);
        QCOMPARE(model().document.shownRun()->number, 3);
    }

    void aWorkspaceKeepsEverything() {
        Recipe recipe = recipeWith(&Recipe::weights, "/w");
        recipe.where = "#1>-1";
        QVERIFY(run(4, recipe));
        model().annotator.nameCluster(2, "<b>größe");
        QVERIFY(goDeeper(2, 3));
        model().viewState.timeline().show(1);
        runs().rename(2, "inner");
        // No CPU run has a plan.
        KeptRun planned = *runs().find(1);
        const auto streamed = std::make_shared<Run>(*planned.finished.run);
        streamed->options.seed = 7;
        streamed->options.gpuMemoryLimit = 5000;
        streamed->plan = "rows stream";
        planned.finished.run = streamed;
        runs().add(planned);
        QVERIFY(show(1));
        select({3, 200});
        const SavedView view{.page = "compare",
                             .embedding = {},
                             .valuesFrom = {},
                             .axes = {"column:a", "total:"},
                             .colour = "moves:",
                             .switches = {"trails"},
                             .camera = {1, 2, 3, 4, 5, 6},
                             .cluster = 3,
                             .comparedWith = "run:2"};
        QVERIFY(save("work.h5", view));
        const std::list before = runs().all();

        model().browser.close();
        SavedView reopened;
        connect(&model().loader, &Loader::viewReopened, this,
                [&reopened](const SavedView& found) { reopened = found; });
        QVERIFY(open("work.h5") && reopened == view);
        QCOMPARE(runs().unsaved(), 0);
        QCOMPARE(runs().all().size(), 3U);
        QCOMPARE(model().document.shownRun()->number, 1);
        QVERIFY(model().viewState.selection()->count() == 2 &&
                model().viewState.selection()->contains(200));
        for (const KeptRun& old : before) {
            QVERIFY(show(old.number));
            QCOMPARE(model().document.shownRun()->name, old.name);
            QCOMPARE(test::difference(*model().document.run(), *old.finished.run), "");
            QVERIFY(model().document.run()->options == old.finished.run->options);
            QCOMPARE(model().document.run()->plan, old.finished.run->plan);
            QCOMPARE(model().viewState.timeline().iteration(), old.iteration);
            QVERIFY(model().document.names() == old.finished.names);
            QVERIFY(model().browser.recipe() == old.data->info.recipe &&
                    model().browser.isApplied());
            QVERIFY(std::ranges::equal(model().document.data()->dataset->matrix.view().allWeights(),
                                       old.data->dataset->matrix.view().allWeights()));
        }
    }

    void changesAndOverwrittenFilesMakeRunsUnsaved() {
        QVERIFY(run(3) && run(4) && save("work.h5"));
        model().annotator.nameCluster(0, "new");
        QCOMPARE(runs().unsaved(), 1);
        model().exporter.exportRun({path("work.h5").toStdString()});
        QVERIFY(settle());
        QVERIFY(runs().find(1)->savedIn.empty() && !runs().find(2)->savedIn.empty());
        QCOMPARE(runs().workspaceFile(), "");
        QVERIFY(!save("points.h5") && !save("gone/work.h5"));
    }

    void aMovedSourceServesEveryRunAndAnotherIsRefused() {
        QVERIFY(run(3) && run(4, recipeWith(&Recipe::weights, "/w")) && save("work.h5"));
        model().browser.close();
        QVERIFY(QFile::rename(path("points.h5"), path("moved.h5")) && open("work.h5"));
        QVERIFY(fault().contains("is not there"));
        QVERIFY(show(1) && !model().document.data()->dataset && save("again.h5"));

        test::writePointsFile(path("other.h5"), 500, 2);
        model().loader.locateSource(path("other.h5"));
        QVERIFY(settle() && failure().contains("other.h5 does not hold the data"));
        model().loader.locateSource(path("moved.h5"));
        QVERIFY(settle() && model().browser.isApplied() && show(2) && model().browser.isApplied());
        QVERIFY(save("work.h5"));
        model().browser.close();
        QVERIFY(open("work.h5") && model().document.data()->dataset);
    }

    void changedWeightsAreAChangedSource() {
        QVERIFY(run(4, recipeWith(&Recipe::weights, "/w")) && save("work.h5"));
        model().browser.close();
        test::writePointsFile(path("points.h5"), 500);
        test::addArray(path("points.h5"), "/w", {500}, [](int row) { return float(row % 5); });
        QVERIFY(open("work.h5"));
        QVERIFY(fault().contains("has changed since the run"));
    }

    void aDamagedWorkspaceStillGivesItsRunAndIsNotSavedOver() {
        QVERIFY(run(3) && run(4) && save("work.h5"));
        model().browser.close();
        H5Ldelete(test::FileWriter(path("work.h5").toStdString(), test::FileWriter::Mode::Extend),
                  "/workspace/runs/1/labels", H5P_DEFAULT);
        QVERIFY(open("work.h5"));
        QVERIFY(failure().contains("is damaged: in /workspace/runs/1"));
        QCOMPARE(model().document.run()->last.k(), 4);
        QCOMPARE(runs().workspaceFile(), "");
    }

    void aSavedRunJoinsOnlyTheListOfItsSource() {
        QVERIFY(run(3));
        model().exporter.exportRun({path("three.h5").toStdString()});
        QVERIFY(settle());
        model().browser.close();
        QVERIFY(open("points.h5") && run(4));
        model().loader.addSavedRun(path("three.h5"));
        QVERIFY(settle());
        QCOMPARE(model().document.shownRun()->name, "three");
        QCOMPARE(runs().find(1)->data, model().document.data());

        test::writePointsFile(path("second.h5"), 500);
        QVERIFY(open("second.h5") && runs().empty());
        model().loader.addSavedRun(path("three.h5"));
        QVERIFY(settle() && failure().contains("a list holds the runs of one file"));
    }

    void aSavedRunOnANamesakeOfTheSourceIsRefused() {
        QVERIFY(run(3, recipeWith(&Recipe::prepare, "standardize")) && exportRun("three.h5"));
        QVERIFY(QDir().mkdir(path("copy")));
        test::writePointsFile(path("copy/points.h5"), 500, 2);
        QVERIFY(open("copy/points.h5") && run(4) && add("three.h5"));
        QVERIFY(failure().contains("three.h5 cannot join the list"));
        QCOMPARE(runs().all().size(), 1U);

        test::writePointsFile(path("copy/points.h5"), 500);
        QVERIFY(add("three.h5") && model().browser.isApplied());
        QCOMPARE(model().document.shownRun()->name, "three");
    }

    /// Saved by the window on the iris example; every later release must open it.
    void opensTheSampleWorkspace() {
        const QSignalSpy views(&model().loader, &Loader::viewReopened);
        model().browser.open(
            test::fileRequest(QFINDTESTDATA("../../core/io/workspace-format-1.h5")));
        QVERIFY(settle() && model().browser.isApplied());
        QCOMPARE(views.size(), 1);
        QCOMPARE(runs().all().size(), 3U);
        QCOMPARE(model().document.shownRun()->name, "Scaled");
        QCOMPARE(model().browser.recipe().prepare, "standardize");
        QCOMPARE(model().viewState.selection()->count(), 50);

        QVERIFY(show(1));
        QCOMPARE_LT(std::abs(model().document.run()->inertia() - 78.8514), 1e-3);
        const int setosa = model().document.run()->last.labels[0];
        QCOMPARE(model().document.names().at(setosa), "setosa");
        QVERIFY(show(2) && model().document.data()->dataset);
        QCOMPARE(model().browser.within().parent, 1);
        QCOMPARE(model().browser.within().cluster, setosa);
        QCOMPARE(model().browser.within().rows->back(), 49);
    }
};

LLOYDSCOPE_SUITE(RunListTest)

} // namespace lloydscope

#include "RunListTest.moc"
