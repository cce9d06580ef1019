#include "widgets/clusters/RowList.h"

#include "widgets/PlainText.h"
#include "widgets/Tables.h"
#include "widgets/clusters/RowImage.h"

#include <QHeaderView>

namespace lloydscope {
namespace {

constexpr int imageSide = 32;

} // namespace

class RowList::Model : public QAbstractTableModel {
public:
    enum Column { Name, Cluster, Distance, ColumnCount };

    using QAbstractTableModel::beginResetModel;
    using QAbstractTableModel::endResetModel;
    using QAbstractTableModel::QAbstractTableModel;

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : int(rows.size());
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : ColumnCount;
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const ListedRow& row = rows[index.row()];
        const int column = index.column();
        const QString cluster = row.cluster < 0 ? "–" : QString::number(row.cluster);
        if (role == Qt::DisplayRole)
            return QStringList{key.rowName(row.row), cluster, roughNumber(row.distance)}[column];
        if (role == Qt::ToolTipRole)
            return plainToolTip(key.rowName(row.row) +
                                (row.cluster < 0 ? "" : '\n' + key.title(row.cluster)));
        if (role == Qt::DecorationRole && column == Name && shape)
            return rowImage(row.values, *shape, imageSide);
        if (role == Qt::DecorationRole && column == Cluster && row.cluster >= 0)
            return key.colour(row.cluster);
        return role == Qt::TextAlignmentRole ? cellAlignment(column == Distance) : QVariant();
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        return columnHeading({RowList::tr("Row"), RowList::tr("Cluster"), RowList::tr("Distance")},
                             section == Distance, section, orientation, role);
    }

    std::vector<ListedRow> rows;
    std::optional<ImageShape> shape;
    ClusterKey key;
};

RowList::RowList(const char* name, const QString& accessibleName) : m_model(new Model(this)) {
    setUpList(this, name, accessibleName, m_model);
    horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    horizontalHeader()->setSectionResizeMode(Model::Name, QHeaderView::Stretch);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setTextElideMode(Qt::ElideMiddle);
    connect(this, &QAbstractItemView::clicked, this,
            [this](const QModelIndex& index) { emit rowClicked(rows()[index.row()].row); });
}

void RowList::setRows(std::vector<ListedRow> rows, const std::optional<ImageShape>& shape) {
    m_model->beginResetModel();
    m_model->rows = std::move(rows);
    m_model->shape = shape;
    m_model->endResetModel();
    verticalHeader()->setDefaultSectionSize(shape ? imageSide + 4 : fontMetrics().height() + 7);
}

void RowList::setKey(const ClusterKey& key) {
    m_model->key = key;
    viewport()->update();
}

const std::vector<ListedRow>& RowList::rows() const {
    return m_model->rows;
}

} // namespace lloydscope
