#pragma once

#include "core/matrix/ClusterNames.h"
#include "core/raster/Colouring.h"

#include <QColor>
#include <QString>

#include <functional>

namespace lloydscope {

class Excerpts;

/// What all views call the clusters and the rows, and the clusters' colours in the present theme.
struct ClusterKey {
    Palette palette;
    ClusterNames names;
    /// Of a matrix row.
    std::function<QString(std::int64_t row)> rowName = [](std::int64_t row) {
        return QString::number(row);
    };

    /// If not, they are an annotation's groups, which go by their names alone.
    bool hasNumbers = true;
    /// They stand for the names that are lacking.
    ClusterNames keywords = {};
    /// Null for a view that shows no texts.
    const Excerpts* excerpts = nullptr;

    QColor colour(int cluster) const { return palette.of(cluster); }
    /// "3", or "3 B cells".
    QString label(int cluster) const {
        return hasNumbers ? labelOf(namesFor(cluster), cluster)
                          : QString::fromStdString(clusterName(names, cluster));
    }
    /// "Cluster 3", or "Cluster 3: B cells".
    QString title(int cluster) const {
        return hasNumbers ? "Cluster " + labelOf(namesFor(cluster), cluster, ": ") : label(cluster);
    }

    const ClusterNames& namesFor(int cluster) const {
        return names.contains(cluster) ? names : keywords;
    }

    static QString labelOf(const ClusterNames& all, int cluster, const char* separator = " ") {
        const auto found = all.find(cluster);
        return QString::number(cluster) +
               (found == all.end() ? "" : separator + QString::fromStdString(found->second));
    }
};

} // namespace lloydscope
