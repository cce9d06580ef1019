#pragma once

#include "core/data/Catalogue.h"

#include <QAbstractItemModel>

#include <memory>
#include <unordered_map>

namespace lloydscope {

/// A file's groups and datasets as a tree, without the parts that a matrix is stored in. Only
/// matrices can be selected.
class CatalogueModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Column { Name, Shape, Type, ColumnCount };

    using QAbstractItemModel::QAbstractItemModel;

    /// `catalogue` may be null. Of an outline nothing is known, so any entry can be selected.
    void setCatalogue(std::shared_ptr<const Catalogue> catalogue, bool isOutline = false);

    const CatalogueEntry& entry(const QModelIndex& index) const;
    /// Invalid if there is no such entry.
    QModelIndex indexOf(const std::string& path) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

private:
    struct Node {
        const CatalogueEntry* entry = nullptr;
        std::size_t parent = 0;
        int row = 0;
        std::vector<std::size_t> children;
    };

    QModelIndex indexOfNode(std::size_t node) const;

    std::shared_ptr<const Catalogue> m_catalogue;
    bool m_isOutline = false;
    /// The root, then one per entry shown. An index's id is its place here.
    std::vector<Node> m_nodes{1};
    /// By path; the texts belong to the catalogue.
    std::unordered_map<std::string_view, std::size_t> m_nodeAt;
};

} // namespace lloydscope
