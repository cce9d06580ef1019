#pragma once

#include "core/data/Monitor.h"
#include "core/kmeans/Run.h"

#include <QStatusBar>

class QLabel;
class QProgressBar;

namespace lloydscope {

/// Where and how the run went and, during work, its phase and progress.
class StatusLine : public QStatusBar {
    Q_OBJECT

public:
    StatusLine();

    /// What is said while there is no run: the GPU's name, say.
    void setIdleText(const QString& text);
    /// `run` may be null.
    void setRun(const Run* run);
    /// Stands beside the summary until more work starts.
    void setNews(const QString& text);

    void setBusy(bool busy);
    void setProgress(Phase phase, double fraction);

private:
    void showSummary();

    QString m_idleText;
    QString m_runText;
    QString m_news;
    QLabel* m_summary;
    QLabel* m_phase;
    QProgressBar* m_progress;
};

} // namespace lloydscope
