#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Annotation.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/Matrix.h"
#include "core/matrix/Projection.h"
#include "core/matrix/RowMap.h"
#include "core/raster/Geometry.h"

#include <optional>

namespace lloydscope {

/// Projects every row, or a fixed sample of `maxPoints` rows spread over a larger matrix.
/// Throws Cancelled.
PointCloud projectRows(const Matrix& matrix, const Projection& projection, std::int64_t maxPoints,
                       Monitor& monitor);

/// A fixed sample of at most `maxPoints` points, spread over the cloud.
PointCloud samplePoints(const PointCloud& cloud, std::int64_t maxPoints);

/// The most points that are drawn one by one. Beyond it they are binned, or sampled for a moment.
constexpr std::int64_t dotBudget = 20'000;

/// One coordinate of every point, read in place from values that the placement keeps alive.
struct Coordinate {
    /// Without either, the coordinate is 0; or, if `isScattered`, a fixed random number between
    /// -0.5 and 0.5.
    const float* floats = nullptr;
    const double* doubles = nullptr;
    std::int64_t stride = 1;
    double origin = 0;
    double scale = 1;
    bool isScattered = false;

    double at(std::int64_t point) const {
        if (floats)
            return (floats[point * stride] - origin) * scale;
        if (doubles)
            return (doubles[point * stride] - origin) * scale;
        return isScattered ? scatter(point) * scale : 0;
    }
    static double scatter(std::int64_t point);
};

/// Placement::toScreen for a flat view of axes that are packed triples of floats.
void floatsToScreen(const std::array<Coordinate, 3>& axes, const ScreenMap& map, std::int64_t first,
                    std::span<double> x, std::span<double> y);
/// Placement::toScreen for a solid view.
void solidToScreen(const std::array<Coordinate, 3>& axes, const ScreenMap& map, std::int64_t first,
                   std::span<double> x, std::span<double> y, std::span<float> depths);

inline bool arePackedFloats(const std::array<Coordinate, 3>& axes) {
    const float* floats = axes[0].floats;
    return floats != nullptr && axes[0].stride == 3 && axes[1].floats == floats + 1 &&
           axes[2].floats == floats + 2;
}

/// Where the rows lie in a picture. Shared between threads as a constant.
struct Placement {
    AxisScales scales;
    std::array<Coordinate, 3> coordinates;
    std::int64_t points = 0;
    /// The matrix row of each point, ascending; empty when point i is row i for all rows.
    std::vector<std::int64_t> rows;
    /// Points with a coordinate that is not finite. They lie nowhere.
    std::int64_t gaps = 0;
    /// Around the finite points, with a margin, and never flat.
    Box box;
    /// The finite points, or a fixed sample of dotBudget of them.
    std::vector<std::int64_t> sample;
    /// From the matrix's rows to the points; none for maps, embeddings and fields.
    std::optional<Projection> projection;
    /// Whether the centroids are scaled to length 1.
    bool isCosine = false;
    /// Whether it is a map that the next one is about to replace.
    bool isSettling = false;
    /// RowMap::note.
    std::string note;
    std::vector<std::shared_ptr<const void>> owners;

    /// Whether the projection places the centroids too; else each lies at its members' mean. The
    /// cosine pushes a centroid out onto the sphere, which in two columns is the rows' own circle,
    /// but in more lies beyond them.
    bool projectsCentroids() const {
        return projection && (!isCosine || projection->centre.size() <= 2);
    }

    Vector3 at(std::int64_t point) const {
        return {coordinates[0].at(point), coordinates[1].at(point), coordinates[2].at(point)};
    }
    /// Starts to fetch a point that will be asked for soon.
    void prefetch(std::int64_t point) const {
        for (const Coordinate& axis : coordinates) {
            if (axis.floats)
                __builtin_prefetch(axis.floats + point * axis.stride);
            else if (axis.doubles)
                __builtin_prefetch(axis.doubles + point * axis.stride);
        }
    }
    std::int64_t row(std::int64_t point) const { return rows.empty() ? point : rows[point]; }
    /// -1 for a row that has no point.
    std::int64_t point(std::int64_t row) const {
        if (rows.empty())
            return row;
        const auto found = std::ranges::lower_bound(rows, row);
        return found != rows.end() && *found == row ? found - rows.begin() : -1;
    }

    /// The sample's points lie far apart in memory, so these are quicker than reading them in turn.
    std::vector<Vector3> samplePlaces() const;
    /// `labels` has one for each matrix row, or none, which gives -1 throughout.
    std::vector<std::int32_t> sampleLabels(std::span<const std::int32_t> labels) const;

    /// Fills `x` and `y` for as many points, from `first` on. A gap, and a point that is cut away,
    /// gives no finite `x`. A solid view also fills `depths`, unless that is empty.
    void toScreen(const ScreenMap& map, std::int64_t first, std::span<double> x,
                  std::span<double> y, std::span<float> depths = {}) const;
};

// These throw Cancelled or Error. A single dimension is spread upright, so that its density shows.

/// Places every row. Axes that are just columns are read from the matrix, at no cost in memory.
Placement placeRows(const std::shared_ptr<const Dataset>& dataset, const Projection& projection,
                    Monitor& monitor);

Placement placeCloud(const std::shared_ptr<const PointCloud>& cloud, const Monitor& monitor);

Placement placeMap(const std::shared_ptr<const RowMap>& map, const Monitor& monitor);
/// A map that is still settling.
Placement placeMap(const std::shared_ptr<const PointCloud>& cloud, const Monitor& monitor);

struct NamedValues {
    std::string name;
    /// Numbers, one per matrix row.
    std::shared_ptr<const Annotation> values;
};

/// Places rows on two or three axes, with all the digits that they have. The axes share one scale,
/// so that a map keeps its shape, if they are of like range or `areAlike`.
Placement placeRows(std::span<const NamedValues> axes, bool areAlike, const Monitor& monitor);

/// Where a projection takes a row or a centroid.
Vector3 project(const Projection& projection, const double* row);

} // namespace lloydscope
