#pragma once

#include "core/matrix/Dataset.h"

#include <algorithm>
#include <limits>

// The shift that is subtracted from each column before float32 rounds it, and the ranges of values
// that decide it.
namespace lloydscope::prepare {

/// A column is shifted only if it lies more than so many of its widths from zero. For a nearer one,
/// a shift would save only a few of float32's 24 bits.
constexpr double farAway = 16;

/// What decides a column's shift. It does not depend on the order of the values.
struct ColumnRange {
    double minimum = std::numeric_limits<double>::infinity();
    double maximum = -std::numeric_limits<double>::infinity();
    bool exactInFloat = true;

    double width() const { return maximum - minimum; }
    double distanceFromZero() const { return std::max(minimum, -maximum); }
    void include(const ColumnRange& other) {
        minimum = std::min(minimum, other.minimum);
        maximum = std::max(maximum, other.maximum);
        exactInFloat &= other.exactInFloat;
    }
};

/// Rounds rows, less their shift, to float32, and watches what that does to each column.
class FloatRounder {
public:
    FloatRounder() = default;
    explicit FloatRounder(std::span<const double> shift);

    void add(const double* values, std::int64_t rows, float* target);
    /// Widens `ranges`, one per column, to those of the rows seen. A column with a value that is
    /// not finite gets an infinite range.
    void mergeInto(std::vector<ColumnRange>& ranges) const;

private:
    std::int64_t m_columns = 0;
    // Repeated for several narrow rows, so that they fill the vector registers.
    std::vector<double> m_shift;
    std::vector<double> m_minimum;
    std::vector<double> m_maximum;
    std::vector<double> m_rounding;
};

/// Sets the shift that these ranges call for. Throws Error if float32 cannot hold the shifted
/// values, or tell the rows apart at all.
void fitShift(DatasetInfo& info, const std::vector<ColumnRange>& ranges);

/// Throws Error if a range, less its shift, goes beyond float32's.
void requireFloatRange(const DatasetInfo& info, const std::vector<ColumnRange>& ranges);

bool isUnshifted(const DatasetInfo& info);

/// Whether float64 may have rounded a column, if the source has it in 64-bit integers.
bool outgrowsFloat64(const ColumnRange& range);

} // namespace lloydscope::prepare
