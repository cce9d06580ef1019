#pragma once

#include "core/matrix/ClusterNames.h"
#include "core/raster/CentroidGeometry.h"
#include "core/raster/Colouring.h"
#include "core/raster/Geometry.h"
#include "core/raster/PixelGrid.h"
#include "core/raster/Raster.h"
#include "widgets/drawing/Drawing.h"
#include "widgets/picture/Camera.h"
#include "widgets/picture/Legend.h"

namespace lloydscope {

struct ImageLook;

/// Where the rows are drawn: as points, as the pixels of an image, or with neither not at all.
struct Arrangement {
    std::shared_ptr<const Placement> placement = {};
    std::shared_ptr<const PixelGrid> grid = {};
};

/// All that decides what the picture looks like. A copy may go to another thread, to become a file.
struct Picture : Sheet {
    Arrangement arrangement;
    /// One of the grid's.
    std::int64_t plane = 0;
    /// How a grid's pixels get their colours; null for those of the paint.
    std::shared_ptr<const ImageLook> imageLook;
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
    /// Before the run's first step: how many of its seeds have been chosen. Only those are drawn,
    /// and no row has a cluster yet.
    std::optional<int> seedsChosen;
    /// While the points flow to their places: where on the screen those of the placement's sample
    /// set out from, and how much of the way they have gone. Else null.
    std::shared_ptr<const std::vector<QPointF>> flow;
    double flowShare = 0;
    /// Drawn in place of the centroids, while a user places them.
    std::optional<std::vector<Vector3>> seeds;
    /// The labels that those give the rows, which then stand in for the moment's.
    std::optional<Moment> trial;

    bool showsCentroids = true;
    bool showsTrails = true;
    bool showsMoves = true;
    bool showsBorders = false;
    /// Else a flat view stretches an axis rather than leave half of the picture blank.
    bool hasEqualAxes = false;
    bool badgesHaveNames = true;
    /// What can be dragged has none in a file.
    bool hasHandles = true;
    /// A figure has no table beside it and no tool tips, so its legend lists the clusters, and
    /// takes the room that it needs.
    bool isFigure = false;
    /// In place of the colouring's.
    std::optional<QString> legendTitle;
    double pixelRatio = 1;
    /// Multiplies the sizes of lines and badges. The paint has the same for dots.
    double markScale = 1;
    /// Whether a graphics card may draw the points of a 3-D view from its own memory.
    bool mayUseCard = false;

    AxisScales scales() const;
    /// Whether the plane is that of the matrix, so that a straight border parts two clusters.
    bool hasBorders() const;
    /// Whether there are too many points to draw without a Rendering.
    bool needsRendering() const;
    /// Whether the graphics card draws them. A Rendering then only tells which are in front.
    bool isResident() const;

    /// Where the point at `index` in the placement's sample is drawn, on its way to `target`.
    QPointF flowed(std::size_t index, QPointF target) const;

    /// Gives the camera the room that axes and legend leave. Call it before the functions below.
    void layOut();
    Legend legend() const;
    /// The points as they are to be seen, and what a Raster has to do for that.
    RenderRequest content() const;
    RenderRequest renderRequest() const;

    /// `snapshot` is that of the trial or else of the moment, and may have no labels. Without a
    /// `rendering` of this very view, a large placement is drawn as a sample, and a note says so.
    Drawing draw(std::shared_ptr<const Snapshot> snapshot,
                 const std::shared_ptr<const Rendering>& rendering) const;
    /// With every point, on the calling thread. Throws Cancelled.
    Drawing drawWhole(Raster& raster, const Monitor& monitor) const;
    /// The row that draw() puts at or near `position`.
    std::optional<std::int64_t> rowAt(QPointF position,
                                      const std::shared_ptr<const Snapshot>& snapshot,
                                      const std::shared_ptr<const Rendering>& rendering) const;

private:
    /// What the axes enclose in a flat view.
    QRectF frameOfAxes() const;
    /// In 2-D a grid; in 3-D the far walls of the camera's box.
    void drawAxes(Drawing& drawing) const;
};

} // namespace lloydscope
