#pragma once

#include "core/matrix/Overview.h"
#include "widgets/Tables.h"

namespace lloydscope {

/// A source's columns, one per row, each with a tick box. It sorts and searches by itself, since a
/// proxy takes too long over tens of thousands.
class ColumnModel : public TableModel {
    Q_OBJECT

public:
    enum Column { Name, Share, Missing };

    explicit ColumnModel(QObject* parent = nullptr);

    /// `overview` may be null. All columns start ticked.
    void setOverview(std::shared_ptr<const Overview> overview);
    /// Ascending source columns. Those outside the range cannot be ticked. Sends no signal.
    void setTicked(std::span<const std::int32_t> columns);
    void setInRange(std::span<const std::int32_t> columns);
    /// The weights' column is not clustered, and so cannot be ticked either.
    void setWeightColumn(std::optional<int> column);
    /// Lists only the columns whose name holds `text`, in either case.
    void search(const QString& text);
    void tickListed(bool ticked);

    /// One mark per source column: ticked and in range.
    std::vector<bool> usedColumns() const;

    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    void sort(int column, Qt::SortOrder order) override;

signals:
    /// By the user. Ascending source columns, in range or not.
    void ticksEdited(const std::vector<std::int32_t>& columns);
    void usedColumnsChanged();

private:
    int rows() const override { return int(m_listed.size()); }
    Cell cell(int row, int column) const override;
    QString toolTip(int row, int column) const override;

    bool canBeUsed(int column) const { return m_inRange[column] && column != m_weightColumn; }
    bool isUsed(int column) const { return m_ticked[column] && canBeUsed(column); }
    double share(int column) const;
    void list();
    void recount();
    void reportTicks();

    std::shared_ptr<const Overview> m_overview;
    QStringList m_names;
    std::vector<bool> m_ticked;
    std::vector<bool> m_inRange;
    std::optional<int> m_weightColumn;
    double m_usedVariance = 0;

    QString m_search;
    int m_sortColumn = -1;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
    std::vector<int> m_listed;
};

} // namespace lloydscope
