#include "app/gui/SweepWiring.h"

#include "app/jobs/Session.h"
#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/run/Cluster.h"
#include "widgets/SweepDialog.h"
#include "widgets/Workbench.h"

#include <utility>

namespace lloydscope {

SweepWiring::SweepWiring(Session& session, Workbench& bench) : m_session(session), m_bench(bench) {
    connect(bench.runPanel->sweepAction(), &QAction::triggered, this, &SweepWiring::showDialog);
}

void SweepWiring::showDialog() {
    if (!m_dialog) {
        m_dialog = new SweepDialog(m_bench.window());
        connect(m_dialog, &SweepDialog::sweepRequested, this, &SweepWiring::request);
        connect(m_dialog, &SweepDialog::cancelRequested, this, [this] {
            m_ks.clear();
            m_runner.abandon();
            m_dialog->setBusy(false);
        });
        connect(m_dialog, &SweepDialog::kChosen, this, [this](int k) {
            m_bench.runPanel->setOptions(optionsFor(k));
            m_dialog->setShownK(k);
            m_bench.runPanel->requestRun();
        });
        connect(&m_runner, &JobRunner::busyChanged, this,
                [this] { m_dialog->setBusy(m_runner.isBusy() || !m_ks.empty()); });
        connect(&m_runner, &JobRunner::progressed, this,
                [this](Phase, double fraction) { m_dialog->setProgress(fraction); });
        connect(&m_runner, &JobRunner::failed, m_dialog, &SweepDialog::showProblem);
        connect(&m_session, &Session::activityChanged, this, &SweepWiring::startIfReady);
        connect(&m_session, &Session::runChanged, this, &SweepWiring::markShownRun);
        connect(&m_session, &Session::dataClosing, this, [this] {
            m_runner.abandon();
            m_dialog->setSweep({});
        });
    }
    m_dialog->show();
    m_dialog->raise();
    m_dialog->activateWindow();
}

void SweepWiring::request(int from, int to) {
    m_dialog->setSweep({});
    std::vector<int> ks;
    try {
        m_options = m_bench.runPanel->options();
        ks = parseKs(formatText("{}:{}", from, to));
    } catch (const Error& error) {
        m_dialog->showProblem(QString::fromUtf8(error.what()));
        return;
    }
    m_session.applyRecipe();
    m_ks = std::move(ks);
    m_dialog->setBusy(true);
    startIfReady();
}

void SweepWiring::startIfReady() {
    if (m_ks.empty() || m_session.isReading())
        return;
    const std::vector<int> ks = std::exchange(m_ks, {});
    if (!m_session.isApplied()) {
        m_dialog->setBusy(false);
        m_dialog->showProblem(m_session.refusal().isEmpty() ? tr("No data has been read.")
                                                            : m_session.refusal());
        return;
    }
    m_options.spherical = m_session.recipe().isCosine();
    m_runner.start([this, ks, options = m_options, dataset = m_session.data()->dataset](Job& job) {
        const auto delivery = [this](const Sweep& soFar) -> Delivery {
            return [this, soFar] { showSweep(soFar); };
        };
        return delivery(sweep(dataset->matrix.view(), ks, options, job.monitor(),
                              [&](const Sweep& soFar) { job.publish(delivery(soFar)); }));
    });
}

void SweepWiring::showSweep(const Sweep& sweep) {
    m_options = sweep.options;
    m_dialog->setSweep(sweep);
    markShownRun();
}

void SweepWiring::markShownRun() {
    const auto& run = m_session.run();
    m_dialog->setShownK(run && run->options == optionsFor(run->options.k) ? run->options.k : 0);
}

Options SweepWiring::optionsFor(int k) const {
    Options options = m_options;
    options.k = k;
    return options;
}

} // namespace lloydscope
