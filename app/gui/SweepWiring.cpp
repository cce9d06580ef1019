#include "app/gui/SweepWiring.h"

#include "app/jobs/Session.h"
#include "core/data/Error.h"
#include "core/data/Format.h"
#include "widgets/SweepDialog.h"
#include "widgets/Workbench.h"

#include <QAction>

namespace lloydscope {

SweepWiring::SweepWiring(Session& session, Sweeper& sweeper, Workbench& bench)
    : m_session(session), m_sweeper(sweeper), m_bench(bench) {
    connect(bench.runPanel->sweepAction(), &QAction::triggered, this, &SweepWiring::showDialog);
}

void SweepWiring::showDialog() {
    if (!m_dialog) {
        m_dialog = new SweepDialog(m_bench.window());
        connect(m_dialog, &SweepDialog::sweepRequested, this, &SweepWiring::request);
        connect(m_dialog, &SweepDialog::cancelRequested, &m_sweeper, &Sweeper::cancel);
        connect(m_dialog, &SweepDialog::kChosen, this, &SweepWiring::run);
        connect(&m_sweeper, &Sweeper::busyChanged, this,
                [this] { m_dialog->setBusy(m_sweeper.isBusy()); });
        connect(&m_sweeper, &Sweeper::progressed, this,
                [this](Phase, double fraction) { m_dialog->setProgress(fraction); });
        connect(&m_sweeper, &Sweeper::swept, this, &SweepWiring::showSweep);
        connect(&m_sweeper, &Sweeper::failed, m_dialog, &SweepDialog::showProblem);
        connect(&m_session, &Session::runChanged, this, &SweepWiring::markShownRun);
        connect(&m_session, &Session::dataClosing, this, [this] { m_dialog->setSweep({}); });
    }
    m_dialog->show();
    m_dialog->raise();
    m_dialog->activateWindow();
}

void SweepWiring::request(int from, int to) {
    m_dialog->setSweep({});
    try {
        m_sweeper.start(parseKs(formatText("{}:{}", from, to)), m_bench.runPanel->options());
    } catch (const Error& error) {
        m_dialog->showProblem(QString::fromUtf8(error.what()));
    }
}

void SweepWiring::run(int k) {
    QAction* action = m_bench.runPanel->runAction();
    if (!action->isEnabled())
        return;
    m_bench.runPanel->setOptions(optionsFor(k));
    m_dialog->setShownK(k);
    action->trigger();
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
