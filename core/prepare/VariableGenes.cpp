#include "core/prepare/VariableGenes.h"

#include "core/prepare/Kernels.h"

#include <array>
#include <cmath>

namespace lloydscope::prepare {

std::vector<double> dispersionScores(const ColumnMoments& moments, int columns) {
    constexpr int binCount = 20;
    const auto rows = double(moments.rows());
    const auto varies = [&](int column) {
        return moments.variance(column) > 0 && moments.mean(column) > 0;
    };
    std::vector<double> means(columns);
    std::vector<double> dispersions(columns, 1);
    for (int column = 0; column < columns; ++column) {
        means[column] = std::max(0.0, moments.mean(column));
        if (varies(column))
            dispersions[column] = moments.variance(column) * rows / (rows - 1) / means[column];
    }
    kernels().logarithms(means.data(), columns, 1, 1);
    kernels().logarithms(dispersions.data(), columns, 0, 1);

    const auto [least, most] = std::ranges::minmax(means);
    std::array<std::vector<int>, binCount> bins;
    for (int column = 0; column < columns; ++column) {
        const double place = most > least ? (means[column] - least) / (most - least) : 0;
        if (varies(column))
            bins.at(std::max(0, int(std::ceil(place * binCount)) - 1)).push_back(column);
    }
    std::vector<double> scores(columns, -HUGE_VAL);
    for (const std::vector<int>& bin : bins) {
        double mean = 0;
        double squares = 0;
        for (const int column : bin)
            mean += dispersions[column] / double(bin.size());
        for (const int column : bin)
            squares += (dispersions[column] - mean) * (dispersions[column] - mean);
        for (const int column : bin) {
            scores[column] = bin.size() == 1 ? 1
                             : squares == 0  ? 0
                                             : (dispersions[column] - mean) /
                                                   std::sqrt(squares / double(bin.size() - 1));
        }
    }
    return scores;
}

} // namespace lloydscope::prepare
