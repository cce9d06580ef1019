#pragma once

#include <optional>
#include <span>

namespace lloydscope {

/// How the columns of a row make an image: line by line, with a pixel's channels side by side.
struct ImageShape {
    int width = 0;
    int height = 0;
    int channels = 1;

    bool operator==(const ImageShape&) const = default;
};

/// Tells from some whole rows whether they are images, since most files do not say. In an image a
/// column goes with the one a line further on, and more so than with those on the way there.
std::optional<ImageShape> findImageShape(std::span<const double> rows, int columns);

} // namespace lloydscope
