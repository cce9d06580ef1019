#include "core/cuda/runtime/Gpu.h"

#include "core/base/Memory.h"
#include "core/base/Monitor.h"
#include "core/base/Text.h"
#include "core/cuda/CudaEngine.h"
#include "core/cuda/search/Screen.h"

#include <algorithm>
#include <thread>

namespace lloydscope::cuda {
namespace {

std::int64_t freeBytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    return std::int64_t(free);
}

} // namespace

void await(const Event& event, Monitor& monitor, double spinSeconds) {
    const Stopwatch stopwatch;
    cudaError_t status = cudaSuccess;
    while ((status = cudaEventQuery(event.get())) == cudaErrorNotReady) {
        monitor.throwIfCancelled();
        if (stopwatch.seconds() >= spinSeconds)
            std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    check(status);
}

void check(cudaError_t status) {
    if (status == cudaSuccess)
        return;
    cudaGetLastError();
    if (status == cudaErrorMemoryAllocation)
        throw GpuFull("The GPU ran out of memory.");
    throw Error(std::string("The GPU failed: ") + cudaGetErrorString(status) +
                ". The cpu engine gives the same result.");
}

void checkLaunch() {
    check(cudaGetLastError());
}

Stream makeStream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return Stream(stream);
}

Event makeEvent() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    return Event(event);
}

PinnedBytes makePinnedBytes(std::size_t size) {
    // Huge pages are pinned in a fraction of the time that cudaMallocHost takes.
    std::unique_ptr<void, Releaser<std::free>> memory(allocateAligned(size, hugePageBytes));
    check(cudaHostRegister(memory.get(), size, cudaHostRegisterMapped));
    return PinnedBytes(static_cast<std::byte*>(memory.release()));
}

void releasePinned(std::byte* memory) {
    cudaHostUnregister(memory);
    std::free(memory);
}

Gpu::Gpu(int device, std::int64_t limitBytes)
    : m_device(device),
      m_limitBytes(limitBytes > 0 ? limitBytes : std::numeric_limits<std::int64_t>::max()) {
    select();
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device));
    m_name = properties.name;
    m_capability = 10 * properties.major + properties.minor;
    m_runsHopperCode = m_capability == 90 && canRunWgmma();
    m_multiprocessors = properties.multiProcessorCount;
    m_threadsPerMultiprocessor = properties.maxThreadsPerMultiProcessor;
    m_sharedBytes = int(properties.sharedMemPerBlockOptin);
    m_totalBytes = std::int64_t(properties.totalGlobalMem);
    m_stream = makeStream();
    m_earlier = makeEvent();
    m_latest = makeEvent();
}

void Gpu::select() const {
    check(cudaSetDevice(m_device));
}

int Gpu::grid(std::int64_t blocksOfWork, int threads, int perMultiprocessor) const {
    const int resident = std::min(perMultiprocessor, m_threadsPerMultiprocessor / threads);
    return int(
        std::clamp<std::int64_t>(blocksOfWork, 1, std::int64_t(resident) * m_multiprocessors));
}

void Gpu::limitToWhatIsFree() {
    // Kernels' code and local memory come from the same pool.
    constexpr std::int64_t margin = 256 << 20;
    const std::int64_t free = freeBytes();
    m_limitBytes = std::min(m_limitBytes, m_usedBytes + std::max(free - margin, free / 2));
}

void* Gpu::allocate(std::size_t bytes, double share) {
    void* memory = nullptr;
    if (reclaim && share < 1 && double(bytes) > share * double(m_limitBytes)) {
        requireMemory(double(bytes), "Streaming the rows to the GPU");
        std::byte* spilled = m_spilled.emplace_back(makePinnedBytes(bytes)).get();
        check(cudaHostGetDevicePointer(&memory, spilled, 0));
        if (memory != spilled)
            throw GpuFull("The rows do not fit on the " + m_name + ", which cannot stream them.");
        return memory;
    }
    cudaError_t status = cudaSuccess;
    do {
        status = hasRoomFor(bytes) ? cudaMalloc(&memory, bytes) : cudaErrorMemoryAllocation;
        if (status == cudaErrorMemoryAllocation)
            cudaGetLastError();
    } while (status == cudaErrorMemoryAllocation && reclaim && reclaim());
    if (status == cudaErrorMemoryAllocation) {
        const std::int64_t free = m_usedBytes + freeBytes();
        throw GpuFull(
            "The run needs at least " + formatBytes(double(m_usedBytes) + double(bytes)) +
            " of GPU memory, but " +
            (m_limitBytes < free
                 ? "may take only " + formatBytes(double(m_limitBytes)) + "."
                 : "the " + m_name + " has only " + formatBytes(double(free)) + " free."));
    }
    check(status);
    m_usedBytes += std::int64_t(bytes);
    m_peakBytes = std::max(m_peakBytes, m_usedBytes);
    return memory;
}

void Gpu::release(void* memory, std::size_t bytes) noexcept {
    if (memory == nullptr)
        return;
    cudaStreamSynchronize(stream());
    if (std::erase_if(m_spilled, [&](const PinnedBytes& own) { return own.get() == memory; }) > 0)
        return;
    cudaFree(memory);
    m_usedBytes -= std::int64_t(bytes);
}

void Gpu::finish() const {
    check(cudaStreamSynchronize(stream()));
}

void Gpu::pace(Monitor& monitor, Phase phase, double fraction) {
    std::swap(m_earlier, m_latest);
    check(cudaEventRecord(m_latest.get(), stream()));
    await(m_earlier, monitor, 0);
    monitor.report(phase, fraction);
}

void Gpu::finish(Monitor& monitor) {
    check(cudaEventRecord(m_latest.get(), stream()));
    await(m_latest, monitor);
}

} // namespace lloydscope::cuda
