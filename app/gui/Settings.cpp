#include "app/gui/Settings.h"

#include <QSettings>

#include <algorithm>
#include <array>

namespace lloydscope {
namespace {

constexpr int mostFiles = 10;
constexpr const char* key = "recentFiles";
/// In the order of theme::Choice.
constexpr std::array themeNames{"desktop", "light", "dark"};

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

theme::Choice savedTheme() {
    const auto found =
        std::find(themeNames.begin(), themeNames.end(), settings().value("theme").toString());
    return found == themeNames.end() ? theme::Choice::Desktop
                                     : theme::Choice(found - themeNames.begin());
}

void saveTheme(theme::Choice choice) {
    settings().setValue("theme", themeNames.at(std::size_t(choice)));
}

WindowLayout savedLayout() {
    return {settings().value("geometry").toByteArray(), settings().value("panels").toByteArray()};
}

void saveLayout(const WindowLayout& layout) {
    settings().setValue("geometry", layout.geometry);
    settings().setValue("panels", layout.panels);
}

} // namespace lloydscope
