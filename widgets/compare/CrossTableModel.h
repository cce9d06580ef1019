#pragma once

#include "core/analysis/Comparison.h"
#include "widgets/ClusterKey.h"

#include <QAbstractTableModel>

namespace lloydscope {

/// A comparison's table: the first side's groups down, the second's across in the order of their
/// partners, and the totals last. A group without any of the rows compared is left out.
class CrossTableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    /// `comparison` may be null.
    void setComparison(std::shared_ptr<const Comparison> comparison);
    void setKeys(const ClusterKey& first, const ClusterKey& second);
    /// -1 for the totals.
    int firstAt(int row) const { return row < std::ssize(m_firsts) ? m_firsts[row] : -1; }
    int secondAt(int column) const {
        return column < std::ssize(m_seconds) ? m_seconds[column] : -1;
    }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::int64_t rowsAt(int first, int second) const;
    QString toolTipAt(int first, int second) const;

    std::shared_ptr<const Comparison> m_comparison;
    std::vector<std::int32_t> m_firsts;
    std::vector<std::int32_t> m_seconds;
    ClusterKey m_firstKey;
    ClusterKey m_secondKey;
};

} // namespace lloydscope
