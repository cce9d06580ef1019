#include "widgets/drawing/Canvas.h"

#include "widgets/drawing/Scene.h"

#include <QEvent>
#include <QPainter>
#include <QVTKOpenGLNativeWidget.h>
#include <QVTKRenderWindowAdapter.h>
#include <vtkRenderWindow.h>

#include <utility>

namespace lloydscope {

class Canvas::Surface : public QVTKOpenGLNativeWidget {
public:
    explicit Surface(Canvas* canvas)
        : QVTKOpenGLNativeWidget(canvas), m_canvas(canvas), m_scene(*renderWindow()) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setFocusPolicy(Qt::NoFocus);
    }

    /// Being resized is the adapter's only cue to have VTK render when Qt next paints.
    void redraw() {
        m_isCurrent = false;
        if (RenderWindowAdapter)
            RenderWindowAdapter->resize(width(), height());
        update();
    }

protected:
    void paintGL() override {
        if (!std::exchange(m_isCurrent, true))
            m_scene.show(m_canvas->drawing(), devicePixelRatio());
        QVTKOpenGLNativeWidget::paintGL();
    }

private:
    const Canvas* m_canvas;
    Scene m_scene;
    bool m_isCurrent = false;
};

class Canvas::Lettering : public QWidget {
public:
    explicit Lettering(Canvas* canvas) : QWidget(canvas), m_canvas(canvas) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        m_canvas->drawing().paintLettering(painter);
    }

private:
    const Canvas* m_canvas;
};

Canvas::Canvas() : m_surface(new Surface(this)), m_lettering(new Lettering(this)) {}

Canvas::~Canvas() = default;

const Drawing& Canvas::drawing() const {
    if (!m_drawing)
        m_drawing = std::make_unique<Drawing>(draw());
    return *m_drawing;
}

void Canvas::redraw() {
    m_drawing.reset();
    m_surface->redraw();
    m_lettering->update();
}

bool Canvas::event(QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::Resize) {
        m_drawing.reset();
        m_lettering->setGeometry(rect());
    }
    const bool isHandled = QWidget::event(event);
    if (type == QEvent::Resize)
        m_surface->setGeometry(rect());
    if (type == QEvent::Resize || type == QEvent::PaletteChange ||
        type == QEvent::DevicePixelRatioChange)
        redraw();
    return isHandled;
}

} // namespace lloydscope
