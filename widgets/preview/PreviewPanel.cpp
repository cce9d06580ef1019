#include "widgets/preview/PreviewPanel.h"

#include "core/base/Text.h"
#include "core/raster/PixelGrid.h"
#include "widgets/Controls.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"
#include "widgets/rows/Excerpts.h"

#include <QCheckBox>
#include <QKeyEvent>
#include <QLineEdit>

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

QString shortened(const QString& text, int mostLetters = 28) {
    const QString line = text.simplified();
    return line.size() > mostLetters ? line.left(mostLetters - 1) + "…" : line;
}

QTableView* tableOf(TableModel* model, const char* name, const QString& caption) {
    QTableView* table = setUpTable(new QTableView, name, caption, model);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 8);
    for (QHeaderView* header : {table->horizontalHeader(), table->verticalHeader()})
        header->setTextElideMode(Qt::ElideRight);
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

/// The first rows of a source, under their names. A table's annotations stand where its file has
/// them, and any others before the values.
class PreviewPanel::ValuesModel : public TableModel {
public:
    explicit ValuesModel(QObject* parent) : TableModel(parent) {}

    /// `overview` may be null.
    void setOverview(std::shared_ptr<const Overview> overview, bool withAnnotations) {
        beginResetModel();
        if (overview != m_overview)
            m_used.assign(overview ? overview->source.columns : 0, true);
        m_overview = std::move(overview);
        m_sections.clear();
        if (m_overview) {
            const SourceInfo& source = m_overview->source;
            for (int index = 0; withAnnotations && index < std::ssize(source.annotations);
                 ++index) {
                if (index != source.rowNames)
                    m_sections.push_back({index, true});
            }
            for (int column = 0; column < source.columns; ++column)
                m_sections.push_back({column, false});
            std::ranges::stable_sort(m_sections, {}, [&](const Section& section) {
                if (!section.isAnnotation)
                    return section.index;
                return source.subject == Subject::Table ? source.annotations[section.index].position
                                                        : 0;
            });
        }
        endResetModel();
    }

    /// One mark per source column; the others are shown faint.
    void setUsedColumns(std::vector<bool> used) {
        m_used = std::move(used);
        reportCells();
    }

private:
    /// A source's column or one of its annotations.
    struct Section {
        int index = 0;
        bool isAnnotation = false;
    };

    int rows() const override { return m_overview ? int(m_overview->headRows) : 0; }
    int columns() const override { return int(m_sections.size()); }

    Heading heading(int column) const override {
        const auto [number, isAnnotation] = m_sections[column];
        const SourceInfo& source = m_overview->source;
        if (!isAnnotation) {
            const QString name = QString::fromStdString(source.columnName(number));
            return {shortened(name), Qt::AlignRight, name};
        }
        const QString name = QString::fromStdString(source.annotations[number].name);
        return {shortened(name), source.annotations[number].isText ? Qt::AlignLeft : Qt::AlignRight,
                name + tr("\nAn annotation: it can choose and colour rows, but is not clustered.")};
    }

    Heading rowHeading(int row) const override {
        const QString name = rowName(row);
        return {shortened(name), Qt::AlignLeft, name};
    }

    Cell cell(int row, int column) const override {
        const Section& section = m_sections[column];
        const QString text = cellText(row, section, false);
        const bool isMissing = text.isEmpty();
        const theme::Colours& colours = theme::now();
        Cell shown{isMissing ? tr("missing") : text, colours.disabledInk};
        if (section.isAnnotation) {
            shown.ink = isMissing ? colours.disabledInk : colours.faintInk;
            shown.background = colours.panel;
        } else if (m_used[section.index]) {
            shown.ink = isMissing ? colours.errorInk : colours.ink;
        }
        return shown;
    }

    QString toolTip(int row, int column) const override {
        return cellText(row, m_sections[column], true);
    }

    QString cellText(int row, const Section& section, bool inFull) const {
        if (section.isAnnotation) {
            const Annotation& annotation = m_overview->headAnnotations[section.index];
            if (annotation.isFloat() && !inFull && !annotation.isMissing(row))
                return briefNumber(annotation.number(row));
            const QString text = lloydscope::cellText(annotation.text(row));
            return inFull ? text : shortened(text, 70);
        }
        const double value =
            m_overview->head[std::size_t(row) * m_overview->source.columns + section.index];
        if (std::isnan(value))
            return {};
        return inFull ? QString::fromStdString(formatNumber(value)) : briefNumber(value);
    }

    QString rowName(int row) const {
        const SourceInfo& source = m_overview->source;
        if (source.rowNames)
            return QString::fromStdString(m_overview->headAnnotations[*source.rowNames].text(row));
        if (source.axes.size() < 3)
            return QString::number(row);
        return QString::fromStdString(pixelName(source, row));
    }

    std::shared_ptr<const Overview> m_overview;
    std::vector<Section> m_sections;
    std::vector<bool> m_used;
};

PreviewPanel::PreviewPanel()
    : m_values(new ValuesModel(this)),
      m_placeholder(plainLabel({}, "faint")),
      m_gaps(named(new ElidedLabel("faint"), "gaps")),
      m_annotations(named(new QCheckBox, "annotations", {},
                          tr("Show what the file says about each row, beside its values."))),
      m_valuesView(tableOf(m_values, "values", tr("Values"))),
      m_count(named(new ElidedLabel("faint"), "columnCount")),
      m_search(named(new QLineEdit, "search", tr("Search the columns"))),
      m_columnsView(tableOf(columns, "columnList", tr("Columns"))) {
    fillWithPaper(this);
    m_placeholder->setAlignment(Qt::AlignCenter);
    QLayout* tables = hBox({{makeValues(), 9}, {makeColumns(), 4}}, 16);
    m_content->setLayout(
        vBox({recipePanel, named(quality, "quality", tr("Quality of the cells")), {tables, 1}}, 8));
    setLayout(vBox({m_content, m_placeholder}, -1, {14, 10, 14, 12}));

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
        m_annotations->setText(countText(annotations, "annotation"));
        m_annotations->setVisible(annotations > 0);
        // Many would push the values out of sight.
        m_annotations->setChecked(annotations <= 3 || source.subject == Subject::Table);
        m_gaps->setText(gapsText(*overview));
    }
    showValues();
    quality->setOverview(overview);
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
    m_valuesView->horizontalHeader()->setDefaultSectionSize(6 * fontMetrics().height());
    m_valuesView->horizontalHeader()->setResizeContentsPrecision(20);
    m_valuesView->verticalHeader()->setStyleSheet(
        "QHeaderView::section { border: none; padding: 0 8px 0 4px; }");
    QLayout* header = hBox({plainLabel(tr("Values"), "heading"), {m_gaps, 1}, m_annotations}, 10);
    return vBox({header, {m_valuesView, 1}}, 5);
}

QLayout* PreviewPanel::makeColumns() {
    // So that the two headings are level, with or without the tick box.
    for (QLabel* label : {m_gaps, m_count})
        label->setMinimumHeight(fontMetrics().height() + 6);
    m_search->setPlaceholderText(tr("Search"));
    m_search->setClearButtonEnabled(true);

    m_columnsView->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_columnsView->setStyleSheet("QTableView { outline: none; }");
    m_columnsView->setMinimumWidth(17 * fontMetrics().height());
    m_columnsView->verticalHeader()->hide();
    QHeaderView* headings = m_columnsView->horizontalHeader();
    headings->setDefaultSectionSize(fontMetrics().horizontalAdvance(tr("Variance")) + 16);
    stretchColumn(m_columnsView, ColumnModel::Name, QHeaderView::Fixed);
    headings->setSectionsClickable(true);
    headings->setSortIndicatorClearable(true);
    connect(headings, &QHeaderView::sortIndicatorChanged, columns, &ColumnModel::sort);

    QPushButton* all = linkButton("all", tr("All"), tr("Tick the columns listed"));
    QPushButton* none = linkButton("none", tr("None"), tr("Untick the columns listed"));
    connect(all, &QPushButton::clicked, this, [this] { columns->tickListed(true); });
    connect(none, &QPushButton::clicked, this, [this] { columns->tickListed(false); });
    QLayout* header = hBox({plainLabel(tr("Columns"), "heading"), {m_count, 1}}, 10);
    return vBox({header, hBox({{m_search, 1}, all, none}, 10), {m_columnsView, 1}}, 5);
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
