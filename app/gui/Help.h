#pragma once

class QMainWindow;

namespace lloydscope {

/// Adds the menu Help, whose entries show their texts in boxes over the window.
void addHelpMenu(QMainWindow& window);

} // namespace lloydscope
