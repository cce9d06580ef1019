#pragma once

#include <QAbstractTableModel>

namespace lloydscope {

/// What the list says of a run.
struct RunEntry {
    int number = 0;
    QString name;
    /// How many runs it lies within.
    int depth = 0;
    int k = 0;
    double inertia = 0;
    /// What sets it apart, in a few words; and all about it, in lines.
    QString traits;
    QString description;

    bool operator==(const RunEntry&) const = default;
};

class RunListModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, Traits, K, Inertia, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    void setEntries(const QList<RunEntry>& entries);
    const QList<RunEntry>& entries() const { return m_entries; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void renamed(int number, const QString& name);

private:
    QList<RunEntry> m_entries;
};

} // namespace lloydscope
