#include "widgets/Tables.h"

#include "widgets/Texts.h"

#include <QPainter>
#include <QPixmapCache>
#include <QStyledItemDelegate>

namespace lloydscope {
namespace {

class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        if (const double length = index.data(TableModel::barRole).toDouble(); length > 0) {
            QRectF bar = option.rect.adjusted(6, option.rect.height() - 4, -3, -1);
            bar.setLeft(bar.right() - bar.width() * length);
            painter->fillRect(bar, index.data(TableModel::barColourRole).value<QColor>());
        }
    }

protected:
    /// Qt makes a new swatch for each paint, and then keeps ten thousand of them in its cache.
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        const QVariant decoration = index.data(Qt::DecorationRole);
        if (decoration.typeId() != QMetaType::QColor)
            return;
        const QSize size = option->decorationSize;
        const QString key = QString("swatch %1 %2 %3")
                                .arg(decoration.value<QColor>().rgba())
                                .arg(size.width())
                                .arg(size.height());
        QPixmap swatch;
        if (!QPixmapCache::find(key, &swatch)) {
            swatch = QPixmap(size);
            swatch.fill(decoration.value<QColor>());
            QPixmapCache::insert(key, swatch);
        }
        option->icon = swatch;
    }
};

QVariant ifValid(const QColor& colour) {
    return colour.isValid() ? colour : QVariant();
}

QVariant toolTipIfAny(const QString& text) {
    return text.isEmpty() ? QVariant() : plainToolTip(text);
}

} // namespace

TableModel::TableModel(QObject* parent, std::vector<Heading> headings)
    : QAbstractTableModel(parent), m_headings(std::move(headings)) {}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : rows();
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : columns();
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const auto shown = [&] { return cell(index.row(), index.column()); };
    switch (role) {
    case Qt::DisplayRole:
        return shown().text;
    case Qt::ForegroundRole:
        return ifValid(shown().ink);
    case Qt::DecorationRole:
        return shown().decoration;
    case Qt::BackgroundRole:
        return ifValid(shown().background);
    case barRole:
        return shown().bar.length;
    case barColourRole:
        return shown().bar.colour;
    case Qt::TextAlignmentRole:
        return headerData(index.column(), Qt::Horizontal, role);
    case Qt::ToolTipRole:
        return toolTipIfAny(toolTip(index.row(), index.column()));
    case Qt::EditRole:
        return editableName(index.row()).value_or(QString());
    default:
        return {};
    }
}

bool TableModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (role != Qt::EditRole || !flags(index).testFlag(Qt::ItemIsEditable))
        return false;
    emit nameEdited(index.row(), value.toString());
    return true;
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const bool isColumn = orientation == Qt::Horizontal;
    if (section < 0 || section >= (isColumn ? columns() : rows()))
        return {};
    const auto shown = [&] { return isColumn ? heading(section) : rowHeading(section); };
    switch (role) {
    case Qt::DisplayRole:
        return shown().text;
    case Qt::TextAlignmentRole:
        return (shown().alignment | Qt::AlignVCenter).toInt();
    case Qt::ToolTipRole:
        return toolTipIfAny(shown().toolTip);
    case Qt::DecorationRole:
        return ifValid(shown().colour);
    default:
        return {};
    }
}

Qt::ItemFlags TableModel::flags(const QModelIndex& index) const {
    return QAbstractTableModel::flags(index).setFlag(
        Qt::ItemIsEditable, index.column() == 0 && editableName(index.row()).has_value());
}

void TableModel::reportCells(int first) {
    if (rows() > 0 && first < columns())
        emit dataChanged(index(0, first), index(rows() - 1, columns() - 1));
}

void FittedTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    scrollTo(currentIndex());
}

int FittedTable::heightOf(int lines) const {
    return horizontalHeader()->sizeHint().height() + 2 * frameWidth() +
           std::min(model()->rowCount(), lines) * verticalHeader()->defaultSectionSize();
}

QTableView* setUpTable(QTableView* table, const char* name, const QString& accessibleName,
                       TableModel* model) {
    table->setObjectName(name);
    table->setAccessibleName(accessibleName);
    table->setModel(model);
    table->setItemDelegate(new BarDelegate(table));
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->setTabKeyNavigation(false);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setCornerButtonEnabled(false);
    table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 7);
    for (QHeaderView* header : {table->horizontalHeader(), table->verticalHeader()}) {
        header->setSectionsClickable(false);
        header->setHighlightSections(false);
    }
    return table;
}

QTableView* setUpList(QTableView* table, const char* name, const QString& accessibleName,
                      TableModel* model) {
    setUpTable(table, name, accessibleName, model);
    table->setSelectionMode(QAbstractItemView::NoSelection);
    table->setFocusPolicy(Qt::NoFocus);
    table->setIconSize({12, 12});
    table->setMinimumHeight(4 * table->fontMetrics().height());
    table->verticalHeader()->hide();
    QHeaderView* header = table->horizontalHeader();
    header->setSectionResizeMode(QHeaderView::Stretch);
    header->setMinimumSectionSize(2 * table->fontMetrics().height());
    header->setResizeContentsPrecision(30);
    return table;
}

void makeSelectable(QTableView* list) {
    list->setSelectionBehavior(QAbstractItemView::SelectRows);
    list->setSelectionMode(QAbstractItemView::SingleSelection);
    list->setFocusPolicy(Qt::StrongFocus);
    list->setEditTriggers(QAbstractItemView::NoEditTriggers);
}

void stretchColumn(QTableView* table, int column, QHeaderView::ResizeMode others) {
    table->horizontalHeader()->setSectionResizeMode(others);
    table->horizontalHeader()->setSectionResizeMode(column, QHeaderView::Stretch);
}

} // namespace lloydscope
