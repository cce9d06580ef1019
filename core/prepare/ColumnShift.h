#pragma once

#include <limits>

namespace lloydscope {

/// Fewer widths from zero than this, a shift would save only a few of float32's 24 bits.
constexpr double farAway = 16;

/// What decides a column's shift. It does not depend on the order of the values.
struct ColumnRange {
    double minimum = std::numeric_limits<double>::infinity();
    double maximum = -std::numeric_limits<double>::infinity();
    bool exactInFloat = true;

    double width() const { return maximum - minimum; }
};

/// What to subtract from a column before rounding it to float32: a round number near its middle if
/// float32 would round it and it lies `farAway` from zero, else 0.
double columnShift(const ColumnRange& range);

} // namespace lloydscope
