#pragma once

#include "app/model/RunList.h"
#include "core/analysis/ClusterProfile.h"
#include "core/analysis/Markers.h"
#include "core/analysis/RowField.h"
#include "core/analysis/RowMask.h"
#include "core/analysis/Statistics.h"
#include "core/kmeans/History.h"
#include "core/raster/CentroidGeometry.h"
#include "core/raster/Colouring.h"
#include "core/raster/Comparison.h"
#include "core/raster/Lasso.h"
#include "core/raster/Placement.h"
#include "core/raster/Raster.h"

#include <map>

// What views have workers compute, since it grows with the rows. A function that takes a monitor
// runs on a worker, has a source open only meanwhile, and throws Cancelled or Error.
namespace lloydscope {

/// Draws one picture's rows, and traces the paths of its centroids.
class Renderer : public QObject {
    Q_OBJECT

public:
    Renderer(Scheduler& scheduler, QObject* parent, const Lane::OnFailure& onFailure);

    /// Another view replaces the job under way; another iteration or paint waits for its turn.
    void draw(const RenderRequest& request);
    /// Lets go of the run and the points too, if `forGood`.
    void abandonDrawing(bool forGood);
    /// Brings the centroids' paths up to the moment's history, at once if that is little work.
    /// `placement` may be null.
    void trace(const std::shared_ptr<const Placement>& placement, const Moment& moment);

signals:
    void drawn(const std::shared_ptr<const lloydscope::Rendering>& rendering);
    void traced(const lloydscope::CentroidPaths& paths);

private:
    void traceOn();

    /// Used by one job after the other.
    std::shared_ptr<Raster> m_raster = std::make_shared<Raster>();
    Viewfinder m_view;
    std::shared_ptr<const Placement> m_placement;
    Moment m_moment;
    CentroidPaths m_paths;
    Lane m_painter;
    Lane m_tracer;
};

/// The moment of the same run at a position. At a pass it gives each row of `dataset` its nearest
/// centroid, exactly; or none, if that is null.
Moment momentAt(const Moment& run, int position, const Dataset* dataset, Monitor& monitor);

/// Labels that no run has made, as the one iteration of a run without centroids. -1 is no label.
Moment momentOf(std::vector<std::int32_t> labels, int groups);

/// Fields that have been read, and need not be read again while they are in use.
using FieldValues = std::map<RowField, std::shared_ptr<const Annotation>>;

struct PlacedRows {
    std::shared_ptr<const Placement> placement;
    FieldValues values = {};
};

/// On the fields of the view, in the source's units; on the first columns of its embedding; or on
/// the directions that separate the moment's centroids.
PlacedRows placeInView(const ViewChoice& view, const DatasetOrigin& origin,
                       const FieldValues& known, const Moment& moment, Monitor& monitor);

struct ColouredRows {
    std::shared_ptr<const Colouring> colouring;
    FieldValues values = {};
};

/// A column counts after the origin's row steps.
ColouredRows colourByField(RowField field, const DatasetOrigin& origin, const FieldValues& known,
                           const Moment& moment, Monitor& monitor);

ColouredRows colourByGroups(const OwnAnnotation& annotation, const DatasetInfo& dataset,
                            const Monitor& monitor);

/// The clusters from `first` up to `end`, or else the selection; and all other rows.
struct Grouping {
    Moment moment = {};
    int first = 0;
    int end = 1;
    std::shared_ptr<const RowMask> selection = {};

    /// One pass serves all clusters of an iteration, unless they are too many.
    static Grouping around(int cluster, const Moment& moment, const DatasetOrigin& origin);
    bool operator==(const Grouping&) const = default;
};

/// The groups' moments over the origin's columns, after its row steps.
struct GroupProfiles {
    GroupMoments moments;
    RowSteps steps = {};

    /// `cluster` is one of those that were measured, or ClusterProfile::selection.
    ClusterProfile of(int cluster, const Grouping& grouping) const;
};

GroupProfiles profileGroups(const DatasetOrigin& origin, const Grouping& grouping,
                            Monitor& monitor);

/// One per source row. The source must name its rows.
Annotation readRowNames(const DatasetOrigin& origin, const Monitor& monitor);
Members findMembers(const DatasetOrigin& origin, const Moment& moment, int cluster,
                    const Monitor& monitor);
/// `moment` may be of no run.
RowReport reportOn(const DatasetOrigin& origin, const Moment& moment, std::int64_t row,
                   const Monitor& monitor);

/// Each at its iteration. Rows are paired by number or, of two tables that name them, by name,
/// which may give `warnings`.
Comparison compareRuns(const KeptRun& first, const KeptRun& second,
                       std::vector<std::string>& warnings, Monitor& monitor);
/// `field` is a column or an annotation of the origin's source.
Comparison compareWithField(const KeptRun& first, const DatasetOrigin& origin, RowField field,
                            Monitor& monitor);
Comparison compareWithGroups(const KeptRun& first, const OwnAnnotation& annotation,
                             const Monitor& monitor);
/// Those of one cell of the table; null if there are none.
std::shared_ptr<const RowMask> rowsOfCell(const Comparison& comparison, int first, int second);

MarkerTable findMarkers(const DatasetOrigin& origin, const Snapshot& shown,
                        const MarkerOptions& options, Monitor& monitor);
/// One value per matrix row, as findMarkers() sees them.
Annotation readTestedColumn(const DatasetOrigin& origin, int column, Monitor& monitor);

} // namespace lloydscope
