#include "widgets/panels/TimelinePanel.h"

#include "widgets/Controls.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"

#include <QGridLayout>
#include <QLocale>
#include <QSlider>
#include <QStackedWidget>

#include <algorithm>
#include <cmath>
#include <utility>

namespace lloydscope {

/// Which clusters gave rows to which in one iteration.
class TimelinePanel::FlowModel : public TableModel {
public:
    explicit FlowModel(QObject* parent)
        : TableModel(parent,
                     {{tr("From cluster")}, {tr("To cluster")}, {tr("Rows"), Qt::AlignRight}}) {}

    /// Call this after a change to the members below.
    void arrange() {
        if (flows.empty() && m_shown.empty())
            return;
        beginResetModel();
        m_shown.clear();
        std::ranges::copy_if(flows, std::back_inserter(m_shown), [this](const Flow& flow) {
            return !chosen || flow.from == chosen || flow.to == chosen;
        });
        endResetModel();
    }

    std::vector<Flow> flows;
    std::optional<int> chosen;
    ClusterKey key;

private:
    int rows() const override { return int(m_shown.size()); }

    Cell cell(int row, int column) const override {
        const Flow& flow = m_shown[row];
        const int cluster = column == From ? flow.from : flow.to;
        if (column != Rows)
            return {.text = key.label(cluster), .decoration = key.colour(cluster)};
        return {.text = countText(flow.rows),
                .bar = {double(flow.rows) / double(m_shown.front().rows), key.colour(cluster)}};
    }

    std::vector<Flow> m_shown;
};

TimelinePanel::TimelinePanel()
    : m_position(named(plainLabel({}, "strong"), "position")),
      m_narration(named(new ElidedLabel(""), "narration")),
      m_slider(new QSlider(Qt::Horizontal)),
      m_transport(new QGridLayout),
      m_grid(new QGridLayout),
      m_flows(new FlowModel(this)),
      m_pages(new QStackedWidget),
      m_movesReading(new ElidedLabel("")),
      m_pageReading(named(new ElidedLabel(""), "reading")) {
    fillWithPaper(this);
    QHBoxLayout* bar = hBox({}, 2);
    m_first = addStep(bar, "first", tr("First Step"), Qt::Key_Home);
    m_back = addStep(bar, "back", tr("Step Back"), Qt::Key_Left);
    m_play = addStep(bar, "play", tr("Play or Pause"), Qt::Key_Space);
    m_forward = addStep(bar, "forward", tr("Step Forward"), Qt::Key_Right);
    m_last = addStep(bar, "last", tr("Last Step"), Qt::Key_End);
    m_halfSteps = addStep(bar, "halfSteps", tr("Half-Steps: Update, Then Assign"), Qt::Key_F4);
    m_halfSteps->setCheckable(true);
    m_halfSteps->setIconVisibleInMenu(false);
    // Elsewhere the space bar has to press buttons.
    m_play->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    addAction(m_play);

    m_slider->setAccessibleName(tr("Step of the run"));
    m_buttons = widgetOf(bar);
    QHBoxLayout* scrubber = hBox({{m_slider, 1}}, 8);
    m_fullScreen = addStep(scrubber, "fullScreen", tr("Full Screen"), Qt::Key_F11);
    m_fullScreen->setCheckable(true);
    m_fullScreen->setIconVisibleInMenu(false);
    m_actions.removeLast();
    m_scrubber = widgetOf(scrubber);
    m_transport->setHorizontalSpacing(12);
    m_transport->setColumnStretch(2, 1);
    makeCharts();
    setLayout(vBox({m_transport, {m_grid, 1}}, 0, {12, 5, 14, 2}));
    setUpright(false);

    connect(m_first, &QAction::triggered, this,
            [this] { emit positionChosen(m_slider->minimum()); });
    connect(m_back, &QAction::triggered, this, [this] { emit stepChosen(-1); });
    connect(m_play, &QAction::triggered, this, [this] { emit playingChosen(!m_playing); });
    connect(m_forward, &QAction::triggered, this, [this] { emit stepChosen(1); });
    connect(m_last, &QAction::triggered, this,
            [this] { emit positionChosen(m_slider->maximum()); });
    connect(m_slider, &QSlider::valueChanged, this, &TimelinePanel::positionChosen);
    connect(m_halfSteps, &QAction::toggled, this, &TimelinePanel::halfStepsChosen);
    connect(m_pages, &QStackedWidget::currentChanged, this, [this] {
        showReadings();
        if (showsFlows())
            emit flowsShown();
    });
    m_shortWait.setSingleShot(true);
    m_shortWait.setInterval(200);
    connect(&m_shortWait, &QTimer::timeout, this, &TimelinePanel::showReadings);
    showStep({}, 0);
}

bool TimelinePanel::showsFlows() const {
    return !qobject_cast<ChartView*>(m_pages->currentWidget());
}

void TimelinePanel::setUpright(bool isUpright) {
    m_transport->addWidget(m_buttons, 0, 0);
    m_transport->addWidget(m_scrubber, 0, 2);
    m_transport->addWidget(m_position, isUpright ? 1 : 0, isUpright ? 0 : 1, 1, isUpright ? 3 : 1);
    m_position->setMargin(isUpright ? 8 : 0);
    // Upright, the inertia comes first and is the larger, as in the film.
    m_grid->addWidget(m_movesHeading, isUpright ? 2 : 0, 0);
    m_grid->addWidget(m_charts[0], isUpright ? 3 : 1, 0);
    m_grid->addWidget(m_pageTabs, 0, isUpright ? 0 : 1);
    m_grid->addWidget(m_pages, 1, isUpright ? 0 : 1);
    // It would be cut off there, and the narration says as much.
    m_movesReading->setVisible(!isUpright);
    m_grid->setVerticalSpacing(isUpright ? 10 : 2);
    m_grid->setColumnStretch(1, isUpright ? 0 : 2);
    m_grid->setRowStretch(3, isUpright ? 2 : 0);
    showReadings();
}

void TimelinePanel::showStep(const Storyboard& storyboard, int position) {
    m_storyboard = storyboard;
    m_step = position;
    showCharts();
    showReadings();
}

void TimelinePanel::setAwaitedPass(int pass) {
    if (std::exchange(m_awaitedPass, pass) == 0)
        m_shortWait.start();
    showReadings();
}

void TimelinePanel::setGlide(double share) {
    if (std::exchange(m_isUpdated, share > 0) == (share > 0) || !m_storyboard.hasHalfSteps)
        return;
    showCharts();
    showReadings();
}

void TimelinePanel::setPlaying(bool playing) {
    m_playing = playing;
    m_play->setIcon(theme::icon(playing ? "pause" : "play"));
}

void TimelinePanel::setFlows(std::vector<Flow> flows) {
    m_flows->flows = std::move(flows);
    m_flows->arrange();
}

void TimelinePanel::setKey(const ClusterKey& key) {
    m_flows->key = key;
    m_flows->arrange();
}

void TimelinePanel::chooseCluster(std::optional<int> cluster) {
    m_flows->chosen = cluster;
    m_flows->arrange();
}

QAction* TimelinePanel::addStep(QBoxLayout* bar, const char* name, const QString& text,
                                Qt::Key key) {
    QAction* action = m_actions.emplace_back(makeAction(this, name, text, key, text));
    action->setIcon(theme::icon(name));
    QToolButton* button = toolButton(action);
    button->setIconSize({20, 20});
    button->setFocusPolicy(Qt::NoFocus);
    bar->addWidget(button);
    return action;
}

ChartView* TimelinePanel::addChart(const char* name, const QString& title) {
    ChartView* view = m_charts.emplace_back(new ChartView(name, title));
    view->makeChoosable();
    connect(view, &ChartView::pointChosen, this, [this, view](int point) {
        const double x = point < 0 ? point + 1 : view->chart().series[0].points[point].x();
        emit positionChosen(int(x));
        if (x > std::floor(x))
            emit stepChosen(1);
    });
    return view;
}

void TimelinePanel::makeCharts() {
    m_grid->setHorizontalSpacing(20);
    m_grid->setColumnStretch(0, 3);
    m_grid->setRowStretch(1, 3);
    m_movesHeading =
        widgetOf(hBox({plainLabel(tr("Reassignments"), "heading"), {m_movesReading, 1}}, 10));
    addChart("reassignments", tr("Reassignments"));

    QHBoxLayout* tabs = hBox({}, 0);
    addTab(tabs, m_pages, addChart("inertia", tr("Inertia")), "showInertia", tr("Inertia"),
           tr("The sum of squared distances from the rows to their centroids, times any weights"));
    addTab(tabs, m_pages, addChart("time", tr("Time (ms)")), "showTime", tr("Time"),
           tr("The milliseconds that each iteration took"));
    addTab(tabs, m_pages, setUpList(new QTableView, "flows", tr("Flows"), m_flows), "showFlows",
           tr("Flows"), tr("Which clusters gave rows to which in this iteration"));
    tabs->addSpacing(8);
    tabs->addWidget(m_pageReading, 1);
    m_pageTabs = widgetOf(tabs);
}

/// The controls stand where the user has sent the timeline, which may not have arrived yet.
void TimelinePanel::showTransport() {
    const History& history = m_storyboard.history;
    const int first = m_storyboard.firstPosition();
    const int last = std::max(history.iterations(), 1);
    const int position = m_awaitedPass > 0 ? m_awaitedPass - history.passes() : m_step;
    const bool canStep = history.canStep() && first < last;
    for (QAction* action : {m_first, m_back})
        action->setEnabled(canStep && (position > first || isHalfway()));
    for (QAction* action : {m_forward, m_last})
        action->setEnabled(canStep && position < last);
    m_play->setEnabled(canStep);

    const QSignalBlocker silence(m_slider);
    m_slider->setEnabled(canStep);
    m_slider->setRange(first, last);
    m_slider->setPageStep(std::max((last - first + 1) / 10, 1));
    m_slider->setValue(position);
}

bool TimelinePanel::isHalfway() const {
    return m_storyboard.hasHalfSteps && m_isUpdated && m_step < m_storyboard.history.iterations();
}

void TimelinePanel::showCharts() {
    const auto milliseconds = [](const IterationSummary& summary) {
        return summary.seconds * 1000;
    };
    Chart time = m_storyboard.chart(m_charts[2]->accessibleName(),
                                    pointsByIteration(m_storyboard.history, milliseconds), step());
    time.yScale = Chart::Scale::FromZero;
    m_charts[0]->setChart(m_storyboard.movesChart(step()));
    m_charts[1]->setChart(m_storyboard.inertiaChart(step()));
    m_charts[2]->setChart(std::move(time));
}

void TimelinePanel::showReadings() {
    showTransport();
    const History& history = m_storyboard.history;
    // Wide enough that the slider keeps its place while it is dragged.
    const QString widest = !m_storyboard.onlyRepairs() ? tr("Iteration 000 of 000, an improvement")
                           : history.passes() > 0      ? tr("Pass 00 of 00 of the fast start")
                                                       : tr("Iteration 000 of 000");
    m_position->setMinimumWidth(m_position->fontMetrics().horizontalAdvance(
        widest + (m_halfSteps->isChecked() ? tr(": centroids moved ") : " ")));
    m_movesReading->clear();
    m_pageReading->clear();
    if (history.iterations() == 0) {
        m_position->setText(tr("No run yet"));
        m_narration->clear();
        return;
    }
    m_position->setText(m_storyboard.title(step()));
    m_narration->setText(m_storyboard.narration(step()));

    if (m_awaitedPass > 0 && !m_shortWait.isActive())
        m_movesReading->setText(tr("Labelling the rows for pass %1…").arg(m_awaitedPass));
    else if (m_step >= 1)
        showValues(m_step);
    else if (!m_storyboard.seedsChosen(m_step))
        m_movesReading->setText(tr("not counted during the fast start"));
}

void TimelinePanel::showValues(int iteration) {
    const RecordedIteration& step = m_storyboard.history.step(iteration);
    const QString rows = countText(step.reassignments, "row");
    const double share =
        100.0 * double(step.reassignments) / double(m_storyboard.history.step(1).reassignments);
    QString moves = tr("%1 changed cluster (%2 %)").arg(rows, QString::number(share, 'g', 3));
    if (step.kind == IterationKind::Start)
        moves = tr("%1 assigned for the first time").arg(rows);
    else if (step.kind == IterationKind::Improve)
        moves = tr("Better centroids found: %1").arg(moves);
    m_movesReading->setText(isHalfway() ? tr("Iteration %1: %2").arg(iteration).arg(moves) : moves);
    const double inertia = m_storyboard.inertia(this->step()).value_or(step.inertia);
    const int digits = inertia >= 1e7 && inertia < 1e12 ? 1 + int(std::log10(inertia)) : 7;
    const QStringList readings{QLocale(QLocale::English).toString(inertia, 'g', digits),
                               tr("%1 ms").arg(roughNumber(1000 * step.seconds))};
    m_pageReading->setText(readings.value(m_pages->currentIndex()));
}

} // namespace lloydscope
