#include "core/pipeline/CheckpointFile.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/kmeans/Random.h"
#include "core/store/AtomicFile.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope {
namespace {

/// What sets the earlier run apart; empty if nothing that would change the result.
std::string differenceTo(const SavedRun& earlier, const DatasetInfo& dataset, Options options,
                         std::span<const double> givenSeeds) {
    const Run& run = earlier.run;
    if (!run.bookmark)
        return "it is a finished run, and no checkpoint";
    if (earlier.dataset.contentHash != dataset.contentHash ||
        earlier.dataset.rows() != dataset.rows() ||
        earlier.dataset.columns() != dataset.columns() ||
        run.options.spherical != options.spherical)
        return "its data, or their preparation, differ";
    if (run.bookmark->givenSeeds != fingerprint(givenSeeds, dataset.centroidType()))
        return "it began with other centroids";
    options.takeMachineFrom(run.options);
    options.historyMemory = run.options.historyMemory;
    options.init = givenSeeds.empty() ? options.init : Init::Given;
    if (run.bookmark->wasAuto != 0)
        options = asInFormat1(options);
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

} // namespace

CheckpointFile::CheckpointFile(const ClusterRequest& request, const Context& context)
    : m_context(context),
      m_file(request.output.file + ".checkpoint"),
      m_interval(request.checkpointSeconds),
      m_resumes(request.resume) {
    if (request.output.file.empty())
        return;
    Communicator& ranks = context.ranks;
    const std::optional<FileStamp> stamp = stampOf(m_file);
    if (ranks.rank() == 0 && !m_resumes && !request.output.rules.force && stamp &&
        stamp->size > 0) {
        throw Error(m_file + " holds an unfinished run. Go on from it ⟦option resume⟧. Or start "
                             "over and give it up ⟦option force⟧.");
    }
    m_isKept = ranks.firstOf(int(isStream(request.output.file))) == 0;
    if (!m_resumes)
        return;
    if (std::error_code unreachable;
        ranks.firstOf(int(std::filesystem::exists(m_file, unreachable))) != 0)
        m_earlier = readRunFile(m_file, context.monitor);
    else
        context.note("There is no " + m_file + ", so the run starts from the beginning.");
}

bool CheckpointFile::wasMadeWith(const Recipe& given) const {
    return m_earlier && m_earlier->dataset.recipe.prepare == given.prepare &&
           m_earlier->dataset.recipe.columns == given.columns;
}

void CheckpointFile::begin(const DatasetInfo& dataset, const Options& options,
                           std::span<const double> givenSeeds, WriteRules rules) {
    m_dataset = &dataset;
    m_rules = std::move(rules);
    m_rules.inputs.push_back(dataset.source);
    m_rules.clearance.reset();
    if (m_earlier) {
        if (const std::string difference = differenceTo(*m_earlier, dataset, options, givenSeeds);
            !difference.empty()) {
            throw Error(formatText("Cannot resume from {}: {}. Repeat the command that made it, or "
                                   "start over instead of resuming ⟦option force⟧.",
                                   m_file, difference));
        }
    }
    const bool takesOver = m_resumes ? m_earlier.has_value() : m_isKept;
    if (takesOver && m_context.ranks.rank() == 0 && stampOf(m_file))
        m_stamp = checkWritable({m_file, m_rules}, m_context.monitor).stamp;
    if (m_earlier && m_context.listeners.resumed)
        m_context.listeners.resumed(m_earlier->run.iterations());
    m_sinceSaved.lap();
}

void CheckpointFile::discard() {
    if (!m_isKept || m_context.ranks.rank() != 0)
        return;
    removeLeftovers(m_file);
    if (std::error_code left; m_stamp && m_stamp == stampOf(m_file))
        std::filesystem::remove(m_file, left);
}

int CheckpointFile::iterationsUntilDue(const Run& run) {
    if (run.iterations() == 0)
        return 1;
    const double left = m_interval - m_sinceSaved.seconds();
    const double each = std::max(1e-6, run.history.step(run.iterations()).seconds);
    return int(
        m_context.ranks.firstOf(left > 0 ? std::int64_t(std::clamp(left / each, 1.0, 1e6)) : 0));
}

bool CheckpointFile::wantsCancelled() const {
    // Less work than this is not worth another file.
    constexpr double leastSeconds = 10;
    if (!m_earlier && !m_hasSaved && stampOf(m_file))
        return false; // The user may be stopping to resume from that one.
    return m_sinceSaved.seconds() >= std::min(m_interval, leastSeconds);
}

void CheckpointFile::save(const Run& run) {
    if (m_context.ranks.rank() == 0) {
        try {
            Monitor monitor;
            // Another run's checkpoint, or one that the user has changed meanwhile, must stay.
            if (const auto stamp = stampOf(m_file); stamp && stamp != m_stamp)
                throw Error(m_file + " has been made or changed by something else.");
            Destination destination{.file = m_file, .rules = m_rules, .isUnfinished = true};
            destination.rules.force = true;
            writeRunFile(destination, *m_dataset, run, run.last, {}, monitor);
            m_stamp = stampOf(m_file);
            m_hasSaved = true;
            m_context.note(formatText("checkpoint after iteration {}", run.iterations()));
        } catch (const Error& error) {
            m_context.warn(
                {{std::string("The run goes on without a checkpoint. ") + error.what()}});
        }
    }
    m_sinceSaved.lap();
}

} // namespace lloydscope
