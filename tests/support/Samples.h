#pragma once

#include "core/matrix/Matrix.h"

#include <string>
#include <vector>

// Seeded matrices for tests.
namespace lloydscope::test {

struct Sample {
    std::vector<float> values;
    int columns = 1;
    std::vector<float> weights = {};

    std::int64_t rows() const { return std::ssize(values) / columns; }
    Matrix matrix() const {
        return {values.data(), rows(), columns, Location::Host, weightsOrNull(weights)};
    }

    /// A copy with `change` applied to every value.
    template <typename Change>
    Sample map(Change change) const {
        Sample changed = *this;
        for (float& value : changed.values)
            value = float(change(value));
        return changed;
    }
};

/// Uniform on [0, 1).
Sample uniformRows(std::int64_t rows, int columns, std::uint64_t seed);

/// Standard normal.
Sample normalRows(std::int64_t rows, int columns, std::uint64_t seed);

/// Normal noise of deviation `spread` around `blobs` standard normal centres.
Sample blobRows(std::int64_t rows, int columns, int blobs, float spread, std::uint64_t seed);

/// Scales each row to length 1.
Sample onSphere(Sample data);

/// Midpoints of pairs of neighbouring `centroids`, each nudged by a few units in the last place.
Sample bisectorRows(const Sample& centroids, std::int64_t rows, std::uint64_t seed);

/// A problem of random shape, scale and kind, meant to be hard for approximate arithmetic.
struct Problem {
    Sample data;
    int k = 1;
    std::vector<float> seeds; ///< Empty where the run should choose its own.
    std::string description;
};

Problem randomProblem(std::uint64_t seed);

/// The same with row weights: counts, fractions or ones of any size. At least K are above 0.
Problem randomWeightedProblem(std::uint64_t seed);

} // namespace lloydscope::test
