#include "core/io/csv/Sequences.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace lloydscope::csv {

bool isMonotonic(const std::vector<double>& values) {
    return values.size() > 1 &&
           (std::ranges::adjacent_find(values, std::greater_equal()) == values.end() ||
            std::ranges::adjacent_find(values, std::less_equal()) == values.end());
}

bool isCounting(const std::vector<double>& values) {
    const auto skips = [](double left, double right) { return right != left + 1; };
    return std::ranges::adjacent_find(values, skips) == values.end() &&
           (values[0] == 0 || values[0] == 1 || areYears(values));
}

bool areYears(const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double value) {
        return value >= 1900 && value <= 2100 && value == std::floor(value);
    });
}

bool isEvenlySpaced(const std::vector<double>& values) {
    const double step = (values.back() - values[0]) / double(values.size() - 1);
    return std::ranges::adjacent_find(values, [&](double left, double right) {
               return std::abs(right - left - step) > 0.01 * std::abs(step);
           }) == values.end();
}

} // namespace lloydscope::csv
