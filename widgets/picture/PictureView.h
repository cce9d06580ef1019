#pragma once

#include "core/raster/Lasso.h"
#include "widgets/ClusterKey.h"
#include "widgets/drawing/Canvas.h"
#include "widgets/picture/Picture.h"
#include "widgets/picture/SeedSketch.h"

#include <QTimer>
#include <QVariantAnimation>

namespace lloydscope {

/// The picture on the screen, and the gestures on it. Where there are too many points to draw one
/// by one, it asks for renderings of them, and shows a sample until it has one of the present view.
class PictureView : public Canvas {
    Q_OBJECT

public:
    /// What the left button does.
    enum class Tool { Navigate, Lasso, Seeds };

    PictureView();

    const Picture& picture() const { return m_picture; }
    const Camera& camera() const { return m_picture.camera; }
    /// What the picture leaves out at the moment, as it says on screen.
    QString note() const { return drawing().note; }
    /// Whether it shows every point as it now is, and waits for no rendering.
    bool isComplete() const;

    /// For a matrix of `rows` rows. Starts over with all of them in view.
    void arrange(Arrangement arrangement, std::int64_t rows);
    /// Has the points glide from the placement shown to another of the same rows. From map to map,
    /// a view that the user has moved stays.
    void flowTo(std::shared_ptr<const Placement> placement);
    void setWeighted(bool isWeighted) { m_picture.isWeighted = isWeighted; }
    void setPlane(std::int64_t plane);
    /// `snapshot` is the moment's. It may be wound in place, as long as this is called again.
    void showIteration(const Moment& moment, std::shared_ptr<const Snapshot> snapshot);
    void setGlide(double share);
    void setSeedsChosen(std::optional<int> count);
    void setImageLook(std::shared_ptr<const ImageLook> look);
    /// Enlarges dots, lines and badges, for a projector. Other text follows the widget's font.
    void setMarkScale(double scale);
    void setPaths(const CentroidPaths& paths);
    void setRendering(std::shared_ptr<const Rendering> rendering);

    void setKey(const ClusterKey& key);
    /// Null colours by cluster.
    void setColouring(std::shared_ptr<const Colouring> colouring);
    /// Both fade all other rows.
    void chooseCluster(std::optional<int> cluster);
    void setSelection(std::shared_ptr<const RowMask> selection);
    void chooseRow(std::optional<std::int64_t> row);

    /// Hiding ends with the run.
    void hideCluster(int cluster);
    void showOnlyCluster(int cluster);
    void showAllClusters();

    void set3d(bool is3d);
    /// Puts a plane through a 3-D view, or takes it away.
    void setCut(bool isCut);
    /// By default, a graphics card keeps the points wherever there is one.
    void setUsesCard(bool usesCard);
    /// `mark` is one of Picture's flags.
    void setShown(bool Picture::* mark, bool isShown);
    void resetView();
    void zoom(double factor);
    void setPose(const Camera::Pose& pose);
    /// Takes over the view, the plane and the marks of one with the same arrangement.
    void follow(const PictureView& other);

    /// Seeds start as the centroids shown, and need a placement with a projection.
    void setTool(Tool tool);
    /// The labels that the seeds give the rows, as a run of one iteration or of none. They show
    /// until the tool changes.
    void showTrial(const Moment& trial);
    /// In the matrix's units; none with another tool.
    std::vector<double> seeds() const {
        return m_sketch ? m_sketch->seeds() : std::vector<double>();
    }

signals:
    void renderingWanted(const lloydscope::RenderRequest& request);
    /// The view has begun to move, or has no more use for renderings at all.
    void renderingUnwanted(bool forGood);
    void arranged();
    /// What follow() takes has changed, and not by that or by arrange().
    void lookChanged();
    /// Another cluster is chosen, or none.
    void chosenChanged();
    /// A click on a row, or on none.
    void rowClicked(std::optional<std::int64_t> row);
    /// `adds` if the rows join the selection, rather than replace it.
    void lassoed(const lloydscope::Lasso& lasso, bool adds);
    void seedsChanged(int count);
    /// A right click that dragged nothing, on a row of that cluster or on none.
    void menuWanted(QPoint position, std::optional<int> cluster);

protected:
    Drawing draw() const override;
    QString toolTipAt(QPoint position) const override;
    QImage toolTipImageAt(QPoint position) const override;
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    enum class Drag { None, Click, MenuClick, View, Lasso, Seed, Cut };

    /// With all of it in view, and without the paths and the rendering of the one before.
    void take(Arrangement arrangement);
    /// In the matrix's units; none if they are too many to be drawn.
    std::vector<double> shownCentroids() const;
    /// Gives the picture the widget's size, font and theme.
    void takeLook();
    /// Shows the picture as it now is. A `moving` view asks for its rendering only after a pause.
    void refresh(bool moving = false);
    void askForRendering();
    /// refresh(), with lookChanged().
    void changeLook(bool moving = false);
    void setHidden(std::vector<bool> clusters);

    const std::shared_ptr<const Snapshot>& shownSnapshot() const {
        return m_picture.trial ? m_ofTrial : m_snapshot;
    }

    // These and the handlers of the mouse and of tool tips are in PictureGestures.cpp.
    std::optional<std::int64_t> rowAt(QPointF position) const {
        return m_picture.rowAt(position, shownSnapshot(), m_rendering);
    }
    std::optional<int> clusterOf(std::optional<std::int64_t> row) const;
    void showCursor(QPointF position);
    std::optional<int> seedAt(QPointF position) const;
    void pressOnSeeds(const QMouseEvent& event);
    void showSeeds();

    Picture m_picture;
    std::shared_ptr<const Snapshot> m_snapshot = std::make_shared<Snapshot>();
    std::shared_ptr<const Snapshot> m_ofTrial;
    std::shared_ptr<const Rendering> m_rendering;
    RenderRequest m_wanted;
    /// How many iterations of the paths the camera has taken in.
    int m_fittedIterations = 0;
    QTimer m_pause;
    QVariantAnimation m_flowing;
    ClusterKey m_key;

    Tool m_tool = Tool::Navigate;
    Drag m_drag = Drag::None;
    QPointF m_dragPosition;
    QPolygonF m_outline;
    std::optional<SeedSketch> m_sketch;
    int m_draggedSeed = 0;
};

} // namespace lloydscope
