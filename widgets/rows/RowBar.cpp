#include "widgets/rows/RowBar.h"

#include "widgets/Texts.h"

namespace lloydscope {

RowBar::RowBar() {
    search->setPlaceholderText(tr("Find a word or an id"));
    search->setClearButtonEnabled(true);
    search->setFixedWidth(11 * fontMetrics().height());
    // Those that need something to act on are out of the way without it.
    const auto link = [](QAction* action, const QString& text, bool hides) {
        QPushButton* button =
            triggering(action, linkButton(action->objectName() + "Link", text, action->toolTip()));
        if (hides) {
            button->hide();
            action->setEnabled(false);
            connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
        }
        return button;
    };
    exportAction->setToolTip(tr("Write the kept rows as Parquet, JSON Lines or CSV"));
    setLayout(hBox({search,
                    {m_listed, 1},
                    link(keepOneAction, tr("Keep one of each"), true),
                    link(keepAction, tr("Keep"), true),
                    link(dropAction, tr("Drop"), true),
                    m_kept,
                    link(undoAction, tr("Undo"), true),
                    link(duplicatesAction, tr("Duplicates…"), false),
                    link(sampleAction, tr("Sample…"), false),
                    link(exportAction, tr("Export…"), false)},
                   10));
    m_kept->hide();
}

void RowBar::setKept(std::int64_t kept, std::int64_t rows) {
    m_kept->setText(tr("%1 kept").arg(countText(kept)));
    m_kept->setToolTip(
        tr("%1 of %2 are dropped").arg(countText(rows - kept), countText(rows, "row")));
    m_kept->setVisible(kept < rows);
}

} // namespace lloydscope
