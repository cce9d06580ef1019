#include "core/kmeans/ScreenFrame.h"

#include "core/kmeans/Random.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

template <typename T>
T median(std::vector<T>& values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

} // namespace

ScreenFrame fitScreenFrame(Engine& engine) {
    return fitScreenFrame(engine.copyRows(screenSampleRows(engine.rows())), engine.columns());
}

std::vector<std::int64_t> screenSampleRows(std::int64_t rows) {
    // The centre's own noise then adds under 3 % to a row's squared length.
    std::vector<std::int64_t> sample(63);
    for (std::size_t index = 0; index < sample.size(); ++index)
        sample[index] = std::int64_t(randomBelow(rows, 0, 0, index));
    return sample;
}

ScreenFrame fitScreenFrame(std::span<const float> sample, std::size_t columns) {
    const std::size_t sampleSize = sample.size() / columns;
    ScreenFrame frame;
    std::vector<float> values(sampleSize);
    std::vector<double> reaches(sampleSize);
    for (std::size_t column = 0; column < columns; ++column) {
        for (std::size_t index = 0; index < sampleSize; ++index)
            values[index] = sample[index * columns + column];
        const float centre = frame.centre.emplace_back(median(values));
        for (std::size_t index = 0; index < sampleSize; ++index) {
            const double offset = double(sample[index * columns + column]) - centre;
            reaches[index] = std::max(reaches[index], std::abs(offset));
        }
    }
    std::erase(reaches, 0.0);
    if (!reaches.empty())
        frame.scale = std::ldexp(1.0F, std::clamp(5 - std::ilogb(median(reaches)), -110, 120));
    return frame;
}

} // namespace lloydscope
