#pragma once

#include "core/kmeans/History.h"
#include "widgets/timeline/CurveChart.h"

class QBoxLayout;
class QLabel;
class QSlider;

namespace lloydscope {

/// The transport, the reassignment curve and the inertia beside it.
class TimelinePanel : public QWidget {
    Q_OBJECT

public:
    TimelinePanel();

    /// First, back, play, forward and last, for a menu.
    const QList<QAction*>& stepActions() const { return m_actions; }
    /// Its key, the space bar, works only in the widgets that it has been added to.
    QAction* playAction() const { return m_play; }

    /// `iteration` is 0 while none is shown.
    void showIteration(const History& history, int iteration);
    void setPlaying(bool playing);

signals:
    void iterationChosen(int iteration);
    void playingChosen(bool playing);

private:
    struct Curve {
        CurveChart* chart = nullptr;
        QLabel* reading = nullptr;
    };

    QAction* addStep(QBoxLayout* bar, const char* name, const QString& text, Qt::Key key);
    Curve addCurve(QBoxLayout* row, int stretch, const char* name, const QString& title,
                   CurveChart::Scale scale);
    void showReadings(const History& history);

    QList<QAction*> m_actions;
    QAction* m_first;
    QAction* m_back;
    QAction* m_play;
    QAction* m_forward;
    QAction* m_last;
    QLabel* m_position;
    QSlider* m_slider;
    Curve m_reassignments;
    Curve m_inertia;
    int m_iteration = 0;
    bool m_playing = false;
};

} // namespace lloydscope
