#pragma once

#include "widgets/panels/RunListModel.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QTableView;

namespace lloydscope {

/// The list of finished runs. Hidden while there is none.
class RunListPanel : public QWidget {
    Q_OBJECT

public:
    RunListPanel();

    /// For a menu. Both act on the run that is marked.
    QAction* renameAction() const { return m_rename; }
    QAction* removeAction() const { return m_remove; }

    /// `shown` is the number of the one to mark, or 0.
    void setRuns(const QList<RunEntry>& entries, int shown, int unsaved);

signals:
    void runChosen(int number);
    void renamed(int number, const QString& name);
    void removalRequested(int number);
    void saveRequested();

private:
    /// 0 for none.
    int marked() const;
    void fitColumns();

    RunListModel* m_model = new RunListModel(this);
    QTableView* m_table;
    QLabel* m_state;
    QPushButton* m_save;
    QAction* m_rename;
    QAction* m_remove;
    bool m_isMarking = false;
};

} // namespace lloydscope
