#include "app/gui/Presenters.h"
#include "core/base/Text.h"
#include "widgets/Dialogs.h"

#include <QAction>
#include <QFileDialog>
#include <QPushButton>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace lloydscope {
namespace {

/// In the order of Workbench::Page.
constexpr std::array pageNames{"preview", "picture", "compare", "markers"};

QString suggestedWorkspace(const RunList& list) {
    return list.workspaceFile().empty()
               ? suggestedFile(list.latest()->data->info.source, "-workspace.h5")
               : QString::fromStdString(list.workspaceFile());
}

/// Names the runs and the annotation that no file holds, as whole sentences; empty if there are
/// none.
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
    if (!list.areAnnotationsSafe())
        sentences << QObject::tr("The annotation is not saved, and only a workspace keeps it.");
    return sentences.join(' ');
}

} // namespace

WorkspacePresenter::WorkspacePresenter(const WorkspaceParts& parts)
    : WorkspaceParts(parts),
      m_save(new QAction(tr("&Save Workspace"), &bench)),
      m_saveAs(new QAction(tr("Save Workspace &As…"), &bench)) {
    m_save->setObjectName("saveWorkspace");
    m_saveAs->setObjectName("saveWorkspaceAs");
    m_save->setShortcut(QKeySequence::Save);
    m_saveAs->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_S);
    connect(m_save, &QAction::triggered, this, [this] { save(false); });
    connect(m_saveAs, &QAction::triggered, this, [this] { save(true); });
    connect(&runListPanel, &RunListPanel::saveRequested, this, [this] { save(false); });
    connect(bench.locateLink, &QPushButton::clicked, this, &WorkspacePresenter::askForSource);

    loader.setGuard([this](const std::function<void()>& proceed) {
        if (m_givenUp == document.runs().revision())
            proceed();
        else
            whenSafe(proceed);
    });
    connect(&loader, &Loader::viewReopened, this, [this](const SavedView& view) {
        restore(view);
        if (!browser.source())
            m_awaitsSource = {document.shownRun()->number, view};
    });
    connect(&loader, &Loader::sourceLocated, this, [this] {
        const auto awaited = std::exchange(m_awaitsSource, std::nullopt);
        if (awaited && document.shownRun() == document.runs().find(awaited->first))
            restore(awaited->second);
    });
    connect(&loader, &Loader::runReopened, this, [this] { m_awaitsSource.reset(); });
    connect(&document, &Document::dataChanged, this, &WorkspacePresenter::showState);
    connect(&document.runs(), &RunList::changed, this, [this] {
        if (document.runs().empty())
            m_awaitsSource.reset();
        showState();
    });
    connect(&exporter, &Exporter::exported, this, [this] { m_hasExported = true; });
    connect(&exporter, &Exporter::busyChanged, this, [this] {
        showState();
        if (exporter.isBusy())
            return;
        const auto then = std::exchange(m_afterExport, nullptr);
        if (std::exchange(m_hasExported, false) && then)
            then();
    });
    showState();
}

bool WorkspacePresenter::hasUnsavedWork() const {
    return !document.runs().isSafe() || document.isRunning();
}

void WorkspacePresenter::whenSafe(const std::function<void()>& proceed) {
    if (!hasUnsavedWork()) {
        proceed();
        return;
    }
    if (auto* earlier = bench.window()->findChild<QDialog*>("question"))
        earlier->reject();
    QString detail = describeRunsAtRisk(document.runs());
    const QString underWay = tr("The run under way will be lost. To keep its finished iterations, "
                                "cancel it first.");
    const auto giveUp = [this, proceed] {
        m_givenUp = document.runs().revision();
        proceed();
    };
    if (detail.isEmpty()) {
        askQuestion(bench.window(), tr("Give up the run?"), underWay,
                    {{"discard", tr("&Give It Up"), giveUp}});
        return;
    }
    if (document.isRunning())
        detail += ' ' + underWay;
    askQuestion(bench.window(), tr("Save the workspace first?"), detail,
                {{"saveFirst", tr("&Save"), [this, giveUp] { save(false, giveUp); }},
                 {"discard", tr("&Don't Save"), giveUp}});
}

SavedView WorkspacePresenter::view() const {
    const bool lacksSource = m_awaitsSource && !browser.source();
    SavedView view = lacksSource ? m_awaitsSource->second : SavedView();
    if (!lacksSource) {
        view.page = pageNames.at(std::size_t(bench.page()));
        // Otherwise the picture is not that of the run which the file will show.
        if (document.shownRun()) {
            viewState.picture().describe(view);
            picturePanel.describe(view);
        }
    }
    view.droppedRows = curator.dropped();
    view.comparedWith = viewState.comparedWith().toStdString();
    const bool showsClusters = document.shownRun() && !document.isRunning();
    view.cluster = showsClusters ? viewState.cluster().value_or(-1) : -1;
    return view;
}

void WorkspacePresenter::restore(const SavedView& view) {
    viewState.restore(view);
    curator.restore(view.droppedRows);
    const auto page = std::ranges::find(pageNames, view.page);
    if (page != pageNames.end() && browser.source())
        bench.showPage(Workbench::Page(page - pageNames.begin()));
}

void WorkspacePresenter::save(bool asksWhere, const std::function<void()>& then) {
    const RunList& list = document.runs();
    if (list.empty())
        return;
    if (exporter.isBusy()) {
        afterExport([this, asksWhere, then] {
            if (then && document.runs().isSafe())
                then();
            else
                save(asksWhere, then);
        });
        return;
    }
    viewState.timeline().rest();
    if (!asksWhere && !list.workspaceFile().empty()) {
        const QString file = QString::fromStdString(list.workspaceFile());
        if (!list.hasWorkspaceChanged()) {
            write(file, then);
            return;
        }
        askQuestion(bench.window(), tr("Replace %1?").arg(QFileInfo(file).fileName()),
                    tr("It has changed on disk since this window read or wrote it. Replacing it "
                       "loses those changes."),
                    {{"saveElsewhere", tr("Save &As…"), [this, then] { save(true, then); }},
                     {"replace", tr("&Replace"), [this, file, then] { write(file, then); }}});
        return;
    }
    auto* dialog = new QFileDialog(bench.window(), tr("Save Workspace"), suggestedWorkspace(list),
                                   tr("Run files (*.h5 *.hdf5)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("h5");
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, then](const QString& file) { write(file, then); });
    dialog->open();
}

void WorkspacePresenter::write(const QString& file, const std::function<void()>& then) {
    if (document.runs().empty()) {
        banner.showMessage(tr("Nothing was saved, as other data has come."));
        return;
    }
    const bool wasBusy = exporter.isBusy();
    exporter.saveWorkspace(file, view());
    if (!wasBusy && then) {
        afterExport([this, then] {
            if (document.runs().isSafe())
                then();
        });
    }
}

void WorkspacePresenter::askForSource() {
    const QFileInfo lost(QString::fromStdString(document.data()->info.source.file));
    const KeptRun* run = document.shownRun();
    const QString folder = lost.dir().exists() || !run
                               ? lost.path()
                               : QFileInfo(QString::fromStdString(run->savedIn)).path();
    auto* dialog = new QFileDialog(bench.window(), tr("Where is %1?").arg(lost.fileName()), folder);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& file) {
        banner.dismiss();
        loader.locateSource(file);
    });
    dialog->open();
}

void WorkspacePresenter::showState() {
    for (QAction* action : {m_save, m_saveAs})
        action->setEnabled(!document.runs().empty() && !exporter.isBusy());
    const auto& data = document.data();
    const bool isLost = data && !data->sourceFault.empty() && !document.runs().empty();
    bench.sourceBar->setText(isLost ? tr("%1 Only the run's preview is shown.")
                                          .arg(QString::fromStdString(data->sourceFault))
                                    : QString());
    bench.locateLink->setVisible(isLost && !data->info.source.file.empty());
}

} // namespace lloydscope
