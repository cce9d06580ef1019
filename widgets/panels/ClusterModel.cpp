#include "widgets/panels/ClusterModel.h"

#include "core/data/Text.h"
#include "widgets/ClusterColours.h"

#include <numeric>

namespace lloydscope {
namespace {

Qt::Alignment alignment(int column) {
    return Qt::AlignVCenter | (column == ClusterModel::Cluster ? Qt::AlignLeft : Qt::AlignRight);
}

QString percent(double share) {
    if (share > 0 && share < 0.0005)
        return "<0.1 %";
    return QString::number(100 * share, 'f', 1) + " %";
}

} // namespace

void ClusterModel::setCounts(std::span<const std::int64_t> counts) {
    const bool resizes = counts.size() != m_counts.size();
    if (resizes)
        beginResetModel();
    m_counts.assign(counts.begin(), counts.end());
    if (!counts.empty()) {
        m_total = std::max(1.0, double(std::reduce(counts.begin(), counts.end())));
        m_largest = std::max(1.0, double(std::ranges::max(counts)));
    }
    if (resizes)
        endResetModel();
    else if (!counts.empty())
        emit dataChanged(index(0, Rows), index(rowCount() - 1, Share));
}

int ClusterModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : int(m_counts.size());
}

int ClusterModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant ClusterModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const std::int64_t count = m_counts[index.row()];
    switch (role) {
    case Qt::DisplayRole:
        if (index.column() == Cluster)
            return QString::number(index.row());
        return index.column() == Rows ? QString::fromStdString(formatCount(count))
                                      : percent(double(count) / m_total);
    case Qt::DecorationRole:
        return index.column() == Cluster ? QColor(clusterColour(index.row())) : QVariant();
    case Qt::TextAlignmentRole:
        return alignment(index.column()).toInt();
    case barRole:
        return double(count) / m_largest;
    default:
        return {};
    }
}

QVariant ClusterModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return alignment(section).toInt();
    if (role == Qt::DisplayRole)
        return QStringList{tr("Cluster"), tr("Rows"), tr("Share")}.value(section);
    return {};
}

} // namespace lloydscope
