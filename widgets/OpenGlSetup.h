#pragma once

namespace lloydscope {

/// Chooses the kind of OpenGL context that VTK needs. Call it before making the QApplication.
void prepareOpenGl();

/// Whether the display offers that kind. Call it after.
bool haveOpenGl();

} // namespace lloydscope
