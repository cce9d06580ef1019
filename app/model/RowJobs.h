#pragma once

#include "app/model/OpenData.h"
#include "core/analysis/RowMask.h"
#include "core/kmeans/History.h"

// What the table of rows has workers do. What takes a monitor throws Cancelled or Error.
namespace lloydscope {

/// The rows that a user has narrowed the view to: those in all parts that are set.
struct RowScope {
    std::optional<int> cluster = {};
    std::shared_ptr<const RowMask> selection = {};

    bool operator==(const RowScope&) const = default;
    bool isNarrowed() const { return cluster || selection; }
    /// A cluster needs the snapshot's labels.
    bool contains(std::int64_t row, const Snapshot& shown) const {
        return (!cluster || shown.labels[row] == *cluster) &&
               (!selection || selection->contains(row));
    }
};

/// Reads the annotations of a few rows at a time, on one worker after the other. A text file takes
/// long to open, so it stays open. An HDF5 file does not, as that would keep its writers out.
class AnnotationPeeker {
public:
    explicit AnnotationPeeker(std::shared_ptr<const DatasetOrigin> origin)
        : m_origin(std::move(origin)) {}

    /// Ends a read under way, and all later ones. From any thread.
    void abandon() { m_monitor.abandon(); }
    /// One for each annotation, at these ascending matrix rows. Throws Cancelled or Error.
    std::vector<Annotation> read(std::span<const std::int64_t> rows, const TextColumns& columns);

private:
    std::shared_ptr<const DatasetOrigin> m_origin;
    Monitor m_monitor;
    std::unique_ptr<RowSource> m_source;
};

/// The selection with a cluster's rows added or, if it has them all, taken out. Null for no rows.
std::shared_ptr<const RowMask> toggleCluster(const RowScope& scope, int cluster,
                                             const Snapshot& shown);

} // namespace lloydscope
