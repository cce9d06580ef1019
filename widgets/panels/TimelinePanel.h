#pragma once

#include "core/analysis/Statistics.h"
#include "widgets/ClusterKey.h"
#include "widgets/film/Storyboard.h"

#include <QTimer>

class QBoxLayout;
class QGridLayout;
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

    /// Its button stands at the end of the transport.
    QAction* fullScreenAction() const { return m_fullScreen; }
    /// The line that says what has just happened. It is for the owner to place, and so to own.
    QLabel* narration() const { return m_narration; }

    const Storyboard& storyboard() const { return m_storyboard; }
    FilmStep step() const { return {m_step, isHalfway()}; }
    bool showsFlows() const;
    /// The reassignments, the inertia and the time.
    const QList<ChartView*>& charts() const { return m_charts; }

    /// Stacks its parts, for a place beside the picture rather than under it.
    void setUpright(bool isUpright);

    void showStep(const Storyboard& storyboard, int position);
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
    /// As FilmStep counts them.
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
    void makeCharts();
    void showTransport();
    /// Whether the first half of a step is shown.
    bool isHalfway() const;
    void showCharts();
    void showReadings();
    void showValues(int iteration);

    QList<QAction*> m_actions;
    QAction* m_first;
    QAction* m_back;
    QAction* m_play;
    QAction* m_forward;
    QAction* m_last;
    QAction* m_halfSteps;
    QAction* m_fullScreen;
    QLabel* m_position;
    QLabel* m_narration;
    QSlider* m_slider;
    QGridLayout* m_transport;
    QWidget* m_buttons = nullptr;
    QWidget* m_scrubber = nullptr;
    QGridLayout* m_grid;
    QWidget* m_movesHeading = nullptr;
    QWidget* m_pageTabs = nullptr;
    QList<ChartView*> m_charts;
    FlowModel* m_flows;
    QStackedWidget* m_pages;
    QLabel* m_movesReading;
    QLabel* m_pageReading;
    Storyboard m_storyboard;
    /// The position shown.
    int m_step = 0;
    int m_awaitedPass = 0;
    /// Runs while the wait for a pass is too short to mention.
    QTimer m_shortWait;
    /// Whether the centroids have left their places in the iteration shown.
    bool m_isUpdated = false;
    bool m_playing = false;
};

} // namespace lloydscope
