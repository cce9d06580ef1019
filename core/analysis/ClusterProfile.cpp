#include "core/analysis/ClusterProfile.h"

#include "core/analysis/Ranking.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

constexpr double none = std::numeric_limits<double>::quiet_NaN();

} // namespace

struct GroupMoments::Moments {
    double count = 0;
    double mean = 0;
    /// Of the differences from the mean.
    double squares = 0;

    void merge(const Moments& other) {
        if (other.count == 0)
            return;
        const double gap = other.mean - mean;
        const double share = other.count / (count + other.count);
        squares += other.squares + gap * gap * count * share;
        mean += gap * share;
        count += other.count;
    }
    double meanIfAny() const { return count > 0 ? mean : none; }
    double varianceOfMean() const { return count > 1 ? squares / (count - 1) / count : none; }
};

std::vector<int> ClusterProfile::markers() const {
    return ranking(t, true);
}

bool ClusterProfile::isExempt(int column) const {
    return std::ranges::binary_search(exempt, column);
}

std::string describeValues(const std::string& steps) {
    return steps.empty() ? "as in the source" : "after " + steps;
}

void GroupMoments::Sums::add(double value) {
    if (!std::isfinite(value)) {
        ++gaps;
        return;
    }
    if (values++ == 0)
        first = value;
    sum += value - first;
    squares += (value - first) * (value - first);
}

GroupMoments::GroupMoments(int columns, int count)
    : m_columns(columns), m_shift(columns), m_rows(count), m_sums(std::size_t(count) * columns) {}

GroupMoments::GroupMoments(const Dataset& dataset, std::span<const std::int32_t> groups, int count,
                           const Monitor& monitor)
    : GroupMoments(dataset.info.columns(), count) {
    m_shift = dataset.info.shift;
    for (std::int64_t row = 0; row < dataset.matrix.rows(); ++row) {
        if (row % 1024 == 0)
            monitor.throwIfCancelled();
        for (const float* value = dataset.matrix.row(row); Sums& sums : open(groups[row]))
            sums.add(*value++);
    }
}

void GroupMoments::addRow(int group, std::span<const double> values) {
    for (auto value = values.begin(); Sums& sums : open(group))
        sums.add(*value++);
}

void GroupMoments::addRow(int group, const std::int32_t* columns, std::span<const double> values) {
    for (const std::span<Sums> sums = open(group); const double value : values)
        sums[*columns++].add(value);
}

std::span<GroupMoments::Sums> GroupMoments::open(int group) {
    ++m_rows[group];
    return std::span(m_sums).subspan(std::size_t(group) * m_columns, m_columns);
}

GroupMoments::Moments GroupMoments::momentsOf(int group, int column) const {
    const Sums& sums = m_sums[std::size_t(group) * m_columns + column];
    // The rows that were never added hold 0.
    Moments moments{double(m_rows[group] - sums.gaps - sums.values)};
    if (const auto values = double(sums.values); values > 0) {
        moments.merge({values, sums.first + sums.sum / values,
                       std::max(0.0, sums.squares - sums.sum * sums.sum / values)});
    }
    return moments;
}

ClusterProfile GroupMoments::profile(int group) const {
    ClusterProfile profile;
    for (int column = 0; column < m_columns; ++column) {
        const Moments own = momentsOf(group, column);
        Moments rest;
        for (int other = 0; other < std::ssize(m_rows); ++other) {
            if (other != group)
                rest.merge(momentsOf(other, column));
        }
        Moments all = rest;
        all.merge(own);
        profile.means.push_back(m_shift[column] + own.meanIfAny());
        profile.rest.push_back(m_shift[column] + rest.meanIfAny());
        profile.overall.push_back(m_shift[column] + all.meanIfAny());
        profile.deviation.push_back(std::sqrt(all.squares / all.count));
        profile.t.push_back((own.mean - rest.mean) /
                            std::sqrt(own.varianceOfMean() + rest.varianceOfMean()));
    }
    return profile;
}

ClusterProfile profileFromMeans(std::span<const double> means, std::span<const std::int64_t> counts,
                                int cluster) {
    const std::size_t columns = means.size() / counts.size();
    const auto own = means.subspan(cluster * columns, columns);
    ClusterProfile profile{.cluster = cluster, .means = {own.begin(), own.end()}};
    profile.deviation = profile.rest = profile.t = std::vector(columns, none);
    for (std::size_t column = 0; column < columns; ++column) {
        double sum = 0;
        double rows = 0;
        for (std::size_t other = 0; other < counts.size(); ++other) {
            if (const double mean = means[other * columns + column]; std::isfinite(mean)) {
                sum += mean * double(counts[other]);
                rows += double(counts[other]);
            }
        }
        profile.overall.push_back(sum / rows);
    }
    return profile;
}

} // namespace lloydscope
