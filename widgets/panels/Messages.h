#pragma once

#include "core/base/Monitor.h"
#include "core/kmeans/Run.h"

#include <QFrame>
#include <QStatusBar>

#include <functional>

class QLabel;
class QProgressBar;
class QPushButton;

namespace lloydscope {

/// A message across the window. Unlike a dialog it blocks nothing. Hidden while empty.
class Banner : public QFrame {
    Q_OBJECT

public:
    enum class Tone { Error, Warning };

    explicit Banner(Tone tone);

    void showMessage(const QString& message);
    /// Adds a button below the message, until another message comes. A click dismisses both.
    void offer(const QString& label, const QString& toolTip, const std::function<void()>& take);
    void dismiss();
    /// Empty once dismissed.
    const QString& message() const { return m_message; }

private:
    QString m_message;
    QLabel* m_label;
    QWidget* m_offers;
};

/// One line about the state of things, with the ways out of it as links. Hidden while empty.
class NoticeBar : public QFrame {
public:
    /// Its label is named `name`. `role` is the theme's "notice" or "doubt".
    NoticeBar(const char* name, const char* role);

    QPushButton* addLink(const char* name, const QString& text);
    void setText(const QString& text);

private:
    QLabel* m_label;
};

/// Where and how the run went and, during work, its phase and progress.
class StatusLine : public QStatusBar {
    Q_OBJECT

public:
    StatusLine();

    /// What is said while there is no run: the GPU's name, say.
    void setIdleText(const QString& text);
    /// `run` may be null.
    void setRun(const Run* run);
    /// Whole sentences that follow the summary while there is no news.
    void setRemarks(const QStringList& remarks);
    /// Stands beside the summary until more work starts.
    void setNews(const QString& text);

    void setBusy(bool busy);
    void setProgress(Phase phase, double fraction);
    /// The progress of the assignment with which a cancelled fast start ends.
    void setLastAssignment(double fraction);

private:
    void showSummary();

    QString m_idleText;
    QString m_runText;
    QString m_remarks;
    QString m_news;
    QLabel* m_summary;
    QLabel* m_phase;
    QProgressBar* m_progress;
};

} // namespace lloydscope
