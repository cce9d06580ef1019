#pragma once

#include "core/analysis/RowReport.h"
#include "widgets/ClusterKey.h"

#include <QTableView>

namespace lloydscope {

/// A few rows with their distances; as images, if they are.
class RowList : public QTableView {
    Q_OBJECT

public:
    RowList(const char* name, const QString& accessibleName);

    void setRows(std::vector<ListedRow> rows, const std::optional<ImageShape>& shape);
    void setKey(const ClusterKey& key);
    const std::vector<ListedRow>& rows() const;

signals:
    void rowClicked(std::int64_t row);

private:
    class Model;
    Model* m_model;
};

} // namespace lloydscope
