#pragma once

#include "core/base/HostDevice.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// What Wilcoxon's test needs to know of the values that are not 0. Each group of rows is held
// against a reference, which is one of the groups or else all rows.
namespace lloydscope {

/// Of one group in one column. These are integers, so no order of summing changes them.
struct RankSums {
    /// 2 for each pair in which the group's value lies above the reference's, and 1 for each tie.
    std::uint64_t twiceWins = 0;
    std::uint64_t negatives = 0;

    bool operator==(const RankSums&) const = default;
};

/// The least rankKey() of a value that is not negative.
constexpr std::uint32_t rankKeyOfZero = 1U << 31;

/// Sorts as the value does in float32.
LLOYDSCOPE_HOST_DEVICE inline std::uint32_t rankKey(double value) {
    const auto bits = std::bit_cast<std::uint32_t>(float(value) + 0.0F);
    return bits >= rankKeyOfZero ? ~bits : bits | rankKeyOfZero;
}

struct RankPlan {
    /// One per row, each below `count`.
    std::span<const std::int32_t> groups;
    int count = 0;
    std::optional<int> against;
    /// What is subtracted from each column.
    std::vector<double> origins = {};
    /// In a list of all values, where those of each column's reference begin and where its others
    /// do; and then the end.
    std::vector<std::int64_t> starts = {};

    int columns() const { return int(origins.size()); }
    std::int64_t start(int column) const { return starts[2 * std::size_t(column)]; }

    /// The end of the most columns from `first` on that have up to `room` values; at least one.
    int endOfBand(int first, std::int64_t room) const {
        const auto beyond = std::ranges::upper_bound(starts, start(first) + room) - starts.begin();
        return std::max(first + 1, int((beyond - 1) / 2));
    }
};

} // namespace lloydscope
