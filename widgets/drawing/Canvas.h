#pragma once

#include "widgets/drawing/Drawing.h"

#include <QWidget>

#include <memory>

namespace lloydscope {

/// Chooses the kind of OpenGL context that VTK needs. Call it before making the QApplication.
void prepareOpenGl();

/// Whether the display offers that kind. Call it after making the QApplication.
bool haveOpenGl();
/// Whether a graphics card does the drawing, and not the processor.
bool haveGraphicsCard();

/// Shows a drawing: its layers through VTK, and over them its text in the window's font. It asks
/// for the drawing only when one is about to be seen, so any number of changes cost one frame.
class Canvas : public QWidget {
    Q_OBJECT

public:
    Canvas();
    ~Canvas() override;

    /// What is on the screen, or is about to be.
    const Drawing& drawing() const;
    /// Brings its tool tip up to date, if that is on the screen.
    void refreshToolTip();

protected:
    virtual Drawing draw() const = 0;
    /// Plain text; empty for none.
    virtual QString toolTipAt(QPoint position) const = 0;
    /// It stands above that text.
    virtual QImage toolTipImageAt(QPoint /*position*/) const { return {}; }
    /// The widget's present size, font and theme.
    Sheet sheet() const { return {size(), font(), &theme::now()}; }
    /// Says that draw() would give another drawing. Resizing does so by itself.
    void redraw();

    bool event(QEvent* event) override;

private:
    class Surface;
    class Lettering;

    void showToolTip(QPoint position);

    QPoint m_toolTipPosition;
    QString m_toolTip;
    Surface* m_surface;
    Lettering* m_lettering;
    mutable std::unique_ptr<Drawing> m_drawing;
};

} // namespace lloydscope
