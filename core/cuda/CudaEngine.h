#pragma once

#include "core/data/Error.h"
#include "core/data/Matrix.h"
#include "core/kmeans/Engine.h"

namespace lloydscope {

/// The kernels that find a row's nearest centroid. All give the same labels.
enum class CudaKernel {
    Auto,
    Plain, ///< Float32 differences: rows in registers up to 16 columns, else in tiles. Any GPU.
    Mma,   ///< A half-precision screen on mma.sync. sm_80 and newer.
    Wgmma  ///< A half-precision screen on wgmma and bulk copies. sm_90 alone.
};

/// Choices that affect speed and never a result.
struct CudaTuning {
    int device = 0;
    CudaKernel kernel = CudaKernel::Auto;
    bool pruning = true;
    /// The most rows that one launch assigns; 0 leaves it to the engine.
    std::int64_t sliceRows = 0;
};

/// The GPU has too little free memory.
class GpuFull : public Error {
public:
    using Error::Error;
};

class CudaEngine : public Engine {
public:
    /// The most GPU memory that the engine has held, with its copy of a host matrix.
    virtual std::int64_t peakBytes() const = 0;
    virtual std::int64_t totalBytes() const = 0;
};

/// Whether the GPU, which must be usable, can run this kernel.
bool supportsKernel(int device, CudaKernel kernel);

/// Uploads a host matrix; a device matrix is used in place and must outlive the engine. The GPU
/// must be usable: see gpuStatus(). Throws Cancelled, GpuFull or Error, as may the engine's
/// members.
std::unique_ptr<CudaEngine> makeCudaEngine(const Matrix& matrix, const CudaTuning& tuning,
                                           Monitor& monitor);

} // namespace lloydscope
