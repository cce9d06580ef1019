#pragma once

#include <QRgb>

#include <vector>

namespace lloydscope {

/// Round marks: three coordinates and one colour each.
struct Dots {
    std::vector<float> coordinates;
    std::vector<QRgb> colours;

    void add(const float* position, QRgb colour) {
        coordinates.insert(coordinates.end(), position, position + 3);
        colours.push_back(colour);
    }
};

} // namespace lloydscope
