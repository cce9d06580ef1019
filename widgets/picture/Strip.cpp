#include "widgets/picture/Strip.h"

#include "widgets/picture/Camera.h"

#include <random>

namespace lloydscope {

PointCloud spreadIntoStrip(PointCloud cloud) {
    const double height = 0.4 * Box::around(cloud.coordinates).side(0);
    std::mt19937 generator(1);
    for (std::int64_t point = 0; point < cloud.size(); ++point)
        cloud.coordinates[3 * point + 1] = float(height * (double(generator()) * 0x1p-32 - 0.5));
    return cloud;
}

} // namespace lloydscope
