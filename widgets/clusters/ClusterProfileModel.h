#pragma once

#include "core/analysis/ClusterProfile.h"

#include <QAbstractTableModel>

namespace lloydscope {

/// A profile as a table, one row per source column. Columns of unlike units compare by how many
/// standard deviations the cluster lies from the mean of all rows.
class ClusterProfileModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, Mean, Overall, WelchT, ColumnCount };
    /// That difference over the largest one, from -1 to 1.
    static constexpr int differenceRole = Qt::UserRole + 2;
    static constexpr int sourceColumnRole = Qt::UserRole + 3;

    using QAbstractTableModel::QAbstractTableModel;

    /// One per source column. Forgets the profile and the filter.
    void setNames(QStringList names);
    void setProfile(ClusterProfile profile);
    /// Keeps the columns whose names contain `text`.
    void setFilter(const QString& text);

    const ClusterProfile& profile() const { return m_profile; }
    bool hasManyColumns() const { return m_names.size() > 24; }
    /// By falling Welch's t, as many columns start out; else in their own order.
    bool isRanked() const { return m_isRanked; }
    void setRanked(bool isRanked);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void arrange();

    QStringList m_names;
    QString m_filter;
    bool m_isRanked = false;
    ClusterProfile m_profile;
    /// In standard deviations; 0 where that is not defined.
    std::vector<double> m_differences;
    double m_largestDifference = 1;
    std::vector<int> m_order;
};

/// "cluster 3", or "the selection".
QString subjectOf(const ClusterProfile& profile);

/// "Values after normalize, log1p".
QString valuesCaption(const ClusterProfile& profile);

/// "Mean of cluster 3: 1.25", and the same for all rows, on two lines.
QString describeMeans(const ClusterProfile& profile, int column);

} // namespace lloydscope
