#include "core/prepare/Shift.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/prepare/Kernels.h"

#include <cmath>

namespace lloydscope::prepare {
namespace {

/// What to subtract from a column before rounding it to float32: a round number near its middle if
/// float32 would round it and it lies `farAway` from zero, else 0.
double columnShift(const ColumnRange& range) {
    const double width = range.width();
    if (range.exactInFloat || range.distanceFromZero() <= farAway * width)
        return 0;
    if (width == 0)
        return range.minimum;
    // A multiple of a power of two, so that whole numbers stay whole.
    const double unit = std::ldexp(1.0, std::ilogb(width));
    return std::floor((range.minimum + width / 2) / unit + 0.5) * unit;
}

void requireDifferences(const DatasetInfo& info, const std::vector<ColumnRange>& ranges) {
    double widest = 0;
    bool rounded = false;
    for (const ColumnRange& range : ranges) {
        widest = std::max(widest, range.width());
        rounded |= !range.exactInFloat && range.width() > 0;
    }
    // Beside an ordinary column, tiny values have no part in any distance and may round to 0.
    if (rounded && widest < std::numeric_limits<float>::min()) {
        throw Error(
            formatText("The rows of {} differ by at most {:g}, which is too little for float32 "
                       "(1.2e-38). Scale the values up ⟦option prepare standardize⟧.",
                       info.source.title(), widest));
    }
}

} // namespace

FloatRounder::FloatRounder(std::span<const double> shift) : m_columns(std::ssize(shift)) {
    for (std::int64_t copy = 0; copy < (m_columns < 64 ? 16 : 1); ++copy)
        m_shift.insert(m_shift.end(), shift.begin(), shift.end());
    m_minimum.assign(m_shift.size(), HUGE_VAL);
    m_maximum.assign(m_shift.size(), -HUGE_VAL);
    m_rounding.assign(m_shift.size(), 0);
}

void FloatRounder::add(const double* values, std::int64_t rows, float* target) {
    const Kernels& kernel = kernels();
    const std::int64_t count = rows * m_columns;
    for (std::int64_t first = 0; first < count; first += std::ssize(m_shift)) {
        kernel.roundToFloat(values + first, m_shift.data(),
                            std::min<std::int64_t>(std::ssize(m_shift), count - first),
                            {m_minimum.data(), m_maximum.data(), m_rounding.data()},
                            target + first);
    }
}

void FloatRounder::mergeInto(std::vector<ColumnRange>& ranges) const {
    for (std::size_t place = 0; place < m_shift.size(); ++place) {
        ranges[place % m_columns].include(
            std::isnan(m_rounding[place])
                ? ColumnRange{-HUGE_VAL, HUGE_VAL, false}
                : ColumnRange{m_minimum[place], m_maximum[place], m_rounding[place] == 0});
    }
}

void requireFloatRange(const DatasetInfo& info, const std::vector<ColumnRange>& ranges) {
    for (int column = 0; column < std::ssize(ranges); ++column) {
        for (const double value : {ranges[column].minimum, ranges[column].maximum}) {
            if (!std::isfinite(float(value - info.shift[column]))) {
                throw Error(formatText("{} holds {:g} in {}{}, which is beyond the range of "
                                       "float32 (3.4e+38). Scale the values down or, if that one "
                                       "marks a gap, leave its row out ⟦option where⟧.",
                                       info.source.title(), value, info.columnName(column),
                                       info.preparation.steps.empty() ? "" : " once prepared"));
            }
        }
    }
}

bool isUnshifted(const DatasetInfo& info) {
    return std::ranges::count(info.shift, 0.0) == info.columns();
}

void fitShift(DatasetInfo& info, const std::vector<ColumnRange>& ranges) {
    std::ranges::transform(ranges, info.shift.begin(), columnShift);
    requireFloatRange(info, ranges);
    requireDifferences(info, ranges);
}

bool outgrowsFloat64(const ColumnRange& range) {
    const double largest = std::max(-range.minimum, range.maximum);
    return largest >= 0x1p53 && largest <= 0x1p64;
}

} // namespace lloydscope::prepare
