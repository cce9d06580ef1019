#include "core/analysis/ValueSpread.h"

#include "core/data/RowSample.h"

#include <cmath>

namespace lloydscope {

ValueSpread::ValueSpread(const Annotation& values) {
    for (std::int64_t row = 0; row < values.size(); ++row) {
        const double value = values.number(row);
        if (!std::isfinite(value))
            continue;
        minimum = count == 0 ? value : std::min(minimum, value);
        maximum = count == 0 ? value : std::max(maximum, value);
        isWhole = isWhole && value == std::floor(value);
        ++count;
    }
    for (const std::int64_t row : sampleRows(values.size(), 100'000)) {
        if (const double value = values.number(row); std::isfinite(value))
            m_sorted.push_back(value);
    }
    std::ranges::sort(m_sorted);
}

double ValueSpread::quantile(double share) const {
    return m_sorted.empty() ? minimum : m_sorted[std::lround(share * double(m_sorted.size() - 1))];
}

} // namespace lloydscope
