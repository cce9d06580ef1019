#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"
#include "core/data/RowSource.h"

namespace lloydscope {

/// One cluster, or the selection, against all clustered rows. Each vector has one value per column
/// of a source, in its units; NaN where there is none.
struct ClusterProfile {
    static constexpr int selection = -1;

    int cluster = 0;
    int iteration = 0;
    std::vector<double> means = {};
    std::vector<double> overall = {};
    /// The standard deviation of all rows.
    std::vector<double> deviation = {};
    /// The mean of the other rows, and Welch's t for the difference from it.
    std::vector<double> rest = {};
    std::vector<double> t = {};

    /// The columns by falling t, and then those that have none.
    std::vector<int> markers() const;
};

/// The count, mean and variance of every column in each of some groups of rows, skipping gaps.
class GroupMoments {
public:
    /// `groups` has one per matrix row, each below `count`. The values come from `source`, which
    /// has the rows of the dataset's own; or, if that is null, from a matrix that
    /// holdsSourceValues(). Throws Cancelled or Error.
    GroupMoments(const Dataset& dataset, RowSource* source, std::span<const std::int32_t> groups,
                 int count, const Monitor& monitor);

    /// Leaves the cluster and the iteration unset.
    ClusterProfile profile(int group) const;

private:
    /// Of differences from the first value, so that an offset costs no digits.
    struct Sums {
        double first = 0;
        double sum = 0;
        double squares = 0;
        std::int64_t values = 0;
        std::int64_t gaps = 0;

        void add(double value);
    };
    struct Moments;

    template <typename T>
    void addRow(int group, const T* values);
    void addSource(RowSource& source, std::span<const std::int32_t> groups, const Monitor& monitor);
    Moments momentsOf(int group, int column) const;

    int m_columns;
    std::vector<double> m_shift;
    std::vector<std::int64_t> m_rows;
    std::vector<Sums> m_sums;
};

/// From the means of all clusters, as a run file holds them. The overall mean is theirs, weighted
/// by the clusters' sizes; deviations and t are unknown.
ClusterProfile profileFromMeans(std::span<const double> means, std::span<const std::int64_t> counts,
                                int cluster);

} // namespace lloydscope
