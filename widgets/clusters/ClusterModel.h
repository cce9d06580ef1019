#pragma once

#include "core/analysis/Statistics.h"
#include "widgets/ClusterKey.h"
#include "widgets/Tables.h"

#include <QTimer>

namespace lloydscope {

/// The clusters, one to a row. Spreads and nearest clusters arrive later than the sizes, and until
/// then those of the iteration before stay, in grey.
class ClusterModel : public TableModel {
    Q_OBJECT

public:
    enum Column { Cluster, Rows, Share, Selected, Inertia, Radius, Nearest, ColumnCount };

    explicit ClusterModel(QObject* parent = nullptr);

    /// Begins another iteration. While K stays the same, so does a view's selection.
    void setCounts(std::span<const std::int64_t> counts);
    void setKey(const ClusterKey& key);
    void setSpreads(ClusterSpreads spreads);
    void setNearest(std::span<const int> clusters, std::span<const Neighbour> nearest);
    /// How many selected rows each has, or none.
    void setSelected(std::vector<std::int64_t> counts);
    /// Repeats nearestWanted(), for whoever could not answer it.
    void askAgain() { m_asking.start(); }
    void setEditable(bool isEditable) { m_isEditable = isEditable; }

    int clusterAt(int row) const { return m_order[row]; }
    int rowOf(int cluster) const;

    /// Ties go by the cluster's number, and Nearest by the distance.
    void sort(int column, Qt::SortOrder order) override;

signals:
    void renamed(int cluster, const QString& name);
    /// Finding the nearest of a million clusters would take hours, so the model asks only for those
    /// that a view has shown, unless it sorts by them.
    void nearestWanted(const std::vector<int>& clusters);

private:
    int rows() const override { return int(m_counts.size()); }
    Heading heading(int column) const override;
    Cell cell(int row, int column) const override;
    QString toolTip(int row, int column) const override;
    std::optional<QString> editableName(int row) const override;

    /// NaN where it is not known.
    double number(int cluster, int column) const;
    QString text(int cluster, int column) const;
    void refresh(int firstColumn, int lastColumn);
    void reorder();
    void askForNearest();

    std::vector<std::int64_t> m_counts;
    double m_total = 1;
    double m_largest = 1;
    ClusterKey m_key;
    ClusterSpreads m_spreads;
    bool m_areSpreadsCurrent = false;
    std::vector<Neighbour> m_nearest;
    std::vector<bool> m_isNearestCurrent;
    mutable std::vector<int> m_nearestShown;
    mutable QTimer m_asking;
    std::vector<std::int64_t> m_selected;
    bool m_isEditable = false;

    std::vector<int> m_order;
    int m_sortColumn = Cluster;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
};

} // namespace lloydscope
