#include "widgets/preview/PreviewPanel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Theme.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <QTableView>

namespace lloydscope {
namespace {

/// Lays a bar under a column's share of the variance.
class ShareDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        QRectF bar = option.rect.adjusted(3, option.rect.height() - 3, -3, -1);
        bar.setLeft(bar.right() - bar.width() * index.data(ColumnModel::shareRole).toDouble());
        painter->fillRect(bar, theme::now().accent);
    }
};

QTableView* tableOf(QAbstractItemModel* model, const char* name, const QString& caption) {
    auto* table = new QTableView;
    table->setModel(model);
    table->setObjectName(name);
    table->setAccessibleName(caption);
    table->setTabKeyNavigation(false);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setCornerButtonEnabled(false);
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 8);
    for (QHeaderView* header : {table->horizontalHeader(), table->verticalHeader()}) {
        header->setSectionsClickable(false);
        header->setHighlightSections(false);
        header->setTextElideMode(Qt::ElideRight);
    }
    return table;
}

QString gapsText(const Overview& overview) {
    const bool isSample = overview.rowsSeen < overview.source.rows;
    const std::string seen =
        (isSample ? "a sample of " : "") + formatCount(overview.rowsSeen, "row");
    const auto empty =
        std::ranges::count(overview.columns, overview.rowsSeen, &ColumnSummary::missing);
    std::string text = "nothing is missing in " + seen;
    if (overview.rowsWithGaps > 0)
        text = "gaps in " + formatCount(overview.rowsWithGaps) + " of " + seen;
    if (empty > 0) {
        const std::string without = formatCount(empty, "column") + " without any value";
        text = overview.rowsWithGaps > 0 ? text + ", and " + without : without + " in " + seen;
    }
    if (overview.headRows < overview.source.rows)
        text = "the first " + formatCount(overview.headRows, "row") + "  ·  " + text;
    return QString::fromStdString(text);
}

} // namespace

PreviewPanel::PreviewPanel()
    : m_placeholder(plainLabel({}, "faint")),
      m_gaps(new ElidedLabel("faint", Qt::ElideRight)),
      m_annotations(new QCheckBox),
      m_valuesView(tableOf(m_values, "values", tr("Values"))),
      m_count(new ElidedLabel("faint", Qt::ElideRight)),
      m_search(new QLineEdit),
      m_columnsView(tableOf(columns, "columnList", tr("Columns"))) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    m_placeholder->setAlignment(Qt::AlignCenter);

    auto* tables = new QHBoxLayout;
    tables->setSpacing(16);
    tables->addLayout(makeValues(), 9);
    tables->addLayout(makeColumns(), 4);
    auto* content = new QVBoxLayout(m_content);
    content->setContentsMargins({});
    content->setSpacing(8);
    content->addWidget(recipePanel);
    content->addLayout(tables, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(14, 10, 14, 12);
    layout->addWidget(m_content);
    layout->addWidget(m_placeholder);

    connect(m_annotations, &QCheckBox::clicked, this, &PreviewPanel::showValues);
    connect(m_search, &QLineEdit::textChanged, columns, &ColumnModel::search);
    connect(columns, &ColumnModel::usedColumnsChanged, this, &PreviewPanel::showUsedColumns);
    setOverview(nullptr);
}

void PreviewPanel::setOverview(const std::shared_ptr<const Overview>& overview) {
    m_overview = overview;
    if (overview) {
        const SourceInfo& source = overview->source;
        const auto annotations = std::ssize(source.annotations) - (source.rowNames ? 1 : 0);
        m_annotations->setText(QString::fromStdString(formatCount(annotations, "annotation")));
        m_annotations->setVisible(annotations > 0);
        // Many would push the values out of sight.
        m_annotations->setChecked(annotations <= 3 || source.subject == Subject::Table);
        m_gaps->setText(gapsText(*overview));
    }
    showValues();
    m_search->clear();
    m_columnsView->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    columns->setOverview(overview);
    m_columnsView->scrollToTop();
    m_content->setVisible(overview != nullptr);
    m_placeholder->setVisible(!overview);
}

void PreviewPanel::setPlaceholder(const QString& text) {
    m_placeholder->setText(text);
}

bool PreviewPanel::event(QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride)
        return QWidget::event(event);
    // Here these keys move through the tables, and not through a run that is out of sight.
    const int key = static_cast<QKeyEvent*>(event)->key();
    event->setAccepted(key == Qt::Key_Left || key == Qt::Key_Right || key == Qt::Key_Home ||
                       key == Qt::Key_End);
    return event->isAccepted();
}

QLayout* PreviewPanel::makeValues() {
    m_gaps->setObjectName("gaps");
    m_annotations->setObjectName("annotations");
    m_annotations->setToolTip(tr("Show what the file says about each row, beside its values."));
    m_valuesView->horizontalHeader()->setDefaultSectionSize(6 * fontMetrics().height());
    m_valuesView->horizontalHeader()->setResizeContentsPrecision(20);
    m_valuesView->verticalHeader()->setStyleSheet(
        "QHeaderView::section { border: none; padding: 0 8px 0 4px; }");

    auto* header = new QHBoxLayout;
    header->setSpacing(10);
    header->addWidget(plainLabel(tr("Values"), "heading"));
    header->addWidget(m_gaps, 1);
    header->addWidget(m_annotations);
    auto* layout = new QVBoxLayout;
    layout->setSpacing(5);
    layout->addLayout(header);
    layout->addWidget(m_valuesView, 1);
    return layout;
}

QLayout* PreviewPanel::makeColumns() {
    m_count->setObjectName("columnCount");
    // So that the two headings are level, with or without the tick box.
    for (QLabel* label : {m_gaps, m_count})
        label->setMinimumHeight(fontMetrics().height() + 6);
    m_search->setObjectName("search");
    m_search->setPlaceholderText(tr("Search"));
    m_search->setAccessibleName(tr("Search the columns"));
    m_search->setClearButtonEnabled(true);

    m_columnsView->setItemDelegateForColumn(ColumnModel::Share, new ShareDelegate(this));
    m_columnsView->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_columnsView->setStyleSheet("QTableView { outline: none; }");
    m_columnsView->setMinimumWidth(17 * fontMetrics().height());
    m_columnsView->verticalHeader()->hide();
    QHeaderView* headings = m_columnsView->horizontalHeader();
    headings->setDefaultSectionSize(fontMetrics().horizontalAdvance(tr("Variance")) + 16);
    headings->setSectionResizeMode(QHeaderView::Fixed);
    headings->setSectionResizeMode(ColumnModel::Name, QHeaderView::Stretch);
    headings->setSectionsClickable(true);
    headings->setSortIndicatorClearable(true);
    connect(headings, &QHeaderView::sortIndicatorChanged, columns, &ColumnModel::sort);

    auto* header = new QHBoxLayout;
    header->setSpacing(10);
    header->addWidget(plainLabel(tr("Columns"), "heading"));
    header->addWidget(m_count, 1);
    auto* tools = new QHBoxLayout;
    tools->setSpacing(10);
    tools->addWidget(m_search, 1);
    for (const bool ticks : {true, false}) {
        QPushButton* button = linkButton(ticks ? "all" : "none", ticks ? tr("All") : tr("None"));
        button->setToolTip(ticks ? tr("Tick the columns listed") : tr("Untick the columns listed"));
        connect(button, &QPushButton::clicked, this, [this, ticks] { columns->tickListed(ticks); });
        tools->addWidget(button);
    }
    auto* layout = new QVBoxLayout;
    layout->setSpacing(5);
    layout->addLayout(header);
    layout->addLayout(tools);
    layout->addWidget(m_columnsView, 1);
    return layout;
}

void PreviewPanel::showValues() {
    m_values->setOverview(m_overview, m_annotations->isChecked());
    m_valuesView->scrollTo(m_values->index(0, 0));
    // Measuring is slow, and far to the right the default will do.
    constexpr int mostMeasured = 40;
    for (int column = 0; column < std::min(m_values->columnCount(), mostMeasured); ++column) {
        m_valuesView->resizeColumnToContents(column);
        m_valuesView->setColumnWidth(column, m_valuesView->columnWidth(column) + 12);
    }
}

void PreviewPanel::showUsedColumns() {
    std::vector<bool> used = columns->usedColumns();
    m_count->setText(
        QString::fromStdString(formatCount(std::count(used.begin(), used.end(), true)) + " of " +
                               formatCount(std::ssize(used)) + " ticked"));
    m_values->setUsedColumns(std::move(used));
}

} // namespace lloydscope
