#pragma once

#include <QColor>

// The look of the window. It is light on every desktop, since the cluster colours are chosen to be
// told apart on white and exported pictures end up on paper.
namespace lloydscope::theme {

constexpr QColor paper(255, 255, 255);
constexpr QColor panel(244, 246, 249);
constexpr QColor rule(217, 222, 229);
constexpr QColor grid(233, 236, 241);
constexpr QColor ink(28, 36, 48);
constexpr QColor faintInk(98, 109, 125);
constexpr QColor disabledInk(154, 163, 176);
constexpr QColor accent(0, 104, 178);
constexpr QColor errorInk(160, 40, 28);

/// Sets the style, palette, font and icon of the application, which must exist.
void apply();

} // namespace lloydscope::theme
