#include "tests/core/engines/EngineSuite.h"
#include "tests/support/EveryCheckpoint.h"
#include "tests/support/MatrixFeed.h"
#include "tests/support/Messages.h"

using namespace lloydscope;
using namespace lloydscope::test;

Q_DECLARE_METATYPE(Options)

/// However the rows are held and however often a run is broken off, it has the same bits.
class ScalingTest : public EngineSuite {
    Q_OBJECT
protected:
    /// Its first rows are equal, so that seeding with those leaves clusters empty.
    static Sample sample(std::int64_t rows, int columns, bool isWeighted = false) {
        Sample data = blobRows(rows, columns, 9, 0.6F, 1);
        std::fill_n(data.values.begin(), 4 * columns, 0.25F);
        for (int row = 0; isWeighted && row < rows; ++row)
            data.weights.push_back(float((row + 1) % 7) / 3);
        return data;
    }

    static void addKindsOfRun() {
        QTest::addColumn<Options>("options");
        QTest::addColumn<bool>("isWeighted");
        const auto add = [](const char* name, Options options, bool isWeighted = false) {
            options.k = 12;
            options.maxIterations = 12;
            QTest::newRow(name) << options << isWeighted;
        };
        add("k-means++", {.init = Init::KMeansPlusPlus});
        add("afkmc2", {.init = Init::AfkMc2, .history = false});
        add("empty clusters", {.init = Init::First});
        add("weights", {.init = Init::KMeansPlusPlus}, true);
        add("spherical", {.init = Init::KMeansPlusPlus, .spherical = true});
        add("restarts and refining", {.init = Init::KMeansPlusPlus, .refine = true, .restarts = 3});
        add("balanced", {.init = Init::KMeansPlusPlus, .balanced = true});
        add("default", {.tolerance = 0.01});
        add("default with searches", {.tolerance = 0.01, .refine = true, .restarts = 2}, true);
        add("quick", {.quick = true, .spherical = true}, true);
        add("balanced start", {.balanced = true});
        add("sample", {.sample = 300}, true);
    }

private slots:
    void fedRowsGiveTheSameBits_data() { addKindsOfRun(); }

    void fedRowsGiveTheSameBits() {
        QFETCH(Options, options);
        QFETCH(bool, isWeighted);
        const Sample data = sample(1500, 20, isWeighted);
        MatrixFeed feed(data.matrix(), 700);
        Communicator alone;
        Monitor monitor;
        options.engine = kind();
        const Run fed = cluster({feed, alone, {}}, options, monitor);
        QCOMPARE(difference(fed, run(data, options)), QString());
        VERIFY_SAYS(fed.plan.c_str(), "rows stream from the file");
    }

    void aResumedRunEndsAsAnUnbrokenOne_data() { addKindsOfRun(); }

    void aResumedRunEndsAsAnUnbrokenOne() {
        QFETCH(Options, options);
        QFETCH(bool, isWeighted);
        const Sample data = sample(1500, 20, isWeighted);
        const Run unbroken = run(data, options);
        options.engine = kind();
        Monitor monitor;
        EveryCheckpoint first;
        QCOMPARE(difference(cluster(data.matrix(), options, monitor, {}, {}, &first), unbroken),
                 QString());
        QCOMPARE(first.saved.empty(), options.sample > 0);
        for (const Run& saved : first.saved) {
            EveryCheckpoint again;
            again.earlier = &saved;
            QCOMPARE(difference(cluster(data.matrix(), options, monitor, {}, {}, &again), unbroken),
                     QString());
            QCOMPARE_LE(again.saved.size(), first.saved.size());
        }
    }

    void aCancelledSearchResumesToo_data() {
        QTest::addColumn<Options>("options");
        QTest::newRow("repairs") << Options{.k = 12};
        QTest::newRow("restarts and refining")
            << Options{.k = 12, .init = Init::KMeansPlusPlus, .refine = true, .restarts = 3};
    }

    void aCancelledSearchResumesToo() {
        QFETCH(Options, options);
        options.engine = kind();
        const Sample data = sample(600, 4);
        const Run unbroken = run(data, options);
        int resumed = 0;
        for (int reports = 1; reports < 120; reports += reports < 12 ? 1 : 3) {
            int countdown = reports;
            Monitor cancelling([&](Phase phase, double) {
                if (phase != Phase::Seeding && countdown-- == 0)
                    cancelling.cancel();
            });
            EveryCheckpoint first;
            first.onlyCancelled = true;
            try {
                cluster(data.matrix(), options, cancelling, {}, {}, &first);
            } catch (const Cancelled&) {
                QVERIFY(first.saved.empty());
            }
            for (const Run& saved : first.saved) {
                EveryCheckpoint again;
                again.earlier = &saved;
                Monitor monitor;
                QCOMPARE(
                    difference(cluster(data.matrix(), options, monitor, {}, {}, &again), unbroken),
                    QString());
                ++resumed;
            }
        }
        QVERIFY(resumed > 5);
    }
};

class CpuScalingTest : public ScalingTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cpu; }
};

class CudaScalingTest : public ScalingTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cuda; }

private slots:
    void streamsAndShardsGiveTheSameBits_data() { addKindsOfRun(); }

    void streamsAndShardsGiveTheSameBits() {
        QFETCH(Options, options);
        QFETCH(bool, isWeighted);
        for (const int columns : {3, 100}) {
            const Sample data = sample(columns == 3 ? 1'500'001 : 150'001, columns, isWeighted);
            options.gpuMemoryLimit = 0;
            options.devices = {0};
            const Run resident = run(data, options);
            QCOMPARE(resident.plan, "all rows fit on the GPU");

            options.devices = {0, 0};
            const Run sharded = run(data, options);
            QCOMPARE(difference(sharded, resident), QString());
            VERIFY_SAYS(sharded.plan.c_str(), "2 GPUs share the rows");

            options.gpuMemoryLimit = 12'000'000;
            QCOMPARE(difference(run(data, options), resident), QString());

            options.devices = {0};
            const Run streamed = run(data, options);
            QCOMPARE(difference(streamed, resident), QString());
            QCOMPARE_LE(streamed.gpuBytesUsed, options.gpuMemoryLimit);
            VERIFY_SAYS(streamed.plan.c_str(),
                        "stream to the GPU in each pass, as it may hold only 12");
        }
    }

    void sixteenMegabytesAreEnough() {
        for (const int rows : {102'400, 1'024'000}) {
            const Sample data = uniformRows(rows, 16, 1);
            for (const Init init : {Init::KMeansPlusPlus, Init::Auto}) {
                const Options options{
                    .k = 10, .init = init, .maxIterations = 4, .gpuMemoryLimit = 16'000'000};
                const Run result = run(data, options);
                QCOMPARE(difference(result, referenceRun(data.matrix(), options)), QString());
                QCOMPARE_LE(result.gpuBytesUsed, options.gpuMemoryLimit);
            }
        }
    }

    void aCancelBetweenSlabsKeepsTheIterationBefore() {
        const Sample data = sample(300'000, 40);
        for (const int reports : {0, 1, 3, 7, 20, 33}) {
            Options options{.k = 50, .tolerance = -1, .gpuMemoryLimit = 16'000'000};
            int countdown = -1;
            Monitor monitor([&](Phase, double) {
                if (countdown == 0)
                    monitor.cancel();
                --countdown;
            });
            Run result = run(data, options, monitor, {}, [&](const History& history) {
                countdown = history.iterations() == 1 ? reports : countdown;
            });
            QCOMPARE(result.stopReason, StopReason::Cancelled);
            result.stopReason = StopReason::Limit;
            options.maxIterations = result.iterations();
            options.gpuMemoryLimit = 0;
            QCOMPARE(difference(result, run(data, options)), QString());
        }
    }

    void anyLimitGivesTheSameBitsOrAClearError_data() {
        QTest::addColumn<Options>("options");
        QTest::newRow("textbook") << Options{.k = 40, .init = Init::First, .maxIterations = 4};
        QTest::newRow("quick") << Options{.k = 40, .quick = true};
    }

    // As the limit falls, one allocation after another is the one that fails.
    void anyLimitGivesTheSameBitsOrAClearError() {
        QFETCH(Options, options);
        const Sample data = sample(20'000, 40);
        const Run expected = run(data, options);
        int refusals = 0;
        for (std::int64_t limit = 8'000'000; limit > 1000; limit -= limit / 6) {
            options.gpuMemoryLimit = limit;
            try {
                QCOMPARE(difference(run(data, options), expected), QString());
            } catch (const Error& error) {
                VERIFY_SAYS(error.what(), "of GPU memory, but may take only");
                ++refusals;
            }
        }
        QVERIFY(refusals > 0);
        Monitor monitor;
        const Run onCpu = cluster(data.matrix(), options, monitor);
        QCOMPARE(difference(onCpu, expected), QString());
        VERIFY_SAYS(onCpu.warnings.at(0).c_str(), "The run used the CPU. The run needs at least");
    }
};

LLOYDSCOPE_SUITE(CpuScalingTest)
LLOYDSCOPE_SUITE(CudaScalingTest)
#include "ScalingTest.moc"
