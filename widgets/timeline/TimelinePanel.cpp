#include "widgets/timeline/TimelinePanel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Tables.h"

#include <QAction>
#include <QBoxLayout>
#include <QLocale>
#include <QSlider>
#include <QStackedWidget>
#include <QToolButton>

#include <cmath>
#include <utility>

namespace lloydscope {

TimelinePanel::TimelinePanel()
    : m_position(plainLabel({}, "strong")),
      m_slider(new QSlider(Qt::Horizontal)),
      m_pages(new QStackedWidget),
      m_movesReading(new ElidedLabel("", Qt::ElideRight)),
      m_pageReading(new ElidedLabel("", Qt::ElideRight)) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);

    auto* bar = new QHBoxLayout;
    bar->setSpacing(2);
    m_first = addStep(bar, "first", tr("First Iteration"), Qt::Key_Home);
    m_back = addStep(bar, "back", tr("Step Back"), Qt::Key_Left);
    m_play = addStep(bar, "play", tr("Play or Pause"), Qt::Key_Space);
    m_forward = addStep(bar, "forward", tr("Step Forward"), Qt::Key_Right);
    m_last = addStep(bar, "last", tr("Last Iteration"), Qt::Key_End);
    m_halfSteps = addStep(bar, "halfSteps", tr("Half-Steps: Update, Then Assign"), Qt::Key_F4);
    m_halfSteps->setCheckable(true);
    m_halfSteps->setIconVisibleInMenu(false);
    // Elsewhere the space bar has to press buttons.
    m_play->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    addAction(m_play);

    m_position->setObjectName("position");
    m_slider->setAccessibleName(tr("Iteration"));
    bar->addSpacing(12);
    bar->addWidget(m_position);
    bar->addSpacing(10);
    bar->addWidget(m_slider, 1);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 5, 14, 2);
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addLayout(makeCharts(), 1);

    connect(m_first, &QAction::triggered, this, [this] { emit iterationChosen(1); });
    connect(m_back, &QAction::triggered, this, [this] { emit stepChosen(-1); });
    connect(m_play, &QAction::triggered, this, [this] { emit playingChosen(!m_playing); });
    connect(m_forward, &QAction::triggered, this, [this] { emit stepChosen(1); });
    connect(m_last, &QAction::triggered, this,
            [this] { emit iterationChosen(m_slider->maximum()); });
    connect(m_slider, &QSlider::valueChanged, this, &TimelinePanel::iterationChosen);
    connect(m_halfSteps, &QAction::toggled, this, [this](bool on) {
        showReadings();
        emit halfStepsChosen(on);
    });
    connect(m_pages, &QStackedWidget::currentChanged, this, [this] {
        showReadings();
        if (showsFlows())
            emit flowsShown();
    });
    showIteration({}, 0, -1);
}

bool TimelinePanel::showsFlows() const {
    return !qobject_cast<CurveChart*>(m_pages->currentWidget());
}

void TimelinePanel::showIteration(const History& history, int iteration, std::int64_t threshold) {
    m_history = history;
    m_iteration = iteration;
    const int iterations = history.iterations();
    const bool canStep = history.canStep() && iterations > 1;
    for (QAction* action : {m_forward, m_last})
        action->setEnabled(canStep && iteration < iterations);
    m_play->setEnabled(canStep);

    const QSignalBlocker silence(m_slider);
    m_slider->setEnabled(canStep);
    m_slider->setRange(1, std::max(iterations, 1));
    m_slider->setPageStep(std::max(iterations / 10, 1));
    m_slider->setValue(iteration);

    std::vector<int> improvements;
    for (int step = 1; step <= iterations; ++step) {
        if (history.step(step).kind == StepKind::Improve)
            improvements.push_back(step);
    }
    const auto plot = [&](CurveChart* chart, auto member, double unit) {
        std::vector<double> values(iterations);
        for (int index = 0; index < iterations; ++index)
            values[index] = double(history.step(index + 1).*member) / unit;
        chart->setValues(std::move(values), iteration);
        chart->setMarked(improvements);
    };
    plot(m_charts[0], &StepSummary::reassignments, 1);
    plot(m_charts[1], &StepSummary::inertia, 1);
    plot(m_charts[2], &StepSummary::seconds, 1e-3);
    m_charts[0]->setThreshold(threshold < 0 ? std::nullopt : std::optional(double(threshold)));
    showReadings();
}

void TimelinePanel::setGlide(double share) {
    if (std::exchange(m_isUpdated, share > 0) != (share > 0))
        showReadings();
}

void TimelinePanel::setPlaying(bool playing) {
    m_playing = playing;
    m_play->setIcon(theme::icon(playing ? "pause" : "play"));
}

QAction* TimelinePanel::addStep(QBoxLayout* bar, const char* name, const QString& text,
                                Qt::Key key) {
    auto* action = new QAction(theme::icon(name), text, this);
    action->setObjectName(name);
    action->setShortcut(key);
    action->setToolTip(text + " (" + action->shortcut().toString(QKeySequence::NativeText) + ")");
    m_actions << action;

    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setIconSize({20, 20});
    button->setFocusPolicy(Qt::NoFocus);
    bar->addWidget(button);
    return action;
}

CurveChart* TimelinePanel::addChart(const char* name, const QString& title, Curve::Scale scale) {
    m_charts << new CurveChart(name, title, scale);
    connect(m_charts.last(), &CurveChart::iterationChosen, this, &TimelinePanel::iterationChosen);
    return m_charts.last();
}

QLayout* TimelinePanel::makeCharts() {
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(20);
    grid->setVerticalSpacing(2);
    auto* heading = new QHBoxLayout;
    heading->setSpacing(10);
    heading->addWidget(plainLabel(tr("Reassignments"), "heading"));
    heading->addWidget(m_movesReading, 1);
    grid->addLayout(heading, 0, 0);
    grid->addWidget(addChart("reassignments", tr("Reassignments"), Curve::Scale::Counts), 1, 0);

    auto* tabs = new QHBoxLayout;
    tabs->setSpacing(0);
    addTab(tabs, m_pages, addChart("inertia", tr("Inertia"), Curve::Scale::Linear), "showInertia",
           tr("Inertia"),
           tr("The sum of squared distances from the rows to their centroids, times any weights"));
    addTab(tabs, m_pages, addChart("time", tr("Time (ms)"), Curve::Scale::FromZero), "showTime",
           tr("Time"), tr("The milliseconds that each iteration took"));
    addTab(tabs, m_pages, setUpList(new QTableView, "flows", tr("Flows"), m_flows), "showFlows",
           tr("Flows"), tr("Which clusters gave rows to which in this iteration"));
    m_pageReading->setObjectName("reading");
    tabs->addSpacing(8);
    tabs->addWidget(m_pageReading, 1);
    grid->addLayout(tabs, 0, 1);
    grid->addWidget(m_pages, 1, 1);
    grid->setColumnStretch(0, 3);
    grid->setColumnStretch(1, 2);
    grid->setRowStretch(1, 1);
    return grid;
}

void TimelinePanel::showReadings() {
    const bool isUpdate = m_halfSteps->isChecked() && m_isUpdated;
    // Wide enough that the slider keeps its place while it is dragged.
    m_position->setMinimumWidth(m_position->fontMetrics().horizontalAdvance(
        m_halfSteps->isChecked() ? tr("Iteration 000 of 000: centroids moved ")
                                 : tr("Iteration 000 of 000 ")));
    for (QAction* action : {m_first, m_back})
        action->setEnabled(m_play->isEnabled() && (m_iteration > 1 || isUpdate));
    if (m_history.iterations() == 0) {
        m_position->setText(tr("No run yet"));
        m_movesReading->clear();
        m_pageReading->clear();
        return;
    }
    const int iteration = m_iteration > 0 ? m_iteration : m_history.iterations();
    QString position = tr("Iteration %1 of %2")
                           .arg(formatCount(isUpdate ? iteration + 1 : iteration).c_str(),
                                formatCount(m_history.iterations()).c_str());
    if (!m_history.canStep())
        position = tr("%1, with no history to step through ").arg(position);
    else if (m_halfSteps->isChecked())
        position += isUpdate ? tr(": centroids moved") : tr(": rows assigned");
    m_position->setText(position);

    const RecordedStep& step = m_history.step(iteration);
    const QString rows = QString::fromStdString(formatCount(step.reassignments, "row"));
    const double share =
        100.0 * double(step.reassignments) / double(m_history.step(1).reassignments);
    QString moves = tr("%1 changed cluster (%2 %)").arg(rows, QString::number(share, 'g', 3));
    if (step.kind == StepKind::Start)
        moves = tr("%1 assigned for the first time").arg(rows);
    else if (step.kind == StepKind::Improve)
        moves = tr("Better centroids found: %1").arg(moves);
    m_movesReading->setText(isUpdate ? tr("In iteration %1, %2").arg(iteration).arg(moves) : moves);
    const QStringList readings{QLocale(QLocale::English)
                                   .toString(step.inertia, 'g',
                                             step.inertia >= 1e7 && step.inertia < 1e12
                                                 ? 1 + int(std::log10(step.inertia))
                                                 : 7),
                               tr("%1 ms").arg(roughNumber(1000 * step.seconds))};
    m_pageReading->setText(readings.value(m_pages->currentIndex()));
}

} // namespace lloydscope
