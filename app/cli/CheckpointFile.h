#pragma once

#include "app/cli/Arguments.h"
#include "app/cli/Console.h"
#include "core/data/Team.h"
#include "core/kmeans/Checkpoints.h"

namespace lloydscope::cli {

/// Throws Error if the request would start afresh beside a checkpoint, without --force.
void refuseToStartOver(const ClusterRequest& request);

/// Whether the request goes on from a checkpoint that took no suggestion, as none of Lloydscope 0.1
/// did. Throws Cancelled or Error.
bool resumesAsGiven(const ClusterRequest& request, Monitor& monitor);

/// Keeps an unfinished run as a run file beside the output. The team's first member writes it, and
/// its clock counts for all.
class CheckpointFile : public Checkpoints {
public:
    /// `dataset`, `team` and `console` must outlive it. `rules` are the output's.
    CheckpointFile(const ClusterRequest& request, WriteRules rules, const DatasetInfo& dataset,
                   Team& team, Console& console);

    /// Takes up the file if it is there. Throws Cancelled, or Error if it is of another run.
    void resume(const Options& options, std::span<const float> givenSeeds, Monitor& monitor);
    /// For a run that is forced to start afresh: a checkpoint that is there becomes its own.
    void takeOver(Monitor& monitor);
    /// Once the output is written. It removes only a file that this run has read, saved or
    /// taken over, and that has not changed since.
    void discard();

    const Run* resumeFrom() const override { return m_earlier ? &*m_earlier : nullptr; }
    int iterationsUntilDue(const Run& run) override;
    bool wantsCancelled() const override;
    /// Warns, and lets the run go on, if the file cannot be written.
    void save(const Run& run) override;

private:
    bool isOurs() const { return m_stamp && m_stamp == stampOf(m_file); }

    std::string m_file;
    WriteRules m_rules;
    double m_interval;
    const DatasetInfo& m_dataset;
    Team& m_team;
    Console& m_console;
    std::optional<Run> m_earlier;
    /// Of the file when it was last known to be this run's.
    std::optional<FileStamp> m_stamp;
    bool m_hasSaved = false;
    Stopwatch m_sinceSaved;
};

} // namespace lloydscope::cli
