#pragma once

#include "core/analysis/PixelGrid.h"
#include "widgets/picture/CentroidMarks.h"
#include "widgets/picture/PointMarks.h"

#include <QTimer>

namespace lloydscope {

class Legend;

/// Where the rows are drawn. With neither, they are where the dataset's own cloud has them.
struct Arrangement {
    std::shared_ptr<const Placement> placement = {};
    std::shared_ptr<const PixelGrid> grid = {};
};

/// The picture: the rows as points or as the pixels of an image, those that just moved, and
/// centroids with their trails. While anything changes, a large cloud is drawn as a fixed sample,
/// and a note says so.
class PictureView : public QWidget {
    Q_OBJECT

public:
    /// The most points that are drawn while the view or the run moves.
    static constexpr std::int64_t sampleBudget = 20'000;

    PictureView();

    /// `cloud` may be null. It shows some or all of `rows` rows. Forgets the run, the arrangement
    /// and the colouring.
    void setCloud(std::shared_ptr<const PointCloud> cloud, std::int64_t rows);
    /// Puts the same rows elsewhere, and shows that iteration of them.
    void arrange(Arrangement arrangement, const History& history, const Snapshot& snapshot);
    /// One of the grid's.
    void setPlane(std::int64_t plane);
    /// Null colours by cluster.
    void setColouring(std::shared_ptr<const Colouring> colouring);
    /// Call this between the iterations of different runs.
    void forgetRun();
    /// `snapshot` belongs to `history` and to the cloud's matrix, or holds nothing.
    void showIteration(const History& history, const Snapshot& snapshot);
    /// While live, more iterations are about to follow and the picture sticks to its sample.
    void setLive(bool live);
    /// Fades all other clusters.
    void chooseCluster(std::optional<int> cluster);

    void set3d(bool is3d);
    void setTrailsShown(bool shown);
    void setMovesShown(bool shown);
    void resetView();
    void zoom(double factor);

    /// Makes the next frame a complete one now, rather than after a pause.
    void settle();

    const Camera& camera() const { return m_camera; }
    const AxisScales& scales() const { return m_scales; }
    /// What the picture leaves out at the moment, as it says on screen.
    QString note() const { return m_lettering->content().note; }

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    bool showsSample() const { return m_inMotion && m_sample.cloud().size() > 0; }
    const PointMarks& shownPoints() const { return showsSample() ? m_sample : m_all; }

    void takeArrangement();
    void startMotion();
    void restyle();
    void paintPoints();
    QString omissions() const;
    /// Places the viewport and the legend, and returns what the axes enclose in a flat view.
    QRectF layOut();
    void draw();

    Scene m_scene{this};
    Lettering* m_lettering = new Lettering(this);
    Legend* m_legend;
    Camera m_camera;

    std::int64_t m_rows = 0;
    std::shared_ptr<const PointCloud> m_cloud = std::make_shared<PointCloud>();
    Arrangement m_arrangement;
    std::int64_t m_plane = 0;
    AxisScales m_scales;
    RowPaint m_paint;

    PointMarks m_all;
    /// Empty for a cloud within the budget.
    PointMarks m_sample;
    CentroidMarks m_centroids;
    /// One per matrix row, for a grid, which has no points.
    std::vector<std::int32_t> m_gridLabels;

    bool m_trailsShown = true;
    bool m_movesShown = true;
    bool m_live = false;
    bool m_inMotion = false;
    QTimer m_pause;
    QPointF m_dragPosition;
};

} // namespace lloydscope
