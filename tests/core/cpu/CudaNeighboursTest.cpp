#include "core/cuda/CudaEngine.h"
#include "core/neighbours/CellSearch.h"
#include "core/neighbours/DeviceSearch.h"
#include "core/neighbours/Epoch.h"
#include "core/neighbours/Map.h"
#include "core/pipeline/engines/GpuAccelerator.h"
#include "tests/core/cpu/HardRows.h"
#include "tests/support/Messages.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"

#include <QTest>

#include <numeric>

using namespace lloydscope;
using namespace lloydscope::test;

/// The GPU's neighbours and maps are the host's, bit for bit.
class CudaNeighboursTest : public QObject {
    Q_OBJECT

    /// The first kernel on which the search differs from the host's; else -1.
    int faultyKernel(const Matrix& rows, const Matrix* queries, int count) {
        const Neighbours expected = searchAllCells(rows, queries, count, m_workers, m_monitor);
        std::vector<std::int32_t> points(rows.rows);
        std::iota(points.begin(), points.end(), 0);
        for (const CudaKernel kernel : {CudaKernel::Plain, CudaKernel::Mma, CudaKernel::Wgmma}) {
            if (!supportsKernel(0, kernel))
                continue;
            const auto search = makeCudaSearch(rows, queries, count,
                                               {.kernel = kernel, .sliceRows = 1000}, m_monitor);
            search->scanAll(points, m_monitor);
            Neighbours found(expected.queries(), count);
            search->read(found);
            if (found != expected)
                return int(kernel);
        }
        return searchAllOnGpu(*m_gpu, rows, queries, count, m_workers, m_monitor) == expected
                   ? -1
                   : int(CudaKernel::Auto);
    }

    std::shared_ptr<const Accelerator> m_gpu = acceleratorFor({.engine = EngineKind::Cuda});
    Workers m_workers{0};
    Monitor m_monitor;

private Q_SLOTS:
    void initTestCase() {
        if (!haveGpu())
            return;
    }

    void hardRowsGetTheHostsNeighbours_data() {
        QTest::addColumn<QString>("kind");
        for (const char* kind : hardKinds)
            QTest::newRow(kind) << kind;
    }

    void hardRowsGetTheHostsNeighbours() {
        QFETCH(const QString, kind);
        for (const int columns : {2, 11, 72}) {
            const Sample data = hardRows(kind, 2200, columns);
            QCOMPARE(faultyKernel(data.matrix(), nullptr, 16), -1);
            const Matrix queries = data.matrix().slice(1100, 1100);
            QCOMPARE(faultyKernel(data.matrix().slice(0, 1200), &queries, 3), -1);
        }
    }

    void randomProblemsGetTheHostsNeighbours() {
        for (std::uint64_t seed = 0; seed < 24; ++seed) {
            const Problem problem = randomProblem(seed);
            const Matrix rows =
                problem.data.matrix().slice(0, std::min<std::int64_t>(3000, problem.data.rows()));
            if (const int count = int(std::min<std::int64_t>(1 + seed * 37 % 256, rows.rows - 1));
                count > 0)
                QVERIFY2(faultyKernel(rows, nullptr, count) == -1, problem.description.c_str());
        }
    }

    void longRowsManyChunksAndFarQueries() {
        QCOMPARE(faultyKernel(blobRows(5000, 700, 4, 1, 6).matrix(), nullptr, Neighbours::most),
                 -1);
        const Sample many = blobRows(150'000, 8, 40, 0.3F, 7);
        const Matrix some = many.matrix().slice(0, 2500);
        QCOMPARE(faultyKernel(many.matrix(), &some, 33), -1);
        const Sample far = normalRows(3, 8, 8).map([](float x) { return 1e20 * x; });
        const Matrix queries = far.matrix();
        QCOMPARE(faultyKernel(some, &queries, 7), -1);
    }

    void manyEqualRowsMeetOnlyTheFirstOfThem() {
        const std::vector<float> equal(32'000'000, 2);
        const Neighbours found =
            searchAllOnGpu(*m_gpu, {equal.data(), 4'000'000, 8}, nullptr, 2, m_workers, m_monitor);
        QVERIFY(std::ranges::equal(found.rowsOf(1), std::array{0, 2}));
        QVERIFY(std::ranges::equal(found.rowsOf(3'999'999), std::array{0, 1}));
    }

    void theNearCellsGiveTheHostsNeighbours() {
        const auto agrees = [&](const Matrix& rows, const Matrix* queries, int count) {
            return searchNearOnGpu(*m_gpu, rows, queries, count, m_workers, m_monitor) ==
                   searchNearCells(rows, queries, count, m_workers, m_monitor);
        };
        for (const char* kind : {"blobs", "copies", "outliers", "ties"}) {
            const Sample data = hardRows(kind, 30'000, 20);
            const Matrix queries = data.matrix().slice(20'000, 10'000);
            QVERIFY2(agrees(data.matrix(), nullptr, 14), kind);
            QVERIFY2(agrees(data.matrix().slice(0, 22'000), &queries, 4), kind);
        }
        // Stray rows get cells of their own, which cannot fill their lists.
        Sample strays = normalRows(20'000, 40, 2);
        for (std::size_t row = 0; row < 40; ++row) {
            for (std::size_t column = 0; column < 40; ++column)
                strays.values[row * 500 * 40 + column] =
                    300 * strays.values[row * 500 * 40 + column] + 3000;
        }
        QVERIFY(agrees(strays.matrix(), nullptr, Neighbours::most));
    }

    void aMapIsTheHosts() {
        Projection start;
        start.dimensions = 1;
        start.centre.resize(9);
        start.axes.assign(27, 1);
        for (const int rows : {7, 3001}) {
            const Sample data = blobRows(rows, 9, 5, 0.4F, 1);
            for (const int dimensions : {2, 3}) {
                MapOptions options;
                options.dimensions = dimensions;
                const std::int64_t most = dimensions == 2 ? mostLaidOutRows : 2000;
                QCOMPARE(makeMap(data.matrix(), start, options, m_monitor, {}, most, m_gpu.get())
                             .coordinates,
                         makeMap(data.matrix(), start, options, m_monitor, {}, most).coordinates);
            }
        }
    }

    // Small enough for scripts/sanitize-kernels.
    void aTourOfTheKernels() {
        const Sample data = blobRows(300, 9, 3, 0.4F, 1);
        QCOMPARE(faultyKernel(data.matrix(), nullptr, 40), -1);
        for (const int dimensions : {2, 3}) {
            MapOptions options;
            options.dimensions = dimensions;
            QCOMPARE(
                makeMap(data.matrix(), {}, options, m_monitor, {}, 299, m_gpu.get()).coordinates,
                makeMap(data.matrix(), {}, options, m_monitor, {}, 299).coordinates);
        }
    }

    void aFullGpuLeavesTheSearchToTheHost() {
        const Sample data = normalRows(3000, 20, 2);
        const auto small = acceleratorFor({.engine = EngineKind::Cuda, .gpuMemoryLimit = 300'000});
        QVERIFY_THROWS_EXCEPTION(GpuFull, small->beginSearch(data.matrix(), nullptr, 5, m_monitor));
        QVERIFY(findNeighbours(data.matrix(), nullptr, 5, {}, m_monitor, small.get()) ==
                findNeighbours(data.matrix(), nullptr, 5, {}, m_monitor));
    }

    void aSearchRefusesNaNAndCanBeCancelled() {
        Sample data = normalRows(5000, 20, 2);
        double reached = 0;
        Monitor monitor([&](Phase phase, double fraction) {
            reached = phase == Phase::Searching ? fraction : reached;
            if (reached > 0)
                monitor.cancel();
        });
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, findNeighbours(data.matrix(), nullptr, 5, {}, monitor, m_gpu.get()));
        QVERIFY(reached > 0 && reached < 1);
        data.values[7] = NAN;
        VERIFY_REFUSES(findNeighbours(data.matrix(), nullptr, 5, {}, m_monitor, m_gpu.get()),
                       "NaN");
    }
};

LLOYDSCOPE_SUITE(CudaNeighboursTest)
#include "CudaNeighboursTest.moc"
