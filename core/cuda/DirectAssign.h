#pragma once

#include "core/cuda/Iteration.h"

// Assigning by float32 differences, which needs no copy of the matrix and no tensor cores.
namespace lloydscope::cuda {

constexpr int narrowColumns = 16;

/// For up to narrowColumns columns.
void assignNarrow(const Gpu& gpu, const Iteration& iteration, RowSet rows);

/// For any shape.
void assignTiled(const Gpu& gpu, const Iteration& iteration, RowSet rows);

} // namespace lloydscope::cuda
