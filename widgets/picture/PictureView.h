#pragma once

#include "widgets/Lettering.h"
#include "widgets/picture/CentroidTrails.h"
#include "widgets/picture/PointMarks.h"
#include "widgets/picture/Scene.h"

#include <QTimer>

namespace lloydscope {

/// The picture: points coloured by cluster, the rows that just moved, and centroids with their
/// trails. While anything changes, a large cloud is drawn as a fixed sample, and a note says so.
class PictureView : public QWidget {
    Q_OBJECT

public:
    /// The most points that are drawn while the view or the run moves.
    static constexpr std::int64_t sampleBudget = 20'000;

    PictureView();

    /// `cloud` may be null. It shows some or all of `rows` rows. Forgets the run.
    void setCloud(std::shared_ptr<const PointCloud> cloud, std::int64_t rows);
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
    int k() const { return int(m_palette.size()); }
    std::vector<QRgb> shownPalette() const;
    Scene::DotSize centroidSize() const;

    void startMotion();
    void restyle();
    void paintPoints();
    void paintCentroids();
    std::vector<Lettering::Badge> badges() const;
    QString omissions() const;
    void draw();

    Scene m_scene{this};
    Lettering* m_lettering = new Lettering(this);
    Camera m_camera;

    std::int64_t m_rows = 0;
    PointMarks m_all;
    /// Empty for a cloud within the budget.
    PointMarks m_sample;
    int m_iteration = 0;
    std::vector<QRgb> m_palette;
    /// Three coordinates per cluster; empty when there are too many.
    std::vector<float> m_centroids;
    CentroidTrails m_trails;
    bool m_hasTrails = false;

    std::optional<int> m_chosen;
    bool m_trailsShown = true;
    bool m_movesShown = true;
    bool m_live = false;
    bool m_inMotion = false;
    QTimer m_pause;
    QPointF m_dragPosition;
};

} // namespace lloydscope
