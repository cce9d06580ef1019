#include "widgets/panels/RunListPanel.h"

#include "widgets/Controls.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"

#include <QScopedValueRollback>

#include <algorithm>

namespace lloydscope {

class RunListPanel::Model : public TableModel {
public:
    explicit Model(QObject* parent)
        : TableModel(
              parent,
              {{tr("Name")}, {}, {tr("K"), Qt::AlignRight}, {tr("Inertia"), Qt::AlignRight}}) {}

    int numberAt(int row) const { return m_entries[row].number; }

    void setEntries(const QList<RunEntry>& entries) {
        if (entries == m_entries)
            return;
        // A reset would close the editor of a name.
        if (std::ranges::equal(entries, m_entries, {}, &RunEntry::number, &RunEntry::number)) {
            m_entries = entries;
            reportCells();
            return;
        }
        beginResetModel();
        m_entries = entries;
        endResetModel();
    }

private:
    int rows() const override { return int(m_entries.size()); }
    std::optional<QString> editableName(int row) const override { return m_entries[row].name; }

    Cell cell(int row, int column) const override {
        const RunEntry& entry = m_entries[row];
        const QString indent =
            entry.depth > 0 ? QString(2 * qsizetype(entry.depth) - 2, ' ') + "› " : "";
        const QStringList texts{indent + entry.name, entry.traits, QString::number(entry.k),
                                fiveDigits(entry.inertia)};
        return {texts[column], column == Traits ? theme::now().faintInk : QColor()};
    }

    QString toolTip(int row, int /*column*/) const override {
        return clipped(m_entries[row].description);
    }

    QList<RunEntry> m_entries;
};

RunListPanel::RunListPanel()
    : m_model(new Model(this)),
      m_table(setUpList(new FittedTable(8, 3), "runs", tr("Runs"), m_model)),
      m_state(named(new ElidedLabel("faint"), "unsaved")),
      m_rename(makeAction(this, "renameRun", tr("Re&name the Run"))),
      m_remove(makeAction(this, "removeRun", tr("Re&move the Run"), QKeySequence::Delete)) {
    makeSelectable(m_table);
    m_table->setMinimumHeight(0);
    m_table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
    m_table->horizontalHeader()->setMinimumSectionSize(0);
    stretchColumn(m_table, Traits, QHeaderView::Fixed);
    m_remove->setShortcutContext(Qt::WidgetShortcut);
    m_table->addActions({m_rename, m_remove});
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
    QPushButton* save =
        linkButton("saveRuns", tr("Save"), tr("Save all runs as a workspace (Ctrl+S)"));
    save->setFocusPolicy(Qt::TabFocus);
    QPushButton* remove =
        linkButton("remove", tr("Remove"), tr("Take the marked run off the list"));
    QLayout* header = hBox(
        {plainLabel(tr("Runs"), "heading"), {m_state, 1}, save, triggering(m_remove, remove)}, 10);
    setLayout(vBox({header, m_table}, 2));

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
    connect(m_model, &Model::nameEdited, this,
            [this](int row, const QString& name) { emit renamed(m_model->numberAt(row), name); });
    connect(m_remove, &QAction::triggered, this, [this] { emit removalRequested(marked()); });
    connect(save, &QPushButton::clicked, this, &RunListPanel::saveRequested);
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
    return rows.empty() ? 0 : m_model->numberAt(rows.first().row());
}

void RunListPanel::fitColumns() {
    const QFontMetrics metrics = fontMetrics();
    for (const int column : {Name, K, Inertia}) {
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
