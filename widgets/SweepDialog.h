#pragma once

#include "core/kmeans/Sweep.h"

#include <QDialog>

#include <array>

class QLabel;
class QProgressBar;
class QSpinBox;

namespace lloydscope {

class ChartView;
class SplitView;

/// A range of K, and the curves of a sweep over it. It stays open beside the window.
class SweepDialog : public QDialog {
    Q_OBJECT

public:
    explicit SweepDialog(QWidget* parent);

    /// Shows a sweep, finished or not. One without points clears the charts.
    void setSweep(const Sweep& sweep);
    void setBusy(bool busy);
    void setProgress(double fraction);
    void showProblem(const QString& message);
    /// Puts the cursors on the K of the run that the window shows, or nowhere for 0.
    void setShownK(int k);

signals:
    void sweepRequested(int from, int to, int step);
    /// Closing the dialog asks for this too.
    void cancelRequested();
    void kChosen(int k);

private:
    void showCurves();

    QSpinBox* m_from;
    QSpinBox* m_to;
    QSpinBox* m_step;
    QPushButton* m_start;
    QPushButton* m_suggestion;
    QPushButton* m_fine;
    SplitView* m_splits;
    QProgressBar* m_progress;
    QLabel* m_notes;
    std::array<QLabel*, 4> m_headings{};
    std::array<ChartView*, 4> m_charts{};
    Sweep m_sweep;
    int m_shownK = 0;
    bool m_isBusy = false;
};

} // namespace lloydscope
