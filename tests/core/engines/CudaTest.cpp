#include "core/cuda/CudaEngine.h"
#include "core/cuda/lloyd/BatchRun.h"
#include "core/cuda/runtime/Gpu.h"
#include "core/cuda/search/Screen.h"
#include "core/kmeans/Descent.h"
#include "core/kmeans/Lloyd.h"
#include "core/kmeans/ScreenFrame.h"
#include "core/pipeline/engines/ClusterBatch.h"
#include "tests/core/engines/EngineSuite.h"

#include <bit>
#include <cmath>
#include <numeric>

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

    /// Compares a run with the reference's, and again with the rows cut to bfloat16, which takes
    /// the kernels for narrow rows.
    static QString tour(const Sample& data, const Options& options, const CudaTuning& tuning) {
        const Sample cut = data.map([](float value) {
            return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & 0xffff0000);
        });
        HostMatrix narrow(cut.matrix(), ElementType::BFloat16);
        narrow.setWeights(cut.weights);
        QString wrong;
        for (const Matrix& rows : {data.matrix(), narrow.view()}) {
            Monitor monitor;
            wrong += difference(runLloyd(*makeCudaEngine(rows, tuning, monitor), options, monitor),
                                referenceRun(rows, options));
        }
        return wrong;
    }

    /// Rows that differ mostly in brightness, as patches of a photograph do. One in eight is black
    /// or nearly so, and the others have all degrees of texture.
    static Sample brightRows(int rows, int columns) {
        Sample data = uniformRows(rows, columns, 11);
        const Sample draws = uniformRows(rows, 2, 12);
        for (std::size_t index = 0; index < data.values.size(); ++index) {
            const float* draw = &draws.values[index / columns * 2];
            const float texture = 120 * draw[1] * draw[1] * draw[1] * data.values[index];
            data.values[index] =
                std::round(draw[0] < 0.125F ? texture / 60 : 255 * draw[0] + texture);
        }
        return data;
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

    void rowsMeetOnlyTheCentroidsOfTheirHeight_data() {
        QTest::addColumn<int>("columns");
        QTest::addColumn<int>("k");
        QTest::addColumn<float>("stray");
        QTest::newRow("whole tiles") << 192 << 2048 << 0.0F;
        QTest::newRow("one centroid in the last tile") << 33 << 1025 << 0.0F;
        QTest::newRow("two tiles to a band") << 48 << 8500 << 0.0F;
        QTest::newRow("rows that come again for each tile") << 400 << 1100 << 0.0F;
        QTest::newRow("rows out of range") << 40 << 1500 << 1e30F;
    }

    void rowsMeetOnlyTheCentroidsOfTheirHeight() {
        QFETCH(int, columns);
        QFETCH(int, k);
        QFETCH(float, stray);
        if (!supportsKernel(0, CudaKernel::Wgmma))
            QSKIP("This GPU cannot run the kernel.");
        Sample data = brightRows(30'000, columns);
        data.values[5] += stray;
        data.values.back() -= stray;
        QVERIFY(findLeadingAxis(data.matrix().copyRows(screenSampleRows(data.rows()))).share > 0.8);
        const Options options{.k = k, .init = Init::First, .tolerance = -1, .maxIterations = 12};
        const Run expected = cpuRun(data, options);
        for (const int slice : {30'000, 7001}) {
            const Run result =
                tunedRun(data, options, {.kernel = CudaKernel::Wgmma, .sliceRows = slice});
            QCOMPARE(difference(result, expected), QString());
        }
    }

    // The screen's bound counts on it. Each row has one product of 1, in any column, and the others
    // lie just under some power of two, so that cutting them loses the most.
    void wgmmaKeeps26BitsOfEachTerm() {
        if (!supportsKernel(0, CudaKernel::Wgmma))
            QSKIP("This GPU cannot run the kernel.");
        constexpr int columns = 128;
        constexpr int exponents = 12;
        constexpr int rows = columns * exponents;
        cuda::Gpu gpu(0);
        std::vector<float> values(std::size_t(rows) * columns);
        for (int row = 0; row < rows; ++row) {
            float* own = &values[std::size_t(row) * columns];
            std::fill_n(own, columns, std::ldexp(1 - 0x1p-11F, -13 + row / columns));
            own[row % columns] = 0x1p14F;
        }
        cuda::DeviceArray<float> onGpu(gpu);
        cuda::DeviceArray<float> centre(gpu);
        cuda::DeviceArray<float> centroid(gpu);
        cuda::DeviceArray<std::uint16_t> halves(gpu);
        cuda::DeviceArray<cuda::RowNorms> norms(gpu);
        cuda::DeviceArray<cuda::SearchRecord> record(gpu);
        cuda::DeviceArray<float> rankings(gpu);
        cuda::HalfCentroidStore store(gpu);
        cuda::Screen screen;
        screen.query.matrix = {onGpu.assign(values), rows, columns};
        screen.query.k = 1;
        screen.query.record = record.fill(1, 0);
        screen.rows = {
            {centre.fill(columns, 0)}, columns, halves.resize(values.size()), norms.resize(rows)};
        screen.rivals = store.reserve(cuda::HalfCentroids::Layout::Wgmma, 1,
                                      cuda::screenCentroidPadding, columns);
        screen.rivals.norms = &record.data()->centroidNorms;
        convertRows(gpu, screen.query.matrix, screen.rows, {0, rows});
        convertCentroids(gpu, centroid.assign(std::vector(columns, -0x1p-14F)), columns,
                         screen.rows.frame, screen.rivals, nullptr);
        cuda::check(cudaMemsetAsync(screen.rivals.biases, 0, sizeof(float), gpu.stream()));
        constexpr std::size_t words = cuda::rankingBytes / sizeof(float);
        rankWithWgmma(gpu, screen, {0, rows}, rankings.resize(rows * words));

        const std::vector<float> scores = rankings.read();
        double worst = 0;
        for (int row = 0; row < rows; ++row) {
            const float* own = &values[std::size_t(row) * columns];
            const double exact = std::accumulate(own, own + columns, 0.0) * 0x1p-14;
            worst = std::max(worst, std::abs(scores[row * words] / exact - 1));
        }
        qInfo("The sums err by up to %.3f D 2^-23.", worst / (columns * 0x1p-23));
        QVERIFY(worst > 0);
        QCOMPARE_LE(worst, 5.25 / 16 * columns * 0x1p-23);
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
        for (const CudaKernel kernel : {CudaKernel::Plain, CudaKernel::Mma, CudaKernel::Wgmma})
            add(kernel, 21, 10, Init::Auto);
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
        QCOMPARE(tour(data, options, tuning), QString());
    }

    void aTourOfTheKernelsThatStreamAndWeigh() {
        for (const int columns : {3, 24}) {
            Sample data = blobRows(700, columns, 8, 0.7F, 1);
            data.weights = uniformRows(700, 1, 2).values;
            for (const Init init : {Init::KMeansPlusPlus, Init::AfkMc2, Init::Auto}) {
                const Options options{.k = 4, .init = init, .maxIterations = 3};
                const CudaTuning tuning{.kernel = init == Init::Auto ? CudaKernel::Plain
                                                                     : CudaKernel::Auto,
                                        .slabRows = 250,
                                        .slabBuffers = 2,
                                        .residence = Residence::Streamed};
                QCOMPARE(tour(data, options, tuning), QString());
            }
        }
    }

    void aTourOfTheBatchKernel_data() {
        QTest::addColumn<int>("columns");
        QTest::newRow("four values to a load") << 40;
        QTest::newRow("one value to a load") << 37;
    }
    void aTourOfTheBatchKernel() {
        QFETCH(const int, columns);
        const Sample data = blobRows(700, columns, 3, 0.7F, 1).map([](float value) {
            return std::round(9 * value);
        });
        const HostMatrix narrow(data.matrix(), ElementType::Int8);
        const std::vector<std::int64_t> starts{0, 30, 700};
        const Options options{.k = 5, .init = Init::First};
        for (Matrix rows : {data.matrix(), narrow.view()}) {
            const auto memory = cuda::allocateShared(rows.bytes().size());
            cuda::copyBytes(memory.get(), rows.values, rows.bytes().size());
            rows.values = memory.get();
            rows.location = Location::Device;
            Monitor monitor;
            const BatchResults results = clusterBatch({rows, starts}, options, monitor);
            std::vector<std::int32_t> labels(670);
            double inertia = 0;
            cuda::copyBytes(labels.data(), results.labels + 30, labels.size() * sizeof(labels[0]));
            cuda::copyBytes(&inertia, results.inertia + 1, sizeof inertia);
            const Run expected = referenceRun(data.matrix().slice(30, 670), options);
            QVERIFY(labels == expected.last.labels && inertia == expected.inertia());
        }
    }

    void aTourOfTheRareKernels() {
        const Sample data = blobRows(700, 24, 8, 0.7F, 1);
        // Seeding behind a screen.
        for (const Init init : {Init::KMeansPlusPlus, Init::AfkMc2}) {
            const Options options{.k = 5, .init = init, .maxIterations = 1};
            QCOMPARE(tour(data, options, {.kernel = CudaKernel::Mma}), QString());
        }
        // Sorting by the leading axis.
        if (supportsKernel(0, CudaKernel::Wgmma)) {
            const Options options{
                .k = 1025, .init = Init::First, .tolerance = -1, .maxIterations = 3};
            QCOMPARE(tour(brightRows(2000, 33), options,
                          {.kernel = CudaKernel::Wgmma, .sliceRows = 1500}),
                     QString());
        }
        // Taking back the labels of a cancelled pass.
        Monitor monitor;
        const auto engine = makeCudaEngine(
            data.matrix(), {.slabRows = 250, .slabBuffers = 2, .residence = Residence::Streamed},
            monitor);
        const Run result = runLloyd(*engine, {.k = 4, .maxIterations = 1}, monitor);
        Partition& partition =
            engine->beginRun(planRun(result.options, engine->survey(monitor)), monitor);
        partition.assign(result.last.centroids, monitor);
        partition.commit();
        partition.assign(data.matrix().slice(0, 4), monitor);
        QVERIFY(partition.labels() == result.last.labels);
    }

    void aLongRunCrossesManyBatches() {
        const Sample data = uniformRows(20'000, 2, 1);
        for (const bool history : {true, false}) {
            const Options options{.k = 50,
                                  .init = Init::KMeansPlusPlus,
                                  .tolerance = -1,
                                  .maxIterations = 150,
                                  .history = history};
            QCOMPARE(difference(run(data, options), cpuRun(data, options)), QString());
        }
    }

    // Large enough for several buffers each way, with a log of three words a move in the second
    // case, and centroids of that size in the third.
    void largeArraysArriveWhole() {
        const Sample many = uniformRows(9'000'001, 2, 6);
        const Options few{.k = 5, .init = Init::First, .maxIterations = 4};
        QCOMPARE(difference(run(many, few), cpuRun(many, few)), QString());
        const Sample data = uniformRows(200'003, 3, 7);
        const Options options{.k = 66'000, .init = Init::First, .maxIterations = 3};
        QCOMPARE(difference(run(data, options), cpuRun(data, options)), QString());
        const Sample wide = uniformRows(9000, 512, 8);
        const Options large{.k = 4200, .init = Init::First, .maxIterations = 3};
        QCOMPARE(difference(run(wide, large), cpuRun(wide, large)), QString());
    }

    // Beside the matrix: 0.6 of its size, 32 bytes a row, and 40 for each value of a centroid.
    void memoryStaysWithinItsBudget() {
        for (const int columns : {3, 9, 10, 17, 25, 50}) {
            const Sample data = blobRows(1'000'000, columns, 50, 0.7F, 8);
            for (const Init init : {Init::AfkMc2, Init::Auto}) {
                Monitor monitor;
                const auto engine = makeCudaEngine(data.matrix(), {}, monitor);
                runLloyd(*engine, {.k = 1100, .init = init, .maxIterations = 3, .history = false},
                         monitor);
                QCOMPARE_LE(double(engine->footprint().peakGpuBytes),
                            1e6 * (6.4 * columns + 32) + 40.0 * 1100 * std::max(columns, 64));
            }
        }
    }

    void narrowRowsTakeLessMemory() {
        const Sample data =
            uniformRows(1'000'000, 64, 9).map([](float value) { return int(256 * value); });
        const auto peak = [&](ElementType type) {
            const HostMatrix rows(data.matrix(), type);
            Monitor monitor;
            const auto engine = makeCudaEngine(rows, {}, monitor);
            runLloyd(*engine, {.k = 20, .maxIterations = 3, .history = false}, monitor);
            return engine->footprint().peakGpuBytes;
        };
        const std::int64_t wide = peak(ElementType::Float32);
        QCOMPARE(wide - peak(ElementType::Float16), 2 * data.matrix().size());
        QCOMPARE(wide - peak(ElementType::UInt8), 3 * data.matrix().size());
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
            // The fast start's batches are on the host with the lesser K, and else on the GPU.
            for (const Options& options :
                 {Options{.k = 10, .init = Init::KMeansPlusPlus, .maxIterations = 5},
                  Options{.k = 10, .maxIterations = 5}, Options{.k = 200, .maxIterations = 5}}) {
                Monitor monitor;
                const Run result = cluster(
                    Matrix{values.data() + 1, 3000, columns, Location::Device}, options, monitor);
                QCOMPARE(result.engine, "cuda");
                QCOMPARE(difference(result, referenceRun(data.matrix(), options)), QString());
            }
        }
    }

    void aMatrixThatIsPinnedAlreadyStreams() {
        const Sample data = blobRows(3000, 20, 5, 1, 3);
        const cuda::PinnedBytes pinned = cuda::makePinnedBytes(data.values.size() * sizeof(float));
        auto* values = reinterpret_cast<float*>(pinned.get());
        std::ranges::copy(data.values, values);
        Monitor monitor;
        const auto engine = makeCudaEngine(
            {values, 3000, 20},
            {.slabRows = 700, .slabBuffers = 2, .residence = Residence::Streamed}, monitor);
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
