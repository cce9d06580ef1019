#include "core/cuda/Upload.h"

#include <algorithm>
#include <cstring>
#include <future>
#include <thread>

namespace lloydscope::cuda {
namespace {

// One thread copies into pinned memory at a fraction of the link's rate, so several take turns.
constexpr std::size_t pieceBytes = 1 << 20;
constexpr std::size_t bytesPerThread = 32 << 20;
constexpr std::size_t mostThreads = 8;

struct Job {
    std::byte* target;
    std::span<const std::byte> source;
    std::atomic<std::size_t> next = 0;
};

/// Fills one of two pinned pieces while the GPU reads the other.
void carry(Job& job, std::byte* staging, Monitor& monitor) {
    const Stream stream = makeStream();
    const Event emptied[2] = {makeEvent(), makeEvent()};
    for (std::size_t turn = 0; !monitor.isCancelled(); ++turn) {
        const std::size_t offset = job.next.fetch_add(pieceBytes);
        if (offset >= job.source.size())
            break;
        const std::size_t size = std::min(pieceBytes, job.source.size() - offset);
        std::byte* piece = staging + turn % 2 * pieceBytes;
        check(cudaEventSynchronize(emptied[turn % 2].get()));
        std::memcpy(piece, &job.source[offset], size);
        check(cudaMemcpyAsync(job.target + offset, piece, size, cudaMemcpyHostToDevice,
                              stream.get()));
        check(cudaEventRecord(emptied[turn % 2].get(), stream.get()));
    }
    check(cudaStreamSynchronize(stream.get()));
}

} // namespace

void upload(Gpu& gpu, void* target, std::span<const std::byte> source, Monitor& monitor) {
    monitor.report(Phase::Uploading, 0);
    if (source.size() <= bytesPerThread) {
        check(cudaMemcpyAsync(target, source.data(), source.size(), cudaMemcpyHostToDevice,
                              gpu.stream()));
        gpu.finish();
        return;
    }
    const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
    const std::size_t threads = std::min({mostThreads, cores, source.size() / bytesPerThread});
    const PinnedBytes staging = makePinnedBytes(2 * threads * pieceBytes);
    Job job{static_cast<std::byte*>(target), source};
    std::vector<std::future<void>> carriers;
    carriers.reserve(threads);
    for (std::size_t thread = 0; thread < threads; ++thread) {
        carriers.push_back(std::async(std::launch::async, [&, thread] {
            gpu.select();
            carry(job, staging.get() + 2 * thread * pieceBytes, monitor);
        }));
    }
    for (std::future<void>& carrier : carriers) {
        while (carrier.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
            monitor.report(Phase::Uploading,
                           std::min(1.0, double(job.next) / double(source.size())));
        carrier.get();
    }
    monitor.report(Phase::Uploading, 1);
}

} // namespace lloydscope::cuda
