#include "app/gui/RecentFiles.h"

#include <QSettings>

namespace lloydscope {
namespace {

constexpr int mostFiles = 10;
constexpr const char* key = "recentFiles";

QSettings settings() {
    return {QSettings::IniFormat, QSettings::UserScope, "lloydscope", "lloydscope"};
}

} // namespace

QStringList recentFiles() {
    return settings().value(key).toStringList().mid(0, mostFiles);
}

void addRecentFile(const QString& file) {
    QStringList files = recentFiles();
    files.removeAll(file);
    files.prepend(file);
    settings().setValue(key, files.mid(0, mostFiles));
}

void clearRecentFiles() {
    settings().remove(key);
}

} // namespace lloydscope
