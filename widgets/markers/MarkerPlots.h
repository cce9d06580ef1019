#pragma once

#include "core/analysis/Markers.h"
#include "widgets/ClusterKey.h"
#include "widgets/drawing/Drawing.h"

namespace lloydscope {

/// Clusters by columns. A dot's area is the share of rows that are not 0, and its shade their mean,
/// from the column's least to its largest.
struct DotPlot {
    /// Null for an empty plot.
    std::shared_ptr<const MarkerTable> table;
    QStringList names;
    ClusterKey key;
    /// If there are none, it shows as many of each cluster's best as fit.
    std::vector<int> columns;

    Drawing draw(const Sheet& sheet) const;
    /// The cluster and the column whose dot is there.
    std::optional<std::pair<int, int>> dotAt(const Sheet& sheet, QPointF position) const;
};

/// How one column's values are spread in each cluster.
struct Violins {
    static constexpr int levels = 64;

    Violins() = default;
    /// `values` and `labels` have one for each row.
    Violins(QString name, const Annotation& values, std::span<const std::int32_t> labels, int k);

    Drawing draw(const Sheet& sheet, const ClusterKey& key) const;

    QString title;
    double low = 0;
    double high = 0;
    /// For each cluster, from low to high, and up to 1.
    std::vector<std::array<double, levels>> widths;
    /// NaN for a cluster without values.
    std::vector<double> means;
};

} // namespace lloydscope
