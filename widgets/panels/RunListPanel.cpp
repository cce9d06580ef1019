#include "widgets/panels/RunListPanel.h"

#include "widgets/PlainText.h"
#include "widgets/Tables.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QScopedValueRollback>

namespace lloydscope {
namespace {

/// As high as its runs, up to eight; in a low window, up to three.
class RunTable : public QTableView {
public:
    QSize sizeHint() const override {
        return {QTableView::sizeHint().width(), heightOf(std::min(model()->rowCount(), 8))};
    }
    QSize minimumSizeHint() const override {
        return {0, heightOf(std::min(model()->rowCount(), 3))};
    }

protected:
    void resizeEvent(QResizeEvent* event) override {
        QTableView::resizeEvent(event);
        scrollTo(currentIndex());
    }

private:
    int heightOf(int rows) const {
        return horizontalHeader()->sizeHint().height() + 2 * frameWidth() +
               rows * verticalHeader()->defaultSectionSize();
    }
};

} // namespace

RunListPanel::RunListPanel()
    : m_table(setUpList(new RunTable, "runs", tr("Runs"), m_model)),
      m_state(new ElidedLabel("faint", Qt::ElideRight)),
      m_save(linkButton("saveRuns", tr("Save"))),
      m_rename(new QAction(tr("Re&name the Run"), this)),
      m_remove(new QAction(tr("Re&move the Run"), this)) {
    m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setFocusPolicy(Qt::StrongFocus);
    m_table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_table->setTabKeyNavigation(false);
    m_table->setMinimumHeight(0);
    m_table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
    m_table->horizontalHeader()->setMinimumSectionSize(0);
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    m_table->horizontalHeader()->setSectionResizeMode(RunListModel::Traits, QHeaderView::Stretch);
    m_state->setObjectName("unsaved");
    m_rename->setObjectName("renameRun");
    m_remove->setObjectName("removeRun");
    m_remove->setShortcut(QKeySequence::Delete);
    m_remove->setShortcutContext(Qt::WidgetShortcut);
    m_table->addActions({m_rename, m_remove});
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_save->setToolTip(tr("Save all runs as a workspace (Ctrl+S)"));
    QPushButton* remove = linkButton("remove", tr("Remove"));
    remove->setToolTip(tr("Take the marked run off the list"));

    auto* header = new QHBoxLayout;
    header->setSpacing(10);
    header->addWidget(plainLabel(tr("Runs"), "heading"));
    header->addWidget(m_state, 1);
    for (QPushButton* link : {m_save, remove}) {
        link->setFocusPolicy(Qt::TabFocus);
        header->addWidget(link);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addLayout(header);
    layout->addWidget(m_table);

    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (!m_isMarking && marked() > 0)
            emit runChosen(marked());
    });
    connect(m_table, &QTableView::doubleClicked, m_rename, &QAction::trigger);
    connect(m_rename, &QAction::triggered, this, [this] {
        const QModelIndex name = m_table->selectionModel()->selectedRows().value(0);
        if (name.isValid())
            m_table->edit(name);
    });
    connect(m_model, &RunListModel::renamed, this, &RunListPanel::renamed);
    connect(m_remove, &QAction::triggered, this, [this] { emit removalRequested(marked()); });
    connect(m_remove, &QAction::enabledChanged, remove, &QWidget::setEnabled);
    connect(remove, &QPushButton::clicked, m_remove, &QAction::trigger);
    connect(m_save, &QPushButton::clicked, this, &RunListPanel::saveRequested);
    setRuns({}, 0, 0);
}

void RunListPanel::setRuns(const QList<RunEntry>& entries, int shown, int unsaved) {
    const QScopedValueRollback marking(m_isMarking, true);
    m_model->setEntries(entries);
    m_table->updateGeometry();
    fitColumns();
    const auto entry = std::ranges::find(entries, shown, &RunEntry::number);
    if (entry == entries.end())
        m_table->clearSelection();
    else if (marked() != shown)
        m_table->setCurrentIndex(m_model->index(int(entry - entries.begin()), 0));
    m_state->setText(unsaved > 0 ? tr("%1 not saved").arg(unsaved) : tr("saved"));
    for (QAction* action : {m_rename, m_remove})
        action->setEnabled(entry != entries.end());
    setVisible(!entries.empty());
}

int RunListPanel::marked() const {
    const QModelIndexList rows = m_table->selectionModel()->selectedRows();
    return rows.empty() ? 0 : m_model->entries()[rows.first().row()].number;
}

void RunListPanel::fitColumns() {
    const QFontMetrics metrics = fontMetrics();
    for (const int column : {RunListModel::Name, RunListModel::K, RunListModel::Inertia}) {
        int width = metrics.horizontalAdvance(
            m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString());
        for (int row = 0; row < m_model->rowCount(); ++row) {
            width = std::max(
                width, metrics.horizontalAdvance(m_model->index(row, column).data().toString()));
        }
        m_table->setColumnWidth(column, std::min(width + 12, 15 * metrics.height() / 2));
    }
}

} // namespace lloydscope
