#pragma once

#include "widgets/clusters/ClusterPanel.h"
#include "widgets/markers/MarkerPanel.h"
#include "widgets/panels/AnnotationPanel.h"
#include "widgets/panels/ComparePanel.h"
#include "widgets/panels/DataPanel.h"
#include "widgets/panels/Messages.h"
#include "widgets/panels/RunListPanel.h"
#include "widgets/panels/RunPanel.h"
#include "widgets/panels/TimelinePanel.h"
#include "widgets/panels/WelcomePage.h"
#include "widgets/picture/PicturePanel.h"
#include "widgets/preview/PreviewPanel.h"
#include "widgets/rows/Excerpts.h"
#include "widgets/rows/RowBar.h"
#include "widgets/rows/RowTable.h"

class QBoxLayout;
class QSplitter;
class QStackedWidget;

namespace lloydscope {

/// Owns and arranges all that lies between the menu bar and the status line.
class Workbench : public QWidget {
    Q_OBJECT

public:
    /// What fills the room beside the tree and the run's options.
    enum class Page { Preview, Picture, Compare, Markers };

    Workbench();

    Banner* const banner = new Banner(Banner::Tone::Error);
    Banner* const warnings = new Banner(Banner::Tone::Warning);
    /// Says which rows a run is confined to.
    NoticeBar* const withinBar = new NoticeBar("within", "notice");
    QPushButton* const foldLink = withinBar->addLink("fold", tr("Fold into parent"));
    QPushButton* const backLink = withinBar->addLink("backToParent", {});
    QPushButton* const allRowsLink = withinBar->addLink("allRows", tr("Use all rows"));
    /// Says that a saved run's source is gone or has changed.
    NoticeBar* const sourceBar = new NoticeBar("sourceFault", "doubt");
    QPushButton* const locateLink = sourceBar->addLink("locate", tr("Locate the source…"));
    WelcomePage* const welcome = new WelcomePage;
    DataPanel* const dataPanel = new DataPanel;
    AnnotationPanel* const annotationPanel = new AnnotationPanel;
    RunListPanel* const runListPanel = new RunListPanel;
    RunPanel* const runPanel = new RunPanel;
    PreviewPanel* const previewPanel = new PreviewPanel;
    PicturePanel* const picturePanel = new PicturePanel;
    ClusterPanel* const clusterPanel = new ClusterPanel;
    TimelinePanel* const timelinePanel = new TimelinePanel;
    RowTable* const rowTable = new RowTable;
    RowBar* const rowBar = new RowBar;
    Excerpts* const excerpts = new Excerpts(this);
    ComparePanel* const comparePanel = new ComparePanel;
    MarkerPanel* const markerPanel = new MarkerPanel;

    /// The welcome page, or else the panels.
    void showWelcome(bool shown);

    Page page() const;
    void showPage(Page page);
    /// One per page, in their order. Triggering one shows its page.
    const QList<QAction*>& pageActions() const { return m_pageActions; }
    /// Under the picture lie either the rows or the iterations.
    bool showsRows() const;
    void showRows(bool shown);
    const QList<QAction*>& lowerActions() const { return m_lowerActions; }
    /// Leaves only the page and the iterations, with marks and text `scale` times as large. None
    /// brings the rest back.
    void project(std::optional<double> scale);
    /// The line beside the pages' tabs.
    void setCaption(const QString& text);

    void setKey(ClusterKey key);
    /// For markers of other groups than the clusters; none for those.
    void setMarkerKey(std::optional<ClusterKey> key);

    /// The splitters' sizes and the table's columns.
    QByteArray saveLayout() const;
    void restoreLayout(const QByteArray& layout);

signals:
    /// Also for what lies under the picture.
    void pageChanged();
    void themeChanged();

protected:
    void changeEvent(QEvent* event) override;

private:
    QWidget* makeTabs(QWidget* picturePage);
    QWidget* makeLowerPart();

    QStackedWidget* m_screens;
    QStackedWidget* m_pages;
    QList<QAction*> m_pageActions;
    QStackedWidget* m_lower;
    QList<QAction*> m_lowerActions;
    QLabel* m_caption;
    QList<QSplitter*> m_splitters;
    /// What a projector does not show, and the layout to return to.
    QList<QWidget*> m_offstage;
    QByteArray m_layoutAtDesk;
    /// The narration lies beside the lower tabs or, for a projector, under all else.
    QBoxLayout* m_lowerBar = nullptr;
    ClusterKey m_key;
    std::optional<ClusterKey> m_markerKey;
};

} // namespace lloydscope
