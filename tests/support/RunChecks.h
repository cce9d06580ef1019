#pragma once

#include "core/kmeans/Run.h"
#include "core/matrix/Matrix.h"

#include <QString>

// Each check returns an empty string when it holds, and otherwise says what is wrong:
// QCOMPARE(difference(run, expected), QString());
namespace lloydscope::test {

/// Compares every pass, every iteration and the final result, bit for bit.
QString difference(const Run& run, const Run& expected);

/// Checks that every `stride`-th row's label is its nearest centroid.
QString wrongLabel(const Matrix& matrix, const Snapshot& snapshot, std::int64_t stride = 1);

/// By how much the length of any of these float32 rows differs from 1.
double farthestFromSphere(const Matrix& points);

inline std::vector<double> asDoubles(std::span<const float> values) {
    return {values.begin(), values.end()};
}

/// Row by row.
inline std::vector<float> asFloats(const Matrix& matrix) {
    std::vector<float> values(matrix.size());
    convertValues(matrix, ElementType::Float32, values.data());
    return values;
}

/// Runs the reference engine.
Run referenceRun(const Matrix& matrix, const Options& options, std::span<const float> seeds = {});

} // namespace lloydscope::test
