#include "widgets/SweepDialog.h"

#include "widgets/Controls.h"
#include "widgets/Texts.h"
#include "widgets/drawing/Chart.h"

#include <QProgressBar>
#include <QSpinBox>

#include <cmath>

namespace lloydscope {
namespace {

constexpr int sweepProgressSteps = 1000;
constexpr std::array scores{&SweepPoint::silhouette, &SweepPoint::calinskiHarabasz,
                            &SweepPoint::inertia};

QSpinBox* boxForK(const char* name, const QString& accessibleName, int k) {
    QSpinBox* box = named(new QSpinBox, name, accessibleName);
    box->setRange(2, 1'000'000);
    box->setValue(k);
    return box;
}

} // namespace

SweepDialog::SweepDialog(QWidget* parent)
    : QDialog(parent),
      m_from(boxForK("sweepFrom", tr("K from"), 2)),
      m_to(boxForK("sweepTo", tr("to"), 20)),
      m_start(pushButton("startSweep", {}, "primary")),
      m_suggestion(linkButton("openSuggested", {})),
      m_progress(new QProgressBar),
      m_notes(named(paragraph(), "sweepNotes")) {
    setWindowTitle(tr("Choose K"));
    m_start->setDefault(true);
    m_suggestion->setAutoDefault(false);
    m_progress->setRange(0, sweepProgressSteps);
    m_progress->setTextVisible(false);
    QHBoxLayout* bar = hBox({plainLabel(tr("K from")),
                             m_from,
                             plainLabel(tr("to")),
                             m_to,
                             m_start,
                             hGap(8),
                             {m_progress, 100},
                             m_suggestion});
    bar->addStretch(1);

    auto* layout = new QVBoxLayout(this);
    layout->addLayout(bar);
    const std::array names{"sweepSilhouette", "sweepCalinskiHarabasz", "sweepInertia"};
    const std::array titles{tr("Silhouette"), tr("Calinski-Harabasz"), tr("Inertia")};
    for (std::size_t index = 0; index < m_charts.size(); ++index) {
        layout->addWidget(m_headings[index] = plainLabel(titles[index], "heading"));
        layout->addWidget(m_charts[index] = new ChartView(names[index], titles[index]), 1);
        m_charts[index]->makeChoosable();
        connect(m_charts[index], &ChartView::pointChosen, this, [this](int point) {
            if (const int k = m_sweep.points.at(point).k; k != m_shownK)
                emit kChosen(k);
        });
    }
    layout->addWidget(m_notes);

    connect(m_start, &QPushButton::clicked, this, [this] {
        if (m_isBusy)
            emit cancelRequested();
        else
            emit sweepRequested(m_from->value(), m_to->value());
    });
    connect(m_suggestion, &QPushButton::clicked, this,
            [this] { emit kChosen(m_sweep.suggestedK().value_or(0)); });
    connect(this, &QDialog::finished, this, &SweepDialog::cancelRequested);
    setBusy(false);
    setSweep({});
    resize(36 * fontMetrics().height(), 40 * fontMetrics().height());
}

void SweepDialog::setSweep(const Sweep& sweep) {
    m_sweep = sweep;
    const std::optional<int> suggested = sweep.suggestedK();
    m_suggestion->setText(tr("Open the suggestion, K = %1").arg(suggested.value_or(0)));
    m_suggestion->setVisible(suggested.has_value());
    m_headings[0]->setText(
        sweep.silhouetteRows < sweep.rows
            ? tr("Silhouette, of a sample of %1").arg(countText(sweep.silhouetteRows, "row"))
            : tr("Silhouette"));
    QStringList notes{
        tr("The higher the first two curves, the better the clusters are separated.")};
    if (!sweep.points.empty())
        notes << tr("Click a curve to open that run.");
    for (const std::string& warning : sweep.warnings)
        notes << withCaptions(QString::fromStdString(warning));
    m_notes->setText(notes.join(' '));
    setRole(m_notes, "faint");
    showCurves();
}

void SweepDialog::setBusy(bool busy) {
    m_isBusy = busy;
    m_start->setText(busy ? tr("Cancel") : tr("Sweep"));
    m_progress->setValue(0);
    m_progress->setVisible(busy);
}

void SweepDialog::setProgress(double fraction) {
    m_progress->setValue(int(fraction * sweepProgressSteps));
}

void SweepDialog::showProblem(const QString& message) {
    m_notes->setText(breakable(clipped(withCaptions(message))));
    setRole(m_notes, "short");
}

void SweepDialog::setShownK(int k) {
    m_shownK = k;
    showCurves();
}

void SweepDialog::showCurves() {
    const std::optional<int> suggested = m_sweep.suggestedK();
    for (std::size_t index = 0; index < m_charts.size(); ++index) {
        Chart chart{.cursor = m_shownK};
        std::vector<QPointF>& points = chart.series.emplace_back().points;
        for (const SweepPoint& point : m_sweep.points) {
            // A score is undefined only from some K on.
            if (std::isnan(point.*scores[index]))
                break;
            points.emplace_back(point.k, point.*scores[index]);
            if (point.k == suggested)
                chart.marks = {points.back()};
        }
        m_charts[index]->setChart(std::move(chart));
    }
}

} // namespace lloydscope
