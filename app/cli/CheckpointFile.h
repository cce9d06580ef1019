#pragma once

#include "app/cli/Arguments.h"
#include "app/cli/Console.h"
#include "core/data/Team.h"
#include "core/kmeans/Checkpoints.h"

namespace lloydscope::cli {

/// Keeps an unfinished run as a run file beside the output. The team's first member writes it, and
/// its clock counts for all.
class CheckpointFile : public Checkpoints {
public:
    /// The arguments must outlive it.
    CheckpointFile(const ClusterRequest& request, const DatasetInfo& dataset, Team& team,
                   Console& console);

    /// Takes up the file if it is there. Throws Cancelled, or Error if it is of another run.
    void resume(const Options& options, std::span<const float> givenSeeds, Monitor& monitor);
    /// For a run that does not resume.
    void warnIfPresent() const;
    /// Once the output is written. It removes only a file that this run has read or saved.
    void discard();

    const Run* resumeFrom() const override { return m_earlier ? &*m_earlier : nullptr; }
    int iterationsUntilDue(const Run& run) override;
    bool wantsCancelled() const override;
    /// Warns, and lets the run go on, if the file cannot be written.
    void save(const Run& run) override;

private:
    std::string m_file;
    double m_interval;
    const DatasetInfo& m_dataset;
    Team& m_team;
    Console& m_console;
    std::optional<Run> m_earlier;
    bool m_isOurs = false;
    Stopwatch m_sinceSaved;
};

} // namespace lloydscope::cli
