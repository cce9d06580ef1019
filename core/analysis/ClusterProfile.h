#pragma once

#include "core/analysis/Spectra.h"
#include "core/base/Monitor.h"
#include "core/matrix/ColumnMoments.h"
#include "core/matrix/Dataset.h"

// The means of RunDetails: K rows of one per source column, NaN without a value. Both forms of
// clusterMeans() throw Cancelled or Error.

namespace lloydscope {

/// Whether a matrix holds the values of all its source's columns, rounded to float32 at most.
bool holdsSourceValues(const DatasetInfo& dataset);

/// From a dataset that holdsSourceValues(). `labels` has one per matrix row.
std::vector<double> clusterMeans(const Dataset& dataset, std::span<const std::int32_t> labels,
                                 int k, Monitor& monitor);

/// By one pass over a source, skipping its gaps. `labels` has one per row that is not `leftOut`.
std::vector<double> clusterMeans(RowSource& source, std::span<const std::int64_t> leftOut,
                                 std::span<const std::int32_t> labels, int k, Monitor& monitor);

/// One cluster, or the selection, against all clustered rows. Each vector has one value per column
/// of a source; NaN where there is none.
struct ClusterProfile {
    static constexpr int selection = -1;

    int cluster = 0;
    /// As its moment has them.
    int iteration = 0;
    int pass = 0;
    std::vector<double> means = {};
    std::vector<double> overall = {};
    /// The standard deviation of all rows.
    std::vector<double> deviation = {};
    /// The mean of the other rows, and Welch's t for the difference from it.
    std::vector<double> rest = {};
    std::vector<double> t = {};

    /// What the values have been through, as in "normalize, log1p"; empty for the source's own.
    std::string steps = {};
    /// The columns, ascending, that have the source's values in spite of those steps.
    std::vector<std::int32_t> exempt = {};

    /// The columns by falling t, and then those that have none.
    std::vector<int> markers() const;
    bool isExempt(int column) const;
};

/// "after normalize, log1p" or, without steps, "as in the source".
std::string describeValues(const std::string& steps);

/// The count, mean and variance of every column in each of some groups of rows, skipping gaps.
class GroupMoments {
public:
    explicit GroupMoments(std::vector<ColumnMoments> groups)
        : m_shift(groups[0].columns()), m_groups(std::move(groups)) {}
    /// From a matrix that holdsSourceValues(). `groups` has one per row, each below `count`. Throws
    /// Cancelled.
    GroupMoments(const Dataset& dataset, std::span<const std::int32_t> groups, int count,
                 const Monitor& monitor);

    /// Sets only the profile's figures.
    ClusterProfile profile(int group) const;
    ClusterSpectrum spectrum(int group) const;

private:
    std::vector<double> m_shift;
    std::vector<ColumnMoments> m_groups;
};

/// From the means of all clusters, as a run file holds them. The overall mean is theirs, weighted
/// by the clusters' sizes; deviations and t are unknown.
ClusterProfile profileFromMeans(std::span<const double> means, std::span<const std::int64_t> counts,
                                int cluster);

} // namespace lloydscope
