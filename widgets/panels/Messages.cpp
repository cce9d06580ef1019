#include "widgets/panels/StatusLine.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"

#include <QProgressBar>

namespace lloydscope {
namespace {

constexpr int progressSteps = 1000;

QString duration(double seconds) {
    if (seconds < 0.9995)
        return QString::number(1000 * seconds, 'f', seconds < 0.01 ? 1 : 0) + " ms";
    return QString::number(seconds, 'f', seconds < 100 ? 1 : 0) + " s";
}

QString summary(const Run& run) {
    QStringList parts{QString::fromStdString(run.device)};
    if (run.gpuBytesTotal > 0) {
        parts << QString::fromStdString(formatBytes(double(run.gpuBytesUsed)) + " of " +
                                        formatBytes(double(run.gpuBytesTotal)));
    }
    parts << QString::fromStdString(describeEnd(run))
          << duration(run.seconds.upload + run.seconds.seeding + run.seconds.iterations);
    if (!run.plan.empty())
        parts << QString::fromStdString(run.plan);
    return parts.join("  ·  ");
}

} // namespace

StatusLine::StatusLine()
    : m_summary(new ElidedLabel("", Qt::ElideRight)),
      m_phase(plainLabel()),
      m_progress(new QProgressBar) {
    setSizeGripEnabled(false);
    setContentsMargins(10, 0, 12, 0);
    m_summary->setObjectName("summary");
    m_phase->setObjectName("phase");
    m_progress->setRange(0, progressSteps);
    m_progress->setTextVisible(false);
    m_progress->setFixedWidth(190);
    addWidget(m_summary, 1);
    addPermanentWidget(m_phase);
    addPermanentWidget(m_progress);
    m_phase->hide();
    m_progress->hide();
}

void StatusLine::setIdleText(const QString& text) {
    m_idleText = text;
    showSummary();
}

void StatusLine::setRun(const Run* run) {
    m_runText = run ? summary(*run) : QString();
    showSummary();
}

void StatusLine::setNews(const QString& text) {
    m_news = text;
    showSummary();
}

void StatusLine::setBusy(bool busy) {
    if (busy && m_progress->isHidden()) {
        setNews({});
        m_phase->setText(tr("Starting"));
        m_progress->setValue(0);
    }
    m_phase->setVisible(busy);
    m_progress->setVisible(busy);
}

void StatusLine::setProgress(Phase phase, double fraction) {
    m_phase->setText(QString::fromUtf8(phaseName(phase)));
    m_progress->setValue(int(fraction * progressSteps));
}

void StatusLine::showSummary() {
    QStringList parts{m_runText.isEmpty() ? m_idleText : m_runText, m_news};
    parts.removeAll(QString());
    m_summary->setText(parts.join("  ·  "));
}

} // namespace lloydscope
