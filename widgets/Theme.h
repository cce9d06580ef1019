#pragma once

#include <QColor>
#include <QIcon>

// The look of the window.
namespace lloydscope::theme {

struct Colours {
    QColor paper;
    QColor panel;
    QColor grid;
    QColor rule;
    QColor edge;
    QColor ink;
    QColor faintInk;
    QColor disabledInk;
    QColor accent;
    QColor strongAccent;
    QColor selection;
    QColor errorInk;
    QColor errorPaper;
    QColor errorRule;
    QColor warningInk;
    QColor warningPaper;
    QColor warningRule;
};

extern const Colours light;
extern const Colours dark;

/// One of those two. For the GUI thread; widgets get a PaletteChange when it changes.
const Colours& now();

inline bool isDark() {
    return &now() == &dark;
}

enum class Choice { Desktop, Light, Dark };

/// Sets the style, palette, font and icon of the application, which must exist.
void apply(Choice choice = Choice::Light);

/// One of resources/icons, in the ink of whatever the theme is when it is drawn.
QIcon icon(const QString& name);

/// Dark or white, whichever reads better on `background`.
QColor inkOn(QRgb background);

} // namespace lloydscope::theme
