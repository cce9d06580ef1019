#pragma once

#include "widgets/clusters/ClusterModel.h"
#include "widgets/clusters/ClusterProfilePanel.h"
#include "widgets/clusters/RowViews.h"
#include "widgets/clusters/SpectraPlot.h"

class QStackedWidget;

class QComboBox;
class QLabel;
class QPushButton;

namespace lloydscope {

/// Tabs about whatever is chosen: a cluster, the selection, a row; and the spectra of all clusters.
/// Hidden while there is nothing for any.
class DetailsPanel : public QWidget {
    Q_OBJECT

public:
    DetailsPanel();

    SpectraView* const spectra = new SpectraView;
    QWidget* const spectraPage;
    ClusterProfilePanel* const profile = new ClusterProfilePanel;
    RowListView* const typical = new RowListView("typical", tr("The cluster's most typical rows"));
    RowListView* const outliers = new RowListView("outliers", tr("The cluster's outliers"));
    RowPanel* const row = new RowPanel;
    RowListView* const nearest = new RowListView("nearest", tr("The row's nearest rows"));

    /// Which tabs there is anything for.
    struct Offer {
        bool hasSpectra = false;
        bool hasProfile = false;
        bool hasMembers = false;
        bool hasRow = false;
    };

    /// What it takes to show all tabs, with that of the spectra only while it is offered.
    int widthOfTabs() const;
    void offer(const Offer& offer);
    /// Whether it has anything but the spectra.
    bool isAboutAChoice() const { return m_offer.hasProfile || m_offer.hasRow; }
    /// One of the six, or null while hidden.
    QWidget* page() const;
    void showPage(QWidget* page);
    void setKey(const ClusterKey& key);
    /// Takes in what the key's excerpts now have.
    void showExcerpts();

signals:
    /// It may have been shown or hidden.
    void offered();
    void pageChanged();
    void rowClicked(std::int64_t row);

private:
    QStackedWidget* m_pages;
    QList<QWidget*> m_tabs;
    Offer m_offer;
};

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
    /// Checked while the table also shows inertia, radius and nearest cluster.
    QAction* moreAction() const { return m_more; }
    /// Its button shows while a cluster is chosen or rows are selected.
    QAction* deeperAction() const { return m_deeper; }
    /// Stands beside the number of selected rows.
    QPushButton* nameLink() const { return m_nameLink; }
    /// Opens the editor on the chosen cluster's name.
    void rename();

    /// One size per cluster, or none before a run.
    /// A pass has no counts if its rows are not at hand.
    void setCounts(std::span<const std::int64_t> counts, bool isPass = false);
    void setKey(const ClusterKey& key);
    /// Those of the chosen cluster, or none.
    void setKeywords(const QStringList& words);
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
    /// A click with Ctrl, which is to add its rows to the selection or take them out.
    void clusterToggled(int cluster);
    void selectionDropped();
    void valuesChosen(const std::string& path);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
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
    QWidget* m_selectionBar;
    QPushButton* m_nameLink;
    QComboBox* m_values;
    QWidget* m_valuesBar;
    QLabel* m_notes;
    QLabel* m_keywords;
    std::int64_t m_largestCount = 0;
    bool m_hasNames = false;
    bool m_isPass = false;
};

} // namespace lloydscope
