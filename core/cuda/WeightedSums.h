#pragma once

#include "core/cuda/Iteration.h"

// The sums of rows that have weights.
namespace lloydscope::cuda {

/// Adds each value's square times its row's weight, for up to surveyLimit values.
void addWeightedSquares(const Gpu& gpu, const Matrix& matrix, WideSum* total);

/// See applyMoves.
void applyWeightedMoves(const Gpu& gpu, const Iteration& iteration, const DeviceSums& sums);

} // namespace lloydscope::cuda
