#pragma once

#include "core/base/Monitor.h"

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lloydscope::cuda {

/// Throws Error for any status but success.
void check(cudaError_t status);

/// Throws Error if the latest kernel launch was refused.
void checkLaunch();

constexpr std::int64_t divideUp(std::int64_t value, std::int64_t unit) {
    return (value + unit - 1) / unit;
}

constexpr std::int64_t roundUp(std::int64_t value, std::int64_t unit) {
    return divideUp(value, unit) * unit;
}

template <auto Release>
struct Releaser {
    void operator()(auto* handle) const { Release(handle); }
};

using Stream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>>;
void releasePinned(std::byte* memory);
using PinnedBytes = std::unique_ptr<std::byte, Releaser<releasePinned>>;

Stream makeStream();
Event makeEvent();
PinnedBytes makePinnedBytes(std::size_t size);

/// Waits for an event, but throws Cancelled as soon as the monitor is cancelled. Spins at first,
/// because short work is over before a sleep would be.
void await(const Event& event, Monitor& monitor, double spinSeconds = 0.02);

/// One GPU as one engine uses it: its limits, the stream that all work goes to, and a tally of
/// memory. It must outlive the arrays made on it.
class Gpu {
public:
    /// `limitBytes` bounds what allocate() takes; 0 for no bound.
    explicit Gpu(int device, std::int64_t limitBytes = 0);

    /// Makes this the calling thread's current GPU.
    void select() const;

    const std::string& name() const { return m_name; }
    /// 90 for sm_90.
    int capability() const { return m_capability; }
    /// Whether it runs this program's sm_90a code, with wgmma and chained launches.
    bool runsHopperCode() const { return m_runsHopperCode; }
    int multiprocessors() const { return m_multiprocessors; }
    /// The most shared memory that a block may ask for.
    int sharedBytes() const { return m_sharedBytes; }
    std::int64_t totalBytes() const { return m_totalBytes; }
    std::int64_t peakBytes() const { return m_peakBytes; }
    cudaStream_t stream() const { return m_stream.get(); }

    /// The grid for a kernel whose blocks loop over `blocksOfWork`: enough to fill the GPU with up
    /// to `perMultiprocessor` blocks each, and at least one.
    int grid(std::int64_t blocksOfWork, int threads, int perMultiprocessor) const;

    /// Lowers the limit to what is free, less a margin for the driver.
    void limitToWhatIsFree();
    std::int64_t limitBytes() const { return m_limitBytes; }
    std::int64_t roomBytes() const { return m_limitBytes - m_usedBytes; }
    bool hasRoomFor(std::size_t bytes) const { return std::int64_t(bytes) <= roomBytes(); }
    /// Set while rows are streamed. It frees some memory, or returns false.
    std::function<bool()> reclaim;

    /// While rows are streamed, more than `share` of the limit is taken from pinned host memory,
    /// which kernels reach across the link. Throws GpuFull.
    void* allocate(std::size_t bytes, double share);
    void release(void* memory, std::size_t bytes) noexcept;

    /// Waits for the stream, then fills `values` from GPU memory.
    template <typename T>
    void read(const T* source, std::span<T> values) const {
        check(cudaMemcpyAsync(values.data(), source, values.size_bytes(), cudaMemcpyDefault,
                              stream()));
        finish();
    }

    /// Waits for all work on the stream.
    void finish() const;
    /// Marks the end of one slice of long work, waits for the slice before it, and reports. So the
    /// GPU always has work, and a cancel never waits for more than two slices.
    void pace(Monitor& monitor, Phase phase, double fraction);
    /// Waits for all work on the stream, but throws Cancelled as soon as the monitor is cancelled.
    void finish(Monitor& monitor);

private:
    int m_device;
    std::string m_name;
    int m_capability = 0;
    bool m_runsHopperCode = false;
    int m_multiprocessors = 0;
    int m_threadsPerMultiprocessor = 0;
    int m_sharedBytes = 0;
    std::int64_t m_totalBytes = 0;
    std::int64_t m_limitBytes;
    std::int64_t m_usedBytes = 0;
    std::int64_t m_peakBytes = 0;
    std::vector<PinnedBytes> m_spilled;
    Stream m_stream;
    Event m_earlier;
    Event m_latest;
};

/// GPU memory that only grows, so that a further run of the same size allocates nothing. Copies and
/// fills are ordered on the GPU's stream.
template <typename T>
class DeviceArray {
public:
    /// An array with a value for each row names its `share`: see Gpu::allocate.
    explicit DeviceArray(Gpu& gpu, double share = 1) : m_gpu(gpu), m_share(share) {}
    ~DeviceArray() { release(); }
    DeviceArray(const DeviceArray&) = delete;
    DeviceArray& operator=(const DeviceArray&) = delete;

    T* data() const { return m_data; }
    std::size_t size() const { return m_size; }
    std::size_t capacity() const { return m_capacity; }

    /// The contents are undefined afterwards. Throws GpuFull.
    T* resize(std::size_t size) {
        if (size > m_capacity) {
            release();
            m_data = static_cast<T*>(m_gpu.allocate(size * sizeof(T), m_share));
            m_capacity = size;
        }
        m_size = size;
        return m_data;
    }

    void release() noexcept {
        m_gpu.release(m_data, m_capacity * sizeof(T));
        m_data = nullptr;
        m_size = m_capacity = 0;
    }

    /// Resizes, and sets every byte.
    T* fill(std::size_t size, int byte) {
        check(cudaMemsetAsync(resize(size), byte, size * sizeof(T), m_gpu.stream()));
        return m_data;
    }

    /// Resizes to `values` and copies them. They may be freed as soon as this returns.
    T* assign(std::span<const T> values) {
        resize(values.size());
        write(0, values);
        return m_data;
    }

    void write(std::size_t first, std::span<const T> values) {
        check(cudaMemcpyAsync(m_data + first, values.data(), values.size_bytes(), cudaMemcpyDefault,
                              m_gpu.stream()));
    }

    void read(std::size_t first, std::span<T> values) const { m_gpu.read(m_data + first, values); }

    std::vector<T> read() const {
        std::vector<T> values(m_size);
        read(0, values);
        return values;
    }

private:
    Gpu& m_gpu;
    double m_share;
    T* m_data = nullptr;
    std::size_t m_size = 0;
    std::size_t m_capacity = 0;
};

} // namespace lloydscope::cuda
