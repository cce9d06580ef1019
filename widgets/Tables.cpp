#include "widgets/Tables.h"

#include "core/data/Text.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLocale>
#include <QPainter>
#include <QPixmapCache>
#include <QStackedWidget>
#include <QStyledItemDelegate>
#include <QToolButton>

#include <cmath>

namespace lloydscope {
namespace {

class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        if (const QVariant length = index.data(barRole); length.isValid()) {
            QRectF bar = option.rect.adjusted(6, option.rect.height() - 4, -3, -1);
            bar.setLeft(bar.right() - bar.width() * length.toDouble());
            painter->fillRect(bar, index.data(barColourRole).value<QColor>());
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

} // namespace

QTableView* setUpList(QTableView* table, const char* name, const QString& accessibleName,
                      QAbstractItemModel* model) {
    table->setObjectName(name);
    table->setAccessibleName(accessibleName);
    table->setModel(model);
    table->setItemDelegate(new BarDelegate(table));
    table->setSelectionMode(QAbstractItemView::NoSelection);
    table->setFocusPolicy(Qt::NoFocus);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setIconSize({12, 12});
    table->setMinimumHeight(4 * table->fontMetrics().height());
    table->verticalHeader()->hide();
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 7);
    QHeaderView* header = table->horizontalHeader();
    header->setSectionResizeMode(QHeaderView::Stretch);
    header->setMinimumSectionSize(2 * table->fontMetrics().height());
    header->setResizeContentsPrecision(30);
    header->setSectionsClickable(false);
    header->setHighlightSections(false);
    return table;
}

QVariant cellAlignment(bool isNumber) {
    return (Qt::AlignVCenter | (isNumber ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

QVariant columnHeading(const QStringList& headings, bool isNumber, int section,
                       Qt::Orientation orientation, int role) {
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return cellAlignment(isNumber);
    return role == Qt::DisplayRole ? headings.value(section) : QVariant();
}

QString roughNumber(double value) {
    if (std::isnan(value))
        return "–";
    if (std::abs(value) >= 999.5 && std::abs(value) < 999'999.5)
        return QString::fromStdString(formatCount(std::llround(value)));
    return QString::number(value, 'g', 3);
}

QString fiveDigits(double value) {
    if (std::abs(value) >= 9'999.95 && std::abs(value) < 99'999'999.5)
        return QString::fromStdString(formatCount(std::llround(value)));
    return QLocale(QLocale::English).toString(value, 'g', 5);
}

QAction* addTab(QBoxLayout* bar, QStackedWidget* pages, QWidget* page, const char* name,
                const QString& text, const QString& help) {
    pages->addWidget(page);
    auto* action = new QAction(text, pages);
    action->setObjectName(name);
    action->setToolTip(help);
    action->setCheckable(true);
    const auto follow = [=] { action->setChecked(pages->currentWidget() == page); };
    follow();
    QObject::connect(pages, &QStackedWidget::currentChanged, action, follow);
    QObject::connect(action, &QAction::triggered, pages, [=] {
        pages->setCurrentWidget(page);
        follow();
    });
    auto* tab = new QToolButton;
    tab->setProperty("role", "tab");
    tab->setDefaultAction(action);
    tab->setFocusPolicy(Qt::TabFocus);
    bar->addWidget(tab);
    return action;
}

} // namespace lloydscope
