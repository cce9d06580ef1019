#pragma once

#include "widgets/picture/Picture.h"

// The centroids of a picture with a placement: their discs, numbers, trails and borders.
namespace lloydscope {

/// Where they are drawn, on their glide; or the seeds.
std::vector<Vector3> centroidPlaces(const Picture& picture);

DotSize centroidSize(std::size_t k);

void drawCentroids(Drawing& drawing, const Picture& picture);

/// What is left out because K is large; else empty.
QString centroidOmission(const Picture& picture);

} // namespace lloydscope
