#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Matrix.h"

// Many small problems at once, whose rows lie in a GPU's memory. All of this throws Error, and
// works on the calling thread's current GPU.
namespace lloydscope::cuda {

/// Textbook Lloyd for each problem, without weights. Pointers are to GPU memory.
struct BatchRun {
    /// Those of one problem after another, in any type but float64.
    Matrix rows;
    /// Where each problem begins, and then the end.
    const std::int64_t* starts = nullptr;
    int k = 0;
    /// Whether `centroids` hold the seeds. Otherwise those are a problem's first K rows.
    bool hasSeeds = false;
    double tolerance = 0;
    int iterationLimit = 1;

    std::int32_t* labels = nullptr;
    float* centroids = nullptr;
    double* inertia = nullptr;
    /// 0 for a problem that is left to an engine: one with an empty cluster, with NaN or Inf, or
    /// with magnitudes that span more than 2^56.
    std::int32_t* iterations = nullptr;
};

/// Whether one block of threads suits a problem of up to so many rows.
bool suitsBatchRun(std::int64_t rows, int columns, int k);
/// Gives the bits of an engine, and waits for them. Throws Cancelled too.
void runBatch(const BatchRun& run, std::int64_t problems, std::int64_t mostRows, Monitor& monitor);

} // namespace lloydscope::cuda
