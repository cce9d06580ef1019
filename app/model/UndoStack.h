#pragma once

#include <QObject>

#include <deque>
#include <functional>

namespace lloydscope {

/// The user's edits, in one order for names and dropped rows alike. Qt's own stack needs QtGui.
class UndoStack : public QObject {
    Q_OBJECT

public:
    struct Edit {
        /// Follows "Undo": "Naming the Cluster".
        QString title;
        /// The part of the model that has made it.
        const QObject* author = nullptr;
        /// The memory that it keeps.
        double bytes = 0;
        /// Puts in place the state after it, or the one before.
        std::function<void(bool isDone)> apply;
    };

    /// Does the edit. The oldest are forgotten once they are many or large.
    void perform(Edit edit);
    void undo();
    void redo();
    void clear();

    /// What each would act on, or null.
    const Edit* toUndo() const { return m_done > 0 ? &m_edits[m_done - 1] : nullptr; }
    const Edit* toRedo() const { return m_done < m_edits.size() ? &m_edits[m_done] : nullptr; }

signals:
    void changed();

private:
    std::deque<Edit> m_edits;
    std::size_t m_done = 0;
};

} // namespace lloydscope
