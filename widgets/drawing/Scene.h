#pragma once

#include "widgets/drawing/Drawing.h"

#include <memory>

class vtkRenderWindow; // NOLINT(readability-identifier-naming)

namespace lloydscope {

/// A drawing's layers as VTK actors. They lie flat in screen coordinates, which were worked out in
/// float64, so no zoom or offset is too much for a graphics card's float32.
class Scene {
public:
    explicit Scene(vtkRenderWindow& window);
    ~Scene();

    /// Takes effect when the window next renders.
    void show(const Drawing& drawing, double pixelRatio);

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace lloydscope
