#include "core/kmeans/Random.h"
#include "core/neighbours/DeviceSearch.h"
#include "core/neighbours/Epoch.h"
#include "core/pipeline/engines/GpuAccelerator.h"
#include "core/prepare/SteppedValues.h"
#include "tests/core/prepare/ListSource.h"
#include "tests/support/Messages.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"

#include <QTest>

#include <cmath>

namespace lloydscope::test {
namespace {

/// The passes that the GPU has finished. The host would give the same bits without them.
struct FinishedPasses {
    int measures = 0;
    int groupMeasures = 0;
    int rankings = 0;
    int samples = 0;
    int projections = 0;
};

class CountingSource final : public prepare::DeviceSource {
public:
    CountingSource(std::unique_ptr<DeviceSource> inner, FinishedPasses& passes)
        : m_inner(std::move(inner)), m_passes(passes) {}

    bool addUpRows(const prepare::DevicePass& pass, std::span<double> totals,
                   Monitor& monitor) override {
        return m_inner->addUpRows(pass, totals, monitor);
    }

    std::vector<ColumnSums> measure(const prepare::DevicePass& pass, Lanes lanes,
                                    Monitor& monitor) override {
        auto sums = m_inner->measure(pass, lanes, monitor);
        ++m_passes.measures;
        return sums;
    }

    std::vector<ColumnSums> measureGroups(const prepare::DevicePass& pass,
                                          std::span<const std::int32_t> groups, int count,
                                          Monitor& monitor) override {
        auto sums = m_inner->measureGroups(pass, groups, count, monitor);
        ++m_passes.groupMeasures;
        return sums;
    }

    std::vector<RankSums> rank(const prepare::DevicePass& pass, const RankPlan& plan,
                               Monitor& monitor) override {
        auto sums = m_inner->rank(pass, plan, monitor);
        ++m_passes.rankings;
        return sums;
    }

    std::unique_ptr<prepare::DeviceSample> gather(const prepare::DevicePass& pass,
                                                  std::int64_t count,
                                                  std::span<const double> origin,
                                                  Monitor& monitor) override {
        auto sample = m_inner->gather(pass, count, origin, monitor);
        ++m_passes.samples;
        return sample;
    }

    void project(const prepare::DevicePass& pass, const prepare::Components& components,
                 double* scores, Monitor& monitor) override {
        m_inner->project(pass, components, scores, monitor);
        ++m_passes.projections;
    }

private:
    std::unique_ptr<DeviceSource> m_inner;
    FinishedPasses& m_passes;
};

struct CountingGpu final : Accelerator {
    explicit CountingGpu(std::int64_t limit = 0)
        : inner(acceleratorFor({.engine = EngineKind::Cuda, .gpuMemoryLimit = limit})) {}

    bool takes(double seconds) const override { return inner->takes(seconds); }
    std::unique_ptr<prepare::DeviceSource> openSource(RowSource& source) const override {
        return std::make_unique<CountingSource>(inner->openSource(source), passes);
    }
    std::unique_ptr<DeviceSearch> beginSearch(const Matrix& rows, const Matrix* queries, int count,
                                              Monitor& monitor) const override {
        return inner->beginSearch(rows, queries, count, monitor);
    }
    std::unique_ptr<DeviceLayout> beginLayout(const Epoch& first, Monitor& monitor) const override {
        return inner->beginLayout(first, monitor);
    }
    std::unique_ptr<Engine> makeEngine(const Matrix& rows, Monitor& monitor) const override {
        return inner->makeEngine(rows, monitor);
    }

    std::shared_ptr<const Accelerator> inner;
    mutable FinishedPasses passes;
};

/// Counts of five types of cell, of which about a tenth are stored, times a `unit`. Row 3 is empty.
std::unique_ptr<ListSource> simulatedCounts(std::int64_t rows, int columns, bool isSparse,
                                            double unit = 1) {
    std::vector<double> values(rows * columns);
    for (std::int64_t cell = 0; cell < std::ssize(values); ++cell) {
        const double level = randomShare(1, cell / columns % 5, cell % columns);
        const double rate = cell % columns == 7 ? 40 : 0.9 * level * level * level;
        values[cell] = cell / columns == 3
                           ? 0
                           : unit * std::floor(-rate * std::log(1 - randomShare(2, 0, cell)));
    }
    auto source = std::make_unique<ListSource>(std::move(values), columns);
    source->sparse = isSparse;
    source->exact = unit != 0.1;
    return source;
}

bool isSameDataset(const Dataset& one, const Dataset& other) {
    return one.matrix == other.matrix && one.info.preparation == other.info.preparation &&
           one.info.contentHash == other.info.contentHash && one.rowTotals == other.rowTotals &&
           one.info.warnings == other.info.warnings;
}

Recipe recipeWith(const QString& steps) {
    Recipe recipe;
    recipe.prepare = steps.toStdString();
    return recipe;
}

/// All that SteppedValues says of some uneven groups, of which the last is empty.
struct GroupFigures {
    GroupFigures(RowSource& source, const DatasetInfo& info, int count,
                 std::optional<int> against) {
        std::vector<std::int32_t> groups(info.rows());
        for (std::int64_t row = 0; row < info.rows(); ++row)
            groups[row] = int((count - 1) * std::pow(randomShare(3, 0, row), 2));
        Monitor monitor;
        SteppedValues values(source, info, RowSteps(info));
        numbers = values.column(9, monitor);
        const std::vector<ColumnMoments> moments = values.measure(groups, count, monitor);
        for (const ColumnMoments& group : moments) {
            for (int column = 0; column < group.columns(); ++column) {
                const auto [size, foreground, mean, squares] = group.spread(column);
                numbers.insert(numbers.end(), {size, foreground, mean, squares});
            }
        }
        ranks = values.rank(groups, moments, against, monitor);
    }

    bool operator==(const GroupFigures&) const = default;

    std::vector<double> numbers;
    std::vector<RankSums> ranks;
};

constexpr const char* stepsForCounts = "normalize,log1p,hvg:250,standardize,clip:10,pca:12";

} // namespace

/// The GPU prepares to the host's bits.
class CudaPrepareTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() {
        if (!haveGpu())
            return;
    }

    void recipesGiveTheHostsBits_data() {
        QTest::addColumn<QString>("steps");
        QTest::addColumn<int>("rows");
        QTest::addColumn<int>("columns");
        QTest::addColumn<bool>("isSparse");
        QTest::addColumn<double>("unit");
        QTest::newRow("counts") << stepsForCounts << 9000 << 700 << true << 1.0;
        QTest::newRow("dense counts") << stepsForCounts << 900 << 300 << false << 1.0;
        QTest::newRow("float32") << "unit,top:300,pca:70,standardize" << 1500 << 400 << true
                                 << 0.25;
        QTest::newRow("float64") << "log1p,normalize,pca:3,unit" << 1000 << 90 << true << 0.1;
        QTest::newRow("dense float64") << "standardize,unit,pca:5" << 1000 << 260 << false << 0.1;
        QTest::newRow("direct and sparse") << "pca:104" << 800 << 241 << true << 1.0;
        QTest::newRow("many columns") << "normalize,top:500,pca:4" << 60 << 70'000 << true << 1.0;
        QTest::newRow("lanes") << "normalize,log1p,top:220,standardize,pca:6" << 150'000 << 240
                               << true << 1.0;
        QTest::newRow("dense lanes") << "pca:6,standardize" << 140'000 << 40 << false << 1.0;
    }

    void recipesGiveTheHostsBits() {
        QFETCH(const QString, steps);
        QFETCH(const int, rows);
        QFETCH(const int, columns);
        QFETCH(const bool, isSparse);
        QFETCH(const double, unit);
        const auto source = simulatedCounts(rows, columns, isSparse, unit);
        const Dataset expected = source->load(recipeWith(steps));
        const auto gpu = std::make_shared<CountingGpu>();
        source->accelerator = gpu;
        QVERIFY(isSameDataset(source->load(recipeWith(steps)), expected));
        QCOMPARE(gpu->passes.samples, 1);
        QCOMPARE_GT(std::exchange(gpu->passes.projections, 0), 0);
        QVERIFY(source->replay(expected.info).matrix == expected.matrix);
        QCOMPARE_GT(gpu->passes.projections, 0);
    }

    void groupsGetTheHostsFigures_data() {
        QTest::addColumn<QString>("steps");
        QTest::addColumn<bool>("isSparse");
        QTest::addColumn<double>("unit");
        QTest::addColumn<int>("groups");
        QTest::addColumn<int>("megabytes");
        QTest::newRow("counts") << stepsForCounts << true << 1.0 << 7 << 0;
        QTest::newRow("of some columns") << "top:90,normalize,log1p" << true << 0.25 << 2 << 0;
        QTest::newRow("many groups") << "top:90,unit" << false << 0.1 << 3000 << 0;
        QTest::newRow("negative") << "" << false << -0.25 << 5 << 0;
        QTest::newRow("in bands") << "log1p" << false << 1.0 << 9 << 12;
    }

    void groupsGetTheHostsFigures() {
        QFETCH(const QString, steps);
        QFETCH(const bool, isSparse);
        QFETCH(const double, unit);
        QFETCH(const int, groups);
        QFETCH(const int, megabytes);
        const auto source = simulatedCounts(20'000, 300, isSparse, unit);
        for (std::size_t cell = 0; unit < 0 && cell < source->list.size(); ++cell)
            source->list[cell] =
                source->list[cell] * (cell % 7 < 3 ? 1 : -1) + double(cell % 300 == 1);
        if (megabytes > 0)
            source->bufferBytes = 1.2e6;
        Recipe recipe = recipeWith(steps);
        recipe.where = unit > 0 ? "total>5" : "";
        const DatasetInfo info = source->load(recipe).info;
        for (const std::optional<int> against : {std::optional<int>(), std::optional(0)}) {
            source->accelerator.reset();
            const GroupFigures expected(*source, info, groups, against);
            const auto gpu = std::make_shared<CountingGpu>(megabytes * 1'000'000);
            source->accelerator = gpu;
            QVERIFY(GroupFigures(*source, info, groups, against) == expected);
            QCOMPARE(gpu->passes.groupMeasures, 1);
            QCOMPARE(gpu->passes.rankings, 1);
        }
    }

    void groupsWithGapsAreLeftToTheHost() {
        const auto source = simulatedCounts(300, 64, true);
        source->list[64 * 9 + 2] = NAN;
        Recipe recipe = recipeWith("normalize,log1p");
        recipe.missing = "mean";
        const DatasetInfo info = source->load(recipe).info;
        const GroupFigures expected(*source, info, 4, {});
        const auto gpu = std::make_shared<CountingGpu>();
        source->accelerator = gpu;
        QVERIFY(GroupFigures(*source, info, 4, {}) == expected);
        QCOMPARE(gpu->passes.groupMeasures + gpu->passes.rankings, 0);
    }

    // Small enough for scripts/sanitize-kernels.
    void aTourOfTheKernels() {
        for (const char* steps : {"normalize,log1p,hvg:220,standardize,clip:10,pca:3",
                                  "top:40,unit,pca:3", "log1p,standardize,unit,pca:3"}) {
            const auto source = simulatedCounts(70, 260, false);
            Recipe recipe = recipeWith(steps);
            recipe.missing = steps[0] == 't' ? "mean" : "drop";
            const Dataset expected = source->load(recipe);
            source->accelerator = std::make_shared<CountingGpu>();
            QVERIFY2(isSameDataset(source->load(recipe), expected), steps);
            const GroupFigures onGpu(*source, expected.info, 4, 1);
            source->accelerator.reset();
            QVERIFY2(onGpu == GroupFigures(*source, expected.info, 4, 1), steps);
        }
    }

    void gapsAndChoicesOfRowsAndColumns() {
        for (const char* missing : {"drop", "mean"}) {
            const auto source = simulatedCounts(2000, 400, true);
            source->list[4321] = source->list[700'000] = NAN;
            Recipe recipe = recipeWith(stepsForCounts);
            recipe.missing = missing;
            recipe.columns = "!5";
            recipe.where = "total>40";
            const Dataset expected = source->load(recipe);
            QVERIFY(!expected.info.rowsLeftOut.empty());
            const auto gpu = std::make_shared<CountingGpu>();
            source->accelerator = gpu;
            QVERIFY(isSameDataset(source->load(recipe), expected));
            QCOMPARE_GT(gpu->passes.projections, 0);
        }
    }

    void theHostTakesOverAtAStepThatMakesRowsDense() {
        const auto source = simulatedCounts(500, 100, true);
        const Recipe recipe = recipeWith("standardize,unit,pca:4");
        const Dataset expected = source->load(recipe);
        const auto gpu = std::make_shared<CountingGpu>();
        source->accelerator = gpu;
        QVERIFY(isSameDataset(source->load(recipe), expected));
        QCOMPARE(gpu->passes.measures, 1);
        QCOMPARE(gpu->passes.projections, 0);
    }

    void rowsThatDoNotFitStreamOrStayOnTheHost() {
        const auto source = simulatedCounts(40'000, 300, false);
        const Recipe recipe = recipeWith("log1p,top:40,pca:5");
        const Dataset expected = source->load(recipe);
        // Blocks of 1,000 rows.
        source->bufferBytes = 2.4e6;
        for (const int megabytes : {30, 8, 1}) {
            const auto gpu = std::make_shared<CountingGpu>(megabytes * 1'000'000);
            source->accelerator = gpu;
            QVERIFY(isSameDataset(source->load(recipe), expected));
            QCOMPARE(gpu->passes.samples, megabytes == 30 ? 1 : 0);
            QCOMPARE(gpu->passes.projections > 0, megabytes > 1);
        }
    }

    void aValueOutsideADomainGetsTheHostsMessage() {
        const auto source = simulatedCounts(300, 64, false);
        source->accelerator = std::make_shared<CountingGpu>();
        VERIFY_REFUSES(source->load(recipeWith("log10,pca:2")), "Use log1p");
        source->list[64 * 9 + 2] = -500;
        VERIFY_REFUSES(source->load(recipeWith("normalize,pca:2")), "holds -500 in row 9");
        VERIFY_REFUSES(source->load(recipeWith("hvg:40,pca:2")), "needs the logarithms");
        for (double& value : source->list)
            value = std::abs(value) + 1e-5;
        source->exact = false;
        const Dataset onGpu = source->load(recipeWith("log10,pca:2"));
        source->accelerator.reset();
        QVERIFY(isSameDataset(onGpu, source->load(recipeWith("log10,pca:2"))));
    }
};

LLOYDSCOPE_SUITE(CudaPrepareTest)

} // namespace lloydscope::test

#include "CudaPrepareTest.moc"
