#include "core/prepare/Narrowing.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/prepare/Kernels.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::prepare {
namespace {

void requireFloatRange(const DatasetInfo& info, const std::vector<ColumnRange>& ranges) {
    for (int column = 0; column < std::ssize(ranges); ++column) {
        for (const double value : {ranges[column].minimum, ranges[column].maximum}) {
            if (!std::isfinite(float(value - info.shift[column]))) {
                throw Error(formatText(
                    "{} holds {:g} in {}{}, which is beyond the range of float32 (3.4e+38). Scale "
                    "the values down or, if that one marks a gap, leave its row out (--where).",
                    info.source.title(), value, info.columnName(column),
                    info.preparation.steps.empty() ? "" : " once prepared"));
            }
        }
    }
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
        throw Error(formatText("The rows of {} differ by at most {:g}, which is too little for "
                               "float32 (1.2e-38). Scale the values up (--prepare standardize).",
                               info.source.title(), widest));
    }
}

} // namespace

Narrowing::Narrowing(std::span<const double> shift) : m_columns(std::ssize(shift)) {
    for (std::int64_t copy = 0; copy < (m_columns < 64 ? 16 : 1); ++copy)
        m_shift.insert(m_shift.end(), shift.begin(), shift.end());
    m_minimum.assign(m_shift.size(), HUGE_VAL);
    m_maximum.assign(m_shift.size(), -HUGE_VAL);
    m_rounding.assign(m_shift.size(), 0);
}

void Narrowing::add(const double* values, std::int64_t rows, float* target) {
    const Kernels& kernel = kernels();
    const std::int64_t count = rows * m_columns;
    for (std::int64_t first = 0; first < count; first += std::ssize(m_shift)) {
        kernel.narrow(values + first, m_shift.data(),
                      std::min<std::int64_t>(std::ssize(m_shift), count - first),
                      {m_minimum.data(), m_maximum.data(), m_rounding.data()}, target + first);
    }
}

void Narrowing::mergeInto(std::vector<ColumnRange>& ranges) const {
    for (std::size_t place = 0; place < m_shift.size(); ++place) {
        ColumnRange& range = ranges[place % m_columns];
        range.minimum =
            std::min(range.minimum, std::isnan(m_rounding[place]) ? -HUGE_VAL : m_minimum[place]);
        range.maximum =
            std::max(range.maximum, std::isnan(m_rounding[place]) ? HUGE_VAL : m_maximum[place]);
        range.exactInFloat &= m_rounding[place] == 0;
    }
}

void fillShifted(DatasetInfo& info, bool fits,
                 const std::function<std::vector<ColumnRange>()>& fill) {
    const std::vector<ColumnRange> ranges = fill();
    if (fits)
        std::ranges::transform(ranges, info.shift.begin(), columnShift);
    requireFloatRange(info, ranges);
    if (!fits)
        return;
    requireDifferences(info, ranges);
    if (std::ranges::any_of(info.shift, [](double shift) { return shift != 0; }))
        requireFloatRange(info, fill()); // The source may have changed.
}

} // namespace lloydscope::prepare
