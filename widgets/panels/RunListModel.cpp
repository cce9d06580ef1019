#include "widgets/panels/RunListModel.h"

#include "widgets/PlainText.h"
#include "widgets/Tables.h"
#include "widgets/Theme.h"

#include <algorithm>

namespace lloydscope {

void RunListModel::setEntries(const QList<RunEntry>& entries) {
    if (entries == m_entries)
        return;
    // A reset would close the editor of a name.
    if (std::ranges::equal(entries, m_entries, {}, &RunEntry::number, &RunEntry::number)) {
        m_entries = entries;
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
        return;
    }
    beginResetModel();
    m_entries = entries;
    endResetModel();
}

int RunListModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : int(m_entries.size());
}

int RunListModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant RunListModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const RunEntry& entry = m_entries[index.row()];
    switch (role) {
    case Qt::DisplayRole:
        return QStringList{
            (entry.depth > 0 ? QString(2 * qsizetype(entry.depth) - 2, ' ') + "› " : "") +
                entry.name,
            entry.traits, QString::number(entry.k), fiveDigits(entry.inertia)}
            .value(index.column());
    case Qt::EditRole:
        return entry.name;
    case Qt::ToolTipRole:
        return plainToolTip(clipped(entry.description));
    case Qt::ForegroundRole:
        return index.column() == Traits ? theme::now().faintInk : QVariant();
    case Qt::TextAlignmentRole:
        return cellAlignment(index.column() >= K);
    default:
        return {};
    }
}

QVariant RunListModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return columnHeading({tr("Name"), {}, tr("K"), tr("Inertia")}, section >= K, section,
                         orientation, role);
}

Qt::ItemFlags RunListModel::flags(const QModelIndex& index) const {
    return QAbstractTableModel::flags(index).setFlag(Qt::ItemIsEditable,
                                                     index.isValid() && index.column() == Name);
}

bool RunListModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (role != Qt::EditRole || !flags(index).testFlag(Qt::ItemIsEditable))
        return false;
    emit renamed(m_entries[index.row()].number, value.toString());
    return true;
}

} // namespace lloydscope
