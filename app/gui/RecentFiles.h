#pragma once

#include <QStringList>

// The files opened last, kept in the user's settings.
namespace lloydscope {

/// Absolute paths, the latest first.
QStringList recentFiles();
void addRecentFile(const QString& file);
void clearRecentFiles();

} // namespace lloydscope
