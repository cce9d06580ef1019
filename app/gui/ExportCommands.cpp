#include "app/gui/ExportCommands.h"

#include "app/gui/Presenters.h"
#include "widgets/Texts.h"

#include <QFileDialog>
#include <QMenu>

#include <utility>

namespace lloydscope {

ExportCommands::ExportCommands(QMenu& menu, const Document& document, Timeline& timeline,
                               const Exporter& exporter, Banner& banner)
    : m_menu(menu),
      m_document(document),
      m_timeline(timeline),
      m_exporter(exporter),
      m_banner(banner) {
    menu.setToolTipsVisible(true);
}

QAction* ExportCommands::add(const char* name, const QString& text, const QString& help,
                             const std::function<void()>& command,
                             std::function<QString()> objection) {
    QAction* action = m_menu.addAction(plainCaption(text) + "…", this, command);
    action->setObjectName(name);
    m_enablers.emplace_back([this, action, help, objection = std::move(objection)] {
        QString reason = objection();
        if (reason.isEmpty() && m_exporter.isBusy())
            reason = tr("Wait for the export under way to end.");
        action->setEnabled(reason.isEmpty());
        action->setToolTip(plainToolTip(reason.isEmpty() ? help : reason));
    });
    return action;
}

void ExportCommands::enable() const {
    for (const auto& enabler : m_enablers)
        enabler();
}

void ExportCommands::askWhere(const QString& ending, const QString& filter,
                              const std::function<void(const QString&)>& write) {
    // The iteration shown should stay while the dialog is open.
    m_timeline.rest();
    const int k = m_timeline.moment().k();
    const QString suggestion =
        suggestedFile(m_document.data()->info.source,
                      k > 0 ? "-k" + QString::number(k) + ending : ending, m_folder);
    auto* dialog = new QFileDialog(window(), tr("Export"), suggestion, filter);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(ending.section('.', -1));
    connect(dialog, &QFileDialog::fileSelected, this, [this, write](const QString& file) {
        m_folder = QFileInfo(file).path();
        write(file);
    });
    open(dialog);
}

void ExportCommands::open(QDialog* dialog) {
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(&m_timeline, &Timeline::cleared, dialog, [this, dialog] {
        if (!dialog->isVisible())
            return;
        dialog->reject();
        m_banner.showMessage(
            tr("Nothing was exported, as other data or another run has come. Export again."));
    });
    dialog->open();
}

} // namespace lloydscope
