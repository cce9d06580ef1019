#include "widgets/Ticks.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

int decade(double value) {
    return int(std::floor(std::log10(value) + 1e-9));
}

QString label(double value, double step, double largest) {
    if (value == 0)
        return "0";
    const int digits = decade(largest) - decade(step);
    const bool isLong = (largest >= 1e6 && digits < 4) || largest >= 1e13 || largest < 1e-3;
    if (!isLong)
        return QString::number(value, 'f', std::max(0, -decade(step)));
    return QString::number(value, 'e', std::max(0, decade(std::abs(value)) - decade(step)))
        .replace("e+0", "e")
        .replace("e+", "e")
        .replace("e-0", "e-");
}

} // namespace

std::vector<Tick> roundTicks(double low, double high, double count, double minimumStep) {
    const double largest = std::max(std::abs(low), std::abs(high));
    const double least = std::max((high - low) / std::max(count, 1.0), minimumStep);
    if (!std::isfinite(least) || !(least > largest * 1e-15))
        return {};
    const double power = std::pow(10.0, decade(least));
    const double ratio = least / power;
    const double step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);

    std::vector<Tick> ticks;
    for (auto index = std::int64_t(std::ceil(low / step)); double(index) * step <= high; ++index)
        ticks.push_back({double(index) * step, label(double(index) * step, step, largest)});
    return ticks;
}

} // namespace lloydscope
