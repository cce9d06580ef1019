#pragma once

#include "core/kmeans/History.h"
#include "widgets/timeline/CurveChart.h"
#include "widgets/timeline/FlowModel.h"

class QBoxLayout;
class QLabel;
class QSlider;
class QStackedWidget;

namespace lloydscope {

/// The transport, the reassignment curve and beside it the inertia, the time or the flows.
class TimelinePanel : public QWidget {
    Q_OBJECT

public:
    TimelinePanel();

    /// First, back, play, forward, last and half-steps, for a menu.
    const QList<QAction*>& stepActions() const { return m_actions; }
    /// Its key, the space bar, works only in the widgets that it has been added to.
    QAction* playAction() const { return m_play; }

    FlowModel& flows() const { return *m_flows; }
    bool showsFlows() const;
    /// The reassignments, the inertia and the time.
    const QList<CurveChart*>& charts() const { return m_charts; }

    /// `iteration` is 0 while none is shown. A run stops at `threshold` reassignments, or if that
    /// is negative never early.
    void showIteration(const History& history, int iteration, std::int64_t threshold);
    /// How far the centroids have gone toward the next iteration.
    void setGlide(double share);
    void setPlaying(bool playing);

signals:
    void iterationChosen(int iteration);
    /// 1 for forward, -1 for back.
    void stepChosen(int direction);
    void playingChosen(bool playing);
    void halfStepsChosen(bool halfSteps);
    void flowsShown();

private:
    QAction* addStep(QBoxLayout* bar, const char* name, const QString& text, Qt::Key key);
    CurveChart* addChart(const char* name, const QString& title, Curve::Scale scale);
    QLayout* makeCharts();
    void showReadings();

    QList<QAction*> m_actions;
    QAction* m_first;
    QAction* m_back;
    QAction* m_play;
    QAction* m_forward;
    QAction* m_last;
    QAction* m_halfSteps;
    QLabel* m_position;
    QSlider* m_slider;
    QList<CurveChart*> m_charts;
    FlowModel* m_flows = new FlowModel(this);
    QStackedWidget* m_pages;
    QLabel* m_movesReading;
    QLabel* m_pageReading;
    History m_history;
    int m_iteration = 0;
    bool m_isUpdated = false;
    bool m_playing = false;
};

} // namespace lloydscope
