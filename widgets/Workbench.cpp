#include "widgets/Workbench.h"

#include "widgets/PlainText.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QDataStream>
#include <QEvent>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolButton>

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

Workbench::Workbench()
    : m_screens(new QStackedWidget),
      m_pages(new QStackedWidget),
      m_caption(new ElidedLabel("faint", Qt::ElideRight)) {
    auto* side = new QWidget;
    auto* column = new QVBoxLayout(side);
    column->setContentsMargins(12, 12, 12, 12);
    column->setSpacing(14);
    column->addWidget(dataPanel, 1);
    column->addWidget(runListPanel);
    column->addWidget(runPanel);

    const int line = fontMetrics().height();
    side->setMinimumWidth(17 * line);
    QSplitter* views = split(Qt::Horizontal, {picturePanel, clusterPanel}, {line, 20 * line}, 0);
    QSplitter* run = split(Qt::Vertical, {views, timelinePanel}, {line, 13 * line}, 0);
    m_pages->addWidget(previewPanel);
    m_pages->addWidget(run);
    m_pages->addWidget(comparePanel);
    auto* desk = new QWidget;
    auto* rows = new QVBoxLayout(desk);
    rows->setContentsMargins({});
    rows->setSpacing(0);
    rows->addWidget(makeTabs());
    rows->addWidget(withinBar);
    rows->addWidget(sourceBar);
    rows->addWidget(warnings);
    rows->addWidget(m_pages, 1);
    m_screens->addWidget(welcome);
    m_splitters = {split(Qt::Horizontal, {side, desk}, {20 * line, line}, 1), run, views};
    m_screens->addWidget(m_splitters.first());

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(banner);
    layout->addWidget(m_screens, 1);

    connect(m_pages, &QStackedWidget::currentChanged, this, &Workbench::pageChanged);
    views->addAction(timelinePanel->playAction());
    connect(clusterPanel, &ClusterPanel::clusterChosen, &picturePanel->view(),
            &PictureView::chooseCluster);
    connect(clusterPanel, &ClusterPanel::clusterChosen, &timelinePanel->flows(),
            &FlowModel::chooseCluster);
}

void Workbench::showWelcome(bool shown) {
    m_screens->setCurrentIndex(shown ? 0 : 1);
}

Workbench::Page Workbench::page() const {
    return Page(m_pages->currentIndex());
}

void Workbench::showPage(Page page) {
    m_pageActions[int(page)]->setChecked(true);
    m_pages->setCurrentIndex(int(page));
}

void Workbench::setCaption(const QString& text) {
    m_caption->setText(text);
}

void Workbench::setKey(const ClusterKey& key) {
    picturePanel->view().setKey(key);
    timelinePanel->flows().setKey(key);
    clusterPanel->setKey(key);
    comparePanel->setKey(key);
}

QByteArray Workbench::saveLayout() const {
    QByteArray layout;
    QDataStream stream(&layout, QIODevice::WriteOnly);
    for (const QSplitter* splitter : m_splitters)
        stream << splitter->saveState();
    stream << clusterPanel->moreAction()->isChecked();
    return layout;
}

void Workbench::restoreLayout(const QByteArray& layout) {
    QDataStream stream(layout);
    for (QSplitter* splitter : std::as_const(m_splitters)) {
        QByteArray state;
        stream >> state;
        splitter->restoreState(state);
    }
    bool hasMoreColumns = false;
    stream >> hasMoreColumns;
    clusterPanel->moreAction()->setChecked(hasMoreColumns);
}

void Workbench::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        emit themeChanged();
}

QWidget* Workbench::makeTabs() {
    auto* tabs = new QFrame;
    tabs->setObjectName("tabs");
    auto* layout = new QHBoxLayout(tabs);
    layout->setContentsMargins(6, 0, 14, 0);
    layout->setSpacing(0);
    auto* group = new QActionGroup(this);
    const auto add = [&](Page page, const char* name, const QString& text, Qt::Key key) {
        QAction* action = group->addAction(text);
        action->setObjectName(name);
        action->setShortcut(key);
        action->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
        action->setCheckable(true);
        action->setChecked(page == Page::Preview);
        connect(action, &QAction::triggered, this, [this, page] { showPage(page); });
        m_pageActions << action;
        auto* tab = new QToolButton;
        tab->setProperty("role", "tab");
        tab->setDefaultAction(action);
        layout->addWidget(tab);
    };
    add(Page::Preview, "showPreview", tr("Preview"), Qt::Key_F2);
    add(Page::Picture, "showPicture", tr("Picture"), Qt::Key_F3);
    add(Page::Compare, "showCompare", tr("Compare"), Qt::Key_F5);
    m_caption->setObjectName("caption");
    layout->addSpacing(16);
    layout->addWidget(m_caption, 1);
    return tabs;
}

} // namespace lloydscope
