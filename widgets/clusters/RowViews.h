#pragma once

#include "core/analysis/RowReport.h"
#include "core/data/SourceInfo.h"
#include "widgets/ClusterKey.h"

#include <QWidget>

class QLabel;
class QTableView;

namespace lloydscope {

/// The chosen row: its name, its cluster through the iterations, its annotations and its values.
class RowPanel : public QWidget {
    Q_OBJECT

public:
    RowPanel();

    /// What later reports are of.
    void setColumns(const SourceInfo& source, const std::optional<ImageShape>& shape);
    /// Of `iteration`, in a run that has `iterations`.
    void setReport(RowReport report, int iteration, int iterations);
    void setKey(const ClusterKey& key);
    /// Until a report comes.
    void clear();

private:
    class Values;
    class Journey;

    void showReport();

    std::optional<RowReport> m_report;
    std::optional<ImageShape> m_shape;
    ClusterKey m_key;
    QLabel* m_image;
    QLabel* m_name;
    QLabel* m_cluster;
    QLabel* m_stays;
    Journey* m_journey;
    Values* m_values;
};

} // namespace lloydscope
