#include "widgets/clusters/ClusterPanel.h"

#include "widgets/Controls.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"

#include <QApplication>
#include <QComboBox>
#include <QFrame>
#include <QItemSelection>
#include <QMouseEvent>
#include <QStackedWidget>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace lloydscope {
namespace {

/// A click on the selected row deselects it, and a double click names it.
class ToggleTable : public QTableView {
public:
    ToggleTable() { qApp->installEventFilter(this); }

    /// Gets the row of a click with Ctrl.
    std::function<void(int row)> onToggle;

    /// Its height beside the details: that of its rows, but no more than a third of the panel.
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

    void mousePressEvent(QMouseEvent* event) override {
        const QModelIndex index = indexAt(event->pos());
        if (!event->modifiers().testFlag(Qt::ControlModifier))
            QTableView::mousePressEvent(event);
        else if (index.isValid())
            onToggle(index.row());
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

} // namespace

DetailsPanel::DetailsPanel() : spectraPage(new QFrame), m_pages(new QStackedWidget) {
    spectraPage->setProperty("role", "framed");
    spectraPage->setLayout(vBox({spectra}));
    QHBoxLayout* bar = hBox({}, 0);
    addTab(bar, m_pages, spectraPage, "showSpectra", tr("Spectra"),
           tr("The mean spectra of all clusters with their spread, and the chosen row's"));
    addTab(bar, m_pages, profile, "showProfile", tr("Profile"),
           tr("Its means against those of all rows, and the columns that mark it"));
    addTab(bar, m_pages, typical, "showTypical", tr("Typical"),
           tr("The cluster's rows that lie nearest to its centroid"));
    addTab(bar, m_pages, outliers, "showOutliers", tr("Outliers"),
           tr("The cluster's rows that lie farthest from its centroid"));
    addTab(bar, m_pages, row, "showRow", tr("Row"), tr("The chosen row"));
    addTab(bar, m_pages, nearest, "showNearest", tr("Near"),
           tr("The rows that lie nearest to the chosen one"));
    for (int tab = 0; tab < bar->count(); ++tab)
        m_tabs << bar->itemAt(tab)->widget();
    bar->addStretch();
    setLayout(vBox({bar, {m_pages, 1}}));
    showPage(profile);

    // The spectra are in sight all along, and should not take the profile's room from the table.
    connect(m_pages, &QStackedWidget::currentChanged, this, [this] {
        const bool showsSpectra = m_pages->currentWidget() == spectraPage;
        profile->setSizePolicy(QSizePolicy::Preferred,
                               showsSpectra ? QSizePolicy::Ignored : QSizePolicy::Preferred);
    });
    connect(m_pages, &QStackedWidget::currentChanged, this, &DetailsPanel::pageChanged);
    for (const RowListView* list : {typical, outliers, nearest})
        connect(list, &RowListView::rowClicked, this, &DetailsPanel::rowClicked);
    hide();
}

void DetailsPanel::offer(const Offer& offer) {
    m_offer = offer;
    const auto [hasSpectra, hasProfile, hasMembers, hasRow] = offer;
    const std::array isOffered{hasSpectra, hasProfile, hasMembers, hasMembers, hasRow, hasRow};
    for (int tab = 0; tab < m_tabs.size(); ++tab)
        m_tabs[tab]->setVisible(isOffered[tab]);
    setVisible(hasSpectra || hasProfile || hasRow);
    if (!isOffered[m_pages->currentIndex()] && !isHidden())
        m_pages->setCurrentIndex(int(std::ranges::find(isOffered, true) - isOffered.begin()));
    emit offered();
}

int DetailsPanel::widthOfTabs() const {
    int width = 0;
    for (const QWidget* tab : m_tabs.mid(m_offer.hasSpectra ? 0 : 1))
        width += tab->sizeHint().width();
    return width;
}

QWidget* DetailsPanel::page() const {
    return isHidden() ? nullptr : m_pages->currentWidget();
}

void DetailsPanel::showPage(QWidget* page) {
    m_pages->setCurrentWidget(page);
}

void DetailsPanel::setKey(const ClusterKey& key) {
    spectra->setKey(key);
    profile->setKey(key);
    row->setKey(key);
    for (RowListView* list : {typical, outliers, nearest})
        list->setKey(key);
}

void DetailsPanel::showExcerpts() {
    row->showReport();
    for (const RowListView* list : {typical, outliers, nearest})
        list->viewport()->update();
}

ClusterPanel::ClusterPanel()
    : m_table(setUpList(new ToggleTable, "clusters", tr("Clusters"), m_model)),
      m_more(makeAction(this, "moreColumns", tr("More Columns"), Qt::CTRL | Qt::Key_I,
                        tr("Show inertia, radius and nearest cluster"))),
      m_deeper(makeAction(this, "goDeeper", tr("Go &Deeper"), Qt::CTRL | Qt::Key_G)),
      m_deeperLink(linkButton("deeper", tr("Go deeper"),
                              tr("Cluster the chosen cluster's rows again, or else the selected "
                                 "ones, with the K and the options under Run (Ctrl+G)"))),
      m_hint(new ElidedLabel("faint")),
      m_selected(named(new ElidedLabel("strong"), "selected")),
      m_selectionBar(widgetOf(hBox({{m_selected, 1}}, 10))),
      m_nameLink(linkButton("nameSelection", tr("Name…"),
                            tr("Make the selected rows a group of the annotation. Whole clusters "
                               "are merged (Ctrl+N)"))),
      m_values(named(new QComboBox, "valuesFrom", tr("Values from"),
                     tr("The matrix whose columns make profiles, markers, colours and axes"))),
      m_valuesBar(widgetOf(hBox({plainLabel(tr("Values from"), "faint"), {m_values, 1}}))),
      m_notes(named(paragraph(), "notes")),
      m_keywords(
          named(paragraph(), "keywords", {}, tr("The words that mark this cluster's texts"))) {
    static_cast<ToggleTable*>(m_table)->onToggle = [this](int row) {
        emit clusterToggled(m_model->clusterAt(row));
    };
    m_keywords->hide();
    makeSelectable(m_table);
    stretchColumn(m_table, ClusterModel::Cluster, QHeaderView::Fixed);
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 9);
    QHeaderView* headings = m_table->horizontalHeader();
    headings->setSectionsClickable(true);
    headings->setSortIndicator(ClusterModel::Cluster, Qt::AscendingOrder);
    m_table->setSortingEnabled(true);
    headings->setSortIndicatorShown(false);
    m_more->setIconText(tr("More"));
    m_more->setCheckable(true);
    m_values->setFocusPolicy(Qt::TabFocus);
    m_values->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    QPushButton* drop = linkButton("dropSelection", tr("Clear"));
    m_selectionBar->layout()->addWidget(m_nameLink);
    m_selectionBar->layout()->addWidget(drop);
    m_selectionBar->hide();
    m_valuesBar->hide();
    m_notes->hide();

    QLayout* header = hBox({plainLabel(tr("Clusters"), "heading"),
                            {m_hint, 1},
                            triggering(m_deeper, m_deeperLink),
                            toolButton(m_more)},
                           10);
    setLayout(
        vBox({header, m_table, m_selectionBar, m_keywords, {m_details, 1}, m_valuesBar, m_notes}, 4,
             {12, 7, 12, 8}));

    connect(drop, &QPushButton::clicked, this, &ClusterPanel::selectionDropped);
    connect(m_values, &QComboBox::activated, this,
            [this] { emit valuesChosen(m_values->currentData().toString().toStdString()); });
    connect(this, &ClusterPanel::clusterChosen, this, &ClusterPanel::offerDeeper);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { emit clusterChosen(chosen()); });
    connect(m_model, &ClusterModel::headerDataChanged, this, &ClusterPanel::fitColumns);
    connect(m_details, &DetailsPanel::offered, this, &ClusterPanel::showNotes);
    connect(m_details, &DetailsPanel::offered, this, &ClusterPanel::fitColumns);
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

void ClusterPanel::setCounts(std::span<const std::int64_t> counts, bool isPass) {
    m_isPass = isPass;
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
    m_hasNames = !key.names.empty() || !key.keywords.empty();
    fitColumns();
}

void ClusterPanel::setKeywords(const QStringList& words) {
    m_keywords->setText(tr("Keywords: %1").arg(breakable(words.join(", "))));
    m_keywords->setVisible(!words.empty());
}

void ClusterPanel::setSelectedRows(std::int64_t rows) {
    m_selected->setText(tr("%1 selected").arg(countText(rows, "row")));
    m_selectionBar->setVisible(rows > 0);
    offerDeeper();
    fitColumns();
}

void ClusterPanel::offerValues(const std::string& own, const std::vector<std::string>& others) {
    m_values->clear();
    m_values->addItem(QString::fromStdString(own), QString());
    for (const std::string& path : others)
        m_values->addItem(QString::fromStdString(path), QString::fromStdString(path));
    m_valuesBar->setVisible(!others.empty());
}

void ClusterPanel::setValues(const std::string& path) {
    m_values->setCurrentIndex(std::max(0, m_values->findData(QString::fromStdString(path))));
}

void ClusterPanel::setNotes(const QStringList& notes) {
    m_notes->setText(breakable(withCaptions(notes.join("\n\n"))));
    showNotes();
}

void ClusterPanel::showNotes() {
    // The details need the room.
    m_notes->setVisible(!m_notes->text().isEmpty() && !m_details->isAboutAChoice());
}

void ClusterPanel::offerDeeper() {
    const bool hasRows = chosen() || !m_selectionBar->isHidden();
    m_deeperLink->setVisible(hasRows);
    m_hint->setText(hasRows                   ? QString()
                    : m_model->rowCount() > 0 ? tr("click one for details")
                    : m_isPass                ? tr("not known at this pass")
                                              : tr("none before a run"));
}

void ClusterPanel::resizeEvent(QResizeEvent*) {
    m_table->updateGeometry();
}

void ClusterPanel::fitColumns() {
    const QString count = countText(m_largestCount);
    const QStringList widest{{}, count, "100.0 %", count, "0.00e+00", "0.00000", "000000"};
    const QFontMetrics metrics = fontMetrics();
    int width = (m_hasNames ? 11 : 8) * metrics.height();
    for (int column = ClusterModel::Rows; column < ClusterModel::ColumnCount; ++column) {
        const bool isShown = column == ClusterModel::Selected
                                 ? !m_selectionBar->isHidden()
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
