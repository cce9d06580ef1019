#include "core/io/array/Store.h"

namespace lloydscope::array {

Target Target::within(const Box& box, const Box& part) const {
    Target moved = *this;
    std::visit([&](auto*& first) { first += distance(box.start, part.start, strides); },
               moved.values);
    return moved;
}

Extent packedStrides(const Extent& extent, std::int64_t step) {
    Extent strides(extent.size());
    for (std::size_t axis = extent.size(); axis-- > 0; step *= extent[axis])
        strides[axis] = step;
    return strides;
}

std::int64_t distance(const Extent& origin, const Extent& position, const Extent& strides) {
    std::int64_t sum = 0;
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
        sum += (position[axis] - origin[axis]) * strides[axis];
    return sum;
}

} // namespace lloydscope::array
