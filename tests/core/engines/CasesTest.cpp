#include "core/base/Error.h"
#include "core/cuda/CudaEngine.h"
#include "core/kmeans/Lloyd.h"
#include "tests/core/engines/EngineSuite.h"

#include <cmath>
#include <set>

using namespace lloydscope;
using namespace lloydscope::test;

/// Kinds of input that k-means programs are known to get wrong.
class CasesTest : public EngineSuite {
    Q_OBJECT
private slots:
    void manyNarrowRowsFitTheLaunch() {
        const Options options{.k = 10, .init = Init::First, .maxIterations = 3};
        QCOMPARE(versusReference(uniformRows(102'400, 16, 1), options), QString());
    }

    void rowsAreLabelledByAnyNumberOfCentroids() {
        for (const int columns : {2, 10, 50, 130}) {
            for (const auto& [rows, k] : {std::pair{1, 3}, {7, 2000}, {3000, 70}}) {
                const Sample data = normalRows(rows, columns, 1);
                const Sample centroids = normalRows(k, columns, 2);
                Monitor monitor;
                const Run result = assignRows(data.matrix(), asDoubles(centroids.values),
                                              {.engine = kind()}, monitor);
                QCOMPARE(wrongLabel(data.matrix(), result.last), QString());
                QVERIFY(asFloats(result.last.centroids) == centroids.values);
                QVERIFY(result.iterations() == 1 && result.warnings.empty());
            }
        }
    }

    // Like the spectral embedding of a graph with 8 components.
    void tinyRowsOfEqualLengthStayApart() {
        for (const int columns : {8, 40}) {
            Sample unit{std::vector<float>(400L * columns), columns};
            for (int row = 0; row < 400; ++row)
                unit.values[row * columns + row % 8] = 1;
            for (const double magnitude : {1e-3, 1e-10, 1e-20}) {
                const Sample data = unit.map([&](float value) { return value * magnitude; });
                const Run result = run(data, {.k = 8});
                const auto& labels = result.last.labels;
                QCOMPARE(std::set(labels.begin(), labels.begin() + 8).size(), 8U);
                QVERIFY(std::equal(labels.begin() + 8, labels.end(), labels.begin()));
            }
        }
    }

    void aPowerOfTwoChangesNoLabel() {
        const Sample data = blobRows(600, 24, 6, 1, 2);
        const Options options{.k = 12, .init = Init::KMeansPlusPlus};
        const Run original = run(data, options);
        for (const int exponent : {-70, -20, 30, 70}) {
            const Sample scaled =
                data.map([&](float value) { return std::ldexp(value, exponent); });
            QVERIFY(run(scaled, options).last.labels == original.last.labels);
        }
    }

    void anOffsetCostsNoLabel() {
        for (const int columns : {16, 48}) {
            const Sample data =
                normalRows(4000, columns, 3).map([](float value) { return value + 1000; });
            for (const Init init : {Init::Auto, Init::KMeansPlusPlus})
                QCOMPARE(versusReference(data, {.k = 32, .init = init, .maxIterations = 8}),
                         QString());
        }
    }

    void aSmallInertiaDoesNotCancel() {
        const Run result = run({{-2.001F, -1.999F, 1.999F, 2.001F}}, {.k = 2});
        QVERIFY(std::abs(result.inertia() - 4e-6) < 1e-9);
    }

    void tooFewDistinctRowsEndWithAWarning_data() {
        QTest::addColumn<std::vector<float>>("values");
        QTest::addColumn<int>("k");
        QTest::addColumn<QString>("warning");
        QTest::newRow("pairs") << std::vector<float>{4, 4, 7, 7, 9, 9} << 5
                               << "2 of the 5 clusters are empty";
        QTest::newRow("equal") << std::vector<float>(100, 0.1F) << 3
                               << "2 of the 3 clusters are empty";
        QTest::newRow("tiny") << std::vector<float>{1, 1, 1, 1e-12F, 1e-12F} << 3
                              << "1 of the 3 clusters is empty";
    }

    void tooFewDistinctRowsEndWithAWarning() {
        QFETCH(std::vector<float>, values);
        QFETCH(int, k);
        QFETCH(QString, warning);
        for (const Init init : {Init::Auto, Init::KMeansPlusPlus, Init::Random, Init::First}) {
            const Run result = run({values}, {.k = k, .init = init});
            QCOMPARE(result.stopReason, StopReason::Converged);
            QVERIFY(result.iterations() <= 4);
            QVERIFY(result.inertia() == 0);
            QCOMPARE(result.warnings.size(), 1U);
            QVERIFY2(QString::fromStdString(result.warnings[0]).startsWith(warning),
                     result.warnings[0].c_str());
        }
    }

    void labelsBelongToCentroidsAtTheLimitAndTheTolerance() {
        const Sample data = uniformRows(3000, 20, 4);
        for (const Init init : {Init::Auto, Init::KMeansPlusPlus}) {
            const Run limited = run(data, {.k = 20, .init = init, .maxIterations = 3});
            QCOMPARE(limited.stopReason, StopReason::Limit);
            QCOMPARE(wrongLabel(data.matrix(), limited.last), QString());
            const Run loose = run(data, {.k = 20, .init = init, .tolerance = 0.05});
            QCOMPARE(loose.stopReason, StopReason::Converged);
            QVERIFY(loose.history.step(loose.iterations()).reassignments > 0);
            QCOMPARE(wrongLabel(data.matrix(), loose.last), QString());
        }
    }

    // The cancel comes with the first, second, third ... progress report after iteration 1.
    void aCancelKeepsTheFinishedIterations() {
        const Sample data = uniformRows(1500, 20, 5);
        for (const bool history : {true, false}) {
            for (int reports = 0; reports < 4; ++reports) {
                Options options{
                    .k = 20, .tolerance = -1, .maxIterations = 100'000, .history = history};
                int countdown = -1;
                Monitor monitor([&](Phase, double) {
                    if (countdown == 0)
                        monitor.cancel();
                    countdown -= countdown >= 0 ? 1 : 0;
                });
                const Run result = run(data, options, monitor, {}, [&](const History& so) {
                    if (so.iterations() == 1)
                        countdown = reports;
                });
                QCOMPARE(result.stopReason, StopReason::Cancelled);
                options.maxIterations = result.iterations();
                Run expected = referenceRun(data.matrix(), options);
                expected.stopReason = StopReason::Cancelled;
                QCOMPARE(difference(result, expected), QString());
            }
        }
    }

    void aCancelBeforeATextbookRunsFirstIterationLeavesNothing() {
        const Sample data = uniformRows(1500, 20, 6);
        for (const Phase when : {Phase::Seeding, Phase::Iterating}) {
            Monitor monitor([&](Phase phase, double fraction) {
                if (phase == when && (phase == Phase::Iterating || fraction > 0.5))
                    monitor.cancel();
            });
            QVERIFY_THROWS_EXCEPTION(Cancelled,
                                     run(data, {.k = 20, .init = Init::KMeansPlusPlus}, monitor));
        }
    }

    void anEmptyClusterIsPutToUse() {
        const Run result = run({{0, 1, 10, 11}}, {.k = 3}, std::vector<float>{0, 10, 1000});
        QCOMPARE(asFloats(result.last.centroids), (std::vector{1.0F, 10.5F, 0.0F}));
        QCOMPARE(result.last.counts, (std::vector<std::int64_t>{1, 2, 1}));
        QCOMPARE(result.inertia(), 0.5);
    }

    void extremeScalesCostNoLabel() {
        for (const int columns : {3, 40}) {
            Sample data = blobRows(1500, columns, 10, 0.7F, 7);
            const Options options{.k = 20, .init = Init::KMeansPlusPlus, .maxIterations = 6};
            for (const double scale : {1e6, 1e-8, 1e20})
                QCOMPARE(
                    versusReference(data.map([&](float value) { return value * scale; }), options),
                    QString());
            data.values[1001] = 1e30F;
            QCOMPARE(versusReference(data, options), QString());
            QCOMPARE(versusReference(data, {.k = 20, .init = Init::First, .maxIterations = 6}),
                     QString());
        }
    }

    void paddingNeverWins_data() {
        QTest::addColumn<int>("columns");
        for (const int columns : {1, 2, 3, 15, 17, 100, 513, 4097})
            QTest::addRow("%d columns", columns) << columns;
    }

    // The rows lie around 0, where a centroid of padding zeros would be the nearest.
    void paddingNeverWins() {
        QFETCH(int, columns);
        for (const int tile : {4, 8, 16, 32, 64, 128, 256}) {
            for (const int k : {tile - 1, tile, tile + 1}) {
                const Sample data = normalRows(k + 5, columns, k);
                const Sample seeds =
                    normalRows(k, columns, k + 1).map([](float value) { return value + 50; });
                const Run result = run(data, {.k = k, .maxIterations = 1}, seeds.values);
                QCOMPARE(wrongLabel(data.matrix(), result.last), QString());
            }
        }
        const Sample seeds = normalRows(9, columns, 1).map([](float value) { return value + 50; });
        QCOMPARE(
            versusReference(normalRows(70, columns, 2), {.k = 9, .maxIterations = 4}, seeds.values),
            QString());
    }

    void impossibleShapesAreRefused() {
        const auto refusal = [&](const Matrix& matrix, int k) {
            try {
                Monitor monitor;
                cluster(matrix, {.k = k, .engine = kind()}, monitor);
                return QString();
            } catch (const Error& error) {
                return QString(error.what());
            }
        };
        const float values[] = {1, 2, NAN};
        QVERIFY(refusal({values, 2, 1}, 3).contains("K = 3 is more than the 2 rows"));
        QVERIFY(refusal({values, 2, 1}, 0).contains("'k'"));
        QVERIFY(refusal({values, 0, 1}, 1).contains("no rows"));
        QVERIFY(refusal({values, 2, 0}, 1).contains("no columns"));
        QVERIFY(refusal({values, 3, 1}, 1).contains("NaN"));
    }

    void everyRowMayBeACluster() {
        for (const int rows : {1, 2, 37}) {
            const Run result = run(normalRows(rows, 20, 8), {.k = rows});
            QCOMPARE(result.last.counts, std::vector<std::int64_t>(rows, 1));
            QVERIFY(result.inertia() == 0);
        }
    }
};

class ReferenceCasesTest : public CasesTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Reference; }
};

class CpuCasesTest : public CasesTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cpu; }
};

class CudaCasesTest : public CasesTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cuda; }

    /// Most cases are so small that the engine would choose one kernel for them all.
    Run run(const Sample& data, Options options, std::span<const float> seeds) const override {
        Run chosen = EngineSuite::run(data, options, seeds);
        for (const CudaKernel kernel : {CudaKernel::Plain, CudaKernel::Mma, CudaKernel::Wgmma}) {
            if (!supportsKernel(0, kernel))
                continue;
            Monitor monitor;
            const auto engine = makeCudaEngine(data.matrix(), {.kernel = kernel}, monitor);
            const QString wrong =
                difference(runLloyd(*engine, options, monitor, asDoubles(seeds)), chosen);
            if (!wrong.isEmpty())
                throw Error("Kernel " + std::to_string(int(kernel)) + ": " + wrong.toStdString());
        }
        return chosen;
    }
};

LLOYDSCOPE_SUITE(ReferenceCasesTest)
LLOYDSCOPE_SUITE(CpuCasesTest)
LLOYDSCOPE_SUITE(CudaCasesTest)
#include "CasesTest.moc"
