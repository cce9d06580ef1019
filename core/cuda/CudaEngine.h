#pragma once

#include "core/kmeans/Engine.h"
#include "core/matrix/Accelerator.h"
#include "core/matrix/Matrix.h"

namespace lloydscope {

/// The kernels that find a row's nearest centroid. All give the same labels.
enum class CudaKernel {
    Auto,
    Plain, ///< Float32 differences: rows in registers up to 16 columns, else in tiles. Any GPU.
    Mma,   ///< A half-precision screen on mma.sync. sm_80 and newer.
    Wgmma  ///< A half-precision screen on wgmma and bulk copies. sm_90 alone.
};

enum class Residence {
    Auto,     ///< Resident if the rows and a run with CudaTuning::k should fit.
    Resident, ///< All rows stay on the GPU.
    /// Those that do not fit cross the link in each pass. The matrix must be writable, and no other
    /// engine may stream it meanwhile.
    Streamed
};

/// Choices that affect speed and never a result.
struct CudaTuning {
    int device = 0;
    CudaKernel kernel = CudaKernel::Auto;
    bool pruning = true;
    /// The most rows that one launch assigns; 0 leaves it to the engine.
    std::int64_t sliceRows = 0;
    /// The most GPU memory to allocate; 0 for what is free.
    std::int64_t memoryLimit = 0;
    /// For streamed rows: how many cross the link together, and how many such slabs the GPU holds.
    /// 0 leaves it to the engine.
    std::int64_t slabRows = 0;
    int slabBuffers = 0;
    Residence residence = Residence::Auto;
    int k = 0;
};

/// Whether the GPU, which must be usable, can run this kernel.
bool supportsKernel(int device, CudaKernel kernel);

/// Uploads or streams a host matrix; a device matrix is used in place. Either must outlive the
/// engine, and may not be float64. The GPU must be usable: see gpuStatus(). Throws Cancelled,
/// GpuFull or Error, as may the engine's members.
std::unique_ptr<Engine> makeCudaEngine(const Matrix& matrix, const CudaTuning& tuning,
                                       Monitor& monitor);

// The members of an Accelerator, on the GPU and within the memory that `tuning` names.

std::unique_ptr<prepare::DeviceSource> makeCudaSource(RowSource& source, const CudaTuning& tuning);
std::unique_ptr<DeviceSearch> makeCudaSearch(const Matrix& rows, const Matrix* queries, int count,
                                             const CudaTuning& tuning, Monitor& monitor);
std::unique_ptr<DeviceLayout> makeCudaLayout(const Epoch& first, const CudaTuning& tuning,
                                             Monitor& monitor);

} // namespace lloydscope
