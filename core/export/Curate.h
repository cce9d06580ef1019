#pragma once

#include "core/analysis/Curation.h"
#include "core/analysis/RowMask.h"
#include "core/base/Monitor.h"
#include "core/kmeans/History.h"

// Curating a dataset: which rows go into an export. Rows are those of its matrix, and what takes a
// monitor throws Cancelled or Error.
namespace lloydscope {

/// Groups of two or more rows, in the order of their first rows.
struct DuplicateGroups {
    /// Group after group, and ascending within each.
    std::vector<std::int64_t> rows;
    /// One for each of those, from 0.
    std::vector<std::int32_t> groups;

    std::int64_t count() const { return groups.empty() ? 0 : groups.back() + 1; }
    /// Whether the row at this place is the one of its group that stays.
    bool isFirst(std::size_t place) const {
        return place == 0 || groups[place] != groups[place - 1];
    }
};

/// Rows are in one group if a chain of close pairs joins them. The rows count as they are prepared.
DuplicateGroups findDuplicates(const Dataset& dataset, const RowMask& among, Closeness closeness,
                               Monitor& monitor);

/// A random sample does not read the matrix.
RowMask drawSample(const Matrix& matrix, const Snapshot& shown, const RowMask& among,
                   SampleOptions options, std::uint64_t seed, Monitor& monitor);

/// Throws Error, naming the option, for what suits no run with this K.
void validate(const Curation& curation, int k);

/// Takes out of `rows` those of the clusters that are not kept.
void keepClusters(RowMask& rows, const Curation& curation, const Snapshot& shown);

} // namespace lloydscope
