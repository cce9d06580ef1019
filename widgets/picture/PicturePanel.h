#pragma once

#include "core/matrix/SavedView.h"
#include "widgets/picture/PictureChoices.h"
#include "widgets/picture/PictureView.h"

class QLabel;
class QProgressBar;

namespace lloydscope {

/// The picture under its title, its choices and its buttons.
class PicturePanel : public QWidget {
    Q_OBJECT

public:
    PicturePanel();

    PictureView& view() const { return *m_view; }
    PictureChoices& choices() const { return *m_choices; }
    /// For a menu, separators included.
    const QList<QAction*>& viewActions() const { return m_actions; }

    /// `info` may be null. With a `matrix` at hand, a run can start from seeds that are placed.
    void setData(const DatasetInfo* info, bool hasMatrix);
    /// As PictureView's, with the buttons to match.
    void arrange(const Arrangement& arrangement, bool in3d);
    /// As PictureView's, if there is a placement to flow from.
    void flowTo(const std::shared_ptr<const Placement>& map);
    /// Shows over the picture how far the map has come, with a way to cancel it.
    void setMapProgress(Phase phase, double fraction);
    void hideMapProgress() { m_mapProgress->hide(); }
    /// Asks for the map's settings.
    QAction* mapAction() const { return m_mapSettings; }
    /// Fills in the switches, the camera and the plane.
    void describe(SavedView& view) const;
    /// Sets the switches, and the rest too if the arrangement `isSame`.
    void restore(const SavedView& view, bool isSame);
    /// Says that values are on their way.
    void setReading(bool reading);
    /// Centroids cannot be placed during a run.
    void setRunning(bool running);
    /// Drops the centroids that are being placed, if any are.
    void stopPlacing();

signals:
    void mapCancelled();
    /// Comes before the centroids shown are taken, so that they can be brought to rest.
    void aboutToPlace();
    /// Rows in the matrix's units.
    void runRequested(const std::vector<double>& seeds);

private:
    QAction* addViewAction(const char* name, const QString& text, const QString& help,
                           const QKeySequence& key);
    void addSeparator();
    void addHidingActions();
    void showMenu(QPoint position, std::optional<int> cluster);
    QLayout* makeBar();
    QWidget* makeSeedBar();
    void makeMapProgress();
    /// Null goes back to the tool that moves the view.
    void takeTool(QAction* chosen);
    void enableActions();
    /// Those that depend on the camera and on the clusters shown.
    void enableLookActions();

    PictureView* m_view = new PictureView;
    PictureChoices* m_choices = new PictureChoices(this);
    QLabel* m_title;
    QString m_shape;
    std::int64_t m_rows = 0;
    bool m_hasMatrix = false;
    bool m_isRunning = false;
    QList<QAction*> m_actions;
    QAction* m_flat;
    QAction* m_solid;
    QAction* m_trails;
    QAction* m_moves;
    QAction* m_borders;
    QAction* m_cut;
    QAction* m_hide = nullptr;
    QAction* m_showOnly = nullptr;
    QAction* m_showAll = nullptr;
    QAction* m_lasso;
    QAction* m_seeds;
    QAction* m_mapSettings;
    QWidget* m_seedBar;
    QWidget* m_mapProgress = nullptr;
    QLabel* m_mapPhase = nullptr;
    QProgressBar* m_mapBar = nullptr;
};

} // namespace lloydscope
