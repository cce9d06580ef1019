#pragma once

#include <QAbstractTableModel>

#include <span>

namespace lloydscope {

/// The clusters' sizes, one row per cluster.
class ClusterModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Cluster, Rows, Share, ColumnCount };
    /// A cluster's size over the largest one's.
    static constexpr int barRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    /// While K stays the same, so does a view's selection.
    void setCounts(std::span<const std::int64_t> counts);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<std::int64_t> m_counts;
    double m_total = 1;
    double m_largest = 1;
};

} // namespace lloydscope
