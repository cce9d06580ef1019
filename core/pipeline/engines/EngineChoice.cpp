#include "core/pipeline/engines/EngineChoice.h"

#include "core/base/Monitor.h"
#include "core/base/Text.h"
#include "core/cpu/CpuEngine.h"
#include "core/cuda/CudaEngine.h"
#include "core/kmeans/Engines.h"
#include "core/pipeline/engines/GpuAccelerator.h"
#include "core/pipeline/engines/KeptEngine.h"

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
    if (count == 1 && workload.rankCount() == 1)
        return std::move(shards.front());
    return makeShardedEngine(std::move(shards), workload.ranks);
}

std::string mixedEnginesWarning(const Workload& workload, const Engine& engine) {
    const std::int64_t onCpu =
        workload.rankCount() > 1 ? workload.ranks->sumOf(int(engine.footprint().totalGpuBytes == 0))
                                 : 0;
    if (onCpu == 0 || onCpu == workload.rankCount())
        return {};
    return formatText("{} of the {} processes had no usable GPU, and the others waited for them. "
                      "With the cuda engine, they say why.",
                      onCpu, workload.rankCount());
}

std::string describePlan(const Workload& workload, const Options& options, int shards,
                         const Footprint& footprint) {
    const std::string size = formatBytes(double(workload.own().size()) * workload.columns() *
                                         elementBytes(workload.type()));
    std::string plan;
    if (workload.rankCount() > 1)
        plan += formatText("{} processes share the rows; ", workload.rankCount());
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

bool isQuickOnCpu(std::int64_t rows, std::int64_t columns, const Options& options, int runs) {
    if (options.engine != EngineKind::Auto || options.devices != std::vector{0} ||
        options.gpuMemoryLimit > 0)
        return false;
    // Up to here a default run takes two cores under 0.4 s, even on rows without groups.
    constexpr double mostWork = 5e7;
    const double searches = double(runs) * options.restarts * (options.refine ? 4 : 1);
    return double(rows) * double(columns + 8) * (options.k + 8.0) * searches <= mostWork;
}

EngineReport withBestEngine(const Workload& workload, const Options& options, Monitor& monitor,
                            const std::function<void(Engine&)>& work, int runs) {
    if (workload.rows() < workload.rankCount()) {
        throw Error(formatText("{} cannot be shared by {} processes. Start fewer.",
                               formatCount(workload.rows(), "row"), workload.rankCount()));
    }
    const auto workWith = [&](std::unique_ptr<Engine> engine, int shards, double seconds) {
        std::string warning = mixedEnginesWarning(workload, *engine);
        work(*engine);
        const Footprint footprint = engine->footprint();
        if (workload.kept != nullptr)
            workload.kept->keep(std::move(engine), options);
        return EngineReport{footprint.totalGpuBytes > 0 ? seconds : 0, footprint,
                            describePlan(workload, options, shards, footprint), std::move(warning)};
    };
    const auto workOn = [&](int shards, const ShardMaker& make) {
        const Stopwatch stopwatch;
        std::unique_ptr<Engine> engine = assemble(workload, shards, make, monitor);
        return workWith(std::move(engine), shards, stopwatch.seconds());
    };

    if (std::unique_ptr<Engine> kept = workload.kept ? workload.kept->take(options) : nullptr) {
        try {
            return workWith(std::move(kept), 1, 0);
        } catch (const GpuFull&) {
            // A new engine plans for this K, and for the memory that is free now.
            monitor.throwIfCancelled();
        }
    }

    std::string whyNotGpu;
    const bool leavesGpuAsleep = workload.rankCount() == 1 &&
                                 isQuickOnCpu(workload.rows(), workload.columns(), options, runs) &&
                                 !isDriverLoaded();
    const bool wantsGpu = mayUseGpu(options) && !leavesGpuAsleep;
    if (wantsGpu && workload.type() == ElementType::Float64) {
        whyNotGpu =
            options.engine == EngineKind::Cuda ? "The cuda engine does not take float64 rows." : "";
    } else if (wantsGpu) {
        for (const int device : options.devices)
            whyNotGpu = whyNotGpu.empty() ? gpuStatus(device).reason : whyNotGpu;
        const bool isUsable = whyNotGpu.empty();
        const bool isOnGpu = workload.held.location == Location::Device;
        for (const Residence residence : {Residence::Auto, Residence::Streamed}) {
            if (!isUsable || (isOnGpu && residence == Residence::Streamed))
                break;
            try {
                const auto make = [&](const Matrix& rows, int shard) {
                    // A block's upload is no phase of the run, and too short to need a cancel.
                    Monitor quiet(workload.isFed() ? nullptr : &monitor);
                    return makeCudaEngine(rows,
                                          {.device = options.devices[shard],
                                           .pruning = !workload.isFed(),
                                           .memoryLimit = options.gpuMemoryLimit,
                                           .residence = residence,
                                           .k = options.k},
                                          workload.isFed() || shard > 0 ? quiet : monitor);
                };
                return workOn(countShards(workload, options), make);
            } catch (const GpuFull& full) {
                // The other ranks would not start over.
                if (workload.rankCount() > 1)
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
