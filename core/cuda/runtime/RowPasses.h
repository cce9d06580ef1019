#pragma once

#include "core/cuda/runtime/Gpu.h"
#include "core/kmeans/Distance.h"
#include "core/kmeans/ExactSums.h"
#include "core/matrix/Matrix.h"

// Kernels that read the rows once.
namespace lloydscope::cuda {

/// A Survey in GPU memory, all zero at first.
struct SurveyFindings {
    WideSum* squares;
    std::uint32_t* largest;
    /// Negated as integers, so that here too the greatest wins and zeros never do.
    std::uint32_t* smallestNegated;
};

/// The most values that one surveyRows takes, unless they are a single row.
constexpr std::int64_t surveyLimit = 1 << 30;

void surveyRows(const Gpu& gpu, const Matrix& matrix, const SurveyFindings& findings);

/// Adds each value's square times its row's weight, for up to surveyLimit values.
void addWeightedSquares(const Gpu& gpu, const Matrix& matrix, WideSum* total);

/// Copies the listed rows, as float32.
void gatherRows(const Gpu& gpu, const Matrix& matrix, const std::int64_t* rows, std::int64_t count,
                float* values);

/// Sets each row's weighted() exactDistance to the point that its label names; without labels, to
/// the first.
void measureDistances(const Gpu& gpu, const Matrix& matrix, const float* points,
                      const std::int32_t* labels, double* distances);

/// Distances are summarised in chunks of this many rows.
constexpr int chunkRows = 2048;

/// Of the weighted() distances.
void findChunkMaxima(const Gpu& gpu, const double* distances, const float* weights, Weights use,
                     std::int64_t rows, double* maxima);

} // namespace lloydscope::cuda
