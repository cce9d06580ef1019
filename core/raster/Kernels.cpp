#include "core/base/Simd.h"
#include "core/raster/Placement.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/raster/Kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lloydscope::HWY_NAMESPACE {

/// The compiler vectorises this loop. The arguments are copies, so that it need not read them again
/// after each store.
void triplesToScreen(std::array<Coordinate, 3> axes, ScreenMap map, std::int64_t first,
                     std::span<double> x, std::span<double> y) {
    const float* values = axes[0].floats + 3 * first;
    double* __restrict across = x.data();
    double* __restrict down = y.data();
    for (std::int64_t index = 0; index < std::ssize(x); ++index) {
        Vector2 place = map.centre;
        for (int axis = 0; axis < 3; ++axis) {
            const Coordinate& from = axes[axis];
            const double offset =
                (values[3 * index + axis] - from.origin) * from.scale - map.focus[axis];
            place = {place[0] + offset * map.rightward[axis],
                     place[1] + offset * map.downward[axis]};
        }
        across[index] = place[0];
        down[index] = place[1];
    }
}

} // namespace lloydscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lloydscope {

HWY_EXPORT(triplesToScreen);

void floatsToScreen(const std::array<Coordinate, 3>& axes, const ScreenMap& map, std::int64_t first,
                    std::span<double> x, std::span<double> y) {
    HWY_DYNAMIC_DISPATCH(triplesToScreen)(axes, map, first, x, y);
}

} // namespace lloydscope
#endif
