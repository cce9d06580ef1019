#include "app/cli/InputRows.h"

#include "app/cli/Agreement.h"
#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/io/Catalogue.h"
#include "core/kmeans/Improve.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/ScanDataset.h"
#include "core/prepare/StepList.h"
#include "core/run/Cluster.h"
#include "core/run/EngineChoice.h"

#include <algorithm>

namespace lloydscope::cli {

InputRows::InputRows(std::unique_ptr<RowSource> source, const Recipe& recipe,
                     const DatasetInfo* model, std::int64_t memoryLimit, Processes& processes,
                     Monitor& monitor)
    : m_processes(processes), m_memoryLimit(memoryLimit), m_source(std::move(source)) {
    limitMemory(*m_source, memoryLimit);
    const double room = roomForRows(*m_source, processes.localSize());
    if (processes.size() > 1) {
        requireSameSource(m_source->info(), recipe.within, model, processes, monitor);
    } else if (memoryToLoad(*m_source, recipe, model) <= room) {
        m_dataset = std::make_shared<const Dataset>(
            model != nullptr
                ? replayDataset(*m_source, *model, recipe.where, monitor, recipe.within)
                : loadDataset(*m_source, recipe, monitor));
        m_source.reset();
        return;
    }
    ScannedDataset scanned = scanDataset(*m_source, recipe, model, processes, room, monitor);
    m_dataset = std::move(scanned.dataset);
    m_feed = std::move(scanned.feed);
    m_share = scanned.held;
    m_hasFitted = model == nullptr;
}

Workload InputRows::workload() const {
    if (!m_feed)
        return m_dataset->matrix.view();
    return {*m_feed, m_processes, m_share};
}

Options InputRows::fitted(Options options, bool hasDevice) const {
    if (m_memoryLimit > 0)
        options.historyMemory =
            int(std::min<std::int64_t>(options.historyMemory, m_memoryLimit / 8'000'000));
    if (m_processes.size() == 1)
        return options;
    options.history &= m_processes.member() == 0;

    std::vector<GpuCandidate> candidates;
    if (options.engine == EngineKind::Auto || options.engine == EngineKind::Cuda) {
        candidates = gpuCandidates(m_processes.member(), gpuUuids(),
                                   hasDevice ? options.devices : std::vector<int>());
    }
    const std::optional share = shareOfGpu(m_processes.join(candidates), m_processes.member());
    if (!share)
        return options;
    options.devices = {share->device};
    if (share->sharers > 1 && options.gpuMemoryLimit == 0)
        options.gpuMemoryLimit = gpuStatus(share->device).totalBytes / share->sharers / 10 * 9;
    return options;
}

std::vector<std::string> InputRows::earlyWarnings(const Options& options, bool choosesSeeds) const {
    std::vector<std::string> all = m_dataset->info.warnings;
    std::ranges::move(feedWarnings(options), std::back_inserter(all));
    if (std::string slow = slowSeedingWarning(workload(), options); choosesSeeds && !slow.empty())
        all.push_back(std::move(slow));
    return all;
}

std::vector<std::string> InputRows::feedWarnings(const Options& options) const {
    std::vector<std::string> warnings;
    if (!m_feed)
        return warnings;
    const DatasetInfo& info = m_dataset->info;
    const auto overLimit = [&](const std::string& cause) {
        if (m_memoryLimit > 0)
            warnings.push_back("--memory-limit may not hold, as " + cause);
    };
    if (info.source.layout.ends_with("CSC"))
        overLimit("a matrix that is stored by columns (CSC) is held whole. One stored by rows "
                  "(CSR) streams.");
    const std::vector steps = prepare::stepsOf(info.recipe);
    if (m_hasFitted &&
        std::ranges::count(steps, prepare::StepSpec::Kind::Pca, &prepare::StepSpec::kind) > 0)
        overLimit("pca holds the rows that it is fitted to. Fit it to some of them, and label all "
                  "with assign.");
    const std::int64_t atHand =
        std::min<std::int64_t>(info.rows(), options.sample > 0 ? options.sample
                                            : options.refine   ? refiningRows(options.k)
                                                               : 0);
    if (atHand * info.columns() * std::int64_t(sizeof(float)) > m_memoryLimit / 2)
        overLimit("a sample of " + formatCount(atHand, "row") + " is held.");

    if (!workload().isFed())
        return warnings;
    if (const std::int64_t band = std::min(m_source->blockRows(), info.source.rows);
        band > 2 * m_feed->blockRows()) {
        warnings.push_back(formatText(
            "Streaming is slow, as the chunks of {} span {} and only {} fit in memory at once. "
            "Allow more memory, or store it in chunks of fewer rows.",
            info.source.title(), formatCount(band, "row"), formatCount(m_feed->blockRows())));
    }
    if (options.devices.size() > 1)
        warnings.emplace_back("Rows that stream from a file use only the first GPU. With mpirun, "
                              "each GPU gets a process and a stream of its own.");
    return warnings;
}

SourceOpener openerWithin(std::int64_t memoryLimit) {
    return [memoryLimit](const SourceAddress& address, const Monitor& monitor) {
        std::unique_ptr<RowSource> source = openSource(address, monitor);
        limitMemory(*source, memoryLimit);
        return source;
    };
}

} // namespace lloydscope::cli
