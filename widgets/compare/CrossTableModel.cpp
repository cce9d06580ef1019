#include "widgets/compare/CrossTableModel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Tables.h"
#include "widgets/Theme.h"

#include <numeric>

namespace lloydscope {

void CrossTableModel::setComparison(std::shared_ptr<const Comparison> comparison) {
    beginResetModel();
    m_comparison = std::move(comparison);
    m_firsts.clear();
    m_seconds.clear();
    if (m_comparison) {
        const CrossTable& table = m_comparison->table;
        m_firsts.resize(table.firstTotals.size());
        std::iota(m_firsts.begin(), m_firsts.end(), 0);
        m_seconds = table.matchedOrder();
        std::erase_if(m_firsts, [&](int group) { return table.firstTotals[group] == 0; });
        std::erase_if(m_seconds, [&](int group) { return table.secondTotals[group] == 0; });
    }
    endResetModel();
}

void CrossTableModel::setKeys(const ClusterKey& first, const ClusterKey& second) {
    m_firstKey = first;
    m_secondKey = second;
    if (rowCount() > 0) {
        emit headerDataChanged(Qt::Vertical, 0, rowCount() - 1);
        emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
    }
}

int CrossTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || m_firsts.empty() ? 0 : int(m_firsts.size()) + 1;
}

int CrossTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() || m_seconds.empty() ? 0 : int(m_seconds.size()) + 1;
}

QVariant CrossTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const int first = firstAt(index.row());
    const int second = secondAt(index.column());
    const std::int64_t rows = rowsAt(first, second);
    const bool isTotal = first < 0 || second < 0;
    switch (role) {
    case Qt::DisplayRole:
        return rows > 0 ? QString::fromStdString(formatCount(rows)) : QString();
    case Qt::ToolTipRole:
        return isTotal || rows == 0 ? QVariant() : plainToolTip(toolTipAt(first, second));
    case Qt::ForegroundRole:
        return isTotal ? theme::now().faintInk : QVariant();
    case Qt::BackgroundRole: {
        if (isTotal || rows == 0)
            return {};
        QColor shade = theme::now().accent;
        shade.setAlphaF(float(0.06 + 0.44 * double(rows) / double(rowsAt(first, -1))));
        return shade;
    }
    case Qt::TextAlignmentRole:
        return Qt::AlignCenter;
    default:
        return {};
    }
}

QVariant CrossTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const bool isFirst = orientation == Qt::Vertical;
    const ClusterKey& key = isFirst ? m_firstKey : m_secondKey;
    const int group = section < 0 ? -1 : isFirst ? firstAt(section) : secondAt(section);
    if (group < 0)
        return role == Qt::DisplayRole ? tr("All") : QVariant();
    switch (role) {
    case Qt::DisplayRole:
        return key.label(group);
    case Qt::ToolTipRole:
        return plainToolTip(key.title(group));
    case Qt::DecorationRole:
        return key.colour(group);
    default:
        return {};
    }
}

std::int64_t CrossTableModel::rowsAt(int first, int second) const {
    const CrossTable& table = m_comparison->table;
    if (first < 0)
        return second < 0 ? table.rows : table.secondTotals[second];
    return second < 0 ? table.firstTotals[first] : table.at(first, second);
}

QString CrossTableModel::toolTipAt(int first, int second) const {
    const std::int64_t rows = rowsAt(first, second);
    const auto share = [rows](std::int64_t all, const QString& group, const std::string& side) {
        return tr("%1 % of %2 (%3)")
            .arg(QString::number(100.0 * double(rows) / double(all), 'f', 1), group,
                 QString::fromStdString(side));
    };
    return QStringList{
        QString::fromStdString(formatCount(rows, "row")),
        share(rowsAt(first, -1), m_firstKey.title(first), m_comparison->first.title),
        share(rowsAt(-1, second), m_secondKey.title(second), m_comparison->second.title),
        tr("Click to select them.")}
        .join('\n');
}

} // namespace lloydscope
