#pragma once

#include "core/analysis/CentroidPaths.h"
#include "core/analysis/PixelGrid.h"
#include "core/analysis/Raster.h"
#include "core/data/ClusterNames.h"
#include "widgets/drawing/Drawing.h"
#include "widgets/picture/Camera.h"
#include "widgets/picture/Legend.h"

namespace lloydscope {

/// Where the rows are drawn: as points, as the pixels of an image, or with neither not at all.
struct Arrangement {
    std::shared_ptr<const Placement> placement = {};
    std::shared_ptr<const PixelGrid> grid = {};
};

/// All that decides what the picture looks like. A copy may go to another thread, to become a file.
struct Picture {
    Arrangement arrangement;
    /// One of the grid's.
    std::int64_t plane = 0;
    /// Of the matrix. A run file's preview places only some.
    std::int64_t rows = 0;
    /// Whether those have weights.
    bool isWeighted = false;
    Camera camera;

    RowPaint paint;
    ClusterNames names;
    std::optional<std::int64_t> chosenRow;
    Moment moment;
    CentroidPaths paths;
    /// How far the centroids have gone toward those of the next iteration.
    double glide = 0;
    /// Drawn in place of the centroids, while a user places them.
    std::optional<std::vector<Vector3>> seeds;

    bool showsCentroids = true;
    bool showsTrails = true;
    bool showsMoves = true;
    bool showsBorders = false;
    /// Whether the legend lists the clusters even where a table beside the picture could.
    bool listsClusters = false;

    QSize size;
    double pixelRatio = 1;
    QFont font;
    const theme::Colours* colours = &theme::light;

    AxisScales scales() const;
    /// Whether the plane is that of the matrix, so that a straight border parts two clusters.
    bool hasBorders() const;
    /// Whether there are too many points to draw without a Frame.
    bool needsFrame() const;

    /// Gives the camera the room that axes and legend leave. Call it before the functions below.
    void layOut();
    Legend legend() const;
    FrameRequest frameRequest() const;

    /// `labels` has the moment's, or none. Without a `frame` of this very view, a large placement
    /// is drawn as a sample, and a note says so.
    Drawing draw(std::span<const std::int32_t> labels,
                 const std::shared_ptr<const Frame>& frame) const;
    /// With every point, on the calling thread. Throws Cancelled.
    Drawing drawWhole(Raster& raster, const Monitor& monitor) const;
    /// The row that draw() puts at or near `position`.
    std::optional<std::int64_t> rowAt(QPointF position, const Frame* frame) const;

private:
    /// What the axes enclose in a flat view.
    QRectF frameOfAxes() const;
};

} // namespace lloydscope
