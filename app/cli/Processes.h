#pragma once

#include "core/base/Communicator.h"

#include <memory>

namespace lloydscope::cli {

/// Those that were started together. This base class is one on its own.
class Processes : public Communicator {
public:
    /// How many are on this machine.
    virtual int localSize() const { return 1; }

    /// Lets the first rank speak of an error that all of them have met.
    virtual void yieldToFirst() const {}
    /// Ends all the processes with this exit status, if there are others.
    virtual void abort(int /*status*/) {}
};

/// MPI's processes, under Open MPI's `mpirun` or a launcher with PMIx, such as `srun --mpi=pmix`.
/// Otherwise, or with LLOYDSCOPE_INDEPENDENT set, MPI is never started.
std::unique_ptr<Processes> joinProcesses();

/// Throws Error if a launcher has started more processes than have joined. Each of them would do
/// all the work, and write the same output.
void requireAllJoined(const Processes& processes);

/// The entry of the module that holds MPI. The caller owns the result.
extern "C" Processes* joinMpiProcesses();

} // namespace lloydscope::cli
