#include "widgets/panels/DataPanel.h"

#include "widgets/PlainText.h"

#include <QBoxLayout>
#include <QEvent>
#include <QFileInfo>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTreeView>

namespace lloydscope {

DataPanel::DataPanel()
    : m_file(new ElidedLabel("strong")),
      m_tree(new QTreeView),
      m_description(plainLabel({}, "faint")) {
    m_tree->setModel(m_model);
    m_tree->setAccessibleName(tr("Datasets"));
    m_tree->setUniformRowHeights(true);
    m_tree->setAllColumnsShowFocus(true);
    m_tree->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_tree->setMinimumHeight(5 * fontMetrics().height());
    m_tree->setIndentation(13);
    m_tree->setTextElideMode(Qt::ElideMiddle);
    m_tree->setStyleSheet("QTreeView::item { padding: 2px 0; }");
    m_tree->header()->setStretchLastSection(false);
    m_tree->header()->setSectionsMovable(false);
    m_tree->header()->setResizeContentsPrecision(60);
    m_tree->viewport()->installEventFilter(this);
    m_description->setObjectName("description");
    m_description->setWordWrap(true);

    auto* header = new QHBoxLayout;
    header->setSpacing(10);
    header->addWidget(plainLabel(tr("Data"), "heading"));
    header->addWidget(m_file, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(header);
    layout->addWidget(m_tree, 1);
    layout->addWidget(m_description);

    connect(m_tree, &QTreeView::expanded, this, [this](const QModelIndex& index) {
        m_expanded.insert(m_model->entry(index).path);
        fitColumns();
    });
    connect(m_tree, &QTreeView::collapsed, this,
            [this](const QModelIndex& index) { m_expanded.erase(m_model->entry(index).path); });
    connect(m_tree->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &DataPanel::reportSelection);
}

void DataPanel::setCatalogue(const std::shared_ptr<const Catalogue>& catalogue, bool isOutline,
                             int moreFiles) {
    const std::string path = catalogue ? catalogue->file : "";
    const bool completesOutline = !path.empty() && path == m_outlinedFile;
    const int scrolled = m_tree->verticalScrollBar()->value();
    const std::set<std::string> expanded = std::exchange(m_expanded, {});
    m_outlinedFile = isOutline ? path : "";
    m_model->setCatalogue(catalogue, isOutline);

    const QString file = QString::fromStdString(path);
    const QString name = catalogue && file.isEmpty() ? tr("Examples") : QFileInfo(file).fileName();
    m_file->setText(moreFiles > 0 ? tr("%1 and %2 more").arg(name, QString::number(moreFiles))
                                  : name);
    m_file->setToolTip(file.isEmpty() ? QString() : plainToolTip(file));
    if (!completesOutline)
        m_marked.clear();
    if (!catalogue)
        return;

    const auto isNested = [](const CatalogueEntry& entry) {
        return !entry.isPart && entry.path.find('/', 1) != std::string::npos;
    };
    m_tree->setRootIsDecorated(std::ranges::any_of(catalogue->entries, isNested));
    if (completesOutline) {
        for (const std::string& group : expanded)
            m_tree->expand(m_model->indexOf(group));
        selectMarked();
        m_tree->doItemsLayout();
        m_tree->verticalScrollBar()->setValue(scrolled);
    } else if (catalogue->entries.size() <= 20) {
        m_tree->expandAll();
    }
    fitColumns();
}

void DataPanel::markDatasets(const std::vector<std::string>& paths) {
    if (paths == m_marked && m_tree->selectionModel()->hasSelection())
        return;
    m_marked = paths;
    selectMarked();
}

void DataPanel::setDescription(const QString& text) {
    m_description->setText(text);
    m_description->setVisible(!text.isEmpty());
}

bool DataPanel::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Resize)
        fitColumns();
    return QWidget::eventFilter(watched, event);
}

void DataPanel::reportSelection() {
    if (m_isMarking)
        return;
    QModelIndexList selected = m_tree->selectionModel()->selectedIndexes();
    selected.removeIf([](const QModelIndex& index) { return index.column() > 0; });
    std::ranges::sort(selected, {}, &QModelIndex::internalId);
    std::vector<std::string> paths;
    for (const QModelIndex& index : std::as_const(selected))
        paths.push_back(m_model->entry(index).path);
    if (paths.empty()) {
        // A click on a group or on the background picks nothing, and so changes nothing.
        const QScopedValueRollback marking(m_isMarking, true);
        m_tree->selectionModel()->select(markedRows(), QItemSelectionModel::ClearAndSelect |
                                                           QItemSelectionModel::Rows);
    } else if (std::exchange(m_marked, paths) != paths) {
        emit datasetsChosen(paths);
    }
}

QItemSelection DataPanel::markedRows() const {
    QItemSelection rows;
    for (const std::string& path : m_marked) {
        if (const QModelIndex index = m_model->indexOf(path); index.isValid())
            rows.select(index, index);
    }
    return rows;
}

void DataPanel::selectMarked() {
    const QScopedValueRollback marking(m_isMarking, true);
    const QItemSelection rows = markedRows();
    QItemSelectionModel* selection = m_tree->selectionModel();
    selection->select(rows, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    if (rows.empty())
        return;
    selection->setCurrentIndex(rows.first().topLeft(), QItemSelectionModel::NoUpdate);
    m_tree->scrollTo(rows.first().topLeft());
}

void DataPanel::fitColumns() {
    int rest = m_tree->viewport()->width();
    for (const int column : {CatalogueModel::Shape, CatalogueModel::Type}) {
        m_tree->resizeColumnToContents(column);
        const int most = (column == CatalogueModel::Type ? 6 : 9) * fontMetrics().height();
        m_tree->setColumnWidth(column, std::min(m_tree->columnWidth(column), most) + 4);
        rest -= m_tree->columnWidth(column);
    }
    m_tree->setColumnWidth(CatalogueModel::Name, std::max(rest, 90));
}

} // namespace lloydscope
