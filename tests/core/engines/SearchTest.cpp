#include "core/base/Error.h"
#include "core/matrix/Matrix.h"
#include "tests/core/engines/EngineSuite.h"

#include <algorithm>

using namespace lloydscope;
using namespace lloydscope::test;

/// Refining, restarts, training on a sample and sweeps.
class SearchTest : public EngineSuite {
    Q_OBJECT

    /// Rows lie 1 beside their centre in a grid of 7 x 7, so the least inertia is their number.
    static Sample grid() {
        Sample data{{}, 2};
        for (int row = 0; row < 49 * 8; ++row) {
            const int centre = row / 8;
            const int line = centre / 7;
            const float side = row % 2 == 0 ? 1 : -1;
            data.values.push_back(float(centre % 7 * 20) + (row % 4 < 2 ? side : 0));
            data.values.push_back(float(line * 20) + (row % 4 < 2 ? 0 : side));
        }
        return data;
    }

private slots:
    void refiningFindsEveryGroupFromTheWorstStart() {
        for (std::uint64_t seed = 0; seed < 5; ++seed) {
            Options options{.k = 49, .seed = seed, .init = Init::First};
            QCOMPARE_GT(run(grid(), options).inertia(), 2 * 49 * 8);
            options.refine = true;
            const Run refined = run(grid(), options);
            QVERIFY(refined.inertia() == 49 * 8);
            QCOMPARE(refined.stopReason, StopReason::Converged);
        }
    }

    void searchesEqualTheReferenceOnHardProblems() {
        int compared = 0;
        for (std::uint64_t seed = 0; compared < 30; ++seed) {
            const Problem problem = randomProblem(seed);
            if (std::ssize(problem.data.values) * problem.k > 400'000)
                continue;
            const Options options{.k = problem.k,
                                  .seed = seed,
                                  .init = seed % 2 == 0 ? Init::KMeansPlusPlus : Init::Auto,
                                  .maxIterations = 1 + int(seed % 9),
                                  .history = seed % 4 != 0,
                                  .refine = seed % 3 != 0,
                                  .restarts = seed % 3 == 1 ? 1 : 3};
            QVERIFY2(versusReference(problem.data, options, problem.seeds).isEmpty(),
                     problem.description.c_str());
            ++compared;
        }
        QCOMPARE(versusReference(blobRows(40'000, 24, 6, 0.6F, 1),
                                 {.k = 4, .maxIterations = 3, .refine = true}),
                 QString());
    }

    void everyStepIsAnExactAssignmentAndInertiaNeverRises() {
        const Sample data = blobRows(1500, 3, 30, 0.1F, 2);
        const Run result =
            run(data, {.k = 25, .init = Init::Random, .refine = true, .restarts = 4});
        Snapshot snapshot;
        int improvements = 0;
        for (int iteration = 1; iteration <= result.iterations(); ++iteration) {
            seek(snapshot, result.history, iteration);
            QCOMPARE(wrongLabel(data.matrix(), snapshot), QString());
            const RecordedIteration& step = result.history.step(iteration);
            QCOMPARE_LE(step.inertia, result.history.step(std::max(1, iteration - 1)).inertia);
            improvements += step.kind == IterationKind::Improve ? 1 : 0;
        }
        QVERIFY(improvements > 1 && snapshot == result.last);
    }

    void aCancelAtAnyMomentKeepsAConsistentRun() {
        const Sample data = blobRows(800, 2, 30, 0.05F, 3);
        const Options options{.k = 30, .init = Init::First, .refine = true};
        const Run whole = run(data, options);
        for (int last = 1; last < whole.iterations(); ++last) {
            Monitor monitor;
            const Run cut = run(data, options, monitor, {}, [&](const History& history) {
                if (history.iterations() == last)
                    monitor.cancel();
            });
            Snapshot expected;
            seek(expected, whole.history, cut.iterations());
            QVERIFY(cut.stopReason == StopReason::Cancelled && cut.last == expected);
        }
    }

    void moreStartsAreNeverWorse() {
        const Sample data = blobRows(1000, 2, 20, 0.05F, 4);
        std::vector<double> inertias;
        for (const int restarts : {1, 2, 5, 20})
            inertias.push_back(
                run(data, {.k = 20, .init = Init::Random, .restarts = restarts}).inertia());
        QVERIFY(std::ranges::is_sorted(inertias, std::greater()) && inertias[3] < inertias[0]);
    }

    void refiningEndsOnTinyAndRepeatedRows() {
        const Sample data{{4, 4, 7, 7, 9, 9, 9.5}, 1};
        for (int k = 1; k <= 7; ++k)
            QCOMPARE(versusReference(data, {.k = k, .refine = true}), QString());
        QCOMPARE(run(data, {.k = 3, .init = Init::First, .refine = true}).last.counts.size(), 3U);
        QCOMPARE_LT(run(data, {.k = 3, .init = Init::First, .refine = true}).inertia(), 0.17);
    }

    void aSampleGivesTheCentroidsAndEveryRowItsNearest() {
        const Sample data = blobRows(5000, 20, 8, 0.3F, 5);
        Sample part{{}, 20};
        for (const std::int64_t row : sampleRows(5000, 400))
            part.values.insert(part.values.end(), data.matrix().row<float>(row),
                               data.matrix().row<float>(row + 1));
        const Run result = run(data, {.k = 8, .sample = 400});
        QVERIFY(result.last.centroids == referenceRun(part.matrix(), {.k = 8}).last.centroids);
        QCOMPARE(wrongLabel(data.matrix(), result.last), QString());
        QCOMPARE(describeEnd(result), "converged on 400 sampled rows");
        QCOMPARE(versusReference(data, {.k = 8, .sample = 5000}), QString());
        QVERIFY_THROWS_EXCEPTION(Error, run(data, {.k = 8, .sample = 7}));
    }

    void aSweepHasTheScoresOfTheReferenceAndTheInertiaOfItsRuns() {
        const Sample data = blobRows(600, 18, 5, 0.2F, 6);
        Monitor monitor;
        const std::vector ks = parseKs("7,2:6");
        const Sweep found = sweep(data.matrix(), ks, {.engine = kind()}, monitor);
        const Sweep expected = sweep(data.matrix(), ks, {.engine = EngineKind::Reference}, monitor);
        QCOMPARE(found.suggestedK(), std::optional(5));
        for (std::size_t index = 0; index < ks.size(); ++index) {
            const SweepPoint& point = found.points[index];
            QVERIFY(point.silhouette == expected.points[index].silhouette &&
                    point.calinskiHarabasz == expected.points[index].calinskiHarabasz);
            QVERIFY(point.inertia == run(data, {.k = point.k}).inertia());
        }
    }
};

class CpuSearchTest : public SearchTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cpu; }
};

class CudaSearchTest : public SearchTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cuda; }
};

LLOYDSCOPE_SUITE(CpuSearchTest)
LLOYDSCOPE_SUITE(CudaSearchTest)
#include "SearchTest.moc"
