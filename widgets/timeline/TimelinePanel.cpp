#include "widgets/timeline/TimelinePanel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"

#include <QAction>
#include <QBoxLayout>
#include <QLocale>
#include <QSlider>
#include <QToolButton>

namespace lloydscope {

TimelinePanel::TimelinePanel()
    : m_position(plainLabel({}, "strong")), m_slider(new QSlider(Qt::Horizontal)) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);

    auto* bar = new QHBoxLayout;
    bar->setSpacing(2);
    m_first = addStep(bar, "first", tr("First Iteration"), Qt::Key_Home);
    m_back = addStep(bar, "back", tr("Step Back"), Qt::Key_Left);
    m_play = addStep(bar, "play", tr("Play or Pause"), Qt::Key_Space);
    m_forward = addStep(bar, "forward", tr("Step Forward"), Qt::Key_Right);
    m_last = addStep(bar, "last", tr("Last Iteration"), Qt::Key_End);
    // Elsewhere the space bar has to press buttons.
    m_play->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    addAction(m_play);

    m_position->setObjectName("position");
    m_position->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Iteration 00,000 of 00,000")));
    m_slider->setAccessibleName(tr("Iteration"));
    bar->addSpacing(12);
    bar->addWidget(m_position);
    bar->addWidget(m_slider, 1);

    auto* curves = new QHBoxLayout;
    curves->setSpacing(20);
    m_reassignments =
        addCurve(curves, 3, "reassignments", tr("Reassignments"), CurveChart::Scale::Counts);
    m_inertia = addCurve(curves, 2, "inertia", tr("Inertia"), CurveChart::Scale::Linear);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 5, 14, 2);
    layout->setSpacing(4);
    layout->addLayout(bar);
    layout->addLayout(curves, 1);

    connect(m_first, &QAction::triggered, this, [this] { emit iterationChosen(1); });
    connect(m_back, &QAction::triggered, this, [this] { emit iterationChosen(m_iteration - 1); });
    connect(m_play, &QAction::triggered, this, [this] { emit playingChosen(!m_playing); });
    connect(m_forward, &QAction::triggered, this,
            [this] { emit iterationChosen(m_iteration + 1); });
    connect(m_last, &QAction::triggered, this,
            [this] { emit iterationChosen(m_slider->maximum()); });
    connect(m_slider, &QSlider::valueChanged, this, &TimelinePanel::iterationChosen);
    showIteration({}, 0);
}

void TimelinePanel::showIteration(const History& history, int iteration) {
    m_iteration = iteration;
    const int iterations = history.iterations();
    const bool canStep = history.canStep() && iterations > 1;
    for (QAction* action : {m_first, m_back})
        action->setEnabled(canStep && iteration > 1);
    for (QAction* action : {m_forward, m_last})
        action->setEnabled(canStep && iteration < iterations);
    m_play->setEnabled(canStep);

    const QSignalBlocker silence(m_slider);
    m_slider->setEnabled(canStep);
    m_slider->setRange(1, std::max(iterations, 1));
    m_slider->setPageStep(std::max(iterations / 10, 1));
    m_slider->setValue(iteration);

    std::vector<double> reassignments(iterations);
    std::vector<double> inertia(iterations);
    for (int index = 0; index < iterations; ++index) {
        reassignments[index] = double(history.step(index + 1).reassignments);
        inertia[index] = history.step(index + 1).inertia;
    }
    m_reassignments.chart->setCurve(reassignments, iteration);
    m_inertia.chart->setCurve(inertia, iteration);
    showReadings(history);
}

void TimelinePanel::setPlaying(bool playing) {
    m_playing = playing;
    m_play->setIcon(QIcon(playing ? ":/icons/pause.svg" : ":/icons/play.svg"));
}

QAction* TimelinePanel::addStep(QBoxLayout* bar, const char* name, const QString& text,
                                Qt::Key key) {
    auto* action = new QAction(QIcon(QString(":/icons/%1.svg").arg(name)), text, this);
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

TimelinePanel::Curve TimelinePanel::addCurve(QBoxLayout* row, int stretch, const char* name,
                                             const QString& title, CurveChart::Scale scale) {
    const Curve curve{new CurveChart(scale), new ElidedLabel("", Qt::ElideRight)};
    curve.chart->setObjectName(name);
    curve.chart->setAccessibleName(title);
    connect(curve.chart, &CurveChart::iterationChosen, this, &TimelinePanel::iterationChosen);

    auto* header = new QHBoxLayout;
    header->setSpacing(10);
    header->addWidget(plainLabel(title, "heading"));
    header->addWidget(curve.reading, 1);
    auto* column = new QVBoxLayout;
    column->setSpacing(0);
    column->addLayout(header);
    column->addWidget(curve.chart, 1);
    row->addLayout(column, stretch);
    return curve;
}

void TimelinePanel::showReadings(const History& history) {
    if (history.iterations() == 0) {
        m_position->setText(tr("No run yet"));
        m_reassignments.reading->clear();
        m_inertia.reading->clear();
        return;
    }
    const int iteration = m_iteration > 0 ? m_iteration : history.iterations();
    const QString position = tr("Iteration %1 of %2")
                                 .arg(QString::fromStdString(formatCount(iteration)),
                                      QString::fromStdString(formatCount(history.iterations())));
    m_position->setText(
        history.canStep() ? position : tr("%1, with no history to step through ").arg(position));

    const RecordedStep& step = history.step(iteration);
    const QString rows = QString::fromStdString(formatCount(step.reassignments, "row"));
    const double share = 100.0 * double(step.reassignments) / double(history.step(1).reassignments);
    m_reassignments.reading->setText(
        step.kind == StepKind::Start
            ? tr("%1 assigned to the seeds").arg(rows)
            : tr("%1 changed cluster (%2 %)").arg(rows, QString::number(share, 'g', 3)));
    m_inertia.reading->setText(QLocale(QLocale::English).toString(step.inertia, 'g', 7));
}

} // namespace lloydscope
