#pragma once

#include "core/analysis/RowMask.h"
#include "core/analysis/TextColumns.h"
#include "core/kmeans/History.h"
#include "widgets/ClusterKey.h"

#include <QTableView>

namespace lloydscope {

/// Matrix rows in the order of a list.
struct RowListing {
    std::vector<std::int64_t> rows;
    /// One for each, if they are groups of duplicates.
    std::vector<std::int32_t> groups = {};
};

/// A column of the table of rows, and so also what it can be sorted by.
struct RowColumn {
    enum class Kind { Group, Row, Cluster, Distance, Annotation };

    Kind kind = Kind::Row;
    int annotation = 0;

    bool operator==(const RowColumn&) const = default;
};

/// Lists any number of rows, and asks the key's excerpts for only those in sight.
class RowTable : public QTableView {
    Q_OBJECT
public:
    /// Qt counts a table's height in an int.
    static constexpr int mostRows = 40'000'000;

    RowTable();

    /// `dataset` may be null. `source` has the annotations that the excerpts have.
    void setData(std::shared_ptr<const Dataset> dataset, const SourceInfo& source,
                 const TextColumns& columns);
    /// Null for all rows in their order.
    void setListing(std::shared_ptr<const RowListing> listing);
    void setSnapshot(std::shared_ptr<const Snapshot> snapshot);
    void setKey(const ClusterKey& key);
    /// The others are faint. Null for all.
    void setKept(std::shared_ptr<const RowMask> kept);
    /// Selects the row and scrolls to it, if it is listed.
    void showRow(std::optional<std::int64_t> row);

    /// None for the listing's own order.
    std::optional<RowColumn> sortColumn() const;
    bool isFalling() const;

signals:
    void rowChosen(std::int64_t row);
    void sortChanged();

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    class Model;

    void fitColumns();

    Model* m_model;
    bool m_isShowingRow = false;
};

} // namespace lloydscope
