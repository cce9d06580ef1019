#pragma once

#include "widgets/panels/ClusterModel.h"

#include <QWidget>

#include <optional>

class QLabel;
class QTableView;

namespace lloydscope {

/// The table of clusters, and under it whatever a user should know about the result.
class ClusterPanel : public QWidget {
    Q_OBJECT

public:
    ClusterPanel();

    /// One size per cluster, or none before a run.
    void setCounts(std::span<const std::int64_t> counts);
    /// Whole sentences.
    void setNotes(const QStringList& notes);

signals:
    /// A click chooses a cluster, and a second click lets go of it.
    void clusterChosen(std::optional<int> cluster);

private:
    ClusterModel* m_model = new ClusterModel(this);
    QTableView* m_table;
    QLabel* m_hint;
    QLabel* m_notes;
};

} // namespace lloydscope
