#pragma once

namespace lloydscope {

class MainWindow;

/// Fills the window's menu bar, which also brings the actions' keys to life.
void buildMenus(MainWindow& window);

} // namespace lloydscope
