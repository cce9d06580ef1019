#include "core/pipeline/engines/Cluster.h"
#include "tests/support/Messages.h"
#include "tests/support/Samples.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"

#ifdef LLOYDSCOPE_CUDA
#include "core/cuda/runtime/Gpu.h"
#endif

#include <lloydscope/KMeans.h>

#include <xmmintrin.h>

#include <cfenv>
#include <cmath>
#include <future>
#include <thread>

using namespace lloydscope;
using namespace lloydscope::test;

namespace {

RowView viewOf(const Sample& data) {
    return {data.values.data(), data.rows(), data.columns, weightsOrNull(data.weights)};
}

Sample weighted(Sample data) {
    data.weights = uniformRows(data.rows(), 1, 9).values;
    return data;
}

Run plainRun(const Sample& data, Options options, std::span<const float> seeds = {}) {
    Monitor monitor;
    options.engine = EngineKind::Reference;
    return cluster(data.matrix(), options, monitor, asDoubles(seeds));
}

bool isSame(const Clustering& found, const Run& run) {
    return found.labels() == run.last.labels && found.centroids() == asFloats(run.last.centroids) &&
           found.counts() == run.last.counts && found.inertia() == run.inertia() &&
           found.iterations() == run.iterations() &&
           found.stopReason() == stopReasonName(run.stopReason);
}

KMeans endless() {
    return KMeans(20).set("tolerance", -1).set("max-iterations", 2'000'000'000);
}

} // namespace

/// The shared library, through its one header. What passes here must pass in every later release.
class LibraryTest : public QObject {
    Q_OBJECT
private slots:
    void twoPairsGiveWhatArithmeticSays() {
        const float values[] = {0, 0, 10, 0, 0, 2, 10, 4};
        const Clustering found =
            KMeans(2).set("init", "first").set("engine", "cpu").cluster({values, 4, 2});
        QCOMPARE(found.labels(), (std::vector{0, 1, 0, 1}));
        QCOMPARE(found.centroids(), (std::vector<float>{0, 1, 10, 2}));
        QCOMPARE(found.counts(), (std::vector<std::int64_t>{2, 2}));
        QCOMPARE(found.inertia(), 10.0);
        QCOMPARE(found.iterations(), 2);
        QVERIFY(found.stopReason() == "converged" && found.engine() == "cpu");
        QVERIFY(found.warnings().empty());
    }

    void neighboursAreWhatArithmeticSays() {
        const float values[] = {0, 0, 3, 4, 0, 1, 6, 8};
        const NeighbourLists own = NeighbourSearch(2).set("threads", "1").find({values, 4, 2});
        QCOMPARE(own.count, 2);
        QCOMPARE(own.indices, (std::vector<std::int64_t>{2, 1, 2, 0, 0, 1, 1, 2}));
        QCOMPARE(own.distances[1], 5.0);
        const NeighbourLists others = NeighbourSearch(1).find({values, 3, 2}, {values + 6, 1, 2});
        QVERIFY(others.indices == std::vector<std::int64_t>{1} &&
                others.distances == std::vector{5.0});

        VERIFY_SAYS(errorOf<KMeansError>([] { NeighbourSearch(257); }), "from 1 to 256");
        VERIFY_SAYS(errorOf<KMeansError>([] { NeighbourSearch(1).set("seed", "1"); }),
                    "no option 'seed'");
        VERIFY_SAYS(errorOf<KMeansError>([&] { NeighbourSearch(4).find({values, 4, 2}); }),
                    "at most 3 neighbours");
        const auto refuse = [](const KMeansProgress&) { return false; };
        QVERIFY_THROWS_EXCEPTION(KMeansCancelled,
                                 NeighbourSearch(1).onProgress(refuse).find({values, 4, 2}));
    }

    void everyOptionReachesTheRun() {
        const Sample data = uniformRows(600, 3, 1);
        const std::pair<KMeans, Options> cases[] = {
            {KMeans(7), {.k = 7}},
            {KMeans(7).set("seed", UINT64_MAX), {.k = 7, .seed = UINT64_MAX}},
            {KMeans(7).set("init", "afkmc2"), {.k = 7, .init = Init::AfkMc2}},
            {KMeans(7).set("tolerance", 0.05), {.k = 7, .tolerance = 0.05}},
            {KMeans(7).set("max-iterations", "2"), {.k = 7, .maxIterations = 2}},
            {KMeans(7).set("quick", true), {.k = 7, .quick = true}},
            {KMeans(7).set("refine", true), {.k = 7, .refine = true}},
            {KMeans(7).set("restarts", 4), {.k = 7, .restarts = 4}},
            {KMeans(7).set("sample", 100), {.k = 7, .sample = 100}},
            {KMeans(7).set("balanced", true), {.k = 7, .balanced = true}},
            {KMeans(7).set("threads", 1).set("gpu-memory-limit", "1G"), {.k = 7}}};
        for (const auto& [kmeans, options] : cases)
            QVERIFY(isSame(kmeans.cluster(viewOf(data)), plainRun(data, options)));
    }

    void aWholeNumberMayBeADouble() {
        const Sample data = uniformRows(600, 3, 1);
        QVERIFY(isSame(KMeans(7).set("seed", 1e6).cluster(viewOf(data)),
                       plainRun(data, {.k = 7, .seed = 1'000'000})));
    }

    void weightsAndSeedsAreUsed() {
        const Sample data = weighted(blobRows(800, 20, 5, 1, 2));
        const std::vector<float> seeds = normalRows(6, 20, 3).values;
        QVERIFY(isSame(KMeans(6).cluster(viewOf(data), seeds), plainRun(data, {.k = 6}, seeds)));
    }

    void newRowsGetTheNearestCentroid() {
        const float values[] = {9, 5};
        const Clustering found = KMeans(3).assign({values, 2, 1}, {0, 10, 100});
        QCOMPARE(found.labels(), (std::vector{1, 0}));
        QCOMPARE(found.centroids(), (std::vector<float>{0, 10, 100}));
        QCOMPARE(found.inertia(), 26.0);
    }

    void aCopyIsIndependent() {
        const Sample data = uniformRows(600, 3, 1);
        const KMeans original(7);
        QCOMPARE(KMeans(original).set("max-iterations", 1).cluster(viewOf(data)).iterations(), 1);
        QVERIFY(original.cluster(viewOf(data)).iterations() > 1);
    }

    void threadsMayShareTheSettings() {
        const Sample data = blobRows(3000, 20, 5, 1, 2);
        const KMeans kmeans(9);
        const auto work = [&] { return kmeans.cluster(viewOf(data)); };
        std::future<Clustering> other = std::async(std::launch::async, work);
        const Clustering own = work();
        const Run expected = plainRun(data, {.k = 9});
        QVERIFY(isSame(own, expected) && isSame(other.get(), expected));
    }

    void theCallersFloatingPointModeChangesNothing() {
        const Sample data = normalRows(20'000, 3, 1).map([](float value) { return value * 1e-39; });
        const Run expected = plainRun(data, {.k = 5, .maxIterations = 5});
        const KMeans kmeans = KMeans(5).set("max-iterations", 5).set("engine", "cpu");
        constexpr unsigned subnormalsAreZero = 0x8040; // As linking with -ffast-math sets it.
        _mm_setcsr(_mm_getcsr() | subnormalsAreZero);
        std::fesetround(FE_UPWARD);
        const Clustering found = kmeans.cluster(viewOf(data));
        const int rounding = std::fegetround();
        std::fesetenv(FE_DFL_ENV);
        QCOMPARE(rounding, FE_UPWARD);
        QVERIFY(isSame(found, expected));
    }

    void aCancelledRunKeepsItsLastIteration() {
        const Sample data = uniformRows(5000, 4, 1);
        std::vector<KMeansProgress> seen;
        bool isOnThisThread = true;
        KMeans kmeans = endless();
        kmeans.onProgress([&, own = std::this_thread::get_id()](const KMeansProgress& progress) {
            isOnThisThread &= std::this_thread::get_id() == own;
            return seen.emplace_back(progress).iterations < 3;
        });
        const Clustering found = kmeans.cluster(viewOf(data));
        QVERIFY(found.stopReason() == "cancelled" && found.iterations() >= 3);
        QVERIFY(isOnThisThread);
        QCOMPARE(seen.front().iterations, 0);
        QVERIFY(seen.back().phase == "Iterating");
        QCOMPARE(found.labels(), KMeans(20).assign(viewOf(data), found.centroids()).labels());
    }

    void cancellingAtOnceThrows() {
        const Sample data = uniformRows(50, 1, 1);
        const KMeans kmeans = KMeans(1).onProgress([](const KMeansProgress&) { return false; });
        QVERIFY_THROWS_EXCEPTION(KMeansCancelled, kmeans.cluster(viewOf(data)));
        QVERIFY_THROWS_EXCEPTION(KMeansCancelled, kmeans.assign(viewOf(data), {0}));
    }

    void theCallbacksExceptionEndsTheRun() {
        const Sample data = uniformRows(5000, 4, 1);
        const KMeans kmeans = endless().onProgress([](const KMeansProgress& progress) {
            if (progress.iterations > 0)
                throw std::domain_error("Enough.");
            return true;
        });
        QVERIFY_THROWS_EXCEPTION(std::domain_error, kmeans.cluster(viewOf(data)));
    }

    void badSettingsAreNamed() {
        VERIFY_SAYS(errorOf<KMeansError>([] { return KMeans(0); }),
                    "'k' takes a whole number from 1");
        VERIFY_SAYS(errorOf<KMeansError>([] { KMeans(2).set("history", true); }),
                    "no option 'history'");
        VERIFY_SAYS(errorOf<KMeansError>([] { KMeans(2).set("seed", -1); }), "not '-1'");
        VERIFY_SAYS(errorOf<KMeansError>([] { KMeans(2).set("restarts", 1.5); }), "not '1.5'");
        VERIFY_SAYS(errorOf<KMeansError>([] { KMeans(2).set("engine", "fast"); }),
                    "auto, cuda, cpu");
    }

    void badRowsAreNamed() {
        const float values[] = {1, 2, 3, NAN};
        const float negative[] = {1, -1, 1};
        const auto refusal = [](const RowView& rows, const std::vector<float>& seeds = {}) {
            return errorOf<KMeansError>([&] { KMeans(2).cluster(rows, seeds); });
        };
        VERIFY_SAYS(refusal({}), "no rows");
        VERIFY_SAYS(refusal({values, 3, -1}), "no columns");
        VERIFY_SAYS(refusal({nullptr, 3, 1}), "null");
        VERIFY_SAYS(refusal({values, 1, 3}), "K = 2 is more than the 1 row");
        VERIFY_SAYS(refusal({values, 2, 2}), "Column 1 holds NaN");
        VERIFY_SAYS(refusal({values, 3, 1, negative}), "weight is negative");
        VERIFY_SAYS(refusal({values, 3, 1}, {1, 2, 3}), "hold 3 values");
        VERIFY_SAYS(errorOf<KMeansError>([&] { KMeans(2).assign({values, 3, 1}, {1, 2, 3, 4}); }),
                    "2 x 1");
    }

    // No machine has a GPU 1023.
    void aMissingGpuIsAWarningOrAnError() {
        const Sample data = uniformRows(50, 2, 1);
        KMeans kmeans = KMeans(2).set("device", 1023);
        VERIFY_SAYS(kmeans.cluster(viewOf(data)).warnings().at(0).c_str(), "used the CPU");
        VERIFY_SAYS(
            errorOf<KMeansError>([&] { kmeans.set("engine", "cuda").cluster(viewOf(data)); }),
            "cuda engine cannot run");
    }
};

LLOYDSCOPE_SUITE(LibraryTest)

#ifdef LLOYDSCOPE_CUDA
/// Pointers to GPU memory. They come from this program's CUDA runtime, which is not the library's.
class CudaLibraryTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() {
        if (!haveGpu())
            return;
    }

    void eachPointerMayBeToEitherMemory() {
        const Sample data = weighted(blobRows(3000, 32, 5, 1, 3));
        const Run expected = plainRun(data, {.k = 70});
        cuda::Gpu gpu(0);
        cuda::DeviceArray<float> valueCopy(gpu);
        cuda::DeviceArray<float> weightCopy(gpu);
        const float* const allValues[] = {valueCopy.assign(data.values), data.values.data()};
        const float* const allWeights[] = {weightCopy.assign(data.weights), data.weights.data()};
        for (const float* values : allValues) {
            for (const float* weights : allWeights) {
                const RowView rows{values, 3000, 32, weights};
                const Clustering found = KMeans(70).cluster(rows);
                QVERIFY(found.engine() == "cuda" && isSame(found, expected));
                QCOMPARE(KMeans(70).assign(rows, found.centroids()).labels(), found.labels());
            }
        }
    }

    void theRowsDecideOnTheGpuAndTheEngine() {
        const Sample data = uniformRows(500, 3, 1);
        cuda::Gpu gpu(0);
        cuda::DeviceArray<float> values(gpu);
        const RowView rows{values.assign(data.values), 500, 3};
        QVERIFY(isSame(KMeans(4).set("device", 1023).cluster(rows), plainRun(data, {.k = 4})));
        VERIFY_SAYS(errorOf<KMeansError>([&] { KMeans(4).set("engine", "cpu").cluster(rows); }),
                    "only the cuda engine reads");
    }

    void queuedWorkIsAwaited() {
        const Sample data = uniformRows(500, 3, 1);
        const std::size_t bytes = data.values.size() * sizeof(float);
        cuda::Gpu gpu(0);
        cuda::DeviceArray<float> early(gpu);
        cuda::DeviceArray<float> late(gpu);
        early.assign(data.values);
        late.fill(data.values.size(), 0);
        const auto dawdle = [](void*) { QTest::qSleep(500); };
        cuda::check(cudaLaunchHostFunc(gpu.stream(), dawdle, nullptr));
        cuda::check(
            cudaMemcpyAsync(late.data(), early.data(), bytes, cudaMemcpyDefault, gpu.stream()));
        QVERIFY(isSame(KMeans(4).cluster({late.data(), 500, 3}), plainRun(data, {.k = 4})));
    }

    void managedMemoryIsAGpus() {
        const Sample data = uniformRows(500, 3, 1);
        float* values = nullptr;
        cuda::check(cudaMallocManaged(reinterpret_cast<void**>(&values),
                                      data.values.size() * sizeof(float), cudaMemAttachGlobal));
        const std::unique_ptr<void, decltype(&cudaFree)> owner(values, cudaFree);
        std::ranges::copy(data.values, values);
        QVERIFY(isSame(KMeans(4).cluster({values, 500, 3}), plainRun(data, {.k = 4})));
    }
};

LLOYDSCOPE_SUITE(CudaLibraryTest)
#endif

#include "LibraryTest.moc"
