#include "core/base/Error.h"
#include "tests/core/engines/EngineSuite.h"
#include "tests/support/Messages.h"

#include <cuda_runtime_api.h>

#include <atomic>

using namespace lloydscope;
using namespace lloydscope::test;

// The linker sends the program's GPU allocations, and its pinning of host memory, through here.
cudaError_t realMalloc(void** memory, std::size_t bytes) asm("__real_cudaMalloc");
cudaError_t wrappedMalloc(void** memory, std::size_t bytes) asm("__wrap_cudaMalloc");
cudaError_t realFree(void* memory) asm("__real_cudaFree");
cudaError_t wrappedFree(void* memory) asm("__wrap_cudaFree");
cudaError_t realPin(void* memory, std::size_t bytes, unsigned flags) asm("__real_cudaHostRegister");
cudaError_t wrappedPin(void* memory, std::size_t bytes,
                       unsigned flags) asm("__wrap_cudaHostRegister");

namespace {

struct Allocations {
    /// The one that brings this to 0 fails and, if `staysFull`, so do all after it.
    std::atomic<std::int64_t> untilFailure = INT64_MAX;
    std::atomic<bool> staysFull = false;
    std::atomic<std::int64_t> held = 0;

    bool fails() {
        const std::int64_t left = --untilFailure;
        return left == 0 || (left < 0 && staysFull);
    }
};

Allocations& allocations() {
    static Allocations all;
    return all;
}

} // namespace

cudaError_t wrappedMalloc(void** memory, std::size_t bytes) {
    const cudaError_t status =
        allocations().fails() ? cudaErrorMemoryAllocation : realMalloc(memory, bytes);
    allocations().held += int(status == cudaSuccess && *memory != nullptr);
    return status;
}

cudaError_t wrappedFree(void* memory) {
    allocations().held -= int(memory != nullptr);
    return realFree(memory);
}

cudaError_t wrappedPin(void* memory, std::size_t bytes, unsigned flags) {
    return allocations().fails() ? cudaErrorMemoryAllocation : realPin(memory, bytes, flags);
}

/// Each allocation of a run fails in turn.
class CudaAllocationTest : public EngineSuite {
    Q_OBJECT
    EngineKind kind() const override { return EngineKind::Cuda; }

    void failEach(const Sample& data, const Options& options) {
        const Run expected = run(data, options);
        Allocations& all = allocations();
        int refused = 0;
        for (const bool staysFull : {false, true}) {
            all.staysFull = staysFull;
            for (std::int64_t turn = 1;; ++turn) {
                all.untilFailure = turn;
                try {
                    QCOMPARE(difference(run(data, options), expected), QString());
                } catch (const Error& error) {
                    VERIFY_SAYS(error.what(), "memory");
                    VERIFY_SAYS(error.what(), "Choose the cpu engine.");
                    ++refused;
                }
                QCOMPARE(all.held.load(), 0);
                if (all.untilFailure.exchange(INT64_MAX) > 0)
                    break;
                QCOMPARE(difference(run(data, options), expected), QString());
            }
        }
        QCOMPARE_GT(refused, 10);
    }

private slots:
    void cleanup() { allocations().untilFailure = INT64_MAX; }

    void narrowRows() {
        for (const Init init : {Init::KMeansPlusPlus, Init::Auto})
            failEach(blobRows(60'000, 3, 9, 0.7F, 1), {.k = 20, .init = init, .maxIterations = 3});
    }

    void screenedRowsWithEmptyClusters() {
        Sample data = blobRows(40'000, 130, 9, 0.7F, 2);
        std::fill_n(data.values.begin(), 5 * data.columns, 1);
        failEach(data, {.k = 3000, .init = Init::First, .maxIterations = 3});
    }

    void weightedRowsThatStream() {
        Sample data = blobRows(60'000, 40, 9, 0.7F, 3);
        data.weights = uniformRows(60'000, 1, 4).values;
        failEach(data,
                 {.k = 70, .init = Init::AfkMc2, .maxIterations = 3, .gpuMemoryLimit = 6'000'000});
        failEach(data, {.k = 70, .gpuMemoryLimit = 6'000'000, .quick = true});
    }

    void aBalancedStart() {
        failEach(blobRows(12'000, 20, 9, 0.7F, 5), {.k = 4200, .balanced = true});
    }

    void twoShards() {
        for (const Init init : {Init::KMeansPlusPlus, Init::Auto})
            failEach(blobRows(30'000, 20, 9, 0.7F, 6),
                     {.k = 5, .init = init, .maxIterations = 3, .devices = {0, 0}});
    }
};

LLOYDSCOPE_SUITE(CudaAllocationTest)
#include "AllocationTest.moc"
