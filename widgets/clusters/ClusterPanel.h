#pragma once

#include "widgets/clusters/ClusterModel.h"
#include "widgets/clusters/DetailsPanel.h"

class QComboBox;
class QLabel;
class QPushButton;

namespace lloydscope {

/// The table of clusters; under it the selection, the details of what is chosen, and whatever a
/// user should know about the result.
class ClusterPanel : public QWidget {
    Q_OBJECT

public:
    ClusterPanel();

    ClusterModel& model() const { return *m_model; }
    DetailsPanel& details() const { return *m_details; }
    std::optional<int> chosen() const;
    void choose(std::optional<int> cluster);
    /// Checked while the table has the columns that take work.
    QAction* moreAction() const { return m_more; }
    /// Its button shows while a cluster is chosen or rows are selected.
    QAction* deeperAction() const { return m_deeper; }
    /// Opens the editor on the chosen cluster's name.
    void rename();

    /// One size per cluster, or none before a run.
    void setCounts(std::span<const std::int64_t> counts);
    void setKey(const ClusterKey& key);
    /// 0 without a selection.
    void setSelectedRows(std::int64_t rows);
    /// The paths of the matrices that can lend their values, beside the source at `own`.
    void offerValues(const std::string& own, const std::vector<std::string>& others);
    /// Empty for the source.
    void setValues(const std::string& path);
    /// Whole sentences.
    void setNotes(const QStringList& notes);

signals:
    /// A click chooses a cluster, and a second click or another K lets go of it.
    void clusterChosen(std::optional<int> cluster);
    void selectionDropped();
    void valuesChosen(const std::string& path);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* makeSelectionBar();
    QWidget* makeValuesBar();
    void fitColumns();
    void showNotes();
    void offerDeeper();

    ClusterModel* m_model = new ClusterModel(this);
    QTableView* m_table;
    DetailsPanel* m_details = new DetailsPanel;
    QAction* m_more;
    QAction* m_deeper;
    QPushButton* m_deeperLink;
    QLabel* m_hint;
    QLabel* m_selected;
    QComboBox* m_values;
    QLabel* m_notes;
    std::int64_t m_largestCount = 0;
    bool m_hasNames = false;
};

} // namespace lloydscope
