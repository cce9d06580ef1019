#pragma once

#include "app/gui/Figures.h"

#include <QMenu>

namespace lloydscope {

/// A command for each of exportFormats(), for the selection, the markers and the figures, and the
/// dialogs that ask where to write. The action for the format "labels" is named "exportLabels".
class ExportMenu : public QMenu {
    Q_OBJECT

public:
    /// The other arguments must live as long as `window`, which owns the menu.
    ExportMenu(Session& session, Exporter& exporter, Workbench& bench, const Inspector& inspector,
               QWidget* window);

private:
    QAction* addCommand(const char* name, const QString& text, const QString& help,
                        const std::function<void()>& ask, std::function<QString()> objection);
    void addFormats();
    void addFigures();
    void askForFormat(const ExportFormat& format, bool ofSelection);
    void askForMarkers();
    void askForComparison();
    void askForFigure(const Figure& figure, FigureSize size, const QString& format);
    /// `ending` follows the source's name in the name that is suggested: "-labels.csv".
    void ask(const QString& ending, const QString& filter,
             const std::function<void(const QString&)>& write);
    /// Takes the dialog over, and closes it if what it was opened for goes away.
    void open(QDialog* dialog);
    QString suggestion(const QString& ending) const;
    /// Why `format` cannot be written now; else empty.
    QString objection(const ExportFormat& format, bool ofSelection) const;
    void enableActions();

    Session& m_session;
    Exporter& m_exporter;
    Workbench& m_bench;
    const Inspector& m_inspector;
    /// Each enables one action, or has its tool tip say why not.
    std::vector<std::function<void()>> m_enablers;
    /// Of the last export.
    QString m_folder;
};

} // namespace lloydscope
