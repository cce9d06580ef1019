#include "widgets/panels/DataPanel.h"

#include "core/base/Text.h"
#include "widgets/Controls.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"

#include <QAbstractItemModel>
#include <QEvent>
#include <QFileInfo>
#include <QHeaderView>
#include <QItemSelection>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTreeView>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace lloydscope {
namespace {

QString shapeText(const std::vector<std::int64_t>& shape) {
    QStringList sizes;
    for (const std::int64_t size : shape)
        sizes << countText(size);
    return sizes.join("×");
}

/// One word: the type or, for a matrix stored in parts, "CSR" or "NeXus".
QString typeText(const CatalogueEntry& entry) {
    if (!entry.type.empty())
        return QString::fromStdString(entry.type);
    if (entry.layoutType.compressed == LayoutType::Compressed::Rows)
        return "CSR";
    if (entry.layoutType.compressed == LayoutType::Compressed::Columns)
        return "CSC";
    return QString::fromStdString(entry.layout).section(' ', 0, 0).remove(',');
}

QString description(const CatalogueEntry& entry) {
    QStringList lines{QString::fromStdString(entry.path)};
    if (entry.isMatrix()) {
        lines << QString::fromStdString(formatCount(entry.rows, "row") + " of " +
                                        formatCount(entry.columns, "column"));
        if (!entry.layout.empty())
            lines << QString::fromStdString(entry.layout);
        if (!entry.shape.empty()) {
            lines << DataPanel::tr("Stored as %1 %2")
                         .arg(shapeText(entry.shape), QString::fromStdString(entry.type));
        }
    } else if (!entry.problem.empty()) {
        lines << DataPanel::tr("Cannot be clustered: %1")
                     .arg(withCaptions(QString::fromStdString(entry.problem)));
    }
    return lines.join('\n');
}

/// Those with nothing below them but more of their kind. One that cannot be read is not empty.
std::vector<bool> findEmptyGroups(std::span<const CatalogueEntry> entries) {
    std::vector<bool> isEmpty(entries.size());
    // Members follow their group, so the next entry that stays tells whether it has any.
    std::string_view next;
    for (std::size_t index = entries.size(); index-- > 0;) {
        const CatalogueEntry& entry = entries[index];
        isEmpty[index] = entry.kind == CatalogueEntry::Kind::Group && !entry.isMatrix() &&
                         entry.problem.empty() && !next.starts_with(entry.path + '/');
        if (!isEmpty[index])
            next = entry.path;
    }
    return isEmpty;
}

} // namespace

/// A file's groups and datasets as a tree, without the parts that a matrix is stored in, and
/// without groups that hold nothing. Only matrices can be selected.
class DataPanel::Model : public QAbstractItemModel {
public:
    using QAbstractItemModel::QAbstractItemModel;

    /// `catalogue` may be null. Of an outline nothing is known, so any entry can be selected.
    void setCatalogue(std::shared_ptr<const Catalogue> catalogue, bool isOutline = false) {
        beginResetModel();
        m_nodeAt.clear();
        m_nodes.assign(1, {});
        m_catalogue = std::move(catalogue);
        m_isOutline = isOutline;
        const auto entries =
            m_catalogue ? std::span(m_catalogue->entries) : std::span<const CatalogueEntry>();
        m_nodes.reserve(entries.size() + 1);
        m_nodeAt.reserve(entries.size());
        std::string hidden;
        const std::vector<bool> isEmpty = findEmptyGroups(entries);
        for (const CatalogueEntry& entry : entries) {
            const std::string_view path = entry.path;
            if (isEmpty[&entry - entries.data()] || (!hidden.empty() && path.starts_with(hidden)))
                continue;
            if (entry.isPart) {
                hidden = entry.path + '/';
                continue;
            }
            const auto group = m_nodeAt.find(path.substr(0, path.rfind('/')));
            const std::size_t parent = group == m_nodeAt.end() ? 0 : group->second;
            const std::size_t node = m_nodes.size();
            m_nodes.push_back({&entry, parent, int(m_nodes[parent].children.size()), {}});
            m_nodes[parent].children.push_back(node);
            m_nodeAt.emplace(path, node);
        }
        endResetModel();
    }

    const CatalogueEntry& entry(const QModelIndex& index) const {
        return *m_nodes.at(index.internalId()).entry;
    }

    bool isNested() const { return m_nodes[0].children.size() + 1 < m_nodes.size(); }

    /// Invalid if there is no such entry.
    QModelIndex indexOf(const std::string& path) const {
        const auto found = m_nodeAt.find(path);
        return found == m_nodeAt.end() ? QModelIndex() : indexOfNode(found->second);
    }

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override {
        if (!hasIndex(row, column, parent))
            return {};
        return createIndex(row, column, m_nodes[parent.internalId()].children[row]);
    }

    QModelIndex parent(const QModelIndex& index) const override {
        return indexOfNode(m_nodes[index.internalId()].parent);
    }

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.column() > 0 ? 0 : int(m_nodes[parent.internalId()].children.size());
    }

    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return ColumnCount; }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid())
            return {};
        const CatalogueEntry& shown = entry(index);
        const bool isGroup = shown.kind == CatalogueEntry::Kind::Group ||
                             !m_nodes[index.internalId()].children.empty();
        switch (role) {
        case Qt::DisplayRole:
            if (index.column() == Name && shown.path == "/")
                return QFileInfo(QString::fromStdString(m_catalogue->file)).fileName();
            if (index.column() == Name)
                return QString::fromStdString(shown.path).section('/', -1);
            if (index.column() == Shape)
                return shapeText(shown.isMatrix() ? std::vector{shown.rows, shown.columns}
                                                  : shown.shape);
            if (shown.kind == CatalogueEntry::Kind::Link && shown.type.empty())
                return tr("link");
            return typeText(shown);
        case Qt::ToolTipRole:
            return plainToolTip(description(shown));
        case Qt::ForegroundRole:
            if (!shown.isMatrix() && !isGroup && !m_isOutline)
                return theme::now().disabledInk;
            return index.column() == Name ? theme::now().ink : theme::now().faintInk;
        default:
            return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
            return {};
        return QStringList{tr("Dataset"), tr("Shape"), tr("Type")}.value(section);
    }

    Qt::ItemFlags flags(const QModelIndex& index) const override {
        if (!index.isValid())
            return {};
        Qt::ItemFlags flags = Qt::ItemIsEnabled;
        flags.setFlag(Qt::ItemIsSelectable, m_isOutline || entry(index).isMatrix());
        flags.setFlag(Qt::ItemNeverHasChildren, m_nodes[index.internalId()].children.empty());
        return flags;
    }

private:
    struct Node {
        const CatalogueEntry* entry = nullptr;
        std::size_t parent = 0;
        int row = 0;
        std::vector<std::size_t> children;
    };

    QModelIndex indexOfNode(std::size_t node) const {
        return node == 0 ? QModelIndex() : createIndex(m_nodes[node].row, 0, node);
    }

    std::shared_ptr<const Catalogue> m_catalogue;
    bool m_isOutline = false;
    /// The root, then one per entry shown. An index's id is its place here.
    std::vector<Node> m_nodes{1};
    /// By path; the texts belong to the catalogue.
    std::unordered_map<std::string_view, std::size_t> m_nodeAt;
};

DataPanel::DataPanel()
    : m_model(new Model(this)),
      m_file(new ElidedLabel("strong", Qt::ElideMiddle)),
      m_tree(new QTreeView),
      m_description(named(paragraph({}, "faint"), "description")) {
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
    QLayout* header = hBox({plainLabel(tr("Data"), "heading"), {m_file, 1}}, 10);
    setLayout(vBox({header, {m_tree, 1}, m_description}));

    connect(m_tree, &QTreeView::expanded, this, [this](const QModelIndex& index) {
        m_expanded.insert(m_model->entry(index).path);
        fitColumns();
    });
    connect(m_tree, &QTreeView::collapsed, this,
            [this](const QModelIndex& index) { m_expanded.erase(m_model->entry(index).path); });
    connect(m_tree->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &DataPanel::reportSelection);
}

QModelIndex DataPanel::indexOf(const std::string& path) const {
    return m_model->indexOf(path);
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

    m_tree->setRootIsDecorated(m_model->isNested());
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
    for (const int column : {Shape, Type}) {
        m_tree->resizeColumnToContents(column);
        const int most = (column == Type ? 6 : 9) * fontMetrics().height();
        m_tree->setColumnWidth(column, std::min(m_tree->columnWidth(column), most) + 4);
        rest -= m_tree->columnWidth(column);
    }
    m_tree->setColumnWidth(Name, std::max(rest, 90));
}

} // namespace lloydscope
