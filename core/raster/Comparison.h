#pragma once

#include "core/analysis/CrossTable.h"
#include "core/raster/Colouring.h"

namespace lloydscope {

/// A run beside another labelling, ready to be drawn on the run's rows. Shared between threads as a
/// constant.
struct Comparison {
    struct Side {
        std::string title;
        ClusterNames names;
        Palette palette;
        Moment moment;
        /// The moment's. Its labels are for the first side's matrix rows, with -1 for a row that
        /// the second lacks.
        std::shared_ptr<const Snapshot> snapshot;
    };

    Side first;
    Side second;
    CrossTable table;
    /// Whether the second is an annotation, whose groups have names and no numbers.
    bool isWithAnnotation = false;
    /// Whether the second's centroids are in the first's space. If not, its moment has none, and no
    /// history.
    bool sharesMatrix = false;
};

} // namespace lloydscope
