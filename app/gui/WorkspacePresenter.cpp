#include "app/gui/WorkspaceWiring.h"

#include "app/gui/CompareWiring.h"
#include "app/gui/Inspector.h"
#include "app/gui/SourceNames.h"
#include "core/data/Text.h"
#include "widgets/Question.h"
#include "widgets/Workbench.h"

#include <QAction>
#include <QFileDialog>
#include <QPushButton>

#include <map>
#include <utility>

namespace lloydscope {
namespace {

/// In the order of Workbench::Page.
constexpr std::array pageNames{"preview", "picture", "compare"};

QString suggestedWorkspace(const RunList& list) {
    return list.workspaceFile().empty()
               ? suggestedFile(list.latest()->data->info.source, "-workspace.h5")
               : QString::fromStdString(list.workspaceFile());
}

/// Names the runs that no file holds, as whole sentences; empty if there are none.
QString describeRunsAtRisk(const RunList& list) {
    std::map<std::string, std::vector<std::string>> namesByFile;
    for (const KeptRun& run : list.all()) {
        if (!run.isSafe())
            namesByFile[run.savedIn].push_back(run.name);
    }
    QStringList sentences;
    for (const auto& [file, names] : namesByFile) {
        const QString runs = QString::fromStdString(formatList(names));
        if (file.empty()) {
            sentences << (names.size() == 1 ? QObject::tr("%1 has not been saved.")
                                            : QObject::tr("%1 have not been saved."))
                             .arg(runs);
        } else {
            sentences << (stampOf(file) ? QObject::tr("%1, which held %2, has changed on disk.")
                                        : QObject::tr("%1, which held %2, is gone."))
                             .arg(QString::fromStdString(file), runs);
        }
    }
    return sentences.join(' ');
}

} // namespace

WorkspaceWiring::WorkspaceWiring(Session& session, Exporter& exporter, Workbench& bench,
                                 Inspector& inspector, CompareWiring& comparison)
    : m_session(session),
      m_exporter(exporter),
      m_bench(bench),
      m_inspector(inspector),
      m_comparison(comparison),
      m_save(new QAction(tr("&Save Workspace"), &bench)),
      m_saveAs(new QAction(tr("Save Workspace &As…"), &bench)) {
    m_save->setObjectName("saveWorkspace");
    m_saveAs->setObjectName("saveWorkspaceAs");
    m_save->setShortcut(QKeySequence::Save);
    m_saveAs->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_S);
    connect(m_save, &QAction::triggered, this, [this] { save(false); });
    connect(m_saveAs, &QAction::triggered, this, [this] { save(true); });
    connect(bench.runListPanel, &RunListPanel::saveRequested, this, [this] { save(false); });
    connect(bench.locateLink, &QPushButton::clicked, this, &WorkspaceWiring::askForSource);

    session.setGuard([this](const std::function<void()>& proceed) {
        if (m_givenUp == m_session.runs().revision())
            proceed();
        else
            whenSafe(proceed);
    });
    connect(&session, &Session::viewReopened, this, [this](const SavedView& view) {
        restore(view);
        if (!m_session.source())
            m_awaitsSource = {m_session.shownRun()->number, view};
    });
    connect(&session, &Session::sourceLocated, this, [this] {
        const auto awaited = std::exchange(m_awaitsSource, std::nullopt);
        if (awaited && m_session.shownRun() == m_session.runs().find(awaited->first))
            restore(awaited->second);
    });
    connect(&session, &Session::runReopened, this, [this] { m_awaitsSource.reset(); });
    connect(&session, &Session::dataChanged, this, &WorkspaceWiring::showState);
    connect(&session.runs(), &RunList::changed, this, [this] {
        if (m_session.runs().empty())
            m_awaitsSource.reset();
        showState();
    });
    connect(&exporter, &Exporter::exported, this, [this] { m_hasExported = true; });
    connect(&exporter, &Exporter::busyChanged, this, [this] {
        showState();
        if (m_exporter.isBusy())
            return;
        const auto then = std::exchange(m_afterExport, nullptr);
        if (std::exchange(m_hasExported, false) && then)
            then();
    });
    showState();
}

bool WorkspaceWiring::hasUnsavedWork() const {
    return !m_session.runs().isSafe() || m_session.isRunning();
}

void WorkspaceWiring::whenSafe(const std::function<void()>& proceed) {
    if (!hasUnsavedWork()) {
        proceed();
        return;
    }
    if (auto* earlier = m_bench.window()->findChild<QDialog*>("question"))
        earlier->reject();
    QString detail = describeRunsAtRisk(m_session.runs());
    const QString underWay = tr("The run under way will be lost. To keep its finished iterations, "
                                "cancel it first.");
    const auto giveUp = [this, proceed] {
        m_givenUp = m_session.runs().revision();
        proceed();
    };
    if (detail.isEmpty()) {
        askQuestion(m_bench.window(), tr("Give up the run?"), underWay,
                    {{"discard", tr("&Give It Up"), giveUp}});
        return;
    }
    if (m_session.isRunning())
        detail += ' ' + underWay;
    askQuestion(m_bench.window(), tr("Save the workspace first?"), detail,
                {{"saveFirst", tr("&Save"), [this, giveUp] { save(false, giveUp); }},
                 {"discard", tr("&Don't Save"), giveUp}});
}

SavedView WorkspaceWiring::view() const {
    const bool lacksSource = m_awaitsSource && !m_session.source();
    SavedView view = lacksSource ? m_awaitsSource->second : SavedView();
    if (!lacksSource) {
        view.page = pageNames.at(std::size_t(m_bench.page()));
        // Otherwise the picture is not that of the run which the file will show.
        if (m_session.shownRun())
            m_inspector.describe(view);
    }
    view.comparedWith = m_comparison.choice().toStdString();
    const bool showsClusters = m_session.shownRun() && !m_session.isRunning();
    view.cluster = showsClusters ? m_bench.clusterPanel->chosen().value_or(-1) : -1;
    return view;
}

void WorkspaceWiring::restore(const SavedView& view) {
    m_inspector.restore(view);
    m_comparison.choose(QString::fromStdString(view.comparedWith));
    if (view.cluster >= 0)
        m_bench.clusterPanel->choose(view.cluster);
    const auto page = std::ranges::find(pageNames, view.page);
    if (page != pageNames.end() && m_session.source())
        m_bench.showPage(Workbench::Page(page - pageNames.begin()));
}

void WorkspaceWiring::save(bool asksWhere, const std::function<void()>& then) {
    const RunList& list = m_session.runs();
    if (list.empty())
        return;
    if (m_exporter.isBusy()) {
        afterExport([this, asksWhere, then] {
            if (then && m_session.runs().isSafe())
                then();
            else
                save(asksWhere, then);
        });
        return;
    }
    m_session.timeline().rest();
    if (!asksWhere && !list.workspaceFile().empty()) {
        const QString file = QString::fromStdString(list.workspaceFile());
        if (!list.hasWorkspaceChanged()) {
            write(file, then);
            return;
        }
        askQuestion(m_bench.window(), tr("Replace %1?").arg(QFileInfo(file).fileName()),
                    tr("It has changed on disk since this window read or wrote it. Replacing it "
                       "loses those changes."),
                    {{"saveElsewhere", tr("Save &As…"), [this, then] { save(true, then); }},
                     {"replace", tr("&Replace"), [this, file, then] { write(file, then); }}});
        return;
    }
    auto* dialog = new QFileDialog(m_bench.window(), tr("Save Workspace"), suggestedWorkspace(list),
                                   tr("Run files (*.h5 *.hdf5)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("h5");
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, then](const QString& file) { write(file, then); });
    dialog->open();
}

void WorkspaceWiring::write(const QString& file, const std::function<void()>& then) {
    if (m_session.runs().empty()) {
        m_bench.banner->showMessage(tr("Nothing was saved, as other data has come."));
        return;
    }
    const bool wasBusy = m_exporter.isBusy();
    m_exporter.saveWorkspace(file, view());
    if (!wasBusy && then) {
        afterExport([this, then] {
            if (m_session.runs().isSafe())
                then();
        });
    }
}

void WorkspaceWiring::askForSource() {
    const QFileInfo lost(QString::fromStdString(m_session.data()->info.source.file));
    const KeptRun* run = m_session.shownRun();
    const QString folder = lost.dir().exists() || !run
                               ? lost.path()
                               : QFileInfo(QString::fromStdString(run->savedIn)).path();
    auto* dialog =
        new QFileDialog(m_bench.window(), tr("Where is %1?").arg(lost.fileName()), folder);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& file) {
        m_bench.banner->dismiss();
        m_session.locateSource(file);
    });
    dialog->open();
}

void WorkspaceWiring::showState() {
    for (QAction* action : {m_save, m_saveAs})
        action->setEnabled(!m_session.runs().empty() && !m_exporter.isBusy());
    const auto& data = m_session.data();
    const bool isLost = data && !data->sourceFault.empty() && !m_session.runs().empty();
    m_bench.sourceBar->setText(isLost ? tr("%1 Only the run's preview is shown.")
                                            .arg(QString::fromStdString(data->sourceFault))
                                      : QString());
    m_bench.locateLink->setVisible(isLost && !data->info.source.file.empty());
}

} // namespace lloydscope
