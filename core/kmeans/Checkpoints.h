#pragma once

#include "core/kmeans/Run.h"

namespace lloydscope {

/// Keeps a long run now and then, so that it can go on after its process was killed. It is asked
/// between the iterations of the first descent, and between the trials of a search.
class Checkpoints {
public:
    virtual ~Checkpoints() = default;

    /// What save() was once given for the same rows and options; or null to start afresh.
    virtual const Run* resumeFrom() const = 0;
    /// How many iterations may pass until it is asked again; 0 to have the run saved now.
    virtual int iterationsUntilDue(const Run& run) = 0;
    /// Whether a run that has just been cancelled is to be saved.
    virtual bool wantsCancelled() const = 0;
    virtual void save(const Run& run) = 0;
};

} // namespace lloydscope
