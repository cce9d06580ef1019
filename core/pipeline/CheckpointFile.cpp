#include "app/cli/CheckpointFile.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/io/AtomicFile.h"
#include "core/io/runfile/RunFile.h"
#include "core/kmeans/Fingerprint.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope::cli {
namespace {

/// What sets the earlier run apart; empty if nothing that would change the result.
std::string differenceTo(const SavedRun& earlier, const DatasetInfo& dataset, Options options,
                         std::span<const float> givenSeeds) {
    const Run& run = earlier.run;
    if (!run.bookmark)
        return "it is a finished run, and no checkpoint";
    if (earlier.dataset.contentHash != dataset.contentHash ||
        earlier.dataset.rows() != dataset.rows() ||
        earlier.dataset.columns() != dataset.columns() ||
        run.options.spherical != options.spherical)
        return "its data, or their preparation, differ";
    if (run.bookmark->givenSeeds != fingerprint(givenSeeds))
        return "it began with other centroids";
    options.takeMachineFrom(run.options);
    options.historyMemory = run.options.historyMemory;
    options.init = givenSeeds.empty() ? options.init : Init::Given;
    for (const OptionSpec& spec : optionTable()) {
        if (spec.get(options) != spec.get(run.options)) {
            return formatText("its option '{}' is {}, not {}", spec.name, spec.get(run.options),
                              spec.get(options));
        }
    }
    if (run.last.k() != options.k || run.history.canStep() != options.history)
        return "it does not match its own options";
    return {};
}

std::string checkpointOf(const ClusterRequest& request) {
    return request.output.file + ".checkpoint";
}

} // namespace

void refuseToStartOver(const ClusterRequest& request) {
    const std::optional<FileStamp> stamp = stampOf(checkpointOf(request));
    if (!request.output.file.empty() && !request.resume && !request.output.rules.force && stamp &&
        stamp->size > 0) {
        throw Error(checkpointOf(request) +
                    " holds an unfinished run. Add --resume to go on from it, or --force to start "
                    "over and give it up.");
    }
}

bool resumesAsGiven(const ClusterRequest& request, Monitor& monitor) {
    if (!request.resume || !stampOf(checkpointOf(request)))
        return false;
    const Recipe stored = readRunFile(checkpointOf(request), monitor).dataset.recipe;
    return stored.prepare == request.recipe.prepare && stored.columns == request.recipe.columns;
}

CheckpointFile::CheckpointFile(const ClusterRequest& request, WriteRules rules,
                               const DatasetInfo& dataset, Team& team, Console& console)
    : m_file(checkpointOf(request)),
      m_rules(std::move(rules)),
      m_interval(request.checkpointSeconds),
      m_dataset(dataset),
      m_team(team),
      m_console(console) {
    m_rules.inputs.push_back(dataset.source);
    m_rules.clearance.reset();
}

void CheckpointFile::resume(const Options& options, std::span<const float> givenSeeds,
                            Monitor& monitor) {
    std::error_code unreachable;
    if (m_team.firstOf(int(std::filesystem::exists(m_file, unreachable))) == 0) {
        m_console.printLine("There is no " + m_file + ", so the run starts from the beginning.");
        return;
    }
    SavedRun saved = readRunFile(m_file, monitor);
    if (const std::string difference = differenceTo(saved, m_dataset, options, givenSeeds);
        !difference.empty()) {
        throw Error(formatText("Cannot resume from {}: {}. Repeat the command that made it, or "
                               "start over with --force in place of --resume.",
                               m_file, difference));
    }
    takeOver(monitor);
    m_console.printLine(formatText("Resuming after iteration {}.", saved.run.iterations()));
    m_earlier = std::move(saved.run);
}

void CheckpointFile::takeOver(Monitor& monitor) {
    if (m_team.member() == 0 && stampOf(m_file))
        m_stamp = checkWritable({m_file, m_rules}, monitor).stamp;
}

void CheckpointFile::discard() {
    if (m_team.member() != 0)
        return;
    removeLeftovers(m_file);
    if (std::error_code left; isOurs())
        std::filesystem::remove(m_file, left);
}

int CheckpointFile::iterationsUntilDue(const Run& run) {
    if (run.iterations() == 0)
        return 1;
    const double left = m_interval - m_sinceSaved.seconds();
    const double each = std::max(1e-6, run.history.step(run.iterations()).seconds);
    return int(m_team.firstOf(left <= 0 ? 0 : std::int64_t(std::clamp(left / each, 1.0, 1e6))));
}

bool CheckpointFile::wantsCancelled() const {
    // Less work than this is not worth another file.
    constexpr double leastSeconds = 10;
    if (!m_earlier && !m_hasSaved && stampOf(m_file))
        return false; // The user may be stopping to resume from that one.
    return m_sinceSaved.seconds() >= std::min(m_interval, leastSeconds);
}

void CheckpointFile::save(const Run& run) {
    if (m_team.member() == 0) {
        try {
            Monitor monitor;
            // Another run's checkpoint, or one that the user has changed meanwhile, must stay.
            if (const auto stamp = stampOf(m_file); stamp && stamp != m_stamp)
                throw Error(m_file + " has been made or changed by something else.");
            Destination destination{.file = m_file, .rules = m_rules, .isUnfinished = true};
            destination.rules.force = true;
            writeRunFile(destination, m_dataset, run, run.last, {}, monitor);
            m_stamp = stampOf(m_file);
            m_hasSaved = true;
            m_console.printLine(formatText("checkpoint after iteration {}", run.iterations()));
        } catch (const Error& error) {
            m_console.warn(
                {{std::string("The run goes on without a checkpoint. ") + error.what()}});
        }
    }
    m_sinceSaved.lap();
}

} // namespace lloydscope::cli
