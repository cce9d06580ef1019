#pragma once

#include "app/gui/ExportCommands.h"
#include "app/gui/Presenters.h"
#include "app/model/Model.h"

#include <QMainWindow>
#include <QMenu>

namespace lloydscope {

/// Owns the model, the widgets and the presenters between them. It keeps up the menus, the title,
/// the tree of datasets and the status line itself.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    Model& model() { return m_model; }
    Workbench& workbench() { return *m_bench; }
    FilePresenter& files() { return m_files; }
    /// Whether the views have all that they are waiting for. Reading, runs and exports do not
    /// count.
    bool isSettled() const;

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void makePresenters();
    void connectPanels();
    void connectModel();
    void connectFullScreen();

    // These are in Menus.cpp.
    void buildMenus();
    void addFileMenu();
    void addEditMenu();
    void addRunMenu();
    void addRowsMenu();
    void fillRecentMenu(QMenu& menu);
    void copyCommand();

    void showCatalogue();
    void showTitle();
    void showSource();
    void showOptions();
    void showRun();
    void showActivity();

    Model m_model;
    Workbench* m_bench = new Workbench;
    StatusLine* m_status = new StatusLine;
    QAction* m_fullScreen = m_bench->timelinePanel->fullScreenAction();
    QMenu* m_exportMenu = new QMenu(tr("&Export"), this);
    ExportCommands m_exportCommands{*m_exportMenu, m_model.document, m_model.viewState.timeline(),
                                    m_model.exporter, *m_bench->banner};
    QAction* m_copyPicture = new QAction(tr("Copy &Picture"), this);
    QMenu* m_textMenu = new QMenu(tr("Take the &Text From"), this);
    QAction* m_adoptKeywords = new QAction(tr("Adopt the &Keywords as Names"), this);
    QAction* m_goBack = new QAction(tr("Go &Back Up"), this);
    std::vector<std::unique_ptr<Presenter>> m_presenters;
    WorkspacePresenter m_workspace;
    FilePresenter m_files;
    Lane m_gpuProber{m_model.scheduler};
    /// Whether the user has agreed to close it with what is not saved.
    bool m_mayClose = false;
    bool m_showsExample = false;
};

} // namespace lloydscope
