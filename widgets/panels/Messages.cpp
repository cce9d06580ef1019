#include "widgets/panels/Messages.h"

#include "core/base/Text.h"
#include "widgets/Controls.h"
#include "widgets/Texts.h"
#include "widgets/panels/RunPanel.h"

#include <QApplication>
#include <QClipboard>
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
    // A run from given centroids may be a mere labelling.
    if (run.options.init != Init::Given || run.options.maxIterations > 1)
        parts << QObject::tr("%1 run").arg(methodName(methodOf(run.options)).toLower());
    parts << QString::fromStdString(describeEnd(run))
          << duration(run.seconds.upload + run.seconds.seeding + run.seconds.iterations);
    if (!run.plan.empty())
        parts << QString::fromStdString(run.plan);
    return parts.join("  ·  ");
}

} // namespace

Banner::Banner(Tone tone) : m_label(paragraph()), m_offers(new QWidget) {
    const bool isError = tone == Tone::Error;
    setObjectName(isError ? "banner" : "warnings");

    auto* copy = new QToolButton;
    copy->setText(tr("Copy"));
    QToolButton* close = named(new QToolButton, isError ? "dismiss" : "dismissWarnings");
    close->setText(tr("Dismiss"));
    connect(copy, &QToolButton::clicked, this,
            [this] { QApplication::clipboard()->setText(withCaptions(m_message)); });
    connect(close, &QToolButton::clicked, this, &Banner::dismiss);

    QHBoxLayout* offers = hBox({plainLabel(tr("Read it as:"))}, -1, {0, 0, 0, 4});
    offers->addStretch();
    m_offers->setLayout(offers);
    m_offers->hide();
    setLayout(hBox({{vBox({m_label, m_offers}), 1}, copy, close}, -1, {14, 5, 14, 5}));
    hide();
}

void Banner::showMessage(const QString& message) {
    m_message = message;
    m_label->setText(breakable(clipped(withCaptions(message))));
    setVisible(!message.isEmpty());
    m_offers->hide();
    for (QPushButton* button : m_offers->findChildren<QPushButton*>()) {
        // One of them may be in the middle of its click.
        button->setParent(nullptr);
        button->deleteLater();
    }
}

void Banner::offer(const QString& label, const QString& toolTip,
                   const std::function<void()>& take) {
    QPushButton* button = named(new QPushButton(label), label, {}, toolTip);
    connect(button, &QPushButton::clicked, this, [this, take] {
        dismiss();
        take();
    });
    auto* row = static_cast<QHBoxLayout*>(m_offers->layout());
    row->insertWidget(row->count() - 1, button);
    m_offers->show();
}

void Banner::dismiss() {
    showMessage({});
}

NoticeBar::NoticeBar(const char* name, const char* role) : m_label(named(paragraph(), name)) {
    setProperty("role", role);
    setLayout(hBox({{m_label, 1}}, 18, {14, 3, 14, 3}));
    hide();
}

QPushButton* NoticeBar::addLink(const char* name, const QString& text) {
    QPushButton* link = linkButton(name, text);
    link->setFocusPolicy(Qt::TabFocus);
    layout()->addWidget(link);
    return link;
}

void NoticeBar::setText(const QString& text) {
    m_label->setText(breakable(clipped(withCaptions(text))));
    setVisible(!text.isEmpty());
}

StatusLine::StatusLine()
    : m_summary(named(new ElidedLabel(""), "summary")),
      m_phase(named(plainLabel(), "phase")),
      m_progress(new QProgressBar) {
    setSizeGripEnabled(false);
    setContentsMargins(10, 0, 12, 0);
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

void StatusLine::setRemarks(const QStringList& remarks) {
    m_remarks = withCaptions(remarks.join(' '));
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

void StatusLine::setLastAssignment(double fraction) {
    m_phase->setText(tr("Assigning the rows once to keep the run. Cancel again to abandon it."));
    m_progress->setValue(int(fraction * progressSteps));
}

void StatusLine::showSummary() {
    QStringList parts{m_runText.isEmpty() ? m_idleText : m_runText,
                      m_news.isEmpty() ? m_remarks : m_news};
    parts.removeAll(QString());
    m_summary->setText(parts.join("  ·  "));
}

} // namespace lloydscope
