#include "widgets/SweepDialog.h"

#include "widgets/Controls.h"
#include "widgets/SplitView.h"
#include "widgets/Texts.h"
#include "widgets/drawing/Chart.h"

#include <QGridLayout>
#include <QProgressBar>
#include <QSpinBox>

#include <cmath>

namespace lloydscope {
namespace {

constexpr int sweepProgressSteps = 1000;
constexpr std::array scores{&SweepPoint::silhouette, &SweepPoint::stability,
                            &SweepPoint::calinskiHarabasz, &SweepPoint::inertia};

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
      m_step(boxForK("sweepStep", tr("in steps of"), 2)),
      m_start(pushButton("startSweep", {}, "primary")),
      m_suggestion(linkButton("openSuggested", {})),
      m_fine(linkButton("openFine", {})),
      m_splits(named(new SplitView, "sweepSplits", tr("How the clusters split"))),
      m_progress(new QProgressBar),
      m_notes(named(paragraph(), "sweepNotes")) {
    setWindowTitle(tr("Choose K"));
    m_start->setDefault(true);
    m_suggestion->setAutoDefault(false);
    m_fine->setAutoDefault(false);
    m_step->setMinimum(1);
    m_step->setValue(1);
    m_progress->setRange(0, sweepProgressSteps);
    m_progress->setTextVisible(false);
    QHBoxLayout* bar = hBox({plainLabel(tr("K from")),
                             m_from,
                             plainLabel(tr("to")),
                             m_to,
                             plainLabel(tr("in steps of")),
                             m_step,
                             m_start,
                             hGap(8),
                             {m_progress, 100}});
    bar->addStretch(1);

    auto* layout = new QVBoxLayout(this);
    layout->addLayout(bar);
    layout->addWidget(m_notes);
    QHBoxLayout* choices = hBox({m_suggestion, m_fine}, 24);
    choices->addStretch();
    layout->addLayout(choices);
    auto* grid = new QGridLayout;
    layout->addLayout(grid, 3);
    const std::array names{"sweepSilhouette", "sweepStability", "sweepCalinskiHarabasz",
                           "sweepInertia"};
    const std::array titles{tr("Silhouette"), tr("Stability"), tr("Calinski-Harabasz"),
                            tr("Inertia")};
    for (int index = 0; index < std::ssize(m_charts); ++index) {
        const int row = index / 2 * 2;
        grid->addWidget(m_headings[index] = plainLabel(titles[index], "heading"), row, index % 2);
        grid->addWidget(m_charts[index] = new ChartView(names[index], titles[index]), row + 1,
                        index % 2);
        grid->setRowStretch(row + 1, 1);
        grid->setColumnStretch(index % 2, 1);
        m_charts[index]->makeChoosable();
        connect(m_charts[index], &ChartView::pointChosen, this, [this](int point) {
            if (const int k = m_sweep.points.at(point).k; k != m_shownK)
                emit kChosen(k);
        });
    }
    layout->addWidget(plainLabel(m_splits->accessibleName(), "heading"));
    layout->addWidget(m_splits, 2);

    connect(m_start, &QPushButton::clicked, this, [this] {
        if (m_isBusy)
            emit cancelRequested();
        else
            emit sweepRequested(m_from->value(), m_to->value(), m_step->value());
    });
    connect(m_suggestion, &QPushButton::clicked, this,
            [this] { emit kChosen(m_sweep.suggestedK().value_or(0)); });
    connect(m_fine, &QPushButton::clicked, this,
            [this] { emit kChosen(m_sweep.fineK().value_or(0)); });
    connect(this, &QDialog::finished, this, &SweepDialog::cancelRequested);
    setBusy(false);
    setSweep({});
    resize(48 * fontMetrics().height(), 42 * fontMetrics().height());
}

void SweepDialog::setSweep(const Sweep& sweep) {
    m_sweep = sweep;
    const std::optional<int> suggested = sweep.suggestedK();
    const std::optional<int> fine = sweep.fineK();
    m_suggestion->setText(
        (fine ? tr("Open the coarse choice, K = %1") : tr("Open the suggestion, K = %1"))
            .arg(suggested.value_or(0)));
    m_fine->setText(tr("Open the fine choice, K = %1").arg(fine.value_or(0)));
    m_fine->setVisible(fine.has_value());
    m_splits->setPoints(sweep.points);
    m_suggestion->setVisible(suggested.has_value());
    m_headings[0]->setText(
        sweep.silhouetteRows < sweep.rows
            ? tr("Silhouette, of a sample of %1").arg(countText(sweep.silhouetteRows, "row"))
            : tr("Silhouette"));
    QStringList notes;
    for (const std::string& warning : sweep.warnings)
        notes << withCaptions(QString::fromStdString(warning));
    setRole(m_notes, notes.empty() ? "faint" : "");
    if (notes.empty())
        notes << tr("Higher is better, except for the inertia.");
    if (!sweep.points.empty())
        notes << tr("Click a curve to open that run.");
    m_notes->setText(notes.join(' '));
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
    const std::optional<int> fine = m_sweep.fineK();
    for (std::size_t index = 0; index < m_charts.size(); ++index) {
        Chart chart{.cursor = m_shownK};
        std::vector<QPointF>& points = chart.series.emplace_back().points;
        for (const SweepPoint& point : m_sweep.points) {
            // A score is undefined only from some K on.
            if (std::isnan(point.*scores[index]))
                break;
            points.emplace_back(point.k, point.*scores[index]);
            if (point.k == suggested || point.k == fine)
                chart.marks.push_back(points.back());
        }
        if (scores[index] == &SweepPoint::stability) {
            chart.limit = {leastStability, tr("stable")};
            chart.yRange = {0, 1};
        }
        m_charts[index]->setChart(std::move(chart));
    }
}

} // namespace lloydscope
