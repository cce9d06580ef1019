#include "widgets/markers/MarkerPanel.h"

#include "widgets/Controls.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"
#include "widgets/drawing/Canvas.h"

#include <QComboBox>
#include <QLineEdit>
#include <QMouseEvent>
#include <QProgressBar>
#include <QSpinBox>
#include <QSplitter>

#include <cmath>
#include <utility>

namespace lloydscope {
namespace {

QString shareText(float share) {
    return QString::number(std::lround(100 * share)) + " %";
}

} // namespace

class MarkerPanel::Model : public TableModel {
public:
    Model(QObject* parent, const DotPlot& dots)
        : TableModel(parent,
                     {{tr("Cluster")},
                      {tr("Column")},
                      {tr("Score"), Qt::AlignRight, tr("Wilcoxon's z, or Welch's t")},
                      {tr("Fold"), Qt::AlignRight, tr("The binary logarithm of the fold change")},
                      {tr("In"), Qt::AlignRight, tr("The cluster's rows in which it is not 0")},
                      {tr("Out"), Qt::AlignRight, tr("The other rows in which it is not 0")},
                      {tr("Adj. p"), Qt::AlignRight, tr("Adjusted by Benjamini and Hochberg")}}),
          m_dots(dots) {}

    int columnAt(int row) const { return m_lines[row].second; }

    /// The typed columns of each cluster, or else its `best`.
    void list(int best) {
        beginResetModel();
        m_lines.clear();
        for (int cluster = 0; m_dots.table && cluster < std::ssize(m_dots.table->groups);
             ++cluster) {
            for (int taken = 0; const int column : m_dots.table->groups[cluster].ranking) {
                if (m_dots.columns.empty() && taken++ == best)
                    break;
                if (m_dots.columns.empty() || std::ranges::count(m_dots.columns, column) > 0)
                    m_lines.emplace_back(cluster, column);
            }
        }
        endResetModel();
    }

    using TableModel::reportCells;

private:
    int rows() const override { return int(m_lines.size()); }

    Cell cell(int row, int column) const override {
        const auto [cluster, gene] = m_lines[row];
        const Marker& marker = m_dots.table->groups[cluster].byColumn[gene];
        const auto fixed = [](float value) {
            return std::isnan(value) ? QString() : QString::number(value, 'f', 1);
        };
        const QStringList texts{
            m_dots.key.label(cluster),
            m_dots.names[gene],
            fixed(marker.score),
            fixed(marker.log2FoldChange),
            shareText(marker.share),
            shareText(marker.shareOfOthers),
            marker.adjustedP < 1e-300
                ? "< 1e-300"
                : QString::number(marker.adjustedP, 'g', marker.adjustedP < 1e-4 ? 1 : 2)};
        return {texts[column], {}, column == 0 ? m_dots.key.colour(cluster) : QVariant()};
    }

    QString toolTip(int row, int column) const override {
        return column < 2 ? cell(row, column).text : QString();
    }

    const DotPlot& m_dots;
    /// Each a cluster and a column.
    std::vector<std::pair<int, int>> m_lines;
};

class MarkerPanel::Plot : public Canvas {
public:
    Plot(MarkerPanel& panel, bool hasDots) : m_panel(panel), m_hasDots(hasDots) {
        setMinimumSize(10 * fontMetrics().height(), 6 * fontMetrics().height());
    }

    using Canvas::redraw;

private:
    Drawing draw() const override {
        return m_hasDots ? m_panel.m_dots.draw(sheet())
                         : m_panel.m_violins.draw(sheet(), m_panel.m_dots.key);
    }

    QString toolTipAt(QPoint position) const override {
        const DotPlot& dots = m_panel.m_dots;
        const auto dot = m_hasDots ? dots.dotAt(sheet(), position) : std::nullopt;
        if (!dot)
            return m_hasDots ? QString() : tr("The line across a violin is its mean.");
        const Marker& marker = dots.table->groups[dot->first].byColumn[dot->second];
        return tr("%1\n%2: mean %3, in %4 of the rows")
            .arg(dots.key.title(dot->first), dots.names[dot->second], roughNumber(marker.mean),
                 shareText(marker.share));
    }

    void mousePressEvent(QMouseEvent* event) override {
        if (const auto dot = m_panel.m_dots.dotAt(sheet(), event->position()); dot && m_hasDots)
            m_panel.choose(dot->second);
    }

    MarkerPanel& m_panel;
    bool m_hasDots;
};

MarkerPanel::MarkerPanel()
    : m_model(new Model(this, m_dots)),
      m_test(named(new QComboBox, "markerTest", tr("Test"))),
      m_against(named(new QComboBox, "markersAgainst", tr("Against"))),
      m_best(named(new QSpinBox, "bestMarkers", tr("Markers for each cluster"))),
      m_typed(named(new QLineEdit, "typedMarkers", tr("Columns to show"))),
      m_unknown(named(new ElidedLabel("short"), "unknownMarkers")),
      m_colour(linkButton("colourByMarker", tr("Colour the picture by it"))),
      m_table(setUpList(new QTableView, "markers", tr("Markers"), m_model)),
      m_dotView(named(new Plot(*this, true), "dotPlot", tr("Dot plot"))),
      m_violinView(named(new Plot(*this, false), "violins", tr("Violins"))),
      m_placeholder(named(paragraph({}, "faint"), "markerState")),
      m_progress(named(new QProgressBar, "markerProgress", tr("Progress"))),
      m_cancel(pushButton("cancelMarkers", tr("Cancel"))),
      m_retry(pushButton("findMarkers", tr("Find the Markers"))) {
    fillWithPaper(this);
    const int line = fontMetrics().height();
    m_test->addItems({tr("Wilcoxon"), tr("Welch's t")});
    m_against->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_against->setMinimumContentsLength(12);
    m_best->setRange(1, 1000);
    m_best->setValue(5);
    m_best->setPrefix(tr("best "));
    m_typed->setPlaceholderText(tr("or type names, with commas between them"));
    m_typed->setClearButtonEnabled(true);
    m_placeholder->setAlignment(Qt::AlignCenter);
    makeSelectable(m_table);
    m_table->horizontalHeader()->setResizeContentsPrecision(200);
    m_table->horizontalHeader()->setMinimumSectionSize(3 * line + line / 4);
    m_table->horizontalHeader()->setMaximumSectionSize(7 * line);
    stretchColumn(m_table, 1, QHeaderView::ResizeToContents);
    QWidget* plots = widgetOf(vBox(
        {{m_dotView, 3}, {m_violinView, 2}, hBox({{m_unknown, 1}, m_colour})}, 4, {8, 0, 0, 0}));
    QSplitter* halves = split(Qt::Horizontal, {m_table, plots}, {27 * line, 33 * line});
    m_content = halves;
    m_progress->setRange(0, 1000);
    m_progress->setTextVisible(false);
    m_progress->setFixedWidth(16 * line);
    QVBoxLayout* waiting = vBox({m_placeholder, m_progress, m_cancel, m_retry}, 10);
    for (int item = 1; item < waiting->count(); ++item)
        waiting->itemAt(item)->setAlignment(Qt::AlignHCenter);
    waiting->insertStretch(0);
    waiting->addStretch();
    m_waiting = widgetOf(waiting);
    setLayout(
        vBox({hBox({m_test, plainLabel(tr("against")), m_against, hGap(8), m_best, {m_typed, 1}}),
              {m_content, 1},
              {m_waiting, 1}},
             8, {14, 10, 14, 8}));

    for (const QComboBox* box : {m_test, m_against})
        connect(box, &QComboBox::activated, this, &MarkerPanel::optionsChanged);
    connect(m_cancel, &QPushButton::clicked, this, &MarkerPanel::cancelRequested);
    connect(m_retry, &QPushButton::clicked, this, &MarkerPanel::retryRequested);
    connect(m_best, &QSpinBox::valueChanged, this, &MarkerPanel::takeTypedColumns);
    connect(m_typed, &QLineEdit::textChanged, this, &MarkerPanel::takeTypedColumns);
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) {
                if (index.isValid())
                    choose(m_model->columnAt(index.row()));
            });
    connect(m_colour, &QPushButton::clicked, this, [this] {
        if (m_column)
            emit colourRequested(*m_column);
    });
    setClusters(0);
    setPlaceholder({});
}

MarkerOptions MarkerPanel::options() const {
    const int against = m_against->currentIndex() - 1;
    return {MarkerOptions::Test(m_test->currentIndex()),
            against < 0 ? std::nullopt : std::optional(against)};
}

void MarkerPanel::addChooser(QWidget* chooser) {
    static_cast<QBoxLayout*>(layout()->itemAt(0)->layout())->insertWidget(0, chooser);
}

void MarkerPanel::setKey(const ClusterKey& key) {
    m_dots.key = key;
    for (int entry = 1; entry < m_against->count(); ++entry)
        m_against->setItemText(entry, key.title(entry - 1));
    m_model->reportCells();
    m_dotView->redraw();
    m_violinView->redraw();
}

void MarkerPanel::setClusters(int k) {
    constexpr int mostOffered = 1000;
    m_against->clear();
    m_against->addItem(tr("all other rows"));
    for (int cluster = 0; cluster < std::min(k, mostOffered); ++cluster)
        m_against->addItem(m_dots.key.title(cluster));
}

void MarkerPanel::setPlaceholder(const QString& text) {
    m_dots.table.reset();
    m_violins = {};
    m_model->list(0);
    m_placeholder->setText(text);
    m_progress->hide();
    m_cancel->hide();
    m_retry->hide();
    m_waiting->show();
    m_content->hide();
}

void MarkerPanel::setProgress(double fraction) {
    m_progress->setValue(int(fraction * m_progress->maximum()));
    m_progress->show();
    m_cancel->show();
}

void MarkerPanel::showCancelled() {
    setPlaceholder(tr("The search for markers was cancelled."));
    m_retry->show();
}

void MarkerPanel::setTable(std::shared_ptr<const MarkerTable> table, const SourceInfo& source) {
    m_dots.table = std::move(table);
    m_dots.names.clear();
    m_ids.clear();
    for (int column = 0; column < source.columns; ++column)
        m_dots.names << QString::fromStdString(source.columnName(column));
    for (const std::string& id : source.columnIds)
        m_ids << QString::fromStdString(id);
    m_column.reset();
    m_waiting->hide();
    m_content->show();
    takeTypedColumns();
}

void MarkerPanel::setViolins(Violins violins) {
    m_violins = std::move(violins);
    m_violinView->redraw();
}

void MarkerPanel::takeTypedColumns() {
    const auto find = [this](const QString& name) {
        const qsizetype exact = m_dots.names.indexOf(name);
        const qsizetype place =
            exact >= 0 ? exact : m_dots.names.indexOf(name, 0, Qt::CaseInsensitive);
        return int(place >= 0 ? place : m_ids.indexOf(name, 0, Qt::CaseInsensitive));
    };
    m_dots.columns.clear();
    QStringList unknown;
    for (const QString& part : m_typed->text().split(',')) {
        // A list that is pasted may have only blanks between its names.
        const QString whole = part.simplified();
        for (const QString& name :
             find(whole) >= 0 ? QStringList{whole} : whole.split(' ', Qt::SkipEmptyParts)) {
            if (const int column = find(name); column < 0)
                unknown << name;
            else if (std::ranges::count(m_dots.columns, column) == 0)
                m_dots.columns.push_back(column);
        }
    }
    m_unknown->setText(unknown.empty() ? "" : tr("Not found: %1").arg(unknown.join(", ")));
    m_best->setEnabled(m_dots.columns.empty());
    m_model->list(m_best->value());
    m_dotView->redraw();
    if (m_dots.table && !m_dots.columns.empty())
        choose(m_dots.columns.back());
    else if (!m_column && m_model->rowCount() > 0)
        choose(m_model->columnAt(0));
    m_colour->setEnabled(m_column.has_value());
}

void MarkerPanel::choose(int column) {
    if (std::exchange(m_column, column) != column)
        emit columnChosen(column);
}

} // namespace lloydscope
