#include "widgets/OpenGlSetup.h"

#include <QCoreApplication>
#include <QOpenGLContext>
#include <QVTKRenderWindowAdapter.h>

namespace lloydscope {

void prepareOpenGl() {
    QSurfaceFormat format = QVTKRenderWindowAdapter::defaultFormat();
    // With an alpha channel, a compositor would let the desktop shine through soft edges.
    format.setAlphaBufferSize(0);
    QSurfaceFormat::setDefaultFormat(format);
    QCoreApplication::setAttribute(Qt::AA_ShareOpenGLContexts);
}

bool haveOpenGl() {
    QOpenGLContext context;
    return context.create() &&
           context.format().version() >= QSurfaceFormat::defaultFormat().version();
}

} // namespace lloydscope
