#pragma once

#include "core/analysis/Statistics.h"
#include "core/kmeans/History.h"
#include "core/kmeans/Options.h"
#include "widgets/ClusterKey.h"
#include "widgets/drawing/Chart.h"

#include <QTimer>

class QBoxLayout;
class QLabel;
class QSlider;
class QStackedWidget;

namespace lloydscope {

/// The transport, the reassignment curve and beside it the inertia, the time or the flows.
class TimelinePanel : public QWidget {
    Q_OBJECT

public:
    enum FlowColumn { From, To, Rows };

    TimelinePanel();

    /// First, back, play, forward, last and half-steps, for a menu.
    const QList<QAction*>& stepActions() const { return m_actions; }
    /// Its key, the space bar, works only in the widgets that it has been added to.
    QAction* playAction() const { return m_play; }

    bool showsFlows() const;
    /// The reassignments, the inertia and the time.
    const QList<ChartView*>& charts() const { return m_charts; }

    /// Of a run with these options on so many rows.
    void showMoment(const Moment& moment, const Options& options, std::int64_t rows);
    /// The pass that will be shown once it has its labels, or 0.
    void setAwaitedPass(int pass);
    /// How far the centroids have gone toward the next iteration.
    void setGlide(double share);
    void setPlaying(bool playing);
    /// Those of the iteration shown, the largest first.
    void setFlows(std::vector<Flow> flows);
    void setKey(const ClusterKey& key);
    /// Lists only the flows into and out of that cluster.
    void chooseCluster(std::optional<int> cluster);

signals:
    /// As Moment counts them.
    void positionChosen(int position);
    /// 1 for forward, -1 for back.
    void stepChosen(int direction);
    void playingChosen(bool playing);
    void halfStepsChosen(bool halfSteps);
    void flowsShown();

private:
    class FlowModel;

    QAction* addStep(QBoxLayout* bar, const char* name, const QString& text, Qt::Key key);
    ChartView* addChart(const char* name, const QString& title);
    QLayout* makeCharts();
    void showTransport();
    /// Whether the first half of a step is shown.
    bool isHalfway() const;
    QString describeStep(int position) const;
    void showReadings();
    void showValues(int iteration);

    QList<QAction*> m_actions;
    QAction* m_first;
    QAction* m_back;
    QAction* m_play;
    QAction* m_forward;
    QAction* m_last;
    QAction* m_halfSteps;
    QLabel* m_position;
    QSlider* m_slider;
    QList<ChartView*> m_charts;
    FlowModel* m_flows;
    QStackedWidget* m_pages;
    QLabel* m_movesReading;
    QLabel* m_pageReading;
    Moment m_moment;
    /// Whether the run's improvements are all repairs, and none comes from a search.
    bool m_onlyRepairs = false;
    int m_awaitedPass = 0;
    /// Runs while the wait for a pass is too short to mention.
    QTimer m_shortWait;
    /// Whether the centroids have left their places in the iteration shown.
    bool m_isUpdated = false;
    bool m_playing = false;
};

} // namespace lloydscope
