#pragma once

#include "app/model/Exporter.h"
#include "widgets/panels/Messages.h"

class QDialog;
class QMenu;

namespace lloydscope {

/// What the entries of the menu Export have in common: each says why it is grey, and asks where to
/// write. All that it is given must outlive it.
class ExportCommands : public QObject {
public:
    ExportCommands(QMenu& menu, const Document& document, Timeline& timeline,
                   const Exporter& exporter, Banner& banner);

    QMenu& menu() const { return m_menu; }
    /// For dialogs to belong to.
    QWidget* window() const { return m_banner.window(); }

    /// `objection` says why the command cannot be used now, or is empty.
    QAction* add(const char* name, const QString& text, const QString& help,
                 const std::function<void()>& command, std::function<QString()> objection);
    /// Asks for all objections again.
    void enable() const;

    /// `ending` follows the source's name in the name that is suggested: "-labels.csv".
    void askWhere(const QString& ending, const QString& filter,
                  const std::function<void(const QString&)>& write);
    /// Takes the dialog over, and closes it if what it was opened for goes away.
    void open(QDialog* dialog);

private:
    QMenu& m_menu;
    const Document& m_document;
    Timeline& m_timeline;
    const Exporter& m_exporter;
    Banner& m_banner;
    std::vector<std::function<void()>> m_enablers;
    /// Of the last export.
    QString m_folder;
};

} // namespace lloydscope
