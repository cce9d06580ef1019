#pragma once

#include "core/analysis/ImageShape.h"

#include <QPixmap>

#include <vector>

namespace lloydscope {

/// A row's values as the image that they are, from black for the least to white for the greatest,
/// with sharp pixels, within a square of `side` logical ones.
QPixmap rowImage(const std::vector<double>& values, const ImageShape& shape, int side);

} // namespace lloydscope
