#include "widgets/panels/ClusterPanel.h"

#include "widgets/ClusterColours.h"
#include "widgets/PlainText.h"
#include "widgets/panels/ClusterProfilePanel.h"

#include <QBoxLayout>
#include <QEvent>
#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTableView>

namespace lloydscope {
namespace {

/// Lays a bar in the cluster's colour under its share.
class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        QRectF bar = option.rect.adjusted(6, option.rect.height() - 4, -3, -1);
        bar.setLeft(bar.right() - bar.width() * index.data(ClusterModel::barRole).toDouble());
        painter->fillRect(bar, QColor(clusterColour(index.row())));
    }
};

/// A click on the selected row deselects it.
class ToggleTable : public QTableView {
public:
    /// What it keeps beside a profile: its rows, but no more than a third of the panel.
    QSize sizeHint() const override {
        const int all = horizontalHeader()->sizeHint().height() + verticalHeader()->length() + 4;
        return {QTableView::sizeHint().width(), std::min(all, parentWidget()->height() / 3)};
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

    void mouseDoubleClickEvent(QMouseEvent*) override { clearSelection(); }

    /// The profile takes its room from the table.
    void resizeEvent(QResizeEvent* event) override {
        QTableView::resizeEvent(event);
        scrollTo(selectedIndexes().value(0));
    }
};

} // namespace

ClusterPanel::ClusterPanel()
    : m_table(new ToggleTable),
      m_profile(new ClusterProfilePanel),
      m_hint(new ElidedLabel("faint", Qt::ElideRight)),
      m_notes(plainLabel()) {
    m_table->setModel(m_model);
    m_table->setObjectName("clusters");
    m_table->setAccessibleName(tr("Clusters"));
    m_table->setItemDelegateForColumn(ClusterModel::Share, new BarDelegate(this));
    m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setTabKeyNavigation(false);
    m_table->setShowGrid(false);
    m_table->setWordWrap(false);
    m_table->setIconSize({12, 12});
    m_table->setStyleSheet("QTableView { outline: none; }");
    m_table->verticalHeader()->hide();
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 9);
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_table->horizontalHeader()->setSectionsClickable(false);
    m_table->horizontalHeader()->setHighlightSections(false);

    m_notes->setObjectName("notes");
    m_notes->setWordWrap(true);
    m_notes->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_notes->setStyleSheet("#notes { background: #fdf6e3; border: 1px solid #e9dcb4;"
                           " border-radius: 4px; padding: 5px; }");
    m_notes->hide();

    auto* header = new QHBoxLayout;
    header->setSpacing(10);
    header->addWidget(plainLabel(tr("Clusters"), "heading"));
    header->addWidget(m_hint, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 12, 12, 12);
    layout->addLayout(header);
    layout->addWidget(m_table);
    layout->addWidget(m_profile, 1);
    layout->addWidget(m_notes);

    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { emit clusterChosen(chosen()); });
    setCounts({});
}

std::optional<int> ClusterPanel::chosen() const {
    const QModelIndexList rows = m_table->selectionModel()->selectedRows();
    return rows.empty() ? std::nullopt : std::optional(rows.first().row());
}

void ClusterPanel::setCounts(std::span<const std::int64_t> counts) {
    if (std::ssize(counts) != m_model->rowCount()) {
        m_table->clearSelection();
        m_table->updateGeometry();
    }
    m_model->setCounts(counts);
    m_hint->setText(counts.empty() ? tr("none before a run") : tr("click one to single it out"));
}

void ClusterPanel::resizeEvent(QResizeEvent*) {
    m_table->updateGeometry();
}

void ClusterPanel::setNotes(const QStringList& notes) {
    m_notes->setText(breakable(notes.join("\n\n")));
    m_notes->setVisible(!notes.empty());
}

} // namespace lloydscope
