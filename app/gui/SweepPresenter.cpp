#include "app/gui/Presenters.h"
#include "core/base/Error.h"
#include "core/base/Text.h"
#include "widgets/SweepDialog.h"

#include <QAction>

namespace lloydscope {
namespace {

class SweepPresenter : public Presenter, private SweepParts {
public:
    explicit SweepPresenter(const SweepParts& parts) : SweepParts(parts) {
        connect(runPanel.sweepAction(), &QAction::triggered, this, &SweepPresenter::showDialog);
    }

    bool isSettled() const override { return !sweeper.isBusy(); }

private:
    void showDialog() {
        if (!m_dialog) {
            m_dialog = new SweepDialog(runPanel.window());
            connect(m_dialog, &SweepDialog::sweepRequested, this, &SweepPresenter::request);
            connect(m_dialog, &SweepDialog::cancelRequested, &sweeper, &Sweeper::cancel);
            connect(m_dialog, &SweepDialog::kChosen, this, &SweepPresenter::run);
            connect(&sweeper, &Sweeper::busyChanged, this,
                    [this] { m_dialog->setBusy(sweeper.isBusy()); });
            connect(&sweeper, &Sweeper::progressed, this,
                    [this](Phase, double fraction) { m_dialog->setProgress(fraction); });
            connect(&sweeper, &Sweeper::swept, this, &SweepPresenter::showSweep);
            connect(&sweeper, &Sweeper::failed, m_dialog, &SweepDialog::showProblem);
            connect(&document, &Document::runChanged, this, &SweepPresenter::markShownRun);
            connect(&document, &Document::dataClosing, this, [this] { m_dialog->setSweep({}); });
        }
        m_dialog->show();
        m_dialog->raise();
        m_dialog->activateWindow();
    }

    void request(int from, int to, int step) {
        m_dialog->setSweep({});
        try {
            Options options = runPanel.options();
            // A sweep searches for the least inertia, so it is neither quick nor balanced.
            options.quick = options.balanced = false;
            sweeper.start(
                parseKs(formatText("{}:{}{}", from, to, step > 1 ? formatText(":{}", step) : "")),
                options);
        } catch (const Error& error) {
            m_dialog->showProblem(QString::fromUtf8(error.what()));
        }
    }

    void run(int k) {
        QAction* action = runPanel.runAction();
        if (!action->isEnabled())
            return;
        runPanel.setOptions(optionsFor(k));
        m_dialog->setShownK(k);
        action->trigger();
    }

    void showSweep(const Sweep& sweep) {
        m_options = sweep.options;
        m_dialog->setSweep(sweep);
        markShownRun();
    }

    void markShownRun() {
        const auto& run = document.run();
        m_dialog->setShownK(run && run->options == optionsFor(run->options.k) ? run->options.k : 0);
    }

    Options optionsFor(int k) const {
        Options options = m_options;
        options.k = k;
        return options;
    }

    /// Made when it is first asked for.
    SweepDialog* m_dialog = nullptr;
    /// Those of the sweep shown.
    Options m_options;
};

} // namespace

std::unique_ptr<Presenter> present(const SweepParts& parts) {
    return std::make_unique<SweepPresenter>(parts);
}

} // namespace lloydscope
