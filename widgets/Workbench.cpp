#include "widgets/Workbench.h"

#include "widgets/Controls.h"

#include <QActionGroup>
#include <QDataStream>
#include <QEvent>
#include <QFrame>
#include <QSplitter>
#include <QStackedWidget>

#include <utility>

namespace lloydscope {

Workbench::Workbench()
    : m_screens(new QStackedWidget),
      m_pages(new QStackedWidget),
      m_lower(new QStackedWidget),
      m_caption(named(new ElidedLabel("faint"), "caption")) {
    const int line = fontMetrics().height();
    QWidget* side = widgetOf(
        vBox({{dataPanel, 1}, annotationPanel, runListPanel, runPanel}, 14, {12, 12, 12, 12}));
    side->setMinimumWidth(17 * line);
    QSplitter* views = split(Qt::Horizontal, {picturePanel, clusterPanel}, {line, 20 * line});
    QSplitter* run = split(Qt::Vertical, {views, makeLowerPart()}, {line, 14 * line});
    QWidget* desk =
        widgetOf(vBox({makeTabs(run), withinBar, sourceBar, warnings, {m_pages, 1}}, 0));
    QSplitter* whole = split(Qt::Horizontal, {side, desk}, {20 * line, line});
    // Only the picture grows with the window.
    views->setStretchFactor(0, 1);
    run->setStretchFactor(0, 1);
    whole->setStretchFactor(1, 1);
    m_splitters = {whole, run, views};
    m_offstage << side << clusterPanel;
    m_screens->addWidget(welcome);
    m_screens->addWidget(whole);
    setLayout(vBox({banner, {m_screens, 1}}, 0));

    connect(m_pages, &QStackedWidget::currentChanged, this, &Workbench::pageChanged);
    markerPanel->addChooser(annotationPanel->markerGroups);
    foldLink->setToolTip(
        tr("Put these clusters and the parent's into one annotation, and go back"));
    views->addAction(timelinePanel->playAction());
    connect(clusterPanel, &ClusterPanel::clusterChosen, &picturePanel->view(),
            &PictureView::chooseCluster);
    connect(clusterPanel, &ClusterPanel::clusterChosen, timelinePanel,
            &TimelinePanel::chooseCluster);
}

void Workbench::showWelcome(bool shown) {
    m_screens->setCurrentIndex(shown ? 0 : 1);
}

Workbench::Page Workbench::page() const {
    return Page(m_pages->currentIndex());
}

void Workbench::showPage(Page page) {
    m_pages->setCurrentIndex(int(page));
}

void Workbench::project(std::optional<double> scale) {
    if (scale) {
        m_layoutAtDesk = saveLayout();
    }
    for (QWidget* widget : std::as_const(m_offstage))
        widget->setVisible(!scale);
    // Under a style sheet, a widget's font does not reach its children.
    const int letters = qRound(fontInfo().pixelSize() * scale.value_or(1));
    const QString sheet = scale ? QString("* { font-size: %1px; }").arg(letters) : QString();
    PictureView& view = picturePanel->view();
    for (QWidget* widget :
         std::initializer_list<QWidget*>{&view, timelinePanel, timelinePanel->narration()})
        widget->setStyleSheet(sheet);
    view.setMarkScale(scale.value_or(1));
    view.setFocus();

    timelinePanel->setUpright(scale.has_value());
    QLabel* narration = timelinePanel->narration();
    narration->setAlignment(scale ? Qt::AlignCenter : Qt::AlignLeft | Qt::AlignVCenter);
    narration->setMinimumHeight(scale ? 2 * letters : 0);
    QSplitter* run = m_splitters[1];
    run->setOrientation(scale ? Qt::Horizontal : Qt::Vertical);
    if (scale) {
        layout()->addWidget(narration);
        // The picture is the part that stretches, so it takes whatever the screen has beyond this.
        run->setSizes({std::max(run->width() - 26 * letters, 1), 26 * letters});
    } else {
        m_lowerBar->insertWidget(m_lowerBar->indexOf(rowBar), narration, 1);
        restoreLayout(m_layoutAtDesk);
    }
}

void Workbench::setCaption(const QString& text) {
    m_caption->setText(text);
}

bool Workbench::showsRows() const {
    return m_lower->currentWidget() == rowTable;
}

void Workbench::showRows(bool shown) {
    // A table needs more room than the curves do.
    QSplitter* run = m_splitters[1];
    const int wanted = 17 * fontMetrics().height();
    if (const QList<int> sizes = run->sizes(); shown && !showsRows() && sizes[1] < wanted)
        run->setSizes({std::max(sizes[0] + sizes[1] - wanted, 1), wanted});
    m_lower->setCurrentIndex(shown ? 1 : 0);
}

void Workbench::setKey(ClusterKey key) {
    key.excerpts = excerpts;
    rowTable->setKey(key);
    picturePanel->view().setKey(key);
    timelinePanel->setKey(key);
    clusterPanel->setKey(key);
    comparePanel->setKey(key);
    markerPanel->setKey(m_markerKey.value_or(key));
    m_key = std::move(key);
}

void Workbench::setMarkerKey(std::optional<ClusterKey> key) {
    m_markerKey = std::move(key);
    markerPanel->setKey(m_markerKey.value_or(m_key));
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

QWidget* Workbench::makeLowerPart() {
    QHBoxLayout* bar = hBox({}, 0, {6, 0, 14, 0});
    m_lowerActions << addTab(bar, m_lower, timelinePanel, "showIterations", tr("Iterations"),
                             tr("Step through the run"))
                   << addTab(bar, m_lower, rowTable, "showRows", tr("Rows"),
                             tr("Read, find and curate the rows"));
    bar->addSpacing(12);
    bar->addWidget(timelinePanel->narration(), 1);
    bar->addWidget(rowBar, 1);
    bar->addStretch();
    rowBar->hide();
    connect(m_lower, &QStackedWidget::currentChanged, this, [this] {
        rowBar->setVisible(showsRows());
        timelinePanel->narration()->setVisible(!showsRows());
        emit pageChanged();
    });
    connect(excerpts, &Excerpts::changed, this, [this] {
        rowTable->viewport()->update();
        picturePanel->view().refreshToolTip();
        clusterPanel->details().showExcerpts();
    });
    QFrame* tabs = named(new QFrame, "tabs");
    tabs->setLayout(bar);
    m_lowerBar = bar;
    m_offstage << tabs;
    return widgetOf(vBox({tabs, {m_lower, 1}}, 0));
}

QWidget* Workbench::makeTabs(QWidget* picturePage) {
    QHBoxLayout* bar = hBox({}, 0, {6, 0, 14, 0});
    auto* group = new QActionGroup(this);
    const auto add = [&](QWidget* page, const char* name, const QString& text,
                         const QKeySequence& key) {
        m_pageActions << addTab(bar, m_pages, page, name, text,
                                key.toString(QKeySequence::NativeText));
        group->addAction(m_pageActions.last())->setShortcut(key);
    };
    add(previewPanel, "showPreview", tr("Preview"), Qt::Key_F2);
    add(picturePage, "showPicture", tr("Picture"), Qt::Key_F3);
    add(comparePanel, "showCompare", tr("Compare"), Qt::Key_F5);
    add(markerPanel, "showMarkers", tr("Markers"), Qt::Key_F6);
    bar->addSpacing(16);
    bar->addWidget(m_caption, 1);
    QFrame* tabs = named(new QFrame, "tabs");
    tabs->setLayout(bar);
    m_offstage << tabs;
    return tabs;
}

} // namespace lloydscope
