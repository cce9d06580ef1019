#include "core/analysis/ImageShape.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace lloydscope {

std::optional<ImageShape> findImageShape(std::span<const double> rows, int columns) {
    constexpr int shortestSide = 5;
    if (columns < shortestSide * shortestSide)
        return std::nullopt;
    const std::size_t count = std::min<std::size_t>(rows.size() / columns, 10 + 400'000 / columns);
    if (count < 10)
        return std::nullopt;

    std::vector<double> centred(rows.begin(), rows.begin() + std::ptrdiff_t(count * columns));
    std::ranges::replace_if(centred, [](double value) { return !std::isfinite(value); }, 0);
    std::vector<double> means(columns);
    for (std::size_t cell = 0; cell < centred.size(); ++cell)
        means[cell % columns] += centred[cell] / double(count);
    for (std::size_t cell = 0; cell < centred.size(); ++cell)
        centred[cell] -= means[cell % columns];

    /// The mean squared difference between columns that lie `lag` apart.
    const auto contrast = [&](int lag) {
        double sum = 0;
        for (std::size_t start = 0; start < centred.size(); start += columns) {
            for (std::size_t cell = start; cell < start + columns - lag; ++cell)
                sum +=
                    (centred[cell] - centred[cell + lag]) * (centred[cell] - centred[cell + lag]);
        }
        return sum / (columns - lag);
    };

    std::optional<ImageShape> best;
    double bestRatio = 0.7;
    for (int line = shortestSide; line * shortestSide <= columns; ++line) {
        const int height = columns / line;
        if (columns % line != 0 || line > 6 * height || height > 4 * line)
            continue;
        const int channels = line == 3 * height ? 3 : 1;
        const int width = line / channels;
        const double halfway = contrast(width / 2 * channels);
        const double ratio = contrast(line) / halfway;
        if (ratio < bestRatio && contrast(channels) < 0.9 * halfway) {
            bestRatio = ratio;
            best = {width, height, channels};
        }
    }
    return best;
}

} // namespace lloydscope
