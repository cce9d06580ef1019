#pragma once

#include "core/data/Team.h"

#include <memory>

namespace lloydscope::cli {

/// Those that were started together. This base class is one on its own.
class Processes : public Team {
public:
    /// Those on this machine, and this one's number among them.
    virtual int localSize() const { return 1; }
    virtual int localMember() const { return 0; }

    /// Lets the first member speak of an error that all of them have met.
    virtual void yieldToFirst() const {}
    /// Ends all the processes with this exit status, if there are others.
    virtual void abort(int /*status*/) {}
};

/// MPI's processes, under `mpirun` or Slurm's `srun --mpi=pmix`. Otherwise MPI is never started.
std::unique_ptr<Processes> joinProcesses();

} // namespace lloydscope::cli
