#pragma once

#include "core/analysis/ClusterProfile.h"

#include <QAbstractTableModel>

namespace lloydscope {

/// A profile as a table, one row per source column. Columns of unlike units compare by how many
/// standard deviations the cluster lies from the mean of all rows.
class ClusterProfileModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, Mean, Overall, ColumnCount };
    /// That difference over the largest one, from -1 to 1.
    static constexpr int barRole = Qt::UserRole;
    static constexpr int sourceColumnRole = Qt::UserRole + 1;

    using QAbstractTableModel::QAbstractTableModel;

    /// One per source column. Forgets the profile and the filter.
    void setNames(QStringList names);
    void setProfile(ClusterProfile profile);
    /// Keeps the columns whose names contain `text`.
    void setFilter(const QString& text);

    const ClusterProfile& profile() const { return m_profile; }
    /// A few columns keep their order; many begin with those that the cluster is highest in.
    bool isRanked() const { return m_names.size() > 24; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void arrange();

    QStringList m_names;
    QString m_filter;
    ClusterProfile m_profile;
    /// In standard deviations; 0 where that is not defined.
    std::vector<double> m_differences;
    double m_largestDifference = 1;
    std::vector<int> m_order;
};

/// "Mean of cluster 3: 1.25", and the same for all rows, on two lines.
QString describeMeans(const ClusterProfile& profile, int column);

} // namespace lloydscope
