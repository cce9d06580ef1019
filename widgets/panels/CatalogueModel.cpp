#include "widgets/panels/CatalogueModel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Theme.h"

#include <unordered_map>

namespace lloydscope {
namespace {

QString shapeText(const CatalogueEntry& entry) {
    QStringList sizes;
    for (const std::int64_t size : entry.shape)
        sizes << QString::fromStdString(formatCount(size));
    return sizes.join("×");
}

QString description(const CatalogueEntry& entry) {
    QStringList lines{QString::fromStdString(entry.path)};
    if (entry.isMatrix()) {
        lines << QString::fromStdString(formatCount(entry.rows, "row") + " of " +
                                        formatCount(entry.columns, "column") + ", " + entry.type);
    } else if (!entry.problem.empty()) {
        lines << CatalogueModel::tr("Cannot be clustered: %1")
                     .arg(QString::fromStdString(entry.problem));
    }
    return lines.join('\n');
}

} // namespace

void CatalogueModel::setCatalogue(std::shared_ptr<const Catalogue> catalogue) {
    beginResetModel();
    m_catalogue = std::move(catalogue);
    m_nodes.assign(1, {});
    std::unordered_map<std::string_view, std::size_t> nodeAt;
    for (const CatalogueEntry& entry :
         m_catalogue ? std::span(m_catalogue->entries) : std::span<const CatalogueEntry>()) {
        const std::string_view path = entry.path;
        const auto group = nodeAt.find(path.substr(0, path.rfind('/')));
        const std::size_t parent = group == nodeAt.end() ? 0 : group->second;
        const std::size_t node = m_nodes.size();
        m_nodes.push_back({parent, int(m_nodes[parent].children.size()), {}});
        m_nodes[parent].children.push_back(node);
        nodeAt.emplace(path, node);
    }
    endResetModel();
}

const CatalogueEntry& CatalogueModel::entry(const QModelIndex& index) const {
    return m_catalogue->entries.at(index.internalId() - 1);
}

QModelIndex CatalogueModel::indexOf(const std::string& path) const {
    for (std::size_t node = 1; node < m_nodes.size(); ++node) {
        if (m_catalogue->entries[node - 1].path == path)
            return indexOfNode(node);
    }
    return {};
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
    const bool isGroup = shown.kind == CatalogueEntry::Kind::Group;
    switch (role) {
    case Qt::DisplayRole:
        if (index.column() == Name)
            return QString::fromStdString(shown.path).section('/', -1);
        if (index.column() == Shape)
            return shapeText(shown);
        if (shown.kind == CatalogueEntry::Kind::Link && shown.type.empty())
            return tr("link");
        return QString::fromStdString(shown.type);
    case Qt::ToolTipRole:
        return plainToolTip(description(shown));
    case Qt::ForegroundRole:
        if (!shown.isMatrix() && !isGroup)
            return theme::disabledInk;
        return index.column() == Name ? theme::ink : theme::faintInk;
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
    return entry(index).isMatrix() ? Qt::ItemIsEnabled | Qt::ItemIsSelectable : Qt::ItemIsEnabled;
}

QModelIndex CatalogueModel::indexOfNode(std::size_t node) const {
    return node == 0 ? QModelIndex() : createIndex(m_nodes[node].row, 0, node);
}

} // namespace lloydscope
