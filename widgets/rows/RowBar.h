#pragma once

#include "widgets/Controls.h"

#include <QLineEdit>

namespace lloydscope {

/// The line above the table of rows: a search, what is listed, and the commands that curate.
class RowBar : public QWidget {
    Q_OBJECT
public:
    RowBar();

    QAction* const findAction = makeAction(this, "find", tr("&Find Rows"), QKeySequence::Find);
    QAction* const keepAction =
        makeAction(this, "keepRows", tr("&Keep Only These Rows"), Qt::CTRL | Qt::SHIFT | Qt::Key_K,
                   tr("Drop all rows but those listed"));
    QAction* const dropAction =
        makeAction(this, "dropRows", tr("&Drop These Rows"), Qt::CTRL | Qt::SHIFT | Qt::Key_D,
                   tr("Leave the rows listed out of those that are kept"));
    QAction* const keepOneAction = makeAction(this, "keepOneOfEach", tr("Keep &One of Each Group"),
                                              {}, tr("Drop all rows of each group but the first"));
    QAction* const duplicatesAction =
        makeAction(this, "findDuplicates", tr("Find D&uplicates…"), {},
                   tr("List the groups of nearly equal rows among those kept"));
    QAction* const sampleAction = makeAction(this, "drawSample", tr("Draw a &Sample…"), {},
                                             tr("Select some of the kept rows of each cluster"));
    /// Only for the latest edit, if that was to these rows. The menu's Undo serves all edits.
    QAction* const undoAction = makeAction(this, "undoDrop", tr("Undo"), {},
                                           tr("Take back the last change to the kept rows"));
    QAction* const restoreAction = makeAction(this, "keepAllRows", tr("Keep &All Rows"));
    QAction* const exportAction =
        makeAction(this, "exportKept", tr("Kept rows (Parquet, JSON Lines or CSV)…"),
                   Qt::CTRL | Qt::SHIFT | Qt::Key_E);

    QLineEdit* const search = named(new QLineEdit, "rowSearch", tr("Find rows"));

    /// "312 rows of cluster 3".
    void setListed(const QString& text) { m_listed->setText(text); }
    /// It is shown if some are dropped.
    void setKept(std::int64_t kept, std::int64_t rows);

private:
    QLabel* m_listed = named(new ElidedLabel("faint"), "listedRows");
    QLabel* m_kept = named(plainLabel({}, "strong"), "keptRows");
};

} // namespace lloydscope
