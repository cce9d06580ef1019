#include "app/gui/Help.h"
#include "app/gui/MainWindow.h"
#include "app/gui/Settings.h"
#include "app/model/Examples.h"
#include "widgets/Texts.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QMenuBar>

// The menus of MainWindow.
namespace lloydscope {
namespace {

void addThemeMenu(QMenu& view) {
    QMenu* menu = view.addMenu(MainWindow::tr("&Theme"));
    auto* group = new QActionGroup(menu);
    const auto add = [&](theme::Choice choice, const char* name, const QString& text) {
        QAction* action = menu->addAction(text, menu, [choice] {
            saveTheme(choice);
            theme::apply(choice);
        });
        action->setObjectName(name);
        action->setCheckable(true);
        action->setChecked(choice == savedTheme());
        group->addAction(action);
    };
    add(theme::Choice::Desktop, "desktopTheme", MainWindow::tr("As the Desk&top"));
    add(theme::Choice::Light, "lightTheme", MainWindow::tr("&Light"));
    add(theme::Choice::Dark, "darkTheme", MainWindow::tr("&Dark"));
}

} // namespace

/// The menus also bring the actions' keys to life.
void MainWindow::buildMenus() {
    const Workbench& bench = *m_bench;
    addFileMenu();
    addEditMenu();
    addRunMenu();
    addRowsMenu();

    QMenu* view = menuBar()->addMenu(tr("&View"));
    view->addActions(bench.pageActions());
    view->addSeparator();
    view->addActions(bench.lowerActions());
    view->addSeparator();
    view->addActions(bench.picturePanel->viewActions());
    view->addAction(bench.picturePanel->mapAction());
    view->addSeparator();
    view->addAction(bench.clusterPanel->moreAction());
    view->addAction(m_fullScreen);
    addThemeMenu(*view);
    addHelpMenu(*this);
}

void MainWindow::addFileMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    menu->addAction(tr("&Open…"), QKeySequence::Open, &m_files, &FilePresenter::askForFile);
    menu->addAction(tr("Open a &Folder of Shards…"), &m_files, &FilePresenter::askForFolder);
    QMenu* recent = menu->addMenu(tr("Open &Recent"));
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecentMenu(*recent); });
    QMenu* bundled = menu->addMenu(tr("Open E&xample"));
    for (const Example& example : examples()) {
        bundled->addAction(QString::fromStdString(example.title), this,
                           [&] { m_files.openExample(QString::fromStdString(example.name)); });
    }

    menu->addSeparator();
    QAction* annotate =
        menu->addAction(tr("Add A&nnotations…"), &m_files, &FilePresenter::askForAnnotations);
    annotate->setObjectName("addAnnotations");
    annotate->setEnabled(false);
    connect(&m_model.activity, &Activity::changed, annotate, [this, annotate] {
        const auto& source = m_model.browser.source();
        annotate->setEnabled(source && !source->address.file.empty() && !m_model.activity.isBusy());
    });
    menu->addSeparator();
    menu->addActions({m_workspace.saveAction(), m_workspace.saveAsAction()});
    menu->addMenu(m_exportMenu);

    menu->addSeparator();
    QAction* close =
        menu->addAction(tr("&Close"), Qt::CTRL | Qt::Key_W, &m_files, &FilePresenter::closeFile);
    close->setEnabled(false);
    connect(&m_model.browser, &SourceBrowser::listingChanged, close,
            [this, close] { close->setEnabled(m_model.browser.listing().catalogue != nullptr); });
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
}

void MainWindow::addEditMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    const AnnotationPanel& annotation = *m_bench->annotationPanel;
    menu->addActions({annotation.undoAction, annotation.redoAction});
    menu->addSeparator();
    m_copyPicture->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_C);
    menu->addAction(m_copyPicture);
    QAction* command = menu->addAction(tr("Copy as &Command"), this, &MainWindow::copyCommand);
    command->setObjectName("copyCommand");
    menu->addSeparator();
    menu->addActions({annotation.nameAction, annotation.foldAction, annotation.carryAction,
                      annotation.applyAction});
    m_adoptKeywords->setObjectName("adoptKeywords");
    menu->addAction(m_adoptKeywords);
    QAction* deselect = menu->addAction(tr("Select N&one"), Qt::CTRL | Qt::SHIFT | Qt::Key_A, this,
                                        [this] { m_model.viewState.select(nullptr); });
    const auto enable = [=, this] {
        command->setEnabled(m_model.document.run() && !m_model.activity.isRunning());
        deselect->setEnabled(m_model.viewState.selection() != nullptr);
    };
    enable();
    connect(&m_model.viewState, &ViewState::selectionChanged, this, enable);
    connect(&m_model.activity, &Activity::changed, this, enable);
    connect(&m_model.document, &Document::runChanged, this, enable);
    menu->addSeparator();
    menu->addAction(tr("&Reset Run Options"), this, [this] { m_bench->runPanel->setOptions({}); });
}

void MainWindow::addRunMenu() {
    const Workbench& bench = *m_bench;
    QMenu* run = menuBar()->addMenu(tr("&Run"));
    run->addActions({bench.runPanel->runAction(), bench.runPanel->cancelAction(),
                     bench.runPanel->sweepAction()});
    QAction* label =
        run->addAction(tr("&Label with a Saved Run…"), &m_files, &FilePresenter::askForModel);
    label->setObjectName("label");
    label->setEnabled(false);
    connect(bench.runPanel->runAction(), &QAction::enabledChanged, label, &QAction::setEnabled);
    run->addSeparator();
    m_goBack->setObjectName("goBack");
    m_goBack->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_G);
    run->addActions({bench.clusterPanel->deeperAction(), m_goBack});
    run->addSeparator();
    QAction* add =
        run->addAction(tr("&Add a Saved Run…"), &m_files, &FilePresenter::askForSavedRun);
    add->setObjectName("addRun");
    add->setEnabled(false);
    connect(&m_model.activity, &Activity::changed, add, [this, add] {
        add->setEnabled(m_model.document.data() && !m_model.activity.isBusy());
    });
    run->addActions({bench.runListPanel->renameAction(), bench.runListPanel->removeAction()});
    run->addSeparator();
    run->addActions(bench.timelinePanel->stepActions());
}

void MainWindow::addRowsMenu() {
    const RowBar& bar = *m_bench->rowBar;
    QMenu* menu = menuBar()->addMenu(tr("R&ows"));
    menu->addActions({bar.findAction, bar.duplicatesAction, bar.sampleAction});
    menu->addSeparator();
    menu->addActions({bar.keepAction, bar.dropAction, bar.keepOneAction, bar.restoreAction});
    menu->addSeparator();
    m_textMenu->setObjectName("textMenu");
    menu->addMenu(m_textMenu);
}

void MainWindow::fillRecentMenu(QMenu& menu) {
    menu.clear();
    const QStringList files = recentFiles();
    for (const QString& file : files)
        menu.addAction(plainCaption(file), this, [this, file] { m_files.openFile(file); });
    menu.addSeparator();
    menu.addAction(tr("&Clear the List"), &m_files, &FilePresenter::forgetRecentFiles)
        ->setEnabled(!files.empty());
}

void MainWindow::copyCommand() {
    attempt(*m_bench->banner, [this] {
        const Document& document = m_model.document;
        QApplication::clipboard()->setText(
            QString::fromStdString(commandFor(document.runs(), *document.shownRun())));
        m_status->setNews(tr("copied the command"));
    });
}

} // namespace lloydscope
