#include "widgets/picture/PicturePanel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QToolButton>

namespace lloydscope {

PicturePanel::PicturePanel() : m_title(new ElidedLabel("faint", Qt::ElideRight)) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);

    m_flat = addViewAction("view2d", tr("2-D"), tr("The first two axes; drag to pan"),
                           Qt::CTRL | Qt::Key_2);
    m_solid = addViewAction("view3d", tr("3-D"), tr("Three axes; drag to turn, with Shift to pan"),
                            Qt::CTRL | Qt::Key_3);
    addSeparator();
    m_trails = addViewAction("trails", tr("Trails"), tr("The path of each centroid so far"),
                             Qt::CTRL | Qt::Key_T);
    m_moves =
        addViewAction("moves", tr("Moves"), tr("Ring the rows that have just changed cluster"),
                      Qt::CTRL | Qt::Key_M);
    addSeparator();
    QAction* fit = addViewAction("fit", tr("Fit"), tr("Show all points"), Qt::CTRL | Qt::Key_0);

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(14, 7, 14, 2);
    bar->setSpacing(2);
    bar->addWidget(m_title, 1);
    bar->addSpacing(8);
    bar->addWidget(m_choices->mainBar());
    bar->addSpacing(12);
    for (QAction* action : std::as_const(m_actions)) {
        if (action->isSeparator()) {
            bar->addSpacing(12);
            continue;
        }
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        bar->addWidget(button);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(m_choices->detailBar());
    layout->addWidget(m_view, 1);

    connect(addViewAction("zoomIn", tr("Zoom In"), {}, QKeySequence::ZoomIn), &QAction::triggered,
            this, [this] { m_view->zoom(1.4); });
    connect(addViewAction("zoomOut", tr("Zoom Out"), {}, QKeySequence::ZoomOut),
            &QAction::triggered, this, [this] { m_view->zoom(1 / 1.4); });

    auto* dimensions = new QActionGroup(this);
    dimensions->addAction(m_flat);
    dimensions->addAction(m_solid);
    for (QAction* action : {m_flat, m_solid, m_trails, m_moves}) {
        action->setCheckable(true);
        action->setChecked(action != m_solid);
    }
    connect(m_solid, &QAction::toggled, m_view, &PictureView::set3d);
    connect(m_trails, &QAction::toggled, m_view, &PictureView::setTrailsShown);
    connect(m_moves, &QAction::toggled, m_view, &PictureView::setMovesShown);
    connect(fit, &QAction::triggered, m_view, &PictureView::resetView);
    connect(m_choices, &PictureChoices::planeChosen, m_view, &PictureView::setPlane);
    enableActions(false);
}

void PicturePanel::setData(const DatasetInfo& info, std::shared_ptr<const PointCloud> cloud) {
    m_shape = QString::fromStdString(formatCount(info.rows(), "row") + " × " +
                                     formatCount(info.columns(), "column"));
    m_title->setText(m_shape);
    m_hasThreeColumns = info.columns() == 3;
    m_view->setCloud(std::move(cloud), info.rows());
    enableActions(false);
    (m_hasThreeColumns ? m_solid : m_flat)->setChecked(true);
}

void PicturePanel::clear() {
    m_shape.clear();
    m_title->clear();
    m_view->setCloud(nullptr, 0);
    enableActions(false);
}

void PicturePanel::arrange(const Arrangement& arrangement, const History& history,
                           const Snapshot& snapshot) {
    const auto& [placement, grid] = arrangement;
    const bool is3d = placement ? placement->scales.dimensions == 3 : !grid && m_hasThreeColumns;
    (is3d ? m_solid : m_flat)->setChecked(true);
    m_view->arrange(arrangement, history, snapshot);
    enableActions(grid != nullptr);
    m_choices->setGrid(grid);
}

void PicturePanel::setReading(bool reading) {
    m_title->setText(reading ? tr("Reading…") : m_shape);
}

QAction* PicturePanel::addViewAction(const char* name, const QString& text, const QString& help,
                                     const QKeySequence& key) {
    auto* action = new QAction(text, this);
    action->setObjectName(name);
    action->setShortcut(key);
    if (!help.isEmpty())
        action->setToolTip(help + " (" + key.toString(QKeySequence::NativeText) + ")");
    m_actions << action;
    return action;
}

void PicturePanel::addSeparator() {
    m_actions << new QAction(this);
    m_actions.last()->setSeparator(true);
}

void PicturePanel::enableActions(bool isImage) {
    const int dimensions = m_view->scales().dimensions;
    for (QAction* action : std::as_const(m_actions))
        action->setEnabled(dimensions >= (action == m_solid ? 3 : 1));
    for (QAction* marks : {m_trails, m_moves})
        marks->setEnabled(dimensions > 0 && !isImage);
}

} // namespace lloydscope
