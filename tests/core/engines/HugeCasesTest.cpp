#include "core/base/Memory.h"
#include "tests/core/engines/EngineSuite.h"
#include "tests/support/HeldMemory.h"

#ifdef LLOYDSCOPE_CUDA
#include <cuda_runtime_api.h>
#endif

using namespace lloydscope;
using namespace lloydscope::test;

/// Sizes at which counters, grids and float sums overflow.
class HugeCasesTest : public EngineSuite {
    Q_OBJECT

    double freeGpuBytes() const {
        std::size_t free = 0;
#ifdef LLOYDSCOPE_CUDA
        if (std::size_t total = 0; kind() == EngineKind::Cuda)
            cudaMemGetInfo(&free, &total);
#endif
        return double(free);
    }

private slots:
    void aHundredThousandRunsLeaveNothingBehind() {
        std::vector<Sample> samples;
        for (const int rows : {58, 87, 25, 4, 232})
            samples.push_back(normalRows(rows, 128, rows));
        const Options options{.k = 3, .init = Init::KMeansPlusPlus, .tolerance = 0.01};
        std::vector<double> inertias;
        double host = 0;
        double gpu = 0;
        for (std::size_t round = 0; round < 100'000; ++round) {
            const double inertia = run(samples[round % 5], options).inertia();
            if (round < 5)
                inertias.push_back(inertia);
            QVERIFY(inertia == inertias[round % 5]);
            if (round == 1000) {
                host = residentBytes();
                gpu = freeGpuBytes();
            }
        }
        qInfo("Memory has grown by %.0f kB, and on the GPU by %.0f kB.",
              (residentBytes() - host) / 1e3, (gpu - freeGpuBytes()) / 1e3);
        QCOMPARE_LT(residentBytes(), host + 2e6);
        QCOMPARE_GE(freeGpuBytes(), gpu);
    }

    void aMillionNarrowRowsFitTheLaunch() {
        const Options options{.k = 10, .init = Init::First, .maxIterations = 4};
        QCOMPARE(versusReference(uniformRows(1'024'000, 16, 1), options), QString());
    }

    void moreThanTwoBillionValues() {
        constexpr std::int64_t rows = 8'400'000;
        constexpr int columns = 256;
        if (availableMemory() < 12e9)
            QSKIP("Needs 12 GB of free memory.");
        Sample data{std::vector<float>(rows * columns), columns};
        std::fill(data.values.end() - 1000L * columns, data.values.end(), 1);
        std::vector<float> seeds(2L * columns);
        std::fill(seeds.begin() + columns, seeds.end(), 1);
        const Run result = run(data, {.k = 2}, seeds);
        QCOMPARE(result.last.counts, (std::vector<std::int64_t>{8'399'000, 1000}));
        QVERIFY(asFloats(result.last.centroids) == seeds);
        QCOMPARE(result.last.labels.back(), 1);
        QVERIFY(result.inertia() == 0);
    }

    void aLongSumLosesNothing() {
        Sample data{std::vector<float>(40'000'000, 1)};
        for (std::size_t row = 1; row < data.values.size(); row += 2)
            data.values[row] = 3;
        const Run result = run(data, {.k = 1});
        QCOMPARE(asFloats(result.last.centroids), std::vector{2.0F});
        QVERIFY(result.inertia() == 4e7);
    }

    // More values than one slice of a k-means++ trial holds.
    void seedingSeesTheLastRows() {
        for (const int columns : {4, 64}) {
            Sample data{std::vector<float>(160'000'000), columns};
            data.values.front() = 1;
            data.values.back() = 2;
            QVERIFY(
                run(data, {.k = 3, .init = Init::KMeansPlusPlus, .maxIterations = 1}).inertia() ==
                0);
            QVERIFY(run(data, {.k = 3}).inertia() == 0);
        }
    }

    void theSameSeedGivesTheSameBits() {
        const Sample data = uniformRows(131'072, 8, 2);
        const Options options{.k = 4096, .seed = 7, .maxIterations = 10};
        const Run first = run(data, options);
        QCOMPARE(wrongLabel(data.matrix(), first.last, 37), QString());
        for (int repeat = 0; repeat < 2; ++repeat)
            QCOMPARE(difference(run(data, options), first), QString());
    }

    void hugeKOverflowsNoGrid_data() {
        QTest::addColumn<int>("k");
        for (const int k : {262'140, 263'000, 1'000'000})
            QTest::addRow("%d", k) << k;
    }

    void hugeKOverflowsNoGrid() {
        QFETCH(int, k);
        const Sample data = normalRows(k + 5000, kind() == EngineKind::Cuda ? 20 : 2, 3);
        const Run result = run(data, {.k = k, .init = Init::First, .maxIterations = 2});
        QCOMPARE(result.iterations(), 2);
        QCOMPARE(wrongLabel(data.matrix(), result.last, data.rows() / 20 - 1), QString());
        const Run balanced = run(data, {.k = k, .maxIterations = 3, .balanced = true});
        QCOMPARE(wrongLabel(data.matrix(), balanced.last, data.rows() / 20 - 1), QString());
    }
};

class SlowCpuCasesTest : public HugeCasesTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cpu; }
};

class SlowCudaCasesTest : public HugeCasesTest {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cuda; }

private slots:
    // Each row lies on one of 16 points, so the right result is known.
    void rowsThatFillTheGpuStream() {
        constexpr int columns = 256;
        const double bytes = 0.9 * double(run(uniformRows(10, 2, 1), {}).gpuBytesTotal);
        if (availableMemory() < 1.15 * bytes)
            QSKIP("Needs more free memory than the GPU has.");
        const Sample points = normalRows(16, columns, 2);
        HostMatrix data(std::int64_t(bytes / sizeof(float) / columns), columns);
        for (std::int64_t row = 0; row < data.rows(); ++row)
            std::copy_n(points.matrix().row<float>(row % 16), columns, data.row<float>(row));
        const Sample seeds = points.map([](float value) { return value + 0.1; });
        Monitor monitor;
        const Run result =
            cluster(data.view(), {.k = 16, .engine = kind()}, monitor, asDoubles(seeds.values));
        qInfo("%s", result.plan.c_str());
        QVERIFY(asFloats(result.last.centroids) == points.values);
        QVERIFY(result.inertia() == 0);
        std::int64_t row = 0;
        QVERIFY(std::ranges::all_of(result.last.labels,
                                    [&](int label) { return label == row++ % 16; }));
    }
};

LLOYDSCOPE_SUITE(SlowCpuCasesTest)
LLOYDSCOPE_SUITE(SlowCudaCasesTest)
#include "HugeCasesTest.moc"
