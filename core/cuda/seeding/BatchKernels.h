#pragma once

#include "core/cuda/search/Screen.h"
#include "core/kmeans/MiniBatches.h"

// The steps of MiniBatches.h. Every pointer is to GPU memory, and a sketch is held as HalfRows
// without a frame or norms.

namespace lloydscope::cuda {

struct DeviceClusters {
    int k = 0;
    int columns = 0;
    float radius = 0; ///< See BatchPlan.
    ClusterState* states = nullptr;
    /// A row of `columns` for each half of each cluster. The sums are zero between batches.
    float* averages = nullptr;
    std::int32_t* sums = nullptr;
    std::int16_t* axes = nullptr;
    BatchTally* tallies = nullptr;
    /// All zero at first.
    HalfCentroids points;
};

/// A SketchPlan in GPU memory.
struct DeviceSketchPlan {
    std::int64_t size;
    const std::int64_t* rows; ///< Null for each row once.
    Shuffle places;
    const double* centre;
    double factor;
};

void sketchRows(const Gpu& gpu, const Matrix& matrix, const DeviceSketchPlan& plan,
                const HalfRows& sketch);
/// Turns rows of a HostSketch into the first of `sketch`.
void adoptSketchRows(const Gpu& gpu, const std::int16_t* values, int stride, std::int64_t count,
                     const HalfRows& sketch);

/// Makes `seeds` the centroids of the clusters from `first` on.
void seedClusters(const Gpu& gpu, const DeviceClusters& clusters, const HalfRows& sketch,
                  RowSet seeds, int first);
/// As rankWithMma() does, without tensor cores.
void rankDirectly(const Gpu& gpu, const Screen& screen, RowSet rows, void* rankings);
/// Adds ranked rows, the first of which has this `position` in its batch, to the sums and tallies.
void tallyRows(const Gpu& gpu, const DeviceClusters& clusters, const HalfRows& sketch, RowSet rows,
               const void* rankings, int position, Batch::Stage stage, BatchTally* all);
/// Ends a batch, and clears `next` for the one after it.
void updateClusters(const Gpu& gpu, const DeviceClusters& clusters, const Batch& batch,
                    const BatchTally* all, BatchTally* next);
void splitClusters(const Gpu& gpu, const DeviceClusters& clusters, const Split* splits, int count);
void writeCentroids(const Gpu& gpu, const DeviceClusters& clusters, const double* centre,
                    double factor, float* centroids);

} // namespace lloydscope::cuda
