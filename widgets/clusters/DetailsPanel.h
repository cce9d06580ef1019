#pragma once

#include "widgets/clusters/ClusterProfilePanel.h"
#include "widgets/clusters/RowList.h"
#include "widgets/clusters/RowPanel.h"

class QStackedWidget;

namespace lloydscope {

/// Tabs about whatever is chosen: a cluster, the selection, a row. Hidden while nothing is.
class DetailsPanel : public QWidget {
    Q_OBJECT

public:
    DetailsPanel();

    ClusterProfilePanel* const profile = new ClusterProfilePanel;
    RowList* const typical = new RowList("typical", tr("The cluster's most typical rows"));
    RowList* const outliers = new RowList("outliers", tr("The cluster's outliers"));
    RowPanel* const row = new RowPanel;
    RowList* const nearest = new RowList("nearest", tr("The row's nearest rows"));

    /// What it takes to show all tabs.
    int widthOfTabs() const;
    /// Says which tabs there is anything for.
    void offer(bool hasProfile, bool hasMembers, bool hasRow);
    /// One of the five, or null while hidden.
    QWidget* page() const;
    void showPage(QWidget* page);
    void setKey(const ClusterKey& key);

signals:
    /// It may have been shown or hidden.
    void offered();
    void pageChanged();
    void rowClicked(std::int64_t row);

private:
    QStackedWidget* m_pages;
    QList<QWidget*> m_tabs;
};

} // namespace lloydscope
