#pragma once

#include "widgets/picture/Picture.h"

// The plane that a user drags through a 3-D view, to look inside.
namespace lloydscope {

/// Through the centre of the view, across the axis that points most toward the viewer, whose side
/// it takes away.
Cut cutFacing(const Camera& camera);

/// Whether `position` is on the outline of the camera's cut.
bool isOnCutPlane(const Camera& camera, QPointF position);

/// The cut after its outline has been dragged by so many pixels. It stays within the box.
Cut draggedCut(const Camera& camera, Cut cut, QPointF pixels);

/// Its outline, and handles if the picture has any. Nothing without a cut.
void drawCutPlane(Drawing& drawing, const Picture& picture);

/// "Cut at z = 1.5"; empty without a cut.
QString cutNote(const Picture& picture);

} // namespace lloydscope
