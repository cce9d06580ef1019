#include "widgets/clusters/ClusterPanel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Tables.h"

#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QMouseEvent>
#include <QPushButton>
#include <QToolButton>

#include <numeric>
#include <utility>

namespace lloydscope {
namespace {

/// A click on the selected row deselects it, and a double click names it.
class ToggleTable : public QTableView {
public:
    ToggleTable() { qApp->installEventFilter(this); }

    /// What it keeps beside the details: its rows, but no more than a third of the panel.
    QSize sizeHint() const override {
        const int all = horizontalHeader()->sizeHint().height() + verticalHeader()->length() + 4;
        return {QTableView::sizeHint().width(), std::min(all, parentWidget()->height() * 3 / 10)};
    }

protected:
    QItemSelectionModel::SelectionFlags selectionCommand(const QModelIndex& index,
                                                         const QEvent* event) const override {
        const QEvent::Type type = event ? event->type() : QEvent::None;
        if (type == QEvent::MouseButtonPress && selectionModel()->isSelected(index))
            return QItemSelectionModel::Clear;
        if (type == QEvent::MouseMove || type == QEvent::MouseButtonRelease)
            return QItemSelectionModel::NoUpdate;
        return QTableView::selectionCommand(index, event);
    }

    /// The first click opens the details, which scroll the table or take its place under the
    /// pointer. So that click's row counts, wherever the second lands.
    bool eventFilter(QObject* watched, QEvent* event) override {
        const QEvent::Type type = event->type();
        if (type == QEvent::MouseButtonPress && watched->isWidgetType()) {
            m_pressed = watched == viewport() ? indexAt(static_cast<QMouseEvent*>(event)->pos())
                                                    .siblingAtColumn(ClusterModel::Cluster)
                                              : QModelIndex();
        } else if (type == QEvent::MouseButtonDblClick && watched->isWidgetType() &&
                   m_pressed.isValid()) {
            const QModelIndex name = std::exchange(m_pressed, {});
            if (name.flags().testFlag(Qt::ItemIsEditable)) {
                selectRow(name.row());
                edit(name);
            }
            return true;
        }
        return QTableView::eventFilter(watched, event);
    }

    /// The details take their room from the table.
    void resizeEvent(QResizeEvent* event) override {
        QTableView::resizeEvent(event);
        scrollTo(selectedIndexes().value(0));
    }

private:
    QPersistentModelIndex m_pressed;
};

QWidget* barOf(QWidget* first, QWidget* second, int stretched) {
    auto* bar = new QWidget;
    auto* row = new QHBoxLayout(bar);
    row->setContentsMargins({});
    row->addWidget(first);
    row->addWidget(second);
    row->setStretch(stretched, 1);
    bar->hide();
    return bar;
}

} // namespace

ClusterPanel::ClusterPanel()
    : m_table(setUpList(new ToggleTable, "clusters", tr("Clusters"), m_model)),
      m_more(new QAction(tr("More Columns"), this)),
      m_deeper(new QAction(tr("Go &Deeper"), this)),
      m_deeperLink(linkButton("deeper", tr("Go deeper"))),
      m_hint(new ElidedLabel("faint", Qt::ElideRight)),
      m_selected(new ElidedLabel("strong", Qt::ElideRight)),
      m_values(new QComboBox),
      m_notes(paragraph()) {
    m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setFocusPolicy(Qt::StrongFocus);
    m_table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_table->setTabKeyNavigation(false);
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 9);
    QHeaderView* headings = m_table->horizontalHeader();
    headings->setSectionResizeMode(QHeaderView::Fixed);
    headings->setSectionResizeMode(ClusterModel::Cluster, QHeaderView::Stretch);
    headings->setSectionsClickable(true);
    headings->setSortIndicator(ClusterModel::Cluster, Qt::AscendingOrder);
    m_table->setSortingEnabled(true);
    headings->setSortIndicatorShown(false);
    m_notes->setObjectName("notes");
    m_notes->hide();

    m_more->setObjectName("moreColumns");
    m_more->setIconText(tr("More"));
    m_more->setShortcut(Qt::CTRL | Qt::Key_I);
    m_more->setToolTip(tr("Show inertia, radius and nearest cluster (Ctrl+I)"));
    m_more->setCheckable(true);
    auto* more = new QToolButton;
    more->setDefaultAction(m_more);
    more->setFocusPolicy(Qt::TabFocus);

    m_deeper->setObjectName("goDeeper");
    m_deeper->setShortcut(Qt::CTRL | Qt::Key_G);
    m_deeperLink->setFocusPolicy(Qt::TabFocus);
    m_deeperLink->setToolTip(tr("Cluster the chosen cluster's rows again, or else the selected "
                                "ones, with the K and the options under Run (Ctrl+G)"));
    connect(m_deeperLink, &QPushButton::clicked, m_deeper, &QAction::trigger);
    connect(m_deeper, &QAction::enabledChanged, m_deeperLink, &QWidget::setEnabled);
    connect(this, &ClusterPanel::clusterChosen, this, &ClusterPanel::offerDeeper);

    auto* header = new QHBoxLayout;
    header->setSpacing(10);
    header->addWidget(plainLabel(tr("Clusters"), "heading"));
    header->addWidget(m_hint, 1);
    header->addWidget(m_deeperLink);
    header->addWidget(more);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 7, 12, 8);
    layout->setSpacing(4);
    layout->addLayout(header);
    layout->addWidget(m_table);
    layout->addWidget(makeSelectionBar());
    layout->addWidget(m_details, 1);
    layout->addWidget(makeValuesBar());
    layout->addWidget(m_notes);

    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { emit clusterChosen(chosen()); });
    connect(m_model, &ClusterModel::headerDataChanged, this, &ClusterPanel::fitColumns);
    connect(m_details, &DetailsPanel::offered, this, &ClusterPanel::showNotes);
    connect(m_more, &QAction::toggled, this, &ClusterPanel::fitColumns);
    setCounts({});
}

std::optional<int> ClusterPanel::chosen() const {
    const QItemSelection rows = m_table->selectionModel()->selection();
    return rows.empty() ? std::nullopt : std::optional(m_model->clusterAt(rows.first().top()));
}

void ClusterPanel::choose(std::optional<int> cluster) {
    if (cluster)
        m_table->selectRow(m_model->rowOf(*cluster));
    else
        m_table->clearSelection();
}

void ClusterPanel::rename() {
    if (const std::optional<int> cluster = chosen())
        m_table->edit(m_model->index(m_model->rowOf(*cluster), ClusterModel::Cluster));
}

void ClusterPanel::setCounts(std::span<const std::int64_t> counts) {
    const bool resizes = std::ssize(counts) != m_model->rowCount();
    if (resizes) {
        m_table->clearSelection();
        m_table->updateGeometry();
    }
    m_model->setCounts(counts);
    offerDeeper();
    if (resizes || counts.empty()) {
        m_largestCount = std::reduce(counts.begin(), counts.end());
        fitColumns();
    }
}

void ClusterPanel::setKey(const ClusterKey& key) {
    m_model->setKey(key);
    m_details->setKey(key);
    m_hasNames = !key.names.empty();
    fitColumns();
}

void ClusterPanel::setSelectedRows(std::int64_t rows) {
    m_selected->setText(tr("%1 selected").arg(formatCount(rows, "row").c_str()));
    m_selected->parentWidget()->setVisible(rows > 0);
    offerDeeper();
    fitColumns();
}

void ClusterPanel::offerValues(const std::string& own, const std::vector<std::string>& others) {
    m_values->clear();
    m_values->addItem(QString::fromStdString(own), QString());
    for (const std::string& path : others)
        m_values->addItem(QString::fromStdString(path), QString::fromStdString(path));
    m_values->parentWidget()->setVisible(!others.empty());
}

void ClusterPanel::setValues(const std::string& path) {
    m_values->setCurrentIndex(std::max(0, m_values->findData(QString::fromStdString(path))));
}

void ClusterPanel::setNotes(const QStringList& notes) {
    m_notes->setText(breakable(notes.join("\n\n")));
    showNotes();
}

void ClusterPanel::showNotes() {
    // The details need the room.
    m_notes->setVisible(!m_notes->text().isEmpty() && m_details->isHidden());
}

void ClusterPanel::offerDeeper() {
    const bool hasRows = chosen() || !m_selected->parentWidget()->isHidden();
    m_deeperLink->setVisible(hasRows);
    m_hint->setText(hasRows                    ? QString()
                    : m_model->rowCount() == 0 ? tr("none before a run")
                                               : tr("click one for details"));
}

void ClusterPanel::resizeEvent(QResizeEvent*) {
    m_table->updateGeometry();
}

QWidget* ClusterPanel::makeSelectionBar() {
    m_selected->setObjectName("selected");
    QPushButton* drop = linkButton("dropSelection", tr("Clear"));
    connect(drop, &QPushButton::clicked, this, &ClusterPanel::selectionDropped);
    return barOf(m_selected, drop, 0);
}

QWidget* ClusterPanel::makeValuesBar() {
    m_values->setObjectName("valuesFrom");
    m_values->setAccessibleName(tr("Values from"));
    m_values->setToolTip(tr("The matrix whose columns make profiles, markers, colours and axes"));
    m_values->setFocusPolicy(Qt::TabFocus);
    m_values->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(m_values, &QComboBox::activated, this,
            [this] { emit valuesChosen(m_values->currentData().toString().toStdString()); });
    return barOf(plainLabel(tr("Values from"), "faint"), m_values, 1);
}

void ClusterPanel::fitColumns() {
    const QString count = QString::fromStdString(formatCount(m_largestCount));
    const QStringList widest{{}, count, "100.0 %", count, "0.00e+00", "0.00000", "000000"};
    const QFontMetrics metrics = fontMetrics();
    int width = (m_hasNames ? 11 : 8) * metrics.height();
    for (int column = ClusterModel::Rows; column < ClusterModel::ColumnCount; ++column) {
        const bool isShown = column == ClusterModel::Selected
                                 ? !m_selected->parentWidget()->isHidden()
                                 : column < ClusterModel::Inertia || m_more->isChecked();
        const QString heading =
            m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
        m_table->setColumnHidden(column, !isShown);
        m_table->setColumnWidth(column, 12 + std::max(metrics.horizontalAdvance(widest[column]),
                                                      metrics.horizontalAdvance(heading)));
        width += m_table->columnWidth(column);
    }
    // Any wider, and the window would outgrow a small screen.
    width = std::min(width, 33 * metrics.height());
    setMinimumWidth(
        std::max(width, m_details->widthOfTabs() + 2 * layout()->contentsMargins().left()));
}

} // namespace lloydscope
