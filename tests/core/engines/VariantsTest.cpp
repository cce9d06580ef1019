#include "core/base/Error.h"
#include "tests/core/engines/EngineSuite.h"
#include "tests/support/Messages.h"

#include <algorithm>
#include <cmath>

using namespace lloydscope;
using namespace lloydscope::test;

/// Spherical, weighted and balanced k-means.
class VariantsTest : public EngineSuite {
    Q_OBJECT

    static double varianceOfSizes(const Snapshot& snapshot) {
        const double mean = double(snapshot.labels.size()) / snapshot.k();
        double sum = 0;
        for (const std::int64_t count : snapshot.counts)
            sum += std::pow(double(count) - mean, 2);
        return sum / snapshot.k();
    }

private slots:
    void aSphericalCentroidIsItsRowsSumAtLengthOne() {
        const Sample data{{1, 0, 0.6F, 0.8F, -1, 0, -0.6F, -0.8F}, 2};
        const Run result = run(data, {.k = 2, .spherical = true}, std::vector<float>{5, 0, -3, 0});
        QCOMPARE(result.last.labels, (std::vector{0, 0, 1, 1}));
        const std::array expected{2, 1, -2, -1};
        for (std::size_t index = 0; index < expected.size(); ++index)
            QCOMPARE_LT(
                std::abs(asFloats(result.last.centroids)[index] - expected[index] / std::sqrt(5)),
                1e-7);
    }

    void rowsThatCancelOutLeaveTheirCentroidOnTheSphere() {
        const Sample data{{0, 1, 0, -1}, 2};
        const Options options{.k = 1, .spherical = true};
        QCOMPARE(asFloats(run(data, options, std::vector<float>{0, -2}).last.centroids),
                 (std::vector<float>{0, -1}));
        QCOMPARE(asFloats(run(data, options, std::vector<float>{0, 0}).last.centroids),
                 (std::vector<float>{1, 0}));
    }

    void everySphericalStepIsExactAndOnTheSphere() {
        for (const int columns : {2, 13, 70}) {
            const Sample data = onSphere(blobRows(1500, columns, 9, 0.5F, columns));
            for (Options options :
                 {Options{.k = 12},
                  Options{.k = 6, .maxIterations = 8, .refine = true, .restarts = 2},
                  Options{.k = 12, .balanced = true},
                  Options{.k = 12, .init = Init::KMeansPlusPlus, .balanced = true}}) {
                options.spherical = true;
                const Run result = run(data, options);
                QCOMPARE(difference(result, referenceRun(data.matrix(), options)), QString());
                Snapshot snapshot;
                for (int iteration = 1; iteration <= result.iterations(); ++iteration) {
                    seek(snapshot, result.history, iteration);
                    QCOMPARE(wrongLabel(data.matrix(), snapshot), QString());
                    QCOMPARE_LT(farthestFromSphere(snapshot.centroids), 2e-7);
                }
            }
        }
    }

    void lightRowsTakeNoCentroid() {
        const Sample data{{2, 2, 6, 6, 90, 90}, 1, {1e6F, 1e6F, 1e6F, 1e6F, 1e-6F, 1e-6F}};
        for (std::uint64_t seed = 0; seed < 10; ++seed) {
            for (const Init init : {Init::Auto, Init::KMeansPlusPlus, Init::AfkMc2, Init::Random}) {
                std::vector<float> found =
                    asFloats(run(data, {.k = 2, .seed = seed, .init = init}).last.centroids);
                std::ranges::sort(found);
                QCOMPARE(found, (std::vector<float>{2, 6}));
            }
        }
    }

    void rowsOfWeightZeroGetLabelsAndMoveNothing() {
        const Sample data{{1000, -500, 0, 1, 10, 11, 3e30F}, 1, {0, 0, 1, 1, 1, 1, 0}};
        for (const Init init :
             {Init::Auto, Init::KMeansPlusPlus, Init::AfkMc2, Init::Random, Init::First}) {
            const Run result = run(data, {.k = 2, .init = init});
            QCOMPARE(wrongLabel(data.matrix(), result.last), QString());
            QCOMPARE(std::ranges::min(asFloats(result.last.centroids)), 0.5F);
            QCOMPARE(std::ranges::max(asFloats(result.last.centroids)), 10.5F);
            QCOMPARE(result.inertia(), 1.0);
        }
        // The third centroid draws only a row without weight, and so is empty.
        QCOMPARE(run(data, {.k = 3}, std::vector<float>{0, 10, 1000}).inertia(), 0.5);
        VERIFY_REFUSES(run(data, {.k = 5}), "more than the 4 rows with a weight above 0");
    }

    void aSampleHasOnlyRowsWithWeight() {
        Sample data = normalRows(5000, 3, 1);
        data.weights.resize(5000);
        for (int row = 7; row < 5000; row += 500)
            data.weights[row] = 1;
        const Run result = run(data, {.k = 10, .history = false, .sample = 100});
        QVERIFY(result.inertia() == 0);
        QVERIFY(!result.history.canStep());
    }

    void aWholeWeightCountsAsSoManyRows() {
        Sample weighted = blobRows(900, 20, 6, 1, 5);
        Sample repeated{{}, weighted.columns};
        for (int row = 0; row < weighted.rows(); ++row) {
            weighted.weights.push_back(float(row % 4));
            for (int copy = 0; copy < row % 4; ++copy) {
                const float* values = weighted.matrix().row<float>(row);
                repeated.values.insert(repeated.values.end(), values, values + weighted.columns);
            }
        }
        const std::span seeds = std::span(repeated.values).last(21L * weighted.columns);
        const std::vector<float> distinct =
            asFloats(Matrix{seeds.data(), 21, weighted.columns}.copyRows(
                std::vector<std::int64_t>{0, 4, 8, 12, 20}));
        const Options options{.k = 5, .tolerance = -1, .maxIterations = 10};
        const Run one = run(weighted, options, distinct);
        const Run other = run(repeated, options, distinct);
        QVERIFY(one.last.centroids == other.last.centroids);
        QCOMPARE(one.inertia(), other.inertia());
    }

    void weightedSearchesEqualTheReference() {
        Sample data = onSphere(blobRows(1200, 18, 7, 0.5F, 6));
        data.weights = uniformRows(1200, 1, 7)
                           .map([](float value) { return std::max(0.0, value - 0.2); })
                           .values;
        for (const Options& options :
             {Options{.k = 7, .refine = true, .restarts = 2}, Options{.k = 9, .balanced = true},
              Options{.k = 9, .init = Init::KMeansPlusPlus, .balanced = true},
              Options{.k = 9, .spherical = true}})
            QCOMPARE(versusReference(data, options), QString());
    }

    void balancedRunsEqualTheReferenceOnHardProblems() {
        int compared = 0;
        for (std::uint64_t seed = 0; compared < 30; ++seed) {
            const Problem problem = randomProblem(seed);
            if (std::ssize(problem.data.values) * problem.k > 2'000'000)
                continue;
            const Options options{.k = problem.k,
                                  .seed = seed,
                                  .init = seed % 2 == 0 ? Init::KMeansPlusPlus : Init::Auto,
                                  .maxIterations = 1 + int(seed % 9),
                                  .balanced = true};
            QVERIFY2(versusReference(problem.data, options, problem.seeds).isEmpty(),
                     problem.description.c_str());
            ++compared;
        }
    }

    void balancedRunsOfALargeKEqualTheReference() {
        const Options options{.k = 1100, .balanced = true};
        for (const int columns : {2, 20})
            QCOMPARE(versusReference(blobRows(2500, columns, 5, 0.3F, 1), options), QString());
        const Sample fewDistinct =
            uniformRows(1100, 1, 2).map([](float value) { return std::floor(2 * value); });
        QCOMPARE(versusReference(fewDistinct, options), QString());
        QVERIFY(run(fewDistinct, options).inertia() == 0);
    }

    void balancingEvensOutTheSizesAtLittleCost() {
        for (const int k : {200, 1500}) {
            const Sample data = blobRows(40L * k, 24, k / 4, 0.5F, 3);
            const Run plain = run(data, {.k = k, .init = Init::First, .maxIterations = 20});
            for (const Init init : {Init::Auto, Init::Random}) {
                const Run balanced = run(data, {.k = k, .init = init, .balanced = true});
                QCOMPARE(wrongLabel(data.matrix(), balanced.last, 1 + k / 100), QString());
                QCOMPARE_LT(varianceOfSizes(balanced.last), 0.5 * varianceOfSizes(plain.last));
                QCOMPARE_LT(balanced.inertia(), 1.05 * plain.inertia());
                QCOMPARE(describeEnd(balanced), init == Init::Auto ? "balanced and assigned once"
                                                                   : "balanced in 20 iterations");
            }
        }
    }

    void aSearchForLessInertiaCannotBeBalanced() {
        const Sample data = uniformRows(10, 2, 4);
        QVERIFY_THROWS_EXCEPTION(Error, run(data, {.k = 2, .refine = true, .balanced = true}));
        QVERIFY_THROWS_EXCEPTION(Error, run(data, {.k = 2, .restarts = 2, .balanced = true}));
    }
};

class CpuVariantsTest : public VariantsTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cpu; }
};

class CudaVariantsTest : public VariantsTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cuda; }
};

LLOYDSCOPE_SUITE(CpuVariantsTest)
LLOYDSCOPE_SUITE(CudaVariantsTest)
#include "VariantsTest.moc"
