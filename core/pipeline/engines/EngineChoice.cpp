#include "core/run/EngineChoice.h"

#include "core/cpu/CpuEngine.h"
#include "core/cuda/CudaEngine.h"
#include "core/data/Format.h"
#include "core/data/Stopwatch.h"
#include "core/data/Text.h"
#include "core/kmeans/FedEngine.h"
#include "core/kmeans/ReferenceEngine.h"
#include "core/kmeans/ShardedEngine.h"

#include <algorithm>
#include <future>
#include <map>

namespace lloydscope {
namespace {

/// Makes the engine of one shard.
using ShardMaker = std::function<std::unique_ptr<Engine>(const Matrix& rows, int shard)>;

/// A feed has one reader, and a device matrix lies on one GPU.
int countShards(const Workload& workload, const Options& options) {
    if (workload.isFed() || workload.held.location == Location::Device)
        return 1;
    return int(std::min(workload.held.rows, std::ssize(options.devices)));
}

std::unique_ptr<Engine> assemble(const Workload& workload, int count, const ShardMaker& make,
                                 const Monitor& monitor) {
    std::vector<std::unique_ptr<Engine>> shards;
    if (workload.isFed()) {
        shards.push_back(makeFedEngine(
            *workload.feed, workload.own(), [make](const Matrix& rows) { return make(rows, 0); },
            monitor));
    } else {
        std::vector<std::future<std::unique_ptr<Engine>>> uploads;
        for (int shard = 0; shard < count; ++shard) {
            const RowRange rows = RowRange{0, workload.held.rows}.part(shard, count);
            uploads.push_back(std::async(shard == 0 ? std::launch::deferred : std::launch::async,
                                         make, workload.held.slice(rows.first, rows.size()),
                                         shard));
        }
        for (auto& upload : uploads)
            shards.push_back(upload.get());
    }
    if (count == 1 && workload.members() == 1)
        return std::move(shards.front());
    return makeShardedEngine(std::move(shards), workload.team);
}

std::string mixedEnginesWarning(const Workload& workload, const Engine& engine) {
    const std::int64_t onCpu =
        workload.members() > 1 ? workload.team->sumOf(int(engine.name() != "cuda")) : 0;
    if (onCpu == 0 || onCpu == workload.members())
        return {};
    return formatText("{} of the {} processes had no usable GPU, and the others waited for them. "
                      "With the cuda engine, they say why.",
                      onCpu, workload.members());
}

std::string describePlan(const Workload& workload, const Options& options, int shards,
                         const Footprint& footprint) {
    const std::string size =
        formatBytes(double(workload.own().size()) * workload.columns() * sizeof(float));
    std::string plan;
    if (workload.members() > 1)
        plan += formatText("{} processes share the rows; ", workload.members());
    if (shards > 1)
        plan += formatText("{} GPUs share the rows; ", shards);
    if (workload.isFed()) {
        plan += "rows stream from the file, as " + size + " is too much to hold; ";
    } else if (footprint.streamedBytes > 0) {
        plan += formatText("{} of {} stream to the GPU in each pass, as {}; ",
                           formatBytes(double(footprint.streamedBytes)), size,
                           options.gpuMemoryLimit > 0
                               ? "it may hold only " + formatBytes(double(options.gpuMemoryLimit))
                               : "its free memory holds no more");
    } else if (footprint.totalGpuBytes > 0) {
        plan += "all rows fit on the GPU; ";
    }
    return plan.substr(0, plan.rfind(';'));
}

} // namespace

EngineReport withBestEngine(const Workload& workload, const Options& options, Monitor& monitor,
                            const std::function<void(Engine&)>& work) {
    if (workload.rows() < workload.members()) {
        throw Error(formatText("{} cannot be shared by {} processes. Start fewer.",
                               formatCount(workload.rows(), "row"), workload.members()));
    }
    const auto workOn = [&](int shards, const ShardMaker& make) {
        const Stopwatch stopwatch;
        const std::unique_ptr<Engine> engine = assemble(workload, shards, make, monitor);
        const double seconds = stopwatch.seconds();
        std::string warning = mixedEnginesWarning(workload, *engine);
        work(*engine);
        const Footprint footprint = engine->footprint();
        return EngineReport{footprint.totalGpuBytes > 0 ? seconds : 0, footprint,
                            describePlan(workload, options, shards, footprint), std::move(warning)};
    };

    std::string whyNotGpu;
    if (options.engine == EngineKind::Auto || options.engine == EngineKind::Cuda) {
        for (const int device : options.devices)
            whyNotGpu = whyNotGpu.empty() ? gpuStatus(device).reason : whyNotGpu;
        const bool isUsable = whyNotGpu.empty();
        const bool isOnGpu = workload.held.location == Location::Device;
        for (const Residence residence : {Residence::Auto, Residence::Streamed}) {
            if (!isUsable || (isOnGpu && residence == Residence::Streamed))
                break;
            try {
                return workOn(countShards(workload, options), [&](const Matrix& rows, int shard) {
                    // A block's upload is no phase of the run.
                    Monitor quiet(&monitor);
                    return makeCudaEngine(rows,
                                          {.device = options.devices[shard],
                                           .pruning = !workload.isFed(),
                                           .memoryLimit = options.gpuMemoryLimit,
                                           .residence = residence,
                                           .k = options.k},
                                          workload.isFed() || shard > 0 ? quiet : monitor);
                });
            } catch (const GpuFull& full) {
                // The other members would not start over.
                if (workload.members() > 1)
                    throw;
                whyNotGpu = full.what();
            }
        }
        if (options.engine == EngineKind::Cuda || isOnGpu)
            throw Error("The cuda engine cannot run. " + whyNotGpu + " Choose the cpu engine.");
    }
    EngineReport report = workOn(1, [&](const Matrix& rows, int /*shard*/) {
        return options.engine == EngineKind::Reference
                   ? makeReferenceEngine(rows)
                   : makeCpuEngine(rows,
                                   {.threads = options.threads, .pruning = !workload.isFed()});
    });
    if (!whyNotGpu.empty() && report.warning.empty())
        report.warning = "The run used the CPU. " + whyNotGpu;
    return report;
}

std::vector<GpuCandidate> gpuCandidates(int rank, std::span<const GpuUuid> visible,
                                        std::vector<int> named) {
    if (named.empty()) {
        named.resize(visible.size());
        std::iota(named.begin(), named.end(), 0);
    }
    std::vector<GpuCandidate> candidates;
    candidates.reserve(named.size());
    for (const int device : named)
        candidates.push_back(
            {rank, device, device < std::ssize(visible) ? visible[device] : GpuUuid()});
    return candidates;
}

std::optional<GpuShare> shareOfGpu(std::span<const GpuCandidate> candidates, int rank) {
    std::vector<std::vector<GpuCandidate>> ofRanks;
    for (const GpuCandidate& candidate : candidates) {
        if (ofRanks.empty() || ofRanks.back().front().rank != candidate.rank)
            ofRanks.emplace_back();
        ofRanks.back().push_back(candidate);
    }
    std::ranges::stable_sort(ofRanks, {}, std::ranges::size);

    std::map<GpuUuid, int> takers;
    std::optional<GpuCandidate> own;
    for (const std::vector<GpuCandidate>& choice : ofRanks) {
        const GpuCandidate taken = *std::ranges::min_element(
            choice, {}, [&](const GpuCandidate& candidate) { return takers[candidate.uuid]; });
        ++takers[taken.uuid];
        if (taken.rank == rank)
            own = taken;
    }
    if (!own)
        return std::nullopt;
    return GpuShare{own->device, takers[own->uuid]};
}

} // namespace lloydscope
