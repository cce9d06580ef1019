#pragma once

#include "core/raster/Rendering.h"
#include "widgets/drawing/Drawing.h"

class vtkRenderer; // NOLINT(readability-identifier-naming): VTK's

namespace lloydscope {

/// What a graphics card needs to draw every point of a solid view.
struct ResidentCloud {
    /// The card takes 16 bytes for each point.
    static constexpr std::int64_t mostPoints = 40'000'000;
    /// Further in, the card's float32 would misplace the points.
    static constexpr double mostZoom = 2000;

    RenderRequest request;
    /// The request's labels. It may be wound in place between frames.
    std::shared_ptr<const Snapshot> snapshot;
};

/// Puts a Cloud into a VTK scene, with its depths. The places of resident points go to the card
/// once, and after that only the colours that change. For the GUI thread.
class CloudActor {
public:
    /// It is drawn after what the renderer has so far. The renderer must outlive it.
    explicit CloudActor(vtkRenderer& renderer);

    /// Null shows nothing, and frees the card's memory.
    void show(const Cloud* cloud);

private:
    class Prop;

    Prop* m_prop; ///< The renderer owns it.
};

} // namespace lloydscope
