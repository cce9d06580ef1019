#pragma once

#include "widgets/Theme.h"

#include <QStringList>

// What is kept in the user's settings.
namespace lloydscope {

/// Absolute paths, the latest first.
QStringList recentFiles();
void addRecentFile(const QString& file);
void clearRecentFiles();

theme::Choice savedTheme();
void saveTheme(theme::Choice choice);

/// As the window and its workbench save them. Empty at first.
struct WindowLayout {
    QByteArray geometry;
    QByteArray panels;
};

WindowLayout savedLayout();
void saveLayout(const WindowLayout& layout);

} // namespace lloydscope
