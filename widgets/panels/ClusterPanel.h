#pragma once

#include "widgets/panels/ClusterModel.h"

#include <QWidget>

#include <optional>

class QLabel;
class QTableView;

namespace lloydscope {

class ClusterProfilePanel;

/// The table of clusters; under it the chosen one's profile, and whatever a user should know about
/// the result.
class ClusterPanel : public QWidget {
    Q_OBJECT

public:
    ClusterPanel();

    ClusterProfilePanel& profile() const { return *m_profile; }
    std::optional<int> chosen() const;

    /// One size per cluster, or none before a run.
    void setCounts(std::span<const std::int64_t> counts);
    /// Whole sentences.
    void setNotes(const QStringList& notes);

signals:
    /// A click chooses a cluster, and a second click or another K lets go of it.
    void clusterChosen(std::optional<int> cluster);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    ClusterModel* m_model = new ClusterModel(this);
    QTableView* m_table;
    ClusterProfilePanel* m_profile;
    QLabel* m_hint;
    QLabel* m_notes;
};

} // namespace lloydscope
