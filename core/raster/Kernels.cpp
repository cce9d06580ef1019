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

/// Gathers the points' offsets from the focus by axis, and then projects them in one loop that the
/// compiler vectorises.
void pointsToSolid(std::array<Coordinate, 3> axes, ScreenMap map, std::int64_t first,
                   std::span<double> x, std::span<double> y, std::span<float> depths) {
    constexpr std::int64_t block = 256;
    // Without a cut, no finite offset is too far.
    const Cut cut = map.cut.value_or(Cut{0, HUGE_VAL, 1});
    const double side = cut.side;
    const double limit = side * (cut.level - map.focus[cut.axis]);
    double offsets[3][block];
    float found[block];
    for (std::int64_t done = 0; done < std::ssize(x); done += block) {
        const std::int64_t count = std::min(block, std::ssize(x) - done);
        if (arePackedFloats(axes)) {
            const float* values = axes[0].floats + 3 * (first + done);
            for (std::int64_t index = 0; index < count; ++index) {
                for (int axis = 0; axis < 3; ++axis)
                    offsets[axis][index] =
                        (values[3 * index + axis] - axes[axis].origin) * axes[axis].scale -
                        map.focus[axis];
            }
        } else {
            for (int axis = 0; axis < 3; ++axis) {
                for (std::int64_t index = 0; index < count; ++index)
                    offsets[axis][index] = axes[axis].at(first + done + index) - map.focus[axis];
            }
        }
        double* __restrict across = x.data() + done;
        double* __restrict down = y.data() + done;
        for (std::int64_t index = 0; index < count; ++index) {
            const Vector3 offset{offsets[0][index], offsets[1][index], offsets[2][index]};
            const double distance = 1 - dot(offset, map.eyeward);
            const double factor = 1 / distance;
            const double blank = (side * offsets[cut.axis][index] > limit ? NAN : 0.0) +
                                 (distance > 1 / ScreenMap::mostMagnification ? 0.0 : NAN);
            across[index] = map.centre[0] + dot(offset, map.rightward) * factor + blank;
            down[index] = map.centre[1] + dot(offset, map.downward) * factor;
            found[index] = ScreenMap::depthAt(factor);
        }
        if (!depths.empty())
            std::copy_n(found, count, depths.data() + done);
    }
}

} // namespace lloydscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lloydscope {

HWY_EXPORT(triplesToScreen);
HWY_EXPORT(pointsToSolid);

void solidToScreen(const std::array<Coordinate, 3>& axes, const ScreenMap& map, std::int64_t first,
                   std::span<double> x, std::span<double> y, std::span<float> depths) {
    HWY_DYNAMIC_DISPATCH(pointsToSolid)(axes, map, first, x, y, depths);
}

void floatsToScreen(const std::array<Coordinate, 3>& axes, const ScreenMap& map, std::int64_t first,
                    std::span<double> x, std::span<double> y) {
    HWY_DYNAMIC_DISPATCH(triplesToScreen)(axes, map, first, x, y);
}

} // namespace lloydscope
#endif
