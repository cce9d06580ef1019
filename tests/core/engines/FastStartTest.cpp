#include "core/cpu/CpuEngine.h"
#include "core/cuda/CudaEngine.h"
#include "core/kmeans/Engines.h"
#include "core/kmeans/Lloyd.h"
#include "core/kmeans/Random.h"
#include "tests/core/engines/EngineSuite.h"
#include "tests/support/EveryCheckpoint.h"
#include "tests/support/MatrixFeed.h"
#include "tests/support/Messages.h"

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace lloydscope;
using namespace lloydscope::test;

/// The default, quick and balanced runs. Nothing here rests on how many passes or repairs they
/// make.
class FastStartTest : public EngineSuite {
    Q_OBJECT
protected:
    struct Variant {
        QString name;
        EngineMaker make;
    };

    /// The first two hold their rows.
    virtual std::vector<Variant> variants() const = 0;

    /// A short default run, a quick one and a balanced one.
    static std::vector<Options> threeWays(Options options) {
        options.maxIterations = 3;
        std::vector<Options> ways(3, options);
        ways[1].quick = true;
        ways[2].balanced = true;
        return ways;
    }

    static Run runOn(Engine& engine, const Options& options) {
        Monitor monitor;
        return runLloyd(engine, options, monitor);
    }

    /// Holds each variant against the reference in threeWays(), and says where the first differs.
    static QString disagreement(const Matrix& rows, const Options& base,
                                const std::vector<Variant>& all, bool needsPasses = true) {
        for (const Options& options : threeWays(base)) {
            const QString way = options.quick ? "quick" : options.balanced ? "balanced" : "default";
            const Run expected = referenceRun(rows, options);
            if (needsPasses && expected.history.passes() == 0)
                return way + ": no pass was made";
            for (const Variant& variant : all) {
                const QString wrong = difference(runOn(*variant.make(rows), options), expected);
                if (!wrong.isEmpty())
                    return way + ", " + variant.name + ": " + wrong;
            }
        }
        return {};
    }

    /// A quarter of the weights are 0.
    static Sample withWeights(Sample data) {
        data.weights = uniformRows(data.rows(), 1, 77)
                           .map([](float value) { return std::max(0.0, value - 0.25); })
                           .values;
        return data;
    }

private:
    /// Normal noise around points in the plane. Rows with the same `group` must share a cluster.
    struct Groups {
        Sample data{{}, 2};
        std::vector<int> group;
        int count = 0;

        void add(float x, float y, int rows) {
            const Sample noise = normalRows(rows, 2, count);
            for (std::size_t place = 0; place < noise.values.size(); ++place)
                data.values.push_back(noise.values[place] + (place % 2 == 0 ? x : y));
            group.insert(group.end(), rows, count++);
        }

        bool areFoundBy(const Run& run) const {
            const std::vector<std::int32_t>& labels = run.last.labels;
            for (std::size_t row = 1; row < group.size(); ++row) {
                if ((group[row] == group[row - 1]) != (labels[row] == labels[row - 1]))
                    return false;
            }
            return std::ranges::count(run.last.counts, 0) == 0;
        }
    };

    /// Calls `stop` once the start has come further than `fraction`.
    static Monitor::Listener past(double fraction, std::function<void()> stop) {
        return [fraction, stop = std::move(stop)](Phase phase, double done) {
            if (phase == Phase::Seeding && done > fraction)
                stop();
        };
    }

private slots:
    void oddShapesEqualTheReference_data() {
        QTest::addColumn<int>("rows");
        QTest::addColumn<int>("columns");
        QTest::addColumn<int>("k");
        const auto add = [](int rows, int columns, int k) {
            QTest::addRow("%d x %d, K = %d", rows, columns, k) << rows << columns << k;
        };
        add(31, 5, 3);
        add(1001, 1, 2);
        add(3001, 2, 300);
        add(2500, 3, 7);
        add(1500, 9, 65);
        add(2000, 17, 129);
        add(2100, 24, 600);
        add(1300, 33, 257);
        add(1100, 65, 33);
        add(900, 129, 20);
        add(700, 400, 130);
        add(300, 4099, 3);
    }

    void oddShapesEqualTheReference() {
        QFETCH(int, rows);
        QFETCH(int, columns);
        QFETCH(int, k);
        const Sample data = blobRows(rows, columns, 1 + k / 3, 0.7F, k);
        QCOMPARE(disagreement(data.matrix(), {.k = k, .seed = std::uint64_t(rows)}, variants()),
                 QString());
    }

    void balancingKeepsGroupsThatAreEvenAlready() {
        Groups grid;
        for (int place = 0; place < 64; ++place)
            grid.add(float(place % 8 * 12), float(place - place % 8) * 1.5F, 100);
        for (std::uint64_t seed = 0; seed < 5; ++seed)
            QVERIFY(grid.areFoundBy(run(grid.data, {.k = 64, .seed = seed, .balanced = true})));
    }

    void narrowRowsEqualAFloat32Copy() {
        using enum ElementType;
        const Sample data = blobRows(1500, 21, 6, 0.7F, 1).map([](float value) {
            return std::clamp(int(64 + 15 * value), 0, 127);
        });
        const Options options{.k = 11, .quick = true};
        for (const ElementType type : {UInt8, Int8, Float16, BFloat16}) {
            const HostMatrix rows(data.matrix(), type);
            QCOMPARE(disagreement(rows, {.k = 11}, variants()), QString());
            QCOMPARE(difference(referenceRun(rows, options), referenceRun(data.matrix(), options)),
                     QString());
        }
    }

    void weightedRowsEqualTheReference() {
        for (const int columns : {3, 40}) {
            const Sample data = withWeights(blobRows(1500, columns, 8, 0.7F, 2));
            QCOMPARE(disagreement(data.matrix(), {.k = 19}, variants()), QString());
        }
    }

    void sphericalRunsEqualTheReference() {
        for (const int columns : {3, 150}) {
            const Sample data = onSphere(blobRows(1500, columns, 8, 0.7F, 3));
            const Options options{.k = 19, .spherical = true};
            QCOMPARE(disagreement(data.matrix(), options, variants()), QString());
            const Run result = run(withWeights(data), threeWays(options)[1]);
            QCOMPARE_GT(result.history.passes(), 0);
            for (int pass = 1; pass <= result.history.passes(); ++pass)
                QCOMPARE_LT(farthestFromSphere(result.history.passCentroids(pass)), 2e-7);
            QCOMPARE_LT(farthestFromSphere(result.last.centroids), 2e-7);
        }
    }

    // Equal seeds and rows of few values make many scores tie.
    void heavyDuplicatesEqualTheReferenceAndFillEveryCluster() {
        Sample data = normalRows(4000, 12, 4).map([](float value) { return std::round(value); });
        std::fill_n(data.values.begin(), 12 * 2400, 1);
        QCOMPARE(disagreement(data.matrix(), {.k = 40}, variants()), QString());
        QCOMPARE(std::ranges::count(run(data, {.k = 40}).last.counts, 0), 0);
    }

    void aSampleOfTheRowsEqualsTheReference() {
        const Sample data = blobRows(150'001, 3, 4, 0.7F, 5);
        for (const Sample& rows : {data, withWeights(data)})
            QCOMPARE(disagreement(rows.matrix(), {.k = 5}, variants()), QString());
    }

    void hardProblemsEqualTheReference() {
        for (std::uint64_t seed = 0, compared = 0; compared < 21; ++seed) {
            const Problem problem = (seed % 3 == 2 ? randomWeightedProblem : randomProblem)(seed);
            if (std::ssize(problem.data.values) * problem.k > 400'000)
                continue;
            const QString wrong = disagreement(problem.data.matrix(),
                                               {.k = problem.k, .seed = seed}, variants(), false);
            QVERIFY2(wrong.isEmpty(), qPrintable(problem.description.c_str() + (": " + wrong)));
            ++compared;
        }
    }

    void tinyAndEqualRowsEqualTheReference() {
        const std::pair<Sample, int> cases[] = {{normalRows(1, 3, 1), 1},
                                                {normalRows(2, 3, 2), 2},
                                                {normalRows(3, 1, 3), 2},
                                                {normalRows(40, 3, 4), 1},
                                                {normalRows(40, 3, 5), 39},
                                                {normalRows(40, 3, 6), 40},
                                                {{std::vector<float>(90, 0.1F), 3}, 4}};
        for (const auto& [data, k] : cases) {
            QCOMPARE(disagreement(data.matrix(), {.k = k}, variants(), false), QString());
            QCOMPARE(versusReference(data, {.k = k}), QString());
        }
        const Run mean = run({{1, 2, 6}}, {.k = 1, .quick = true});
        QCOMPARE(asFloats(mean.last.centroids), std::vector{3.0F});
    }

    // The sketch of the larger rows goes to a temporary file when they are fed.
    void shardsAndFeedsEqualTheReference() {
        for (const Sample& data :
             {withWeights(blobRows(1500, 7, 5, 0.7F, 6)), blobRows(23'000, 99, 5, 0.7F, 7)}) {
            const Matrix whole = data.matrix();
            const std::int64_t cut = whole.rows / 3;
            MatrixFeed feed(whole, whole.rows / 4 + 1);
            const Monitor monitor;
            const EngineMaker make = variants()[data.weights.empty() ? 0 : 1].make;
            const auto join = [](std::unique_ptr<Engine> one, std::unique_ptr<Engine> other) {
                std::vector<std::unique_ptr<Engine>> shards;
                shards.push_back(std::move(one));
                shards.push_back(std::move(other));
                return makeShardedEngine(std::move(shards));
            };
            const auto fed = [&](std::int64_t end) {
                return makeFedEngine(feed, {0, end}, make, monitor);
            };
            const Matrix rest = whole.slice(cut, whole.rows - cut);
            const std::vector<Variant> all{
                {"feed", [&](const Matrix&) { return fed(whole.rows); }},
                {"shards",
                 [&](const Matrix&) { return join(make(whole.slice(0, cut)), make(rest)); }},
                {"a fed shard", [&](const Matrix&) { return join(fed(cut), make(rest)); }}};
            QCOMPARE(disagreement(whole, {.k = 6}, all), QString());
        }
    }

    void wholeRunsWithRepairsAndRestartsEqualTheReference() {
        const Sample data = blobRows(1200, 2, 40, 0.03F, 8);
        int repairs = 0;
        for (std::uint64_t seed = 0; seed < 4; ++seed) {
            const Options options{.k = 30, .seed = seed, .restarts = seed == 0 ? 3 : 1};
            const Run result = runOn(*variants()[1].make(data.matrix()), options);
            QCOMPARE(difference(result, referenceRun(data.matrix(), options)), QString());
            Snapshot snapshot;
            for (int iteration = 2; iteration <= result.iterations(); ++iteration) {
                const RecordedIteration& step = result.history.step(iteration);
                QCOMPARE_LE(step.inertia, result.history.step(iteration - 1).inertia);
                repairs += int(seed > 0 && step.kind == IterationKind::Improve);
                seek(snapshot, result.history, iteration);
                QCOMPARE(wrongLabel(data.matrix(), snapshot), QString());
            }
        }
        QCOMPARE_GT(repairs, 0);
    }

    void theHistoryChangesNoResult() {
        const Sample data = blobRows(2000, 20, 8, 0.7F, 9);
        for (Options options : threeWays({.k = 12})) {
            const Run recorded = run(data, options);
            options.historyMemory = 0;
            QCOMPARE(difference(run(data, options), recorded), QString());
            options.history = false;
            const Run bare = run(data, options);
            QVERIFY(bare.last == recorded.last);
            QCOMPARE(bare.history.passes(), 0);
        }
    }

    void aNamedStartMakesNoPassAndNoRepair() {
        const Sample data = blobRows(1200, 2, 40, 0.03F, 8);
        const std::span seeds = std::span(data.values).first(60);
        for (const Run& result :
             {run(data, {.k = 30, .init = Init::KMeansPlusPlus}),
              run(data, {.k = 30, .init = Init::Random}), run(data, {.k = 30}, seeds)}) {
            QCOMPARE(result.history.passes(), 0);
            for (int iteration = 2; iteration <= result.iterations(); ++iteration)
                QCOMPARE(result.history.step(iteration).kind, IterationKind::Lloyd);
        }
    }

    void rowsThatASketchCannotResolveGetAnExactStart() {
        const Sample data = blobRows(3000, 8, 10, 1e-5F, 11);
        QCOMPARE(disagreement(data.matrix(), {.k = 10}, variants(), false), QString());
        for (const bool quick : {false, true}) {
            const Run result = run(data, {.k = 10, .quick = quick});
            QCOMPARE(result.history.passes(), 0);
            QCOMPARE_LT(result.inertia(), 1.1e-10 * 3000 * 8);
        }
    }

    void farRowsGetCentroidsAndTheOthersAFastStart() {
        Sample data = blobRows(3000, 8, 10, 0.01F, 10);
        data.values[5] = 1e30F;
        // Thirty rows hold a number that stands for a missing one.
        for (std::int64_t row = 50; row < data.rows(); row += 100)
            std::fill_n(&data.values[8 * row], 8, -9999.0F);
        for (const Sample& rows : {data, withWeights(data)})
            QCOMPARE(disagreement(rows.matrix(), {.k = 12}, variants()), QString());
        for (const bool quick : {false, true}) {
            const Run result = run(data, {.k = 12, .quick = quick});
            QCOMPARE(result.last.counts[result.last.labels[0]], 1);
            QCOMPARE(result.last.counts[result.last.labels[50]], 30);
            QCOMPARE(result.history.passCentroids(1).rows, 12);
            QCOMPARE_LT(result.inertia(), 1.1e-4 * 3000 * 8);
        }
    }

    void farRowsThatSpreadGetAsManyCentroidsAsTheyDeserve() {
        Sample data = uniformRows(20'000, 2, 10);
        for (std::int64_t row = 0; row < data.rows(); row += 100)
            data.values[2 * row] = -9999;
        const double textbook = run(data, {.k = 100, .init = Init::KMeansPlusPlus}).inertia();
        QCOMPARE_LT(run(data, {.k = 100, .quick = true}).inertia(), 1.05 * textbook);
    }

    void theDefaultFindsEveryGroupOfAGrid() {
        Groups grid;
        for (int line = 0; line < 8; ++line) {
            for (int place = 0; place < 8; ++place)
                grid.add(float(15 * place), float(15 * line), 25);
        }
        for (std::uint64_t seed = 0; seed < 6; ++seed)
            QVERIFY2(grid.areFoundBy(run(grid.data, {.k = grid.count, .seed = seed})),
                     qPrintable(QString("seed %1").arg(seed)));
    }

    void theDefaultFindsARareFarGroup() {
        Groups groups;
        for (int place = 0; place < 4; ++place)
            groups.add(float(15 * place), 0, 1500);
        groups.add(20, 60, 6);
        for (std::uint64_t seed = 0; seed < 6; ++seed)
            QVERIFY2(groups.areFoundBy(run(groups.data, {.k = groups.count, .seed = seed})),
                     qPrintable(QString("seed %1").arg(seed)));
    }

    void aQuickRunIsOneExactIterationAndNearlyAsGoodAsLloyd() {
        const Sample data = blobRows(8000, 16, 30, 1, 12);
        const Run quick = run(data, {.k = 50, .quick = true});
        QCOMPARE(quick.iterations(), 1);
        QCOMPARE_GT(quick.history.passes(), 0);
        QCOMPARE(wrongLabel(data.matrix(), quick.last), QString());
        QVERIFY(quick.warnings.empty() && !isCutOff(quick));
        QCOMPARE(describeEnd(quick), "started quickly and assigned once");
        QCOMPARE_LT(quick.inertia(), 1.03 * run(data, {.k = 50, .init = Init::Random}).inertia());
    }

    void theValuesOfRowsWithoutWeightChangeNothing() {
        const Sample data = withWeights(blobRows(2000, 5, 8, 0.7F, 13));
        Sample changed = data;
        for (std::int64_t row = 0; row < data.rows(); ++row) {
            if (data.weights[row] == 0)
                changed.values[row * data.columns + row % data.columns] = 1e30F;
        }
        for (const Options& options : threeWays({.k = 12})) {
            const Run expected = run(data, options);
            const Run result = runOn(*variants()[1].make(changed.matrix()), options);
            QCOMPARE_GT(result.history.passes(), 0);
            QVERIFY(result.last.centroids == expected.last.centroids);
            QVERIFY(result.inertia() == expected.inertia());
        }
    }

    void heavyRowsDrawMoreCentroids() {
        Sample data = uniformRows(4000, 2, 14);
        for (std::int64_t row = 0; row < data.rows(); ++row)
            data.weights.push_back(data.values[2 * row] < 0.5 ? 100 : 1);
        const Run result = run(data, {.k = 40, .quick = true});
        int onTheLeft = 0;
        for (int cluster = 0; cluster < 40; ++cluster)
            onTheLeft += int(result.last.centroids.at(cluster, 0) < 0.5);
        QCOMPARE_GE(onTheLeft, 30);
    }

    void aPowerOfTwoOnlyScalesTheCentroids() {
        const Sample data = blobRows(1500, 9, 8, 0.7F, 15);
        for (const Options& options : threeWays({.k = 12})) {
            const Run original = run(data, options);
            for (const int exponent : {-70, 3, 70}) {
                const auto scale = [&](float value) { return std::ldexp(value, exponent); };
                const Sample scaled = data.map(scale);
                const Run result = runOn(*variants()[1].make(scaled.matrix()), options);
                QCOMPARE_GT(result.history.passes(), 0);
                QVERIFY(result.last.labels == original.last.labels);
                QVERIFY(asFloats(result.last.centroids) ==
                        Sample{asFloats(original.last.centroids)}.map(scale).values);
            }
        }
    }

    void aCancelInTheFirstPassLeavesNothing() {
        const Sample data = blobRows(6000, 20, 8, 0.7F, 16);
        for (const Options& options : threeWays({.k = 30})) {
            Monitor monitor(past(0, [&] { monitor.cancel(); }));
            QVERIFY_THROWS_EXCEPTION(Cancelled, run(data, options, monitor));
        }
    }

    void aLaterCancelGivesOneExactIterationAndNoCheckpoint() {
        const Sample data = blobRows(6000, 20, 8, 0.7F, 16);
        MatrixFeed feed(data.matrix(), 2500);
        Communicator alone;
        for (const Workload& rows : {Workload(data.matrix()), Workload(feed, alone, {})}) {
            for (const Options& options : threeWays({.k = 30, .engine = kind()})) {
                Monitor monitor(past(0.7, [&] { monitor.cancel(); }));
                EveryCheckpoint checkpoints;
                const Run result = cluster(rows, options, monitor, {}, {}, &checkpoints);
                QCOMPARE(result.stopReason, StopReason::Cancelled);
                QCOMPARE(result.iterations(), 1);
                QCOMPARE_GT(result.history.passes(), 1);
                QCOMPARE(wrongLabel(data.matrix(), result.last), QString());
                QVERIFY(checkpoints.saved.empty());
            }
        }
    }

    void aCancelInTrainingOnASampleStillLabelsAllRows() {
        const Sample data = blobRows(6000, 20, 8, 0.7F, 16);
        Monitor monitor(past(0.7, [&] { monitor.cancel(); }));
        const Run result = run(data, {.k = 30, .sample = 3000}, monitor);
        QCOMPARE(result.stopReason, StopReason::Cancelled);
        QCOMPARE(std::ssize(result.last.labels), 6000);
        QCOMPARE(wrongLabel(data.matrix(), result.last), QString());
    }

    void aCancelInTheFirstIterationWaitsForItAndResumes() {
        const Sample data = blobRows(6000, 20, 8, 0.7F, 16);
        const Options options{.k = 30, .maxIterations = 5, .engine = kind()};
        Monitor monitor([&](Phase phase, double) {
            if (phase == Phase::Iterating)
                monitor.cancel();
        });
        EveryCheckpoint first;
        first.onlyCancelled = true;
        const Run cut = cluster(data.matrix(), options, monitor, {}, {}, &first);
        QCOMPARE(cut.stopReason, StopReason::Cancelled);
        QCOMPARE(cut.iterations(), 1);
        QCOMPARE(wrongLabel(data.matrix(), cut.last), QString());

        QCOMPARE(first.saved.size(), 1U);
        EveryCheckpoint again;
        again.earlier = first.saved.data();
        Monitor fresh;
        QCOMPARE(
            difference(cluster(data.matrix(), options, fresh, {}, {}, &again), run(data, options)),
            QString());
    }

    void anAbandonedRunLeavesNothing() {
        const Sample data = blobRows(6000, 20, 8, 0.7F, 16);
        Monitor atOnce(past(0.7, [&] { atOnce.abandon(); }));
        QVERIFY_THROWS_EXCEPTION(Cancelled, run(data, {.k = 30}, atOnce));

        Monitor later([&](Phase phase, double fraction) {
            if (phase == Phase::Iterating)
                later.abandon();
            else if (phase == Phase::Seeding && fraction > 0.7)
                later.cancel();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, run(data, {.k = 30}, later));
    }

    // Rows without clusters keep crossing borders, long after that has ceased to pay.
    void aLargeDefaultRunStopsWhenItsInertiaLevelsOff() {
        const Sample data = uniformRows(1 << 16, 128, 17);
        Options options{.k = 256, .tolerance = 1e-3, .engine = kind(), .history = false};
        const std::int64_t threshold = stopThreshold(options.tolerance, data.rows());
        Monitor monitor;
        EveryCheckpoint first;
        const Run result = cluster(data.matrix(), options, monitor, {}, {}, &first);
        const int last = result.iterations();
        QCOMPARE(result.stopReason, StopReason::Converged);
        QCOMPARE_GT(result.history.step(last).reassignments, threshold);
        QCOMPARE_LE(result.history.step(last - 1).inertia, 1.001 * result.inertia());
        QCOMPARE(wrongLabel(data.matrix(), result.last, 97), QString());

        EveryCheckpoint again;
        again.earlier = &first.saved.at(first.saved.size() / 2);
        again.onlyCancelled = true;
        QCOMPARE(difference(cluster(data.matrix(), options, monitor, {}, {}, &again), result),
                 QString());
        options.engine = EngineKind::Cpu;
        QCOMPARE(difference(cluster(data.matrix(), options, monitor), result), QString());

        // A textbook run minds only the rows.
        options.maxIterations = 6;
        const Run textbook = run(data, options, asFloats(result.last.centroids));
        QVERIFY(textbook.history.step(textbook.iterations()).reassignments <= threshold ||
                textbook.stopReason == StopReason::Limit);
    }

    void aQuickRunTakesNoSearchAndNoOtherStart() {
        const Sample data = uniformRows(10, 2, 18);
        VERIFY_REFUSES(run(data, {.k = 2, .quick = true, .refine = true}), "ends before refining");
        VERIFY_REFUSES(run(data, {.k = 2, .quick = true, .restarts = 2}), "ends before refining");
        VERIFY_REFUSES(run(data, {.k = 2, .init = Init::Random, .quick = true}), "its own start");
        VERIFY_REFUSES(run(data, {.k = 2, .quick = true}, std::span(data.values).first(4)),
                       "its own start");
    }
};

class CpuFastStartTest : public FastStartTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cpu; }

    std::vector<Variant> variants() const override {
        return {
            {"all threads", [](const Matrix& rows) { return makeCpuEngine(rows); }},
            {"one thread", [](const Matrix& rows) { return makeCpuEngine(rows, {.threads = 1}); }}};
    }

private slots:
    void aShuffleIsAPermutationThatItsSeedChooses() {
        const auto placesOf = [](std::int64_t size, std::uint64_t seed) {
            const Shuffle shuffle(size, seed);
            std::vector<std::int64_t> places(size);
            for (std::int64_t index = 0; index < size; ++index)
                places[index] = shuffle[index];
            return places;
        };
        for (const std::int64_t size : {1, 2, 3, 4, 5, 63, 64, 65, 1000, 65'536, 100'003}) {
            std::vector<std::int64_t> ascending(size);
            std::iota(ascending.begin(), ascending.end(), 0);
            std::vector<std::int64_t> places = placesOf(size, size);
            QVERIFY(size < 60 || (places != ascending && places != placesOf(size, size + 1)));
            std::ranges::sort(places);
            QVERIFY(places == ascending);
        }
        // Each tenth of the rows has its share of the first tenth of the places.
        const std::vector<std::int64_t> places = placesOf(100'000, 0);
        for (auto tenth = places.begin(); tenth != places.end(); tenth += 10'000) {
            const auto early = std::count_if(tenth, tenth + 10'000,
                                             [](std::int64_t place) { return place < 10'000; });
            QCOMPARE_LT(std::abs(early - 1000), 150);
        }
    }
};

class CudaFastStartTest : public FastStartTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cuda; }

    static Variant tuned(const char* name, const CudaTuning& tuning) {
        return {name, [tuning](const Matrix& rows) {
                    Monitor monitor;
                    return makeCudaEngine(rows, tuning, monitor);
                }};
    }

    /// Unless a kernel is named, the engine leaves a small problem's batches to the host.
    std::vector<Variant> variants() const override {
        static const bool hasMma = supportsKernel(0, CudaKernel::Mma);
        static const bool hasWgmma = supportsKernel(0, CudaKernel::Wgmma);
        std::vector<Variant> all{tuned("auto", {}), tuned("plain", {.kernel = CudaKernel::Plain})};
        if (hasMma)
            all.push_back(tuned("mma", {.kernel = CudaKernel::Mma}));
        if (hasWgmma)
            all.push_back(tuned("wgmma", {.kernel = CudaKernel::Wgmma}));
        return all;
    }

private slots:
    // Slices of an odd length divide both the seeds and the batches.
    void smallSlicesEqualTheReference() {
        const Sample data = blobRows(12'000, 20, 30, 0.7F, 19);
        for (const CudaKernel kernel : {CudaKernel::Plain, CudaKernel::Mma, CudaKernel::Wgmma}) {
            if (!supportsKernel(0, kernel))
                continue;
            const CudaTuning streamed{.kernel = kernel,
                                      .sliceRows = 101,
                                      .slabRows = 5000,
                                      .slabBuffers = 2,
                                      .residence = Residence::Streamed};
            QCOMPARE(disagreement(data.matrix(), {.k = 150},
                                  {tuned("held", {.kernel = kernel, .sliceRows = 101}),
                                   tuned("streamed", streamed)}),
                     QString());
        }
    }

    // The sketch takes 12 MB.
    void streamedRowsEqualTheReferenceWhereverTheirSketchLies() {
        const Sample data = blobRows(60'000, 99, 9, 0.7F, 20);
        const Variant roomy =
            tuned("sketch on the GPU",
                  {.slabRows = 7000, .slabBuffers = 2, .residence = Residence::Streamed});
        const Variant tight = tuned("sketch on the host", {.memoryLimit = 6'000'000});
        QCOMPARE(disagreement(data.matrix(), {.k = 12}, {roomy, tight}), QString());

        const auto engine = tight.make(data.matrix());
        runOn(*engine, {.k = 12, .quick = true});
        QCOMPARE_GT(engine->footprint().streamedBytes, 0);
        QCOMPARE_LE(engine->footprint().peakGpuBytes, 6'000'000);
    }

    // A batch keeps every multiprocessor busy. The reference would take too long.
    void largeBatchesEqualTheCpu() {
        const Sample data = blobRows(700'000, 10, 200, 0.7F, 21);
        for (const Options& options : threeWays({.k = 700})) {
            const Run expected = runOn(*makeCpuEngine(data.matrix()), options);
            QCOMPARE_GT(expected.history.passes(), 0);
            for (const Variant& variant : variants())
                QCOMPARE(variant.name +
                             difference(runOn(*variant.make(data.matrix()), options), expected),
                         variant.name);
        }
    }

    // A start borrows the memory of the half-precision rows, which the run before has filled.
    void anEngineServesOneStartAfterAnother() {
        const Sample data = withWeights(blobRows(3000, 24, 8, 0.7F, 22));
        for (const Variant& variant : variants()) {
            const auto engine = variant.make(data.matrix());
            for (const int k : {70, 5, 300}) {
                const Options options{.k = k, .maxIterations = 3, .restarts = 2};
                QCOMPARE(variant.name + difference(runOn(*engine, options),
                                                   referenceRun(data.matrix(), options)),
                         variant.name);
            }
        }
    }
};

LLOYDSCOPE_SUITE(CpuFastStartTest)
LLOYDSCOPE_SUITE(CudaFastStartTest)
#include "FastStartTest.moc"
