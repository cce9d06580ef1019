#pragma once

#include "core/data/Overview.h"

#include <QAbstractTableModel>

namespace lloydscope {

/// A value with the digits that tell it from its neighbours at a glance.
QString briefNumber(double value);

/// The first rows of a source, under their names. A table's annotations stand where its file has
/// them, and any others before the values.
class ValuesModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    /// `overview` may be null.
    void setOverview(std::shared_ptr<const Overview> overview, bool withAnnotations);
    /// One mark per source column; the others are shown faint.
    void setUsedColumns(std::vector<bool> used);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    /// A source's column or one of its annotations.
    struct Section {
        int index = 0;
        bool isAnnotation = false;
    };

    bool isText(const Section& section) const;
    QString cellText(int row, const Section& section, bool inFull) const;
    QString rowName(int row) const;

    std::shared_ptr<const Overview> m_overview;
    std::vector<Section> m_sections;
    std::vector<bool> m_used;
};

} // namespace lloydscope
