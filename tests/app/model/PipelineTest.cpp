#include "core/pipeline/Pipeline.h"

#include "app/model/ViewJobs.h"
#include "tests/app/Models.h"
#include "tests/app/model/Desk.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Suites.h"

#include <QTest>

#include <algorithm>
#include <map>

namespace lloydscope {

/// The window goes stage by stage, and the command line makes one request. Both get the same bits.
class PipelineTest : public QObject {
    Q_OBJECT

    QString path(const QString& name) const { return m_desk->folder.filePath(name); }
    std::string file(const QString& name) const { return path(name).toStdString(); }
    Model& model() { return m_desk->model; }

    bool open(const OpenRequest& request) {
        model().browser.open(request);
        return test::settle(model()) && model().document.data();
    }

    bool run(int k) {
        model().loader.startRun({.k = k});
        return test::settle(model()) && model().document.run();
    }

    QString versusWindow(const RunOutcome& outcome) {
        if (!model().document.run())
            return "The window has no run.";
        if (outcome.dataset->info.contentHash != model().document.data()->info.contentHash)
            return "The data differ.";
        return test::difference(*outcome.run, *model().document.run());
    }

    /// Adds a data frame as AnnData stores it. Each letter names a row, whose `x` follows from it.
    void addFrame(const std::string& group, const std::string& letters) const {
        test::FileWriter output(file("frames.h5"), test::FileWriter::Mode::Extend);
        const hdf5::Handle text(H5Tcopy(H5T_C_S1));
        hdf5::check(H5Tset_strpad(text, H5T_STR_NULLPAD));
        std::vector<double> values;
        for (const char letter : letters)
            values.push_back(letter < 'd' ? 0.5 : 9.5);
        output.add(group + "/x", {letters.size()}, values);
        hdf5::check(H5Dwrite(output.declare(group + "/name", {letters.size()}, text), text, H5S_ALL,
                             H5S_ALL, H5P_DEFAULT, letters.data()));
        const hdf5::Handle scalar(H5Screate(H5S_SCALAR));
        for (const auto& [name, value] : std::map<std::string, std::string>{
                 {"encoding-type", "dataframe"}, {"_index", "name"}, {"column-order", "x"}}) {
            hdf5::check(H5Tset_size(text, value.size()));
            const hdf5::Handle attribute(H5Acreate_by_name(output, group.c_str(), name.c_str(),
                                                           text, scalar, H5P_DEFAULT, H5P_DEFAULT,
                                                           H5P_DEFAULT));
            hdf5::check(H5Awrite(attribute, text, value.data()));
        }
    }

    std::unique_ptr<test::Desk> m_desk;
    Monitor m_monitor;

private slots:
    void init() {
        m_desk = std::make_unique<test::Desk>();
        test::writeTableFile(path("table.csv"), 90);
    }
    void cleanup() { m_desk.reset(); }

    void clustersGoesDeeperAndAssignsAlike() {
        const SourceRequest table{{file("table.csv")}};
        const std::string saved = file("run.h5");
        QVERIFY(open({table.files}) && run(3));
        const RunOutcome whole =
            runCluster({.data = {table}, .options = {.k = 3}, .output = {saved}}, {m_monitor});
        QCOMPARE(whole.dataset->info.recipe.prepare, "standardize");
        QCOMPARE(versusWindow(whole), QString());

        model().loader.goDeeper(1, {.k = 2});
        QVERIFY(test::settle(model()));
        const RunOutcome deeper = runCluster(
            {.data = {table, {{saved, ""}, {1}}}, .options = {.k = 2}, .output = {file("deep.h5")}},
            {m_monitor});
        QCOMPARE(deeper.dataset->info.rows(), whole.run->last.counts[1]);
        QCOMPARE(versusWindow(deeper), QString());

        test::writeTableFile(path("new.csv"), 40);
        QVERIFY(open({{file("new.csv")}}));
        model().loader.labelWith(path("run.h5"), {});
        QVERIFY(test::settle(model()));
        QCOMPARE(
            versusWindow(runAssign({.data = {{{file("new.csv")}}}, .model = saved}, {m_monitor})),
            QString());
    }

    void sweepsAlike() {
        QVERIFY(open({.files = {file("table.csv")}, .recipeParts = {{&Recipe::metric, "cosine"}}}));
        Sweeper& sweeper = model().sweeper;
        Sweep shown;
        connect(&sweeper, &Sweeper::swept, this, [&](const Sweep& soFar) { shown = soFar; });
        sweeper.start({2, 4}, {});
        QTRY_VERIFY_WITH_TIMEOUT(!sweeper.isBusy(), test::patienceMs);

        SweepRequest request{.data = {{{file("table.csv")}}}, .ks = {2, 4}};
        request.data.recipe.metric = "cosine";
        const Sweep sweep = runSweep(request, {m_monitor}).sweep;
        QCOMPARE(shown.points.size(), std::size_t(2));
        QVERIFY(std::ranges::equal(shown.points, sweep.points, {}, &SweepPoint::inertia,
                                   &SweepPoint::inertia));
    }

    void columnsChooseAmongVectorsAlike() {
        QByteArray text = "u,v\n";
        for (int row = 0; row < 8; ++row)
            text += QString("\"[1.5, %1]\",\"[%2, 2.5]\"\n").arg(row).arg(row * row).toUtf8();
        test::writeContents(path("vectors.csv"), text);
        QVERIFY(open({.files = {file("vectors.csv")}, .recipeParts = {{&Recipe::columns, "v"}}}));
        QVERIFY(run(2));
        ClusterRequest request{
            .data = {{{file("vectors.csv")}}}, .options = {.k = 2}, .output = {file("run.h5")}};
        request.data.recipe.columns = "v";
        QCOMPARE(versusWindow(runCluster(request, {m_monitor})), QString());
    }

    void twoTablesAreComparedByTheNamesOfTheirRows() {
        addFrame("/obs", "abcdef");
        addFrame("/var", "adbecf");
        QVERIFY(open({{file("frames.h5")}, {"/obs"}}) && run(2));
        model().browser.chooseDatasets({"/var"});
        QVERIFY(test::settle(model()) && run(2));
        QCOMPARE(model().document.runs().all().size(), std::size_t(2));

        const auto& runs = model().document.runs().all();
        std::vector<std::string> warnings;
        const Comparison shown = compareRuns(runs.front(), runs.back(), warnings, m_monitor);
        QCOMPARE(shown.table.adjustedRandIndex, 1.0);
    }
};

LLOYDSCOPE_SUITE(PipelineTest)

} // namespace lloydscope

#include "PipelineTest.moc"
