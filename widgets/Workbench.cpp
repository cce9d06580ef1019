#include "widgets/Workbench.h"

#include <QBoxLayout>
#include <QScrollArea>
#include <QSplitter>
#include <QStackedWidget>

namespace lloydscope {
namespace {

/// Only the part at `growing` takes up more room; the others start at their size in `sizes`.
QSplitter* split(Qt::Orientation orientation, const QList<QWidget*>& parts, const QList<int>& sizes,
                 int growing) {
    auto* splitter = new QSplitter(orientation);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    for (QWidget* part : parts)
        splitter->addWidget(part);
    splitter->setStretchFactor(growing, 1);
    splitter->setSizes(sizes);
    return splitter;
}

} // namespace

Workbench::Workbench() : m_pages(new QStackedWidget) {
    auto* controls = new QWidget;
    auto* column = new QVBoxLayout(controls);
    column->setContentsMargins(12, 12, 12, 12);
    column->setSpacing(14);
    column->addWidget(dataPanel, 1);
    column->addWidget(runPanel);
    // On a low screen the unfolded options scroll, rather than push the window off it.
    auto* side = new QScrollArea;
    side->setWidget(controls);
    side->setWidgetResizable(true);
    side->setFrameShape(QFrame::NoFrame);
    side->setFocusPolicy(Qt::NoFocus);

    const int line = fontMetrics().height();
    side->setMinimumWidth(17 * line);
    clusterPanel->setMinimumWidth(14 * line);
    QSplitter* views = split(Qt::Horizontal, {picturePanel, clusterPanel}, {line, 17 * line}, 0);
    QSplitter* run = split(Qt::Vertical, {views, timelinePanel}, {line, 14 * line}, 0);
    m_pages->addWidget(welcome);
    m_pages->addWidget(split(Qt::Horizontal, {side, run}, {21 * line, line}, 1));

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(banner);
    layout->addWidget(m_pages, 1);

    views->addAction(timelinePanel->playAction());
    connect(clusterPanel, &ClusterPanel::clusterChosen, &picturePanel->view(),
            &PictureView::chooseCluster);
}

void Workbench::showWelcome(bool shown) {
    m_pages->setCurrentIndex(shown ? 0 : 1);
}

void Workbench::showIteration(const History& history, const Snapshot& snapshot) {
    picturePanel->view().showIteration(history, snapshot);
    timelinePanel->showIteration(history, snapshot.iteration);
    clusterPanel->setCounts(snapshot.counts);
}

} // namespace lloydscope
