#pragma once

#include "core/analysis/Palette.h"
#include "core/data/ClusterNames.h"

#include <QColor>
#include <QString>

#include <functional>

namespace lloydscope {

/// What all views call the clusters and the rows, and the clusters' colours in the present theme.
struct ClusterKey {
    Palette palette;
    ClusterNames names;
    /// Of a matrix row.
    std::function<QString(std::int64_t row)> rowName = [](std::int64_t row) {
        return QString::number(row);
    };

    QColor colour(int cluster) const { return palette.of(cluster); }
    /// "3", or "3 B cells".
    QString label(int cluster) const { return labelOf(names, cluster); }
    /// "Cluster 3", or "Cluster 3: B cells".
    QString title(int cluster) const { return "Cluster " + labelOf(names, cluster, ": "); }

    static QString labelOf(const ClusterNames& all, int cluster, const char* separator = " ") {
        const auto found = all.find(cluster);
        return QString::number(cluster) +
               (found == all.end() ? "" : separator + QString::fromStdString(found->second));
    }
};

} // namespace lloydscope
