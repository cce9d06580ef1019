#include "widgets/clusters/DetailsPanel.h"

#include "widgets/Tables.h"

#include <QAction>
#include <QBoxLayout>
#include <QStackedWidget>

#include <array>

namespace lloydscope {

DetailsPanel::DetailsPanel() : m_pages(new QStackedWidget) {
    auto* bar = new QHBoxLayout;
    bar->setSpacing(0);
    addTab(bar, m_pages, profile, "showProfile", tr("Profile"),
           tr("Its means against those of all rows, and the columns that mark it"));
    addTab(bar, m_pages, typical, "showTypical", tr("Typical"),
           tr("The cluster's rows that lie nearest to its centroid"));
    addTab(bar, m_pages, outliers, "showOutliers", tr("Outliers"),
           tr("The cluster's rows that lie farthest from its centroid"));
    addTab(bar, m_pages, row, "showRow", tr("Row"), tr("The chosen row"));
    addTab(bar, m_pages, nearest, "showNearest", tr("Near"),
           tr("The rows that lie nearest to the chosen one"));
    for (int tab = 0; tab < bar->count(); ++tab)
        m_tabs << bar->itemAt(tab)->widget();
    bar->addStretch();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(bar);
    layout->addWidget(m_pages, 1);

    connect(m_pages, &QStackedWidget::currentChanged, this, &DetailsPanel::pageChanged);
    for (const RowList* list : {typical, outliers, nearest})
        connect(list, &RowList::rowClicked, this, &DetailsPanel::rowClicked);
    hide();
}

void DetailsPanel::offer(bool hasProfile, bool hasMembers, bool hasRow) {
    const std::array isOffered{hasProfile, hasMembers, hasMembers, hasRow, hasRow};
    for (int tab = 0; tab < m_tabs.size(); ++tab)
        m_tabs[tab]->setVisible(isOffered[tab]);
    setVisible(hasProfile || hasRow);
    if (!isOffered[m_pages->currentIndex()] && !isHidden())
        showPage(hasProfile ? static_cast<QWidget*>(profile) : row);
    emit offered();
}

int DetailsPanel::widthOfTabs() const {
    int width = 0;
    for (const QWidget* tab : m_tabs)
        width += tab->sizeHint().width();
    return width;
}

QWidget* DetailsPanel::page() const {
    return isHidden() ? nullptr : m_pages->currentWidget();
}

void DetailsPanel::showPage(QWidget* page) {
    m_pages->setCurrentWidget(page);
}

void DetailsPanel::setKey(const ClusterKey& key) {
    profile->setKey(key);
    row->setKey(key);
    for (RowList* list : {typical, outliers, nearest})
        list->setKey(key);
}

} // namespace lloydscope
