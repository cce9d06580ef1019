#include "app/gui/Menus.h"

#include "app/gui/ExportMenu.h"
#include "app/gui/MainWindow.h"
#include "app/gui/Settings.h"
#include "app/jobs/Examples.h"
#include "app/jobs/RunCommand.h"
#include "core/data/Error.h"
#include "widgets/PlainText.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QMessageBox>

namespace lloydscope {
namespace {

QString tr(const char* text) {
    return MainWindow::tr(text);
}

void fillRecentMenu(QMenu& menu, MainWindow& window) {
    menu.clear();
    const QStringList files = recentFiles();
    for (const QString& file : files)
        menu.addAction(plainCaption(file), &window,
                       [&window, file] { window.files().openFile(file); });
    menu.addSeparator();
    menu.addAction(tr("&Clear the List"), &window.files(), &FileWiring::forgetRecentFiles)
        ->setEnabled(!files.empty());
}

void addFileMenu(MainWindow& window) {
    Session& session = window.session();
    QMenu* menu = window.menuBar()->addMenu(tr("&File"));
    menu->addAction(tr("&Open…"), QKeySequence::Open, &window.files(), &FileWiring::askForFile);
    QMenu* recent = menu->addMenu(tr("Open &Recent"));
    QObject::connect(recent, &QMenu::aboutToShow, &window,
                     [recent, &window] { fillRecentMenu(*recent, window); });
    QMenu* bundled = menu->addMenu(tr("Open E&xample"));
    for (const Example& example : examples()) {
        bundled->addAction(QString::fromStdString(example.title), &window, [&] {
            window.files().openExample(QString::fromStdString(example.name));
        });
    }

    menu->addSeparator();
    menu->addActions({window.workspace().saveAction(), window.workspace().saveAsAction()});
    auto* exports =
        new ExportMenu(session, window.exporter(), window.workbench(), window.inspector(), &window);
    menu->addMenu(exports);

    menu->addSeparator();
    QAction* close = menu->addAction(tr("&Close"), Qt::CTRL | Qt::Key_W, &window.files(),
                                     &FileWiring::closeFile);
    close->setEnabled(false);
    QObject::connect(&session, &Session::catalogueChanged, close,
                     [close, &session] { close->setEnabled(session.catalogue() != nullptr); });
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, &window, &QWidget::close);
}

void copyCommand(MainWindow& window) {
    const Session& session = window.session();
    try {
        QApplication::clipboard()->setText(
            QString::fromStdString(commandFor(session.runs(), *session.shownRun())));
        window.workbench().banner->dismiss();
        window.statusLine().setNews(tr("copied the command"));
    } catch (const Error& error) {
        window.workbench().banner->showMessage(QString::fromUtf8(error.what()));
    }
}

void addEditMenu(MainWindow& window) {
    QMenu* menu = window.menuBar()->addMenu(tr("&Edit"));
    QAction* copy =
        menu->addAction(tr("Copy &Picture"), Qt::CTRL | Qt::SHIFT | Qt::Key_C, &window, [&window] {
            window.exporter().copy(copyingOfPicture(window.workbench(), window.inspector()));
        });
    copy->setEnabled(false);
    QObject::connect(&window.session(), &Session::dataChanged, copy,
                     [copy, &window] { copy->setEnabled(window.session().data() != nullptr); });
    QAction* command =
        menu->addAction(tr("Copy as &Command"), &window, [&window] { copyCommand(window); });
    command->setObjectName("copyCommand");
    ClusterPanel* clusters = window.workbench().clusterPanel;
    Session* session = &window.session();
    menu->addSeparator();
    QAction* rename = menu->addAction(tr("&Name the Cluster"), Qt::CTRL | Qt::Key_N, clusters,
                                      &ClusterPanel::rename);
    QAction* deselect = menu->addAction(tr("Select N&one"), Qt::CTRL | Qt::SHIFT | Qt::Key_A,
                                        session, [session] { session->select(nullptr); });
    const auto enable = [=] {
        command->setEnabled(session->run() && !session->isRunning());
        rename->setEnabled(clusters->chosen() && !session->isRunning());
        deselect->setEnabled(session->selection() != nullptr);
    };
    enable();
    QObject::connect(clusters, &ClusterPanel::clusterChosen, session, enable);
    QObject::connect(session, &Session::selectionChanged, session, enable);
    QObject::connect(session, &Session::activityChanged, session, enable);
    QObject::connect(session, &Session::runChanged, session, enable);
    menu->addSeparator();
    menu->addAction(tr("&Reset Run Options"), &window,
                    [&window] { window.workbench().runPanel->setOptions({}); });
}

void addThemeMenu(QMenu& view) {
    QMenu* menu = view.addMenu(tr("&Theme"));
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
    add(theme::Choice::Desktop, "desktopTheme", tr("As the Desk&top"));
    add(theme::Choice::Light, "lightTheme", tr("&Light"));
    add(theme::Choice::Dark, "darkTheme", tr("&Dark"));
}

void showText(MainWindow& window, const QString& title, const QString& html) {
    auto* box = new QMessageBox(QMessageBox::NoIcon, title, html, QMessageBox::Close, &window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::RichText);
    box->setIconPixmap(QApplication::windowIcon().pixmap(56));
    box->open();
}

QString aboutText() {
    QString text = tr("<h3>Lloydscope %1</h3><p>A desktop microscope for k-means. Apache License "
                      "2.0. Built on Qt, VTK, HDF5 and CUDA.</p>")
                       .arg(LLOYDSCOPE_VERSION);
    for (const Example& example : examples()) {
        if (!example.credit.empty())
            text += QString::fromStdString("<p>" + example.title + ": " + example.credit + "</p>");
    }
    return text;
}

QString readingText() {
    return tr(
        "<h3>Reading the picture</h3>"
        "<p>A <b>dot</b> is a row, in the colour of its cluster. A <b>ringed dot</b> changed "
        "cluster in the iteration shown. A <b>large disc</b> is a centroid, and its <b>trail</b> "
        "leads back to its seed.</p>"
        "<p>Above 20,000 rows in view, a pixel has the mean colour of its rows, and is the "
        "stronger the more they are. Where many rows have just moved, they are tinted instead of "
        "ringed.</p>"
        "<p>With more than three columns the picture shows principal components, so clusters "
        "that are apart can seem to overlap.</p>"
        "<h3>Moving about</h3>"
        "<p>Drag to pan or, in 3-D, to turn; there, Shift or the right button pans. The wheel "
        "zooms, and a double click shows everything again.</p>"
        "<p>The arrow keys step, Home and End jump, and the space bar plays. You can also click "
        "or drag on a curve.</p>"
        "<h3>Looking closer</h3>"
        "<p>Click a cluster in the table for its profile, and double-click to name it. Point at a "
        "row for its name, and click it for its values. The lasso selects rows.</p>"
        "<p><b>Go deeper</b> clusters the chosen cluster or the selection again. Every run stays "
        "in the list, and <b>Compare</b> shows it beside another or an annotation.</p>");
}

} // namespace

void buildMenus(MainWindow& window) {
    const Workbench& bench = window.workbench();
    addFileMenu(window);
    addEditMenu(window);

    QMenu* run = window.menuBar()->addMenu(tr("&Run"));
    run->addActions({bench.runPanel->runAction(), bench.runPanel->cancelAction(),
                     bench.runPanel->sweepAction()});
    QAction* label =
        run->addAction(tr("&Label with a Saved Run…"), &window.files(), &FileWiring::askForModel);
    label->setObjectName("label");
    label->setEnabled(false);
    QObject::connect(bench.runPanel->runAction(), &QAction::enabledChanged, label,
                     &QAction::setEnabled);
    run->addSeparator();
    run->addActions({window.runListWiring().deeperAction(), window.runListWiring().backAction()});
    run->addSeparator();
    QAction* add =
        run->addAction(tr("&Add a Saved Run…"), &window.files(), &FileWiring::askForSavedRun);
    add->setObjectName("addRun");
    add->setEnabled(false);
    const Session* session = &window.session();
    QObject::connect(session, &Session::activityChanged, add,
                     [add, session] { add->setEnabled(session->data() && !session->isBusy()); });
    run->addActions({bench.runListPanel->renameAction(), bench.runListPanel->removeAction()});
    run->addSeparator();
    run->addActions(bench.timelinePanel->stepActions());

    QMenu* view = window.menuBar()->addMenu(tr("&View"));
    view->addActions(bench.pageActions());
    view->addSeparator();
    view->addActions(bench.picturePanel->viewActions());
    view->addSeparator();
    view->addAction(bench.clusterPanel->moreAction());
    addThemeMenu(*view);

    QMenu* help = window.menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("&Reading the Picture"), QKeySequence::HelpContents, &window,
                    [&window] { showText(window, tr("Help"), readingText()); });
    help->addAction(tr("&About Lloydscope"), &window,
                    [&window] { showText(window, tr("About Lloydscope"), aboutText()); });
}

} // namespace lloydscope
