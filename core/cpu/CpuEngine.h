#pragma once

#include "core/kmeans/Engine.h"
#include "core/matrix/Matrix.h"

namespace lloydscope {

/// Affects the speed of the CPU engine, never a result.
struct CpuTuning {
    /// 0 for as many as the process may use, which is also the most.
    int threads = 0;
    /// Whether to keep distance bounds between iterations, and skip the rows that they settle.
    bool pruning = true;
};

/// The engine for this processor's widest vectors. The matrix must be in host memory, outlive the
/// engine and not change meanwhile.
std::unique_ptr<Engine> makeCpuEngine(const Matrix& matrix, const CpuTuning& tuning = {});

} // namespace lloydscope
