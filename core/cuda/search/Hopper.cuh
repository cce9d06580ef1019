#pragma once

#include <cuda_runtime.h>

#include <cstdint>

// The sm_90a instructions that the wgmma screen uses. Shared memory is named by 32-bit address.
namespace lloydscope::cuda::hopper {

__device__ inline std::uint32_t sharedAddress(const void* pointer) {
    return std::uint32_t(__cvta_generic_to_shared(pointer));
}

/// An mbarrier in shared memory.
struct Barrier {
    std::uint64_t state;

    __device__ void init(int arrivals) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sharedAddress(this)),
                     "r"(arrivals)
                     : "memory");
    }

    __device__ void arrive() {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(sharedAddress(this))
                     : "memory");
    }

    /// Arrives, and holds the phase open until bulk copies have brought this many bytes.
    __device__ void arriveExpecting(int bytes) {
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(sharedAddress(this)),
            "r"(bytes)
            : "memory");
    }

    /// Arrives when this thread's copy16 calls so far have landed.
    __device__ void arriveAfterCopies() {
        asm volatile(
            "cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(sharedAddress(this))
            : "memory");
    }

    /// Waits until the phase of this parity is over. A new barrier counts as past parity 1. The
    /// thread sleeps for up to 10 ms a try, and so takes no issue slots from those that work.
    __device__ void wait(std::uint32_t parity) {
        std::uint32_t done = 0;
        while (done == 0) { // NOLINT(bugprone-infinite-loop): the assembly sets it
            asm volatile(
                "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2, 10000000;"
                "selp.u32 %0, 1, 0, p; }"
                : "=r"(done)
                : "r"(sharedAddress(this)), "r"(parity)
                : "memory");
        }
    }
};

/// A copy by the tensor memory accelerator.
__device__ inline void copyBulk(void* target, const void* source, int bytes, Barrier& barrier) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(sharedAddress(target)),
        "l"(source), "r"(bytes), "r"(sharedAddress(&barrier))
        : "memory");
}

/// Copies 16 bytes in the background, or writes zeros if they are not `real`.
__device__ inline void copy16(std::uint32_t target, const void* source, bool real) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(target), "l"(source),
                 "r"(real ? 16 : 0)
                 : "memory");
}

__device__ inline void waitForCopies() {
    asm volatile("cp.async.wait_all;" ::: "memory");
}

/// Lets tensor cores and bulk copies see what ordinary instructions wrote to shared memory.
__device__ inline void publishToAsyncUnits() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

template <int Registers>
__device__ void shrinkRegisters() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
__device__ void growRegisters() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

/// A named barrier between two warpgroups, where one waits and the other only signals.
__device__ inline void awaitSignal(int barrier) {
    asm volatile("bar.sync %0, 256;" ::"r"(barrier) : "memory");
}

__device__ inline void signal(int barrier) {
    asm volatile("bar.arrive %0, 256;" ::"r"(barrier) : "memory");
}

/// Describes an operand whose rows are 128 swizzled bytes, with 1,024 bytes from one group of eight
/// rows to the next. Adding 2 moves on by 16 columns.
__device__ inline std::uint64_t describeOperand(const void* tile) {
    return (sharedAddress(tile) & 0x3ffff) >> 4 | 1ULL << 16 | 64ULL << 32 | 1ULL << 62;
}

__device__ inline void beginProducts() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void commitProducts() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Waits for all products, and keeps the compiler from reading their sums any earlier.
template <int Count>
__device__ void awaitProducts(float (&sums)[Count]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
    for (float& sum : sums)
        asm volatile("" : "+f"(sum)::"memory");
}

// clang-format off
#define LLOYDSCOPE_8(at) "+f"(d[at]), "+f"(d[(at) + 1]), "+f"(d[(at) + 2]), "+f"(d[(at) + 3]), \
    "+f"(d[(at) + 4]), "+f"(d[(at) + 5]), "+f"(d[(at) + 6]), "+f"(d[(at) + 7])
#define LLOYDSCOPE_32(at) \
    LLOYDSCOPE_8(at), LLOYDSCOPE_8((at) + 8), LLOYDSCOPE_8((at) + 16), LLOYDSCOPE_8((at) + 24)
#define LLOYDSCOPE_TEN(n) \
    "%" #n "0, %" #n "1, %" #n "2, %" #n "3, %" #n "4, %" #n "5, %" #n "6, %" #n "7, %" #n "8, %" #n "9, "

/// A warpgroup's 64 x 256 x 16 product, added to `d` or replacing it.
__device__ inline void multiply(float (&d)[128], std::uint64_t a, std::uint64_t b, bool add) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %130, 0;"
        "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, "
        LLOYDSCOPE_TEN(1) LLOYDSCOPE_TEN(2) LLOYDSCOPE_TEN(3) LLOYDSCOPE_TEN(4)
        LLOYDSCOPE_TEN(5) LLOYDSCOPE_TEN(6) LLOYDSCOPE_TEN(7) LLOYDSCOPE_TEN(8)
        LLOYDSCOPE_TEN(9) LLOYDSCOPE_TEN(10) LLOYDSCOPE_TEN(11)
        "%120, %121, %122, %123, %124, %125, %126, %127}, %128, %129, p, 1, 1, 0, 0; }"
        : LLOYDSCOPE_32(0), LLOYDSCOPE_32(32), LLOYDSCOPE_32(64), LLOYDSCOPE_32(96)
        : "l"(a), "l"(b), "r"(int(add)));
}

/// The same for 64 x 128 x 16.
__device__ inline void multiply(float (&d)[64], std::uint64_t a, std::uint64_t b, bool add) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %66, 0;"
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, "
        LLOYDSCOPE_TEN(1) LLOYDSCOPE_TEN(2) LLOYDSCOPE_TEN(3) LLOYDSCOPE_TEN(4) LLOYDSCOPE_TEN(5)
        "%60, %61, %62, %63}, %64, %65, p, 1, 1, 0, 0; }"
        : LLOYDSCOPE_32(0), LLOYDSCOPE_32(32)
        : "l"(a), "l"(b), "r"(int(add)));
}

#undef LLOYDSCOPE_TEN
#undef LLOYDSCOPE_32
#undef LLOYDSCOPE_8
// clang-format on

} // namespace lloydscope::cuda::hopper
