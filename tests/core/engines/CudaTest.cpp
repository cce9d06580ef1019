#include "core/cuda/CudaEngine.h"
#include "core/cuda/Gpu.h"
#include "core/kmeans/Lloyd.h"
#include "tests/core/engines/EngineSuite.h"

using namespace lloydscope;
using namespace lloydscope::test;

/// What only the cuda engine has: pipelines that wrap around, lists that fill up, memory that ends.
class CudaTest : public EngineSuite {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cuda; }

    /// The cpu engine stands in for the reference, which would take minutes at these sizes.
    static Run cpuRun(const Sample& data, Options options) {
        Monitor monitor;
        options.engine = EngineKind::Cpu;
        return cluster(data.matrix(), options, monitor);
    }

    static Run tunedRun(const Sample& data, const Options& options, const CudaTuning& tuning) {
        Monitor monitor;
        return runLloyd(*makeCudaEngine(data.matrix(), tuning, monitor), options, monitor);
    }

private slots:
    void everyKernelAgreesWhenBlocksTakeManyTiles_data() {
        QTest::addColumn<int>("rows");
        QTest::addColumn<int>("columns");
        QTest::addColumn<int>("k");
        QTest::addColumn<float>("spread");
        const auto add = [](int rows, int columns, int k, float spread) {
            QTest::addRow("%d x %d, K = %d, spread %g", rows, columns, k, spread)
                << rows << columns << k << spread;
        };
        add(1'500'000, 3, 64, 0.7F);
        add(400'000, 50, 32, 0.7F);
        add(100'000, 10, 1000, 0.7F);
        add(700'000, 9, 300, 0.7F);
        add(100'000, 100, 100, 0.7F);
        add(60'000, 128, 1024, 0.7F);
        add(40'000, 320, 700, 0.7F);
        add(40'000, 600, 300, 0.7F);
        add(20'000, 768, 520, 0.7F);
        add(60'000, 40, 200, 1e-3F);
    }

    void everyKernelAgreesWhenBlocksTakeManyTiles() {
        QFETCH(int, rows);
        QFETCH(int, columns);
        QFETCH(int, k);
        QFETCH(float, spread);
        const Sample data = blobRows(rows, columns, std::max(8, k / 4), spread, k);
        const Options options{
            .k = k, .init = k <= 200 ? Init::KMeansPlusPlus : Init::AfkMc2, .maxIterations = 12};
        const Run expected = cpuRun(data, options);
        for (const CudaKernel kernel :
             {CudaKernel::Auto, CudaKernel::Plain, CudaKernel::Mma, CudaKernel::Wgmma}) {
            if (supportsKernel(0, kernel))
                QCOMPARE(difference(tunedRun(data, options, {.kernel = kernel}), expected),
                         QString());
        }
    }

    // Clusters of a few rows soon stop, and small slices make the engine score the movers apart.
    void rowsOfStoppedCentroidsMeetOnlyTheMovers() {
        for (const int columns : {24, 400}) {
            const Sample data = blobRows(12'000, columns, 150, 0.7F, 5);
            const Options options{
                .k = 700, .init = Init::First, .tolerance = -1, .maxIterations = 40};
            const Run expected = cpuRun(data, options);
            QCOMPARE(expected.history.step(40).reassignments, 0);
            for (const CudaKernel kernel : {CudaKernel::Mma, CudaKernel::Wgmma}) {
                if (supportsKernel(0, kernel)) {
                    const Run result =
                        tunedRun(data, options, {.kernel = kernel, .sliceRows = 5000});
                    QCOMPARE(difference(result, expected), QString());
                }
            }
        }
    }

    // Few launches that reach every kernel: short enough for compute-sanitizer's racecheck.
    void aTourOfTheKernels_data() {
        QTest::addColumn<CudaKernel>("kernel");
        QTest::addColumn<int>("columns");
        QTest::addColumn<int>("k");
        QTest::addColumn<Init>("init");
        const auto add = [](CudaKernel kernel, int columns, int k, Init init = Init::First) {
            QTest::addRow("kernel %d, %d columns, K = %d", int(kernel), columns, k)
                << kernel << columns << k << init;
        };
        add(CudaKernel::Auto, 20, 3, Init::KMeansPlusPlus);
        add(CudaKernel::Plain, 2, 3, Init::KMeansPlusPlus);
        add(CudaKernel::Plain, 3, 4, Init::AfkMc2);
        for (const int columns : {4, 8, 12, 20})
            add(CudaKernel::Plain, columns, 9);
        add(CudaKernel::Plain, 16, 300);
        for (const int k : {20, 50, 600})
            add(CudaKernel::Mma, 24, k);
        add(CudaKernel::Wgmma, 24, 100);
        add(CudaKernel::Wgmma, 100, 600);
        add(CudaKernel::Wgmma, 400, 400);
    }

    void aTourOfTheKernels() {
        QFETCH(CudaKernel, kernel);
        QFETCH(int, columns);
        QFETCH(int, k);
        QFETCH(Init, init);
        if (!supportsKernel(0, kernel))
            QSKIP("This GPU cannot run the kernel.");
        // Two equal seeds make ties, and leave a cluster empty.
        Sample data = blobRows(700, columns, 8, 0.7F, k);
        std::copy_n(data.values.begin(), columns, data.values.begin() + columns);
        const Options options{.k = k, .init = init, .tolerance = -1, .maxIterations = 3};
        const CudaTuning tuning{.kernel = kernel,
                                .sliceRows = kernel == CudaKernel::Auto ? 0 : 700};
        QCOMPARE(difference(tunedRun(data, options, tuning), referenceRun(data.matrix(), options)),
                 QString());
    }

    void aTourOfTheKernelsThatStreamAndWeigh() {
        for (const int columns : {3, 24}) {
            Sample data = blobRows(700, columns, 8, 0.7F, 1);
            data.weights = uniformRows(700, 1, 2).values;
            for (const Init init : {Init::KMeansPlusPlus, Init::AfkMc2}) {
                const Options options{.k = 4, .init = init, .maxIterations = 3};
                const CudaTuning tuning{
                    .slabRows = 250, .bays = 2, .residence = Residence::Streamed};
                QCOMPARE(difference(tunedRun(data, options, tuning),
                                    referenceRun(data.matrix(), options)),
                         QString());
            }
        }
    }

    void aTourOfTheRareKernels() {
        const Sample data = blobRows(700, 24, 8, 0.7F, 1);
        // Seeding behind a screen.
        for (const Init init : {Init::KMeansPlusPlus, Init::AfkMc2}) {
            const Options options{.k = 5, .init = init, .maxIterations = 1};
            QCOMPARE(difference(tunedRun(data, options, {.kernel = CudaKernel::Mma}),
                                referenceRun(data.matrix(), options)),
                     QString());
        }
        // Taking back the labels of a cancelled pass.
        Monitor monitor;
        const auto engine = makeCudaEngine(
            data.matrix(), {.slabRows = 250, .bays = 2, .residence = Residence::Streamed}, monitor);
        const Run result = runLloyd(*engine, {.k = 4, .maxIterations = 1}, monitor);
        engine->assign(std::span(data.values).first(4L * 24), monitor);
        QVERIFY(engine->labels() == result.last.labels);
    }

    void aLongRunCrossesManyBatches() {
        const Sample data = uniformRows(20'000, 2, 1);
        for (const bool history : {true, false}) {
            const Options options{
                .k = 50, .tolerance = -1, .maxIterations = 150, .history = history};
            QCOMPARE(difference(run(data, options), cpuRun(data, options)), QString());
        }
    }

    // Large enough for several trays each way, with a log of three words a move in the second case.
    void largeArraysArriveWhole() {
        const Sample many = uniformRows(9'000'001, 2, 6);
        const Options few{.k = 5, .init = Init::First, .maxIterations = 4};
        QCOMPARE(difference(run(many, few), cpuRun(many, few)), QString());
        const Sample data = uniformRows(200'003, 3, 7);
        const Options options{.k = 66'000, .init = Init::First, .maxIterations = 3};
        QCOMPARE(difference(run(data, options), cpuRun(data, options)), QString());
    }

    // Beside the matrix: 0.6 of its size, 32 bytes a row, and 40 for each value of a centroid.
    void memoryStaysWithinItsBudget() {
        for (const int columns : {3, 9, 10, 17, 25, 50}) {
            const Sample data = blobRows(1'000'000, columns, 50, 0.7F, 8);
            Monitor monitor;
            const auto engine = makeCudaEngine(data.matrix(), {}, monitor);
            runLloyd(*engine, {.k = 1100, .maxIterations = 3, .history = false}, monitor);
            QCOMPARE_LE(double(engine->footprint().peakGpuBytes),
                        1e6 * (6.4 * columns + 32) + 40.0 * 1100 * std::max(columns, 64));
        }
    }

    void manyEmptyClustersAreFilled() {
        Sample data = normalRows(50'000, 20, 2);
        std::fill_n(data.values.begin(), 20 * 90, 0.5F);
        const Options options{.k = 100, .init = Init::First, .maxIterations = 4};
        QCOMPARE(difference(run(data, options), cpuRun(data, options)), QString());
    }

    void aDeviceMatrixIsUsedInPlaceAtAnyAlignment() {
        for (const int columns : {16, 32}) {
            const Sample data = blobRows(3000, columns, 5, 1, 3);
            cuda::Gpu gpu(0);
            cuda::DeviceArray<float> values(gpu);
            values.resize(data.values.size() + 1);
            values.write(1, data.values);
            gpu.finish();
            const Options options{.k = 10, .maxIterations = 5};
            Monitor monitor;
            const Run result = cluster(Matrix{values.data() + 1, 3000, columns, Location::Device},
                                       options, monitor);
            QCOMPARE(result.engine, "cuda");
            QCOMPARE(difference(result, referenceRun(data.matrix(), options)), QString());
        }
    }

    void aMatrixThatIsPinnedAlreadyStreams() {
        const Sample data = blobRows(3000, 20, 5, 1, 3);
        const cuda::PinnedBytes pinned = cuda::makePinnedBytes(data.values.size() * sizeof(float));
        auto* values = reinterpret_cast<float*>(pinned.get());
        std::ranges::copy(data.values, values);
        Monitor monitor;
        const auto engine =
            makeCudaEngine({values, 3000, 20},
                           {.slabRows = 700, .bays = 2, .residence = Residence::Streamed}, monitor);
        QCOMPARE(difference(runLloyd(*engine, {}, monitor), referenceRun(data.matrix(), {})),
                 QString());
    }

    void aCancelInsideAnIterationKeepsTheOneBefore() {
        const Sample data = blobRows(400'000, 64, 3, 1e-4F, 4);
        Options options{.k = 20'000, .init = Init::First, .tolerance = -1};
        bool armed = false;
        Monitor monitor([&](Phase, double fraction) {
            if (armed && fraction > 0)
                monitor.cancel();
        });
        const auto engine = makeCudaEngine(
            data.matrix(), {.kernel = CudaKernel::Plain, .sliceRows = 50'000}, monitor);
        const Run result =
            runLloyd(*engine, options, monitor, {}, [&](const History&) { armed = true; });
        QCOMPARE(result.stopReason, StopReason::Cancelled);
        QCOMPARE(result.iterations(), 1);
        QVERIFY(std::ranges::equal(result.last.labels, result.history.step(1).labels));
        QCOMPARE(wrongLabel(data.matrix(), result.last, 9973), QString());
    }
};

LLOYDSCOPE_SUITE(CudaTest)
#include "CudaTest.moc"
