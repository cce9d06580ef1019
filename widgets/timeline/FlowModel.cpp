#include "widgets/timeline/FlowModel.h"

#include "core/data/Text.h"
#include "widgets/Tables.h"

#include <algorithm>

namespace lloydscope {

void FlowModel::setFlows(std::vector<Flow> flows) {
    m_flows = std::move(flows);
    arrange();
}

void FlowModel::setKey(const ClusterKey& key) {
    m_key = key;
    arrange();
}

void FlowModel::chooseCluster(std::optional<int> cluster) {
    m_chosen = cluster;
    arrange();
}

int FlowModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : int(m_shown.size());
}

int FlowModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant FlowModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Flow& flow = m_shown[index.row()];
    const bool isCount = index.column() == Rows;
    const int cluster = index.column() == From ? flow.from : flow.to;
    switch (role) {
    case Qt::DisplayRole:
        return isCount ? QString::fromStdString(formatCount(flow.rows)) : m_key.label(cluster);
    case Qt::DecorationRole:
        return isCount ? QVariant() : m_key.colour(cluster);
    case Qt::TextAlignmentRole:
        return cellAlignment(isCount);
    case barRole:
        return isCount ? double(flow.rows) / double(m_shown.front().rows) : QVariant();
    case barColourRole:
        return m_key.colour(cluster);
    default:
        return {};
    }
}

QVariant FlowModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return columnHeading({tr("From cluster"), tr("To cluster"), tr("Rows")}, section == Rows,
                         section, orientation, role);
}

void FlowModel::arrange() {
    beginResetModel();
    m_shown.clear();
    std::ranges::copy_if(m_flows, std::back_inserter(m_shown), [this](const Flow& flow) {
        return !m_chosen || flow.from == m_chosen || flow.to == m_chosen;
    });
    endResetModel();
}

} // namespace lloydscope
