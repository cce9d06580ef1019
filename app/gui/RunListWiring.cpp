#include "app/gui/RunListWiring.h"

#include "app/gui/RunEntries.h"
#include "app/jobs/Session.h"
#include "core/data/Error.h"
#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Question.h"
#include "widgets/Workbench.h"

#include <QAction>
#include <QPushButton>

namespace lloydscope {

RunListWiring::RunListWiring(Session& session, Workbench& bench)
    : m_session(session),
      m_bench(bench),
      m_deeper(bench.clusterPanel->deeperAction()),
      m_back(new QAction(tr("Go &Back Up"), &bench)) {
    m_back->setObjectName("goBack");
    m_back->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_G);
    connect(m_deeper, &QAction::triggered, this, &RunListWiring::goDeeper);
    connect(bench.comparePanel, &ComparePanel::deeperRequested, this, [this] {
        m_bench.clusterPanel->choose(std::nullopt);
        m_deeper->trigger();
    });
    connect(m_back, &QAction::triggered, this, [this] {
        m_bench.banner->dismiss();
        if (const int parent = m_session.within().parent; m_session.runs().find(parent))
            m_session.showRun(parent);
        else
            m_session.useAllRows();
    });
    connect(bench.backLink, &QPushButton::clicked, m_back, &QAction::trigger);
    connect(bench.allRowsLink, &QPushButton::clicked, &session, &Session::useAllRows);
    connect(&session, &Session::wentDeeper, this, [this](int k) {
        m_bench.runPanel->setK(k);
        m_bench.showPage(Workbench::Page::Picture);
    });

    const RunListPanel* panel = bench.runListPanel;
    connect(panel, &RunListPanel::runChosen, this, [this](int number) {
        m_bench.banner->dismiss();
        m_session.showRun(number);
    });
    connect(panel, &RunListPanel::renamed, &session.runs(), &RunList::rename);
    connect(panel, &RunListPanel::removalRequested, this, &RunListWiring::askToRemove);

    connect(&session.runs(), &RunList::changed, this, &RunListWiring::showRuns);
    connect(&session, &Session::activityChanged, this, &RunListWiring::showRuns);
    connect(&session, &Session::runChanged, this, &RunListWiring::showRuns);
    connect(&session, &Session::recipeChanged, this, &RunListWiring::showWithin);
    connect(&session, &Session::sourceChanged, this, &RunListWiring::showWithin);
    connect(&session, &Session::selectionChanged, this, &RunListWiring::enableActions);
    connect(bench.clusterPanel, &ClusterPanel::clusterChosen, this, &RunListWiring::enableActions);
    showRuns();
}

void RunListWiring::showRuns() {
    const RunList& list = m_session.runs();
    const KeptRun* shown = m_session.shownRun();
    // A run that was clicked stays marked while its data is read.
    if (!m_session.isReading() || list.empty())
        m_bench.runListPanel->setRuns(entriesOf(list), shown ? shown->number : 0, list.unsaved());
    m_bench.runListPanel->setEnabled(!m_session.isRunning());
    showWithin();
}

void RunListWiring::showWithin() {
    const RowChoice& within = m_session.within();
    const KeptRun* parent = m_session.runs().find(within.parent);
    m_bench.withinBar->setText(
        within ? tr("Within %1: %2. All others get the label -1.")
                     .arg(QString::fromStdString(within.title),
                          QString::fromStdString(formatCount(std::ssize(*within.rows), "row")))
               : QString());
    if (parent) {
        const QFontMetrics metrics = m_bench.fontMetrics();
        m_bench.backLink->setText(
            plainCaption(tr("Back to %1")
                             .arg(metrics.elidedText(QString::fromStdString(parent->name),
                                                     Qt::ElideRight, 12 * metrics.height()))));
    }
    m_bench.backLink->setVisible(parent != nullptr);
    m_bench.allRowsLink->setVisible(m_session.source() != nullptr);
    enableActions();
}

void RunListWiring::enableActions() {
    const bool isIdle = !m_session.isRunning() && !m_session.isReading();
    const auto& data = m_session.data();
    const RowChoice& within = m_session.within();
    m_deeper->setEnabled(isIdle && data && data->source &&
                         (m_bench.clusterPanel->chosen() || m_session.selection()));
    m_back->setEnabled(isIdle && within &&
                       (m_session.source() || m_session.runs().find(within.parent)));
    for (QPushButton* link : {m_bench.backLink, m_bench.allRowsLink})
        link->setEnabled(isIdle);
}

void RunListWiring::goDeeper() {
    m_bench.banner->dismiss();
    m_session.timeline().rest();
    try {
        m_session.goDeeper(m_bench.clusterPanel->chosen(), m_bench.runPanel->options());
    } catch (const Error& error) {
        m_bench.banner->showMessage(QString::fromUtf8(error.what()));
    }
}

void RunListWiring::askToRemove(int number) {
    const KeptRun* run = m_session.runs().find(number);
    if (!run)
        return;
    const auto remove = [this, number] { m_session.removeRun(number); };
    if (run->isSafe()) {
        remove();
        return;
    }
    askQuestion(m_bench.window(), tr("Remove %1?").arg(QString::fromStdString(run->name)),
                run->savedIn.empty() ? tr("It has not been saved.")
                                     : tr("It was in %1, which is gone or has changed since.")
                                           .arg(QString::fromStdString(run->savedIn)),
                {{"discard", tr("&Remove"), remove}});
}

} // namespace lloydscope
