#include "widgets/panels/CatalogueModel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Theme.h"

#include <QFileInfo>

namespace lloydscope {
namespace {

QString shapeText(const std::vector<std::int64_t>& shape) {
    QStringList sizes;
    for (const std::int64_t size : shape)
        sizes << QString::fromStdString(formatCount(size));
    return sizes.join("×");
}

/// One word: the type or, for a matrix stored in parts, "CSR" or "NeXus".
QString typeText(const CatalogueEntry& entry) {
    if (!entry.type.empty())
        return QString::fromStdString(entry.type);
    const QString layout = QString::fromStdString(entry.layout);
    if (layout.endsWith("CSR") || layout.endsWith("CSC"))
        return layout.right(3);
    return layout.section(' ', 0, 0).remove(',');
}

QString description(const CatalogueEntry& entry) {
    QStringList lines{QString::fromStdString(entry.path)};
    if (entry.isMatrix()) {
        lines << QString::fromStdString(formatCount(entry.rows, "row") + " of " +
                                        formatCount(entry.columns, "column"));
        if (!entry.layout.empty())
            lines << QString::fromStdString(entry.layout);
        if (!entry.shape.empty()) {
            lines << CatalogueModel::tr("Stored as %1 %2")
                         .arg(shapeText(entry.shape), QString::fromStdString(entry.type));
        }
    } else if (!entry.problem.empty()) {
        lines << CatalogueModel::tr("Cannot be clustered: %1")
                     .arg(QString::fromStdString(entry.problem));
    }
    return lines.join('\n');
}

} // namespace

void CatalogueModel::setCatalogue(std::shared_ptr<const Catalogue> catalogue, bool isOutline) {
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
    for (const CatalogueEntry& entry : entries) {
        const std::string_view path = entry.path;
        if (!hidden.empty() && path.starts_with(hidden))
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

const CatalogueEntry& CatalogueModel::entry(const QModelIndex& index) const {
    return *m_nodes.at(index.internalId()).entry;
}

QModelIndex CatalogueModel::indexOf(const std::string& path) const {
    const auto found = m_nodeAt.find(path);
    return found == m_nodeAt.end() ? QModelIndex() : indexOfNode(found->second);
}

QModelIndex CatalogueModel::index(int row, int column, const QModelIndex& parent) const {
    if (!hasIndex(row, column, parent))
        return {};
    return createIndex(row, column, m_nodes[parent.internalId()].children[row]);
}

QModelIndex CatalogueModel::parent(const QModelIndex& index) const {
    return indexOfNode(m_nodes[index.internalId()].parent);
}

int CatalogueModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : int(m_nodes[parent.internalId()].children.size());
}

int CatalogueModel::columnCount(const QModelIndex&) const {
    return ColumnCount;
}

QVariant CatalogueModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const CatalogueEntry& shown = entry(index);
    const bool isGroup =
        shown.kind == CatalogueEntry::Kind::Group || !m_nodes[index.internalId()].children.empty();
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

QVariant CatalogueModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return QStringList{tr("Dataset"), tr("Shape"), tr("Type")}.value(section);
}

Qt::ItemFlags CatalogueModel::flags(const QModelIndex& index) const {
    if (!index.isValid())
        return {};
    Qt::ItemFlags flags = Qt::ItemIsEnabled;
    flags.setFlag(Qt::ItemIsSelectable, m_isOutline || entry(index).isMatrix());
    flags.setFlag(Qt::ItemNeverHasChildren, m_nodes[index.internalId()].children.empty());
    return flags;
}

QModelIndex CatalogueModel::indexOfNode(std::size_t node) const {
    return node == 0 ? QModelIndex() : createIndex(m_nodes[node].row, 0, node);
}

} // namespace lloydscope
