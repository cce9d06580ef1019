#pragma once

#include <QVTKOpenGLNativeWidget.h>
#include <QVTKRenderWindowAdapter.h>
#include <vtkGenericOpenGLRenderWindow.h>

namespace lloydscope {

/// Where VTK draws. It fills its parent and leaves the mouse and the keys to that.
/// This header is slow to compile: include it only where VTK is used anyway.
class VtkSurface : public QVTKOpenGLNativeWidget {
public:
    VtkSurface(QWidget* parent, int samplesPerPixel) : QVTKOpenGLNativeWidget(parent) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setFocusPolicy(Qt::NoFocus);
        renderWindow()->SetMultiSamples(samplesPerPixel);
    }

    /// Has VTK render when Qt next paints, so that any number of changes cost one frame and all
    /// views change in the same one. Being resized is the adapter's only cue for that.
    void redraw() {
        if (RenderWindowAdapter)
            RenderWindowAdapter->resize(width(), height());
        update();
    }
};

} // namespace lloydscope
