#include "widgets/picture/PicturePanel.h"

#include "core/base/Text.h"
#include "widgets/Controls.h"
#include "widgets/Theme.h"

#include <QActionGroup>
#include <QMenu>
#include <QProgressBar>

#include <algorithm>
#include <array>
#include <utility>

namespace lloydscope {
namespace {

constexpr std::array switches{"view3d", "centroids", "trails", "moves", "borders", "equalAxes"};

} // namespace

PicturePanel::PicturePanel() : m_title(new ElidedLabel("faint", Qt::ElideNone)) {
    fillWithPaper(this);
    m_flat = addViewAction("view2d", tr("2-D"), tr("The first two axes; drag to pan"),
                           Qt::CTRL | Qt::Key_2);
    m_solid = addViewAction("view3d", tr("3-D"), tr("Three axes; drag to turn, with Shift to pan"),
                            Qt::CTRL | Qt::Key_3);
    addSeparator();
    m_trails = addViewAction("trails", tr("Trails"), tr("Trails: the path of each centroid so far"),
                             Qt::CTRL | Qt::Key_T);
    m_moves = addViewAction("moves", tr("Moves"),
                            tr("Moves: mark the rows that have just changed cluster"),
                            Qt::CTRL | Qt::Key_M);
    m_borders = addViewAction("borders", tr("Borders"),
                              tr("Borders: where the nearest centroid changes, for two columns"),
                              Qt::CTRL | Qt::Key_B);
    m_cut = addViewAction("cut", tr("Cut Open"),
                          tr("Cut open: drag a plane through the 3-D view, to look inside"),
                          Qt::CTRL | Qt::Key_U);
    addSeparator();
    m_lasso = addViewAction("lasso", tr("Lasso"),
                            tr("Lasso: draw around rows to select them, with Shift to add more"),
                            Qt::CTRL | Qt::Key_E);
    m_seeds =
        addViewAction("seeds", tr("Place Centroids"),
                      tr("Place centroids by hand, and run from there"), Qt::CTRL | Qt::Key_D);
    QAction* fit =
        addViewAction("fit", tr("Fit"), tr("Fit: show all points"), Qt::CTRL | Qt::Key_0);

    m_seedBar = makeSeedBar();
    setLayout(vBox({makeBar(), m_choices->detailBar(), m_seedBar, {m_view, 1}}, 0));

    QAction* centroids = addViewAction("centroids", tr("Centroids"), {}, Qt::CTRL | Qt::Key_J);
    QAction* equalAxes = addViewAction("equalAxes", tr("Always Equal Axes"), {}, {});
    connect(addViewAction("zoomIn", tr("Zoom In"), {}, QKeySequence::ZoomIn), &QAction::triggered,
            this, [this] { m_view->zoom(1.4); });
    connect(addViewAction("zoomOut", tr("Zoom Out"), {}, QKeySequence::ZoomOut),
            &QAction::triggered, this, [this] { m_view->zoom(1 / 1.4); });

    addHidingActions();

    m_mapSettings = makeAction(this, "mapSettings", tr("Map Settings…"));
    makeMapProgress();

    auto* dimensions = new QActionGroup(this);
    dimensions->addAction(m_flat);
    dimensions->addAction(m_solid);
    for (QAction* action : {m_flat, m_solid, m_trails, m_moves, m_borders, m_cut, m_lasso, m_seeds,
                            centroids, equalAxes}) {
        action->setCheckable(true);
        action->setChecked(action == m_flat || action == m_trails || action == m_moves ||
                           action == centroids);
    }
    connect(m_solid, &QAction::toggled, m_view, &PictureView::set3d);
    for (const auto& [action, mark] : {std::pair{m_trails, &Picture::showsTrails},
                                       {m_moves, &Picture::showsMoves},
                                       {centroids, &Picture::showsCentroids},
                                       {equalAxes, &Picture::hasEqualAxes},
                                       {m_borders, &Picture::showsBorders}})
        connect(action, &QAction::toggled, this,
                [this, mark](bool on) { m_view->setShown(mark, on); });
    for (QAction* tool : {m_lasso, m_seeds})
        connect(tool, &QAction::triggered, this,
                [this, tool](bool on) { takeTool(on ? tool : nullptr); });
    connect(m_cut, &QAction::triggered, m_view, &PictureView::setCut);
    connect(m_view, &PictureView::lookChanged, this, &PicturePanel::enableLookActions);
    connect(m_view, &PictureView::chosenChanged, this, &PicturePanel::enableLookActions);
    connect(m_view, &PictureView::menuWanted, this, &PicturePanel::showMenu);
    connect(fit, &QAction::triggered, m_view, &PictureView::resetView);
    connect(m_choices, &PictureChoices::planeChosen, m_view, &PictureView::setPlane);
    enableActions();
}

void PicturePanel::setData(const DatasetInfo* info, bool hasMatrix) {
    m_rows = info ? info->rows() : 0;
    m_hasMatrix = hasMatrix;
    m_view->setWeighted(info != nullptr && !info->recipe.weights.empty());
    m_shape = QString::fromStdString(
        info ? formatCount(m_rows) + " × " + formatCount(info->columns()) : "");
    m_title->setText(m_shape);
    takeTool(nullptr);
}

void PicturePanel::arrange(const Arrangement& arrangement, bool in3d) {
    stopPlacing();
    m_view->arrange({}, 0);
    (in3d ? m_solid : m_flat)->setChecked(true);
    m_view->arrange(arrangement, m_rows);
    enableActions();
    m_choices->setGrid(arrangement.grid);
}

void PicturePanel::flowTo(const std::shared_ptr<const Placement>& map) {
    const Picture& picture = m_view->picture();
    const AxisScales before = picture.scales();
    if (!picture.arrangement.placement) {
        arrange({map}, map->scales.dimensions == 3);
        return;
    }
    stopPlacing();
    if (!before.isMap || before.dimensions != map->scales.dimensions)
        (map->scales.dimensions == 3 ? m_solid : m_flat)->setChecked(true);
    m_view->flowTo(map);
    enableActions();
}

void PicturePanel::setMapProgress(Phase phase, double fraction) {
    m_mapPhase->setText(phase == Phase::Mapping ? tr("Laying out the map")
                                                : tr("Finding neighbours"));
    m_mapBar->setValue(int(fraction * m_mapBar->maximum()));
    m_mapProgress->adjustSize();
    m_mapProgress->show();
}

void PicturePanel::describe(SavedView& view) const {
    for (const char* name : switches) {
        if (findChild<QAction*>(name)->isChecked())
            view.switches.emplace_back(name);
    }
    view.camera = m_view->camera().pose();
    view.plane = m_view->picture().plane;
}

void PicturePanel::restore(const SavedView& view, bool isSame) {
    for (const char* name : switches) {
        auto* action = findChild<QAction*>(name);
        const bool isOn = std::ranges::count(view.switches, name) > 0;
        if (action != m_solid)
            action->setChecked(isOn);
        else if (isSame)
            (isOn && m_solid->isEnabled() ? m_solid : m_flat)->setChecked(true);
    }
    if (isSame) {
        m_view->setPose(view.camera);
        m_choices->setPlane(view.plane);
    }
}

void PicturePanel::setReading(bool reading) {
    m_title->setText(reading ? tr("Reading…") : m_shape);
}

void PicturePanel::setRunning(bool running) {
    if (std::exchange(m_isRunning, running) == running)
        return;
    stopPlacing();
    enableActions();
}

void PicturePanel::stopPlacing() {
    if (m_seeds->isChecked())
        takeTool(nullptr);
}

QAction* PicturePanel::addViewAction(const char* name, const QString& text, const QString& help,
                                     const QKeySequence& key) {
    return m_actions.emplace_back(makeAction(this, name, text, key, help));
}

void PicturePanel::addHidingActions() {
    addSeparator();
    m_hide = addViewAction("hideCluster", tr("Hide Cluster"), {}, Qt::CTRL | Qt::Key_H);
    m_showOnly = addViewAction("showOnlyCluster", tr("Show Only This Cluster"), {}, {});
    m_showAll = addViewAction("showAllClusters", tr("Show All Clusters"), {},
                              Qt::CTRL | Qt::SHIFT | Qt::Key_H);
    for (const auto& [action, change] : {std::pair{m_hide, &PictureView::hideCluster},
                                         {m_showOnly, &PictureView::showOnlyCluster}})
        connect(action, &QAction::triggered, this, [this, change] {
            if (const std::optional<int> cluster = m_view->picture().paint.chosen)
                (m_view->*change)(*cluster);
        });
    connect(m_showAll, &QAction::triggered, m_view, &PictureView::showAllClusters);
}

void PicturePanel::showMenu(QPoint position, std::optional<int> cluster) {
    if (!cluster && !m_showAll->isEnabled())
        return;
    auto* menu = new QMenu(this);
    menu->setObjectName("pictureMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (cluster) {
        menu->addAction(tr("Hide Cluster %1").arg(*cluster), m_view,
                        [this, at = *cluster] { m_view->hideCluster(at); });
        menu->addAction(tr("Show Only Cluster %1").arg(*cluster), m_view,
                        [this, at = *cluster] { m_view->showOnlyCluster(at); });
    }
    menu->addAction(m_showAll);
    menu->popup(m_view->mapToGlobal(position));
}

void PicturePanel::addSeparator() {
    m_actions << new QAction(this);
    m_actions.last()->setSeparator(true);
}

QLayout* PicturePanel::makeBar() {
    QHBoxLayout* bar =
        hBox({{m_title, 1}, hGap(8), m_choices->mainBar(), hGap(8)}, 1, {14, 7, 12, 2});
    for (QAction* action : std::as_const(m_actions)) {
        if (action->isSeparator()) {
            bar->addSpacing(6);
            continue;
        }
        if (action != m_flat && action != m_solid) {
            action->setIcon(theme::icon(action->objectName()));
            action->setIconVisibleInMenu(false);
        }
        QToolButton* button = toolButton(action);
        button->setIconSize({18, 18});
        connect(action, &QAction::visibleChanged, button,
                [=] { button->setVisible(action->isVisible()); });
        bar->addWidget(button);
    }
    return bar;
}

QWidget* PicturePanel::makeSeedBar() {
    auto* hint = new ElidedLabel("faint");
    hint->setText(tr("Drag a centroid, click to add one, or right-click to remove one."));
    QPushButton* run = pushButton("runFromSeeds", {}, "primary");
    connect(m_view, &PictureView::seedsChanged, run, [run](int count) {
        run->setText(tr("Run from Here, K = %1").arg(count));
        run->setEnabled(count > 0);
    });
    connect(run, &QPushButton::clicked, this, [this] {
        const std::vector<double> seeds = m_view->seeds();
        takeTool(nullptr);
        m_view->setFocus();
        emit runRequested(seeds);
    });

    QWidget* bar = widgetOf(hBox({{hint, 1}, run}, -1, {14, 4, 14, 0}));
    bar->hide();
    return bar;
}

void PicturePanel::makeMapProgress() {
    m_mapPhase = plainLabel({}, "faint");
    m_mapBar = named(new QProgressBar, "mapProgress", tr("Progress of the map"));
    m_mapBar->setTextVisible(false);
    m_mapBar->setFixedSize(70, 6);
    QPushButton* cancel = linkButton("cancelMap", tr("Cancel"), tr("Stop laying out the map"));
    connect(cancel, &QPushButton::clicked, this, &PicturePanel::mapCancelled);
    m_mapProgress = widgetOf(hBox({m_mapPhase, m_mapBar, cancel}, 8, {6, 0, 6, 0}));
    m_mapProgress->setParent(m_view);
    fillWithPaper(m_mapProgress);
    m_mapProgress->move(8, 0);
    m_mapProgress->hide();
}

void PicturePanel::takeTool(QAction* chosen) {
    using Tool = PictureView::Tool;
    // A place on a map stands for no row's values, so centroids are placed on the components.
    if (chosen == m_seeds &&
        (m_view->picture().scales().isMap || m_choices->view().kind == ViewChoice::Kind::Map)) {
        m_choices->setView({});
        emit m_choices->viewChosen();
    }
    if (chosen == m_seeds)
        emit aboutToPlace();
    m_lasso->setChecked(chosen == m_lasso);
    m_seeds->setChecked(chosen == m_seeds);
    m_seedBar->setVisible(chosen == m_seeds);
    m_view->setTool(chosen == m_lasso ? Tool::Lasso : chosen ? Tool::Seeds : Tool::Navigate);
}

void PicturePanel::enableActions() {
    const Picture& picture = m_view->picture();
    const auto& placement = picture.arrangement.placement;
    for (QAction* action : std::as_const(m_actions))
        action->setEnabled(picture.scales().dimensions >= (action == m_solid ? 3 : 1));
    for (QAction* marks : {m_trails, m_moves})
        marks->setEnabled(placement != nullptr);
    // A lasso on a sample would miss most of the rows inside it.
    if (placement && placement->points < m_rows)
        m_lasso->setEnabled(false);
    if (m_lasso->isChecked() && !m_lasso->isEnabled())
        takeTool(nullptr);
    m_borders->setEnabled(picture.hasBorders());
    m_seeds->setEnabled(m_hasMatrix && !m_isRunning && placement &&
                        (placement->projection || placement->scales.isMap));
    enableLookActions();
}

void PicturePanel::enableLookActions() {
    const Picture& picture = m_view->picture();
    m_cut->setEnabled(picture.camera.is3d() && picture.arrangement.placement);
    m_cut->setChecked(picture.camera.cut().has_value());
    // The bar has room for one of the two, and no view has both.
    m_cut->setVisible(picture.camera.is3d());
    m_borders->setVisible(!picture.camera.is3d());
    const std::optional<int> chosen = picture.paint.chosen;
    m_hide->setEnabled(chosen && !picture.paint.hides(*chosen));
    m_showOnly->setEnabled(chosen.has_value());
    m_showAll->setEnabled(picture.paint.hidden != nullptr);
}

} // namespace lloydscope
