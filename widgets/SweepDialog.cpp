#include "widgets/SweepDialog.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/timeline/CurveChart.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QSpinBox>
#include <QStyle>

#include <cmath>

namespace lloydscope {
namespace {

constexpr int sweepProgressSteps = 1000;
constexpr std::array scores{&SweepPoint::silhouette, &SweepPoint::calinskiHarabasz,
                            &SweepPoint::inertia};

QSpinBox* addBox(QBoxLayout* bar, const char* name, const QString& text, int value) {
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setAccessibleName(text);
    box->setRange(2, 1'000'000);
    box->setValue(value);
    bar->addWidget(plainLabel(text));
    bar->addWidget(box);
    return box;
}

} // namespace

SweepDialog::SweepDialog(QWidget* parent)
    : QDialog(parent),
      m_start(new QPushButton),
      m_suggestion(linkButton("openSuggested", {})),
      m_progress(new QProgressBar),
      m_notes(paragraph({}, "faint")) {
    setWindowTitle(tr("Choose K"));
    auto* bar = new QHBoxLayout;
    m_from = addBox(bar, "sweepFrom", tr("K from"), 2);
    m_to = addBox(bar, "sweepTo", tr("to"), 20);
    m_start->setObjectName("startSweep");
    m_start->setProperty("role", "primary");
    m_start->setDefault(true);
    m_suggestion->setAutoDefault(false);
    m_progress->setRange(0, sweepProgressSteps);
    m_progress->setTextVisible(false);
    m_notes->setObjectName("sweepNotes");
    bar->addWidget(m_start);
    bar->addSpacing(8);
    bar->addWidget(m_progress, 100);
    bar->addWidget(m_suggestion);
    bar->addStretch(1);

    auto* layout = new QVBoxLayout(this);
    layout->addLayout(bar);
    const std::array names{"sweepSilhouette", "sweepCalinskiHarabasz", "sweepInertia"};
    const std::array titles{tr("Silhouette"), tr("Calinski-Harabasz"), tr("Inertia")};
    for (std::size_t index = 0; index < m_charts.size(); ++index) {
        layout->addWidget(m_headings[index] = plainLabel(titles[index], "heading"));
        m_charts[index] = new CurveChart(names[index], titles[index], Curve::Scale::Linear);
        layout->addWidget(m_charts[index], 1);
        connect(m_charts[index], &CurveChart::iterationChosen, this, [this](int place) {
            if (const int k = m_sweep.points.at(place - 1).k; k != m_shownK)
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
    m_headings[0]->setText(sweep.silhouetteRows < sweep.rows
                               ? tr("Silhouette, of a sample of %1")
                                     .arg(formatCount(sweep.silhouetteRows, "row").c_str())
                               : tr("Silhouette"));
    QStringList notes{
        tr("The higher the first two curves, the better the clusters are separated.")};
    if (!sweep.points.empty())
        notes << tr("Click a curve to open that run.");
    for (const std::string& warning : sweep.warnings)
        notes << QString::fromStdString(warning);
    showNote(notes.join(' '), "faint");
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
    showNote(breakable(clipped(message)), "short");
}

void SweepDialog::showNote(const QString& text, const char* role) {
    m_notes->setText(text);
    m_notes->setProperty("role", role);
    m_notes->style()->polish(m_notes);
}

void SweepDialog::setShownK(int k) {
    m_shownK = k;
    showCurves();
}

void SweepDialog::showCurves() {
    const int first = m_sweep.points.empty() ? 1 : m_sweep.points.front().k;
    for (std::size_t index = 0; index < m_charts.size(); ++index) {
        // A score is undefined only from some K on.
        std::vector<double> values;
        for (const SweepPoint& point : m_sweep.points) {
            if (std::isnan(point.*scores[index]))
                break;
            values.push_back(point.*scores[index]);
        }
        const int place = m_sweep.suggestedK().value_or(0) - first + 1;
        const bool isMarked = place >= 1 && place <= std::ssize(values);
        m_charts[index]->setFirstNumber(first);
        m_charts[index]->setValues(std::move(values), std::max(0, m_shownK - first + 1));
        if (isMarked)
            m_charts[index]->setMarked({place});
    }
}

} // namespace lloydscope
