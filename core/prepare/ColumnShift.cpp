#include "core/prepare/ColumnShift.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {

double columnShift(const ColumnRange& range) {
    const double width = range.width();
    const double distance = std::max(range.minimum, -range.maximum);
    if (range.exactInFloat || distance <= farAway * width)
        return 0;
    if (width == 0)
        return range.minimum;
    // A multiple of a power of two, so that whole numbers stay whole.
    const double unit = std::ldexp(1.0, std::ilogb(width));
    return std::floor((range.minimum + width / 2) / unit + 0.5) * unit;
}

} // namespace lloydscope
