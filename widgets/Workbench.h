#pragma once

#include "widgets/panels/Banner.h"
#include "widgets/panels/ClusterPanel.h"
#include "widgets/panels/DataPanel.h"
#include "widgets/panels/RunPanel.h"
#include "widgets/panels/WelcomePage.h"
#include "widgets/picture/PicturePanel.h"
#include "widgets/timeline/TimelinePanel.h"

class QStackedWidget;

namespace lloydscope {

/// Owns and arranges all that lies between the menu bar and the status line.
class Workbench : public QWidget {
    Q_OBJECT

public:
    Workbench();

    Banner* const banner = new Banner;
    WelcomePage* const welcome = new WelcomePage;
    DataPanel* const dataPanel = new DataPanel;
    RunPanel* const runPanel = new RunPanel;
    PicturePanel* const picturePanel = new PicturePanel;
    ClusterPanel* const clusterPanel = new ClusterPanel;
    TimelinePanel* const timelinePanel = new TimelinePanel;

    /// The welcome page, or else the panels.
    void showWelcome(bool shown);
    /// The one way to change the iteration, so that picture, curves and table cannot disagree.
    void showIteration(const History& history, const Snapshot& snapshot);

private:
    QStackedWidget* m_pages;
};

} // namespace lloydscope
