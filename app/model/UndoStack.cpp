#include "app/model/UndoStack.h"

namespace lloydscope {

void UndoStack::perform(Edit edit) {
    constexpr std::size_t mostEdits = 200;
    constexpr double mostBytes = 5e8;
    m_edits.resize(m_done);
    m_edits.push_back(std::move(edit));
    double bytes = 0;
    for (const Edit& each : m_edits)
        bytes += each.bytes;
    for (; m_done > 0 && (m_done >= mostEdits || bytes > mostBytes); --m_done) {
        bytes -= m_edits.front().bytes;
        m_edits.pop_front();
    }
    redo();
}

void UndoStack::undo() {
    if (toUndo() == nullptr)
        return;
    m_edits[--m_done].apply(false);
    emit changed();
}

void UndoStack::redo() {
    if (toRedo() == nullptr)
        return;
    m_edits[m_done++].apply(true);
    emit changed();
}

void UndoStack::clear() {
    m_edits.clear();
    m_done = 0;
    emit changed();
}

} // namespace lloydscope
