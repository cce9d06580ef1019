#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace lloydscope {

/// `count` distinct rows out of `rows` (all, if there are no more), ascending and the same on every
/// machine. The gaps are random, since a stride would see only one phase of a periodic row order.
inline std::vector<std::int64_t> sampleRows(std::int64_t rows, std::int64_t count) {
    std::vector<std::int64_t> sample(std::clamp<std::int64_t>(count, 0, rows));
    const std::int64_t skipped = rows - std::ssize(sample);
    if (skipped == 0) {
        std::iota(sample.begin(), sample.end(), 0);
        return sample;
    }
    std::mt19937 generator(1);
    std::int64_t walked = 0;
    const auto walk = [&] { return walked += 1 + std::int64_t(generator() >> 12); };
    std::ranges::generate(sample, walk);
    const double scale = double(skipped + 1) / double(walk());
    for (std::int64_t index = 0; index < std::ssize(sample); ++index)
        sample[index] = index + std::min(skipped, std::int64_t(double(sample[index]) * scale));
    return sample;
}

} // namespace lloydscope
