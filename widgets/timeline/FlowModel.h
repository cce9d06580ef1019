#pragma once

#include "core/analysis/MoveFacts.h"
#include "widgets/ClusterKey.h"

#include <QAbstractTableModel>

namespace lloydscope {

/// Which clusters gave rows to which in one iteration, the largest flow first.
class FlowModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { From, To, Rows, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    void setFlows(std::vector<Flow> flows);
    void setKey(const ClusterKey& key);
    /// Keeps the flows into and out of that cluster.
    void chooseCluster(std::optional<int> cluster);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void arrange();

    std::vector<Flow> m_flows;
    std::vector<Flow> m_shown;
    std::optional<int> m_chosen;
    ClusterKey m_key;
};

} // namespace lloydscope
