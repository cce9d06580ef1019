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
    QAction* trails = addViewAction("trails", tr("Trails"), tr("The path of each centroid so far"),
                                    Qt::CTRL | Qt::Key_T);
    QAction* moves =
        addViewAction("moves", tr("Moves"), tr("Ring the rows that have just changed cluster"),
                      Qt::CTRL | Qt::Key_M);
    addSeparator();
    QAction* fit = addViewAction("fit", tr("Fit"), tr("Show all points"), Qt::CTRL | Qt::Key_0);

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(14, 7, 14, 2);
    bar->setSpacing(2);
    bar->addWidget(m_title, 1);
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
    layout->addWidget(m_view, 1);

    connect(addViewAction("zoomIn", tr("Zoom In"), {}, QKeySequence::ZoomIn), &QAction::triggered,
            this, [this] { m_view->zoom(1.4); });
    connect(addViewAction("zoomOut", tr("Zoom Out"), {}, QKeySequence::ZoomOut),
            &QAction::triggered, this, [this] { m_view->zoom(1 / 1.4); });

    auto* dimensions = new QActionGroup(this);
    dimensions->addAction(m_flat);
    dimensions->addAction(m_solid);
    for (QAction* action : {m_flat, m_solid, trails, moves}) {
        action->setCheckable(true);
        action->setChecked(action != m_solid);
    }
    connect(m_solid, &QAction::toggled, m_view, &PictureView::set3d);
    connect(trails, &QAction::toggled, m_view, &PictureView::setTrailsShown);
    connect(moves, &QAction::toggled, m_view, &PictureView::setMovesShown);
    connect(fit, &QAction::triggered, m_view, &PictureView::resetView);
    enableActions(0);
}

void PicturePanel::setData(const DatasetInfo& info, std::shared_ptr<const PointCloud> cloud) {
    const QString shape = QString::fromStdString(formatCount(info.rows(), "row") + " × " +
                                                 formatCount(info.columns(), "column"));
    m_title->setText(info.columns() > 3 ? tr("%1, shown by principal components").arg(shape)
                                        : shape);
    enableActions(cloud->projection.dimensions);
    m_view->setCloud(std::move(cloud), info.rows());
    (info.columns() == 3 ? m_solid : m_flat)->setChecked(true);
}

void PicturePanel::clear() {
    m_title->clear();
    enableActions(0);
    m_view->setCloud(nullptr, 0);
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

void PicturePanel::enableActions(int dimensions) {
    for (QAction* action : std::as_const(m_actions))
        action->setEnabled(dimensions >= (action == m_solid ? 3 : 1));
}

} // namespace lloydscope
