#include "app/cli/InputRows.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/io/Catalogue.h"
#include "core/kmeans/Fingerprint.h"
#include "core/kmeans/Improve.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/ScanDataset.h"
#include "core/prepare/StepList.h"
#include "core/run/Cluster.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope::cli {
namespace {

/// Each machine may have a copy of its own, and one of those may be stale.
void requireSameSource(RowSource& source, Team& team) {
    const SourceInfo& info = source.info();
    std::vector<float> firstRow(info.rows > 0 ? info.columns : 0);
    if (!firstRow.empty())
        source.read(0, 1, firstRow.data());
    std::error_code unknown;
    const auto bytes = std::int64_t(std::filesystem::file_size(info.file, unknown));
    const std::vector all = team.join(std::vector{
        std::array<std::int64_t, 4>{info.rows, info.columns, bytes, fingerprint(firstRow)}});
    if (const auto odd = std::ranges::adjacent_find(all, std::not_equal_to()); odd != all.end()) {
        throw Error(
            formatText("Rank {} has other data than rank 0 as {}. Give every rank the same file.",
                       odd + 1 - all.begin(), info.title()));
    }
}

} // namespace

InputRows::InputRows(std::unique_ptr<RowSource> source, const Recipe& recipe,
                     const DatasetInfo* model, std::int64_t memoryLimit, Processes& processes,
                     Monitor& monitor)
    : m_processes(processes), m_memoryLimit(memoryLimit), m_source(std::move(source)) {
    limitMemory(*m_source, memoryLimit);
    const double room = roomForRows(*m_source, processes.localSize());
    if (processes.size() > 1) {
        requireSameSource(*m_source, processes);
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

Options InputRows::fitted(Options options) const {
    if (m_memoryLimit > 0)
        options.historyMemory =
            int(std::min<std::int64_t>(options.historyMemory, m_memoryLimit / 8'000'000));
    if (m_processes.size() == 1)
        return options;
    options.history &= m_processes.member() == 0;
    if (options.engine != EngineKind::Auto && options.engine != EngineKind::Cuda)
        return options;

    std::vector<int> devices = options.devices;
    if (devices == Options().devices) {
        devices.resize(std::max(1, gpuCount()));
        std::iota(devices.begin(), devices.end(), 0);
    }
    const auto deviceOf = [&](int member) { return devices[member % devices.size()]; };
    const int own = deviceOf(m_processes.localMember());
    options.devices = {own};
    int sharers = 0;
    for (int member = 0; member < m_processes.localSize(); ++member)
        sharers += int(deviceOf(member) == own);
    if (sharers > 1 && options.gpuMemoryLimit == 0)
        options.gpuMemoryLimit = gpuStatus(own).totalBytes / sharers / 10 * 9;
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
