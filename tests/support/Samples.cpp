#include "tests/support/Samples.h"

#include "core/base/Text.h"
#include "core/kmeans/Distance.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <random>

namespace lloydscope::test {
namespace {

template <typename Distribution>
Sample drawRows(std::int64_t rows, int columns, std::uint64_t seed, Distribution distribution) {
    std::mt19937_64 generator(seed);
    Sample sample{std::vector<float>(rows * columns), columns};
    std::ranges::generate(sample.values, [&] { return distribution(generator); });
    return sample;
}

} // namespace

Sample uniformRows(std::int64_t rows, int columns, std::uint64_t seed) {
    return drawRows(rows, columns, seed, std::uniform_real_distribution<float>());
}

Sample normalRows(std::int64_t rows, int columns, std::uint64_t seed) {
    return drawRows(rows, columns, seed, std::normal_distribution<float>());
}

Sample blobRows(std::int64_t rows, int columns, int blobs, float spread, std::uint64_t seed) {
    const Sample centres = normalRows(blobs, columns, ~seed);
    Sample sample = normalRows(rows, columns, seed);
    std::mt19937_64 generator(seed + 1);
    for (std::int64_t row = 0; row < rows; ++row) {
        const float* centre = centres.matrix().row<float>(std::int64_t(generator() % blobs));
        for (int column = 0; column < columns; ++column) {
            float& value = sample.values[row * columns + column];
            value = centre[column] + spread * value;
        }
    }
    return sample;
}

Sample onSphere(Sample data) {
    const std::vector<float> origin(data.columns);
    for (auto row = data.values.begin(); row != data.values.end(); row += data.columns) {
        const double length = std::sqrt(exactDistance(&*row, origin.data(), data.columns));
        std::for_each(row, row + data.columns,
                      [&](float& value) { value = float(value / length); });
    }
    return data;
}

Sample bisectorRows(const Sample& centroids, std::int64_t rows, std::uint64_t seed) {
    const Matrix points = centroids.matrix();
    std::vector<std::int64_t> neighbours(points.rows);
    for (std::int64_t one = 0; one < points.rows; ++one) {
        double least = DBL_MAX;
        for (std::int64_t other = 0; other < points.rows; ++other) {
            const double distance =
                exactDistance(points.row<float>(one), points.row<float>(other), points.columns);
            if (other != one && distance < least) {
                least = distance;
                neighbours[one] = other;
            }
        }
    }

    std::mt19937_64 generator(seed);
    Sample sample{{}, points.columns};
    for (std::int64_t row = 0; row < rows; ++row) {
        const auto one = std::int64_t(generator() % points.rows);
        for (int column = 0; column < points.columns; ++column) {
            float value =
                points.row<float>(one)[column] / 2 + points.row<float>(neighbours[one])[column] / 2;
            const float towards = generator() % 2 == 0 ? FLT_MAX : -FLT_MAX;
            for (auto steps = generator() % 4; steps > 0; --steps)
                value = std::nextafter(value, towards);
            sample.values.push_back(value);
        }
    }
    return sample;
}

Problem randomProblem(std::uint64_t seed) {
    std::mt19937_64 generator(seed);
    const auto upTo = [&](int most) { return 1 + int(generator() % most); };
    const auto logUniform = [&](double most) {
        return int(std::pow(most, std::uniform_real_distribution<>()(generator)));
    };
    const int columns = logUniform(400);
    const int k = logUniform(std::min(600, 12000 / columns));
    const int rows = k + upTo(std::clamp(1'000'000 / (k * columns), 200, 5000));

    constexpr int exponents[] = {0, 0, 0, 20, -27, 66, -66, 110, -135};
    const double scale = std::ldexp(1.0 + upTo(7), exponents[upTo(std::size(exponents)) - 1]);
    const double offset = upTo(3) == 1 ? 1000 : 0;
    const auto place = [&](const Sample& sample) {
        return sample.map([&](float value) {
            return std::clamp<double>((value + offset) * scale, -FLT_MAX, FLT_MAX);
        });
    };

    Problem problem{.data = {}, .k = k, .seeds = {}, .description = {}};
    const char* kind = nullptr;
    switch (seed % 7) {
    case 0:
        kind = "blobs";
        problem.data = place(blobRows(rows, columns, upTo(k), 0.7F, seed));
        break;
    case 1:
        kind = "far-apart tight groups";
        problem.data = place(blobRows(rows, columns, upTo(4), 1e-4F, seed));
        break;
    case 2:
        kind = "small integers";
        problem.data = place(uniformRows(rows, columns, seed).map([](float value) {
            return std::floor(3 * value);
        }));
        break;
    case 3:
        kind = "heavy tails";
        problem.data = place(
            normalRows(rows, columns, seed).map([](float value) { return std::pow(value, 7); }));
        break;
    case 4:
        kind = "outliers";
        problem.data = place(normalRows(rows, columns, seed));
        for (const float outlier : {1e30F, -FLT_MAX, 1e-42F, 3e4F})
            problem.data.values[generator() % problem.data.values.size()] = outlier;
        break;
    default: {
        kind = "bisectors";
        const Sample centroids = place(normalRows(k, columns, seed));
        problem.data = bisectorRows(centroids, rows, seed);
        problem.seeds = centroids.values;
    }
    }
    problem.description = formatText("seed {}: {}, {} x {}, K = {}, offset {}, scale {:g}", seed,
                                     kind, rows, columns, k, offset, scale);
    return problem;
}

Problem randomWeightedProblem(std::uint64_t seed) {
    Problem problem = randomProblem(seed);
    std::mt19937_64 generator(~seed);
    const int spread = std::array{0, 3, 20, 120}[generator() % 4];
    for (std::int64_t row = 0; row < problem.data.rows(); ++row) {
        const float digits = spread == 0 ? float(1 + generator() % 5)
                                         : std::uniform_real_distribution<float>(1, 2)(generator);
        const int exponent = int(generator() % (2 * spread + 1)) - spread;
        const bool counts = row >= problem.data.rows() - problem.k || generator() % 4 != 0;
        problem.data.weights.push_back(counts ? std::ldexp(digits, exponent) : 0);
    }
    problem.description += formatText(", weights within 2^{} of 1", spread);
    return problem;
}

} // namespace lloydscope::test
