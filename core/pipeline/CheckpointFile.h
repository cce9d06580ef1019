#pragma once

#include "core/kmeans/Run.h"
#include "core/pipeline/Request.h"
#include "core/store/RunFile.h"

namespace lloydscope {

/// Keeps an unfinished run as a run file beside the output. The first rank writes it, and its clock
/// counts for all.
class CheckpointFile : public Checkpoints {
public:
    /// Reads the file if the request resumes. Throws Cancelled, or Error if the request would start
    /// afresh beside a checkpoint without being forced. `context` must outlive it.
    CheckpointFile(const ClusterRequest& request, const Context& context);

    /// Not without an output, nor if that is a pipe.
    bool isKept() const { return m_isKept; }
    /// Whether the run goes on from one that took just this recipe and no suggestion, as all runs
    /// of Lloydscope 0.1 did.
    bool wasMadeWith(const Recipe& given) const;
    /// That of the run to resume; else null.
    const Preparation* preparation() const {
        return m_earlier ? &m_earlier->dataset.preparation : nullptr;
    }

    /// Makes the file this run's own, once its data is known. `dataset` must outlive it, and
    /// `rules` are the output's. Throws Cancelled, or Error if the run to resume is another one.
    void begin(const DatasetInfo& dataset, const Options& options,
               std::span<const double> givenSeeds, WriteRules rules);
    /// Once the output is written. It removes only a file that this run has read, saved or
    /// taken over, and that has not changed since.
    void discard();

    const Run* resumeFrom() const override { return m_earlier ? &m_earlier->run : nullptr; }
    int iterationsUntilDue(const Run& run) override;
    bool wantsCancelled() const override;
    /// Warns, and lets the run go on, if the file cannot be written.
    void save(const Run& run) override;

private:
    const Context& m_context;
    std::string m_file;
    double m_interval;
    bool m_resumes;
    bool m_isKept = false;
    std::optional<SavedRun> m_earlier;
    const DatasetInfo* m_dataset = nullptr;
    WriteRules m_rules;
    /// Of the file when it was last known to be this run's.
    std::optional<FileStamp> m_stamp;
    bool m_hasSaved = false;
    Stopwatch m_sinceSaved;
};

} // namespace lloydscope
