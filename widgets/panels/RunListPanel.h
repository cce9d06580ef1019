#pragma once

#include <QWidget>

class QLabel;
class QTableView;

namespace lloydscope {

/// What the list says of a run.
struct RunEntry {
    int number = 0;
    QString name;
    /// How many runs it lies within.
    int depth = 0;
    int k = 0;
    double inertia = 0;
    /// What sets it apart, in a few words; and all about it, in lines.
    QString traits;
    QString description;

    bool operator==(const RunEntry&) const = default;
};

/// The list of finished runs. Hidden while there is none.
class RunListPanel : public QWidget {
    Q_OBJECT

public:
    enum Column { Name, Traits, K, Inertia };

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
    class Model;

    /// 0 for none.
    int marked() const;
    void fitColumns();

    Model* m_model;
    QTableView* m_table;
    QLabel* m_state;
    QAction* m_rename;
    QAction* m_remove;
    bool m_isMarking = false;
};

} // namespace lloydscope
