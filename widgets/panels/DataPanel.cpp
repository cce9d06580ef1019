#include "widgets/panels/DataPanel.h"

#include "widgets/PlainText.h"

#include <QBoxLayout>
#include <QEvent>
#include <QFileInfo>
#include <QHeaderView>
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
    m_tree->setIndentation(13);
    m_tree->setTextElideMode(Qt::ElideMiddle);
    m_tree->setStyleSheet("QTreeView::item { padding: 2px 0; }");
    m_tree->header()->setStretchLastSection(false);
    m_tree->header()->setSectionsMovable(false);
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

    connect(m_tree, &QTreeView::expanded, this, &DataPanel::fitColumns);
    connect(m_tree->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) {
                if (selected.indexes().empty())
                    return;
                const std::string path = m_model->entry(selected.indexes().first()).path;
                if (std::exchange(m_marked, path) != path)
                    emit datasetChosen(QString::fromStdString(path));
            });
}

void DataPanel::setCatalogue(const std::shared_ptr<const Catalogue>& catalogue) {
    m_model->setCatalogue(catalogue);
    m_marked.clear();
    const QString file = catalogue ? QString::fromStdString(catalogue->file) : QString();
    m_file->setText(catalogue && file.isEmpty() ? tr("Examples") : QFileInfo(file).fileName());
    m_file->setToolTip(file.isEmpty() ? QString() : plainToolTip(file));
    if (!catalogue)
        return;

    const auto isGroup = [](const CatalogueEntry& entry) {
        return entry.kind == CatalogueEntry::Kind::Group;
    };
    m_tree->setRootIsDecorated(std::ranges::any_of(catalogue->entries, isGroup));
    if (catalogue->entries.size() <= 20)
        m_tree->expandAll();
    if (const std::optional<std::size_t> likeliest = catalogue->likeliest)
        markDataset(catalogue->entries[*likeliest].path);
    fitColumns();
}

void DataPanel::markDataset(const std::string& path) {
    const QModelIndex index = m_model->indexOf(path);
    m_marked = path;
    if (m_tree->selectionModel()->isSelected(index))
        return;
    m_tree->selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect |
                                                         QItemSelectionModel::Rows);
    m_tree->scrollTo(index);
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

void DataPanel::fitColumns() {
    int rest = m_tree->viewport()->width();
    for (const int column : {CatalogueModel::Shape, CatalogueModel::Type}) {
        m_tree->resizeColumnToContents(column);
        m_tree->setColumnWidth(column, m_tree->columnWidth(column) + 4);
        rest -= m_tree->columnWidth(column);
    }
    m_tree->setColumnWidth(CatalogueModel::Name, std::max(rest, 90));
}

} // namespace lloydscope
