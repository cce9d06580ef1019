#include "core/base/Error.h"
#include "core/kmeans/Distance.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Samples.h"
#include "tests/support/Suites.h"

#include <QTest>

#include <set>

using namespace lloydscope;
using namespace lloydscope::test;

/// The decisions above the engines, checked on the reference engine against values found otherwise.
class LloydTest : public QObject {
    Q_OBJECT
private slots:
    void followsAWorkedExample() {
        const Sample data{{0, 1, 2, 10, 11}};
        const Run run = referenceRun(data.matrix(), {.k = 2, .init = Init::First});
        QCOMPARE(run.iterations(), 3);
        QVERIFY(std::ranges::equal(run.history.step(1).labels, std::vector{0, 1, 1, 1, 1}));
        QCOMPARE(run.history.step(1).inertia, 182.0);
        // The second centroid goes to 6, so 1 and 2 leave it. The first stays at 0.
        QVERIFY(std::ranges::equal(run.history.step(2).changedClusters, std::vector{1}));
        QVERIFY(
            std::ranges::equal(run.history.step(2).moves, std::vector<Move>{{1, 1, 0}, {2, 1, 0}}));
        QCOMPARE(run.history.step(2).inertia, 46.0);
        QCOMPARE(asFloats(run.last.centroids), (std::vector{1.0F, 10.5F}));
        QCOMPARE(run.last.counts, (std::vector<std::int64_t>{3, 2}));
        QCOMPARE(run.inertia(), 2.5);
        QCOMPARE(run.stopReason, StopReason::Converged);
    }

    void stopsAtTheToleranceOrTheLimit() {
        const Sample data = uniformRows(2000, 2, 1);
        const Run loose =
            referenceRun(data.matrix(), {.k = 20, .init = Init::KMeansPlusPlus, .tolerance = 0.01});
        QCOMPARE(loose.stopReason, StopReason::Converged);
        for (int iteration = 1; iteration <= loose.iterations(); ++iteration)
            QCOMPARE(loose.history.step(iteration).reassignments <= 20,
                     iteration == loose.iterations());

        const Run endless =
            referenceRun(data.matrix(), {.k = 2, .tolerance = -1, .maxIterations = 90});
        QCOMPARE(endless.stopReason, StopReason::Limit);
        QCOMPARE(endless.iterations(), 90);
        QCOMPARE(endless.history.step(89).reassignments, 0);
    }

    void emptyClustersTakeTheFarthestRowsInOrder() {
        const Sample data{{-9, -1, 0, 1, 4, -4, 9}};
        const std::vector<float> seeds{100, 0, 200, 300};
        const Run run = referenceRun(data.matrix(), {.k = 4, .maxIterations = 2}, seeds);
        QCOMPARE(asFloats(run.last.centroids), (std::vector<float>{-9, 0, 9, 4}));
        QCOMPARE(run.options.init, Init::Given);
    }

    void seekReachesEveryIterationFromEveryOther() {
        const Sample data = blobRows(600, 3, 5, 0.6F, 2);
        const Run run = referenceRun(data.matrix(), {.k = 12, .init = Init::First});
        QVERIFY(run.iterations() > 5);
        std::vector<Snapshot> expected;
        for (int limit = 1; limit <= run.iterations(); ++limit) {
            const Options options{.k = 12, .init = Init::First, .maxIterations = limit};
            expected.push_back(referenceRun(data.matrix(), options).last);
        }
        Snapshot snapshot;
        for (const Snapshot& from : expected) {
            for (const Snapshot& to : expected) {
                seek(snapshot, run.history, from.iteration);
                seek(snapshot, run.history, to.iteration);
                QVERIFY(snapshot == to);
            }
        }
    }

    void everyInertiaIsTheSumOfTheDistances() {
        Sample data = blobRows(500, 4, 5, 0.01F, 3).map([](float value) { return value + 5000; });
        data.values[77] = 1e30F;
        const Run run = referenceRun(data.matrix(), {.k = 9});
        Snapshot snapshot;
        for (int iteration = 1; iteration <= run.iterations(); ++iteration) {
            seek(snapshot, run.history, iteration);
            const Matrix centroids = snapshot.centroids;
            double sum = 0;
            for (int row = 0; row < 500; ++row)
                sum += exactDistance(data.matrix().row<float>(row),
                                     centroids.row<float>(snapshot.labels[row]), 4);
            QVERIFY(sum < 1e4);
            QCOMPARE(run.history.step(iteration).inertia, sum);
        }
    }

    void withoutHistoryTheCurvesRemain() {
        const Sample data = uniformRows(300, 2, 4);
        const Run full = referenceRun(data.matrix(), {.k = 5});
        const Run bare = referenceRun(data.matrix(), {.k = 5, .history = false});
        QVERIFY(full.history.canStep() && !bare.history.canStep());
        QVERIFY(bare.last == full.last);
        QCOMPARE(bare.history.step(2).reassignments, full.history.step(2).reassignments);
        QVERIFY(bare.history.step(2).moves.empty());
    }

    void aHistoryBeyondItsBudgetSpillsAndStaysTheSame() {
        const Sample data = uniformRows(60'000, 2, 4);
        Options options{.k = 20, .init = Init::First, .maxIterations = 6};
        const Run whole = referenceRun(data.matrix(), options);
        options.historyMemory = 0;
        const Run spilled = referenceRun(data.matrix(), options);
        QCOMPARE(difference(spilled, whole), "");
        QVERIFY(spilled.history.bytesInMemory() < whole.history.bytesInMemory() / 2);
        Snapshot snapshot;
        seek(snapshot, spilled.history, 6);
        QVERIFY(snapshot == whole.last && spilled.warnings == whole.warnings);

        const QByteArray folder = qgetenv("TMPDIR");
        qputenv("TMPDIR", "/no/such/folder");
        const Run kept = referenceRun(data.matrix(), options);
        qputenv("TMPDIR", folder);
        QCOMPARE(difference(kept, whole), "");
        QVERIFY(kept.warnings.back().find("TMPDIR") != std::string::npos);
    }

    void seekingInSlicesPassesThroughWholeIterations() {
        const Sample data = uniformRows(3000, 2, 4);
        const Run run = referenceRun(data.matrix(), {.k = 12, .init = Init::First});
        Snapshot snapshot;
        int slices = 0;
        for (; snapshot.iteration != run.iterations(); ++slices) {
            seekToward(snapshot, run.history, run.iterations(), 100);
            QCOMPARE(wrongLabel(data.matrix(), snapshot), "");
        }
        QVERIFY(slices > 3 && snapshot == run.last);
    }

    void seedsAreDistinctRows() {
        const Sample data = uniformRows(40, 1, 5);
        for (const Init init : {Init::KMeansPlusPlus, Init::Random, Init::First}) {
            const auto seeds =
                asFloats(referenceRun(data.matrix(), {.k = 40, .init = init, .maxIterations = 1})
                             .last.centroids);
            QCOMPARE(std::set(seeds.begin(), seeds.end()),
                     std::set(data.values.begin(), data.values.end()));
        }
    }

    // From the seed 0, the rows 1 and 3 weigh 1 and 9. Row 3 is the better one, so row 1 is kept
    // only when both draws are row 1: one time in a hundred.
    void kMeansPlusPlusDrawsBySquaredDistanceAndKeepsTheBest() {
        const Sample data{{0, 1, 3}};
        int fromZero = 0;
        int tookOne = 0;
        for (std::uint64_t seed = 0; seed < 30000; ++seed) {
            const auto seeds = asFloats(
                referenceRun(
                    data.matrix(),
                    {.k = 2, .seed = seed, .init = Init::KMeansPlusPlus, .maxIterations = 1})
                    .last.centroids);
            fromZero += seeds[0] == 0 ? 1 : 0;
            tookOne += seeds[0] == 0 && seeds[1] == 1 ? 1 : 0;
        }
        QVERIFY(std::abs(fromZero - 10000) < 300);
        QVERIFY(std::abs(tookOne - 100) < 35);
    }

    // From the seed 0, the rows 1 and 3 weigh 1 and 9.
    void afkMc2DrawsBySquaredDistance() {
        const Sample data{{0, 1, 3}};
        int fromZero = 0;
        int tookOne = 0;
        for (std::uint64_t seed = 0; seed < 6000; ++seed) {
            const Options options{.k = 2, .seed = seed, .init = Init::AfkMc2, .maxIterations = 1};
            const auto seeds = asFloats(referenceRun(data.matrix(), options).last.centroids);
            QVERIFY(seeds[0] != seeds[1]);
            fromZero += seeds[0] == 0 ? 1 : 0;
            tookOne += seeds[0] == 0 && seeds[1] == 1 ? 1 : 0;
        }
        QVERIFY(std::abs(fromZero - 2000) < 150);
        QVERIFY(std::abs(tookOne - 200) < 55);
    }

    // Chains of one round often end in the same group, and only one of them may join.
    void afkMc2FindsEveryTightGroup() {
        const Sample data = blobRows(1200, 8, 24, 1e-5F, 7);
        const Run run =
            referenceRun(data.matrix(), {.k = 24, .init = Init::AfkMc2, .maxIterations = 1});
        QVERIFY(run.inertia() < 1e-4);
    }

    void autoOfFormat1IsKMeansPlusPlusOrForLargeKAfkMc2() {
        QCOMPARE(asInFormat1({.k = 1024}).init, Init::KMeansPlusPlus);
        QCOMPARE(asInFormat1({.k = 1025}).init, Init::AfkMc2);
        QCOMPARE(asInFormat1({.k = 1025, .init = Init::Random}).init, Init::Random);
    }

    void anOutlierDoesNotBlindKMeansPlusPlus() {
        Sample data = blobRows(400, 3, 6, 1e-3F, 6);
        data.values[0] = 1e30F;
        const Run run =
            referenceRun(data.matrix(), {.k = 7, .init = Init::KMeansPlusPlus, .maxIterations = 1});
        QVERIFY(run.inertia() < 0.01);
    }

    void badSeedsAreRefused() {
        const Sample data{{0, 1, 2}};
        for (const auto& seeds : {std::vector<float>{0}, std::vector<float>{0, NAN}})
            QVERIFY_THROWS_EXCEPTION(Error, referenceRun(data.matrix(), {.k = 2}, seeds));
        QVERIFY_THROWS_EXCEPTION(Error, referenceRun(data.matrix(), {.k = 2, .init = Init::Given}));
    }
};

LLOYDSCOPE_SUITE(LloydTest)
#include "LloydTest.moc"
