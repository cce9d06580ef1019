#pragma once

#include "core/data/Matrix.h"
#include "core/kmeans/Run.h"

#include <QString>

// Each check returns an empty string when it holds, and otherwise says what is wrong:
// QCOMPARE(difference(run, expected), QString());
namespace lloydscope::test {

/// Compares every iteration and the final result, bit for bit.
QString difference(const Run& run, const Run& expected);

/// Checks that every `stride`-th row's label is its nearest centroid.
QString wrongLabel(const Matrix& matrix, const Snapshot& snapshot, std::int64_t stride = 1);

/// Runs the reference engine.
Run referenceRun(const Matrix& matrix, const Options& options, std::span<const float> seeds = {});

} // namespace lloydscope::test
