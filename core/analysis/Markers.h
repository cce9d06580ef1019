#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/ColumnMoments.h"
#include "core/matrix/RankSums.h"

#include <optional>

namespace lloydscope {

struct MarkerOptions {
    enum class Test { Wilcoxon, Welch };

    Test test = Test::Wilcoxon;
    /// The one group that each other is held against, in place of all the rest.
    std::optional<int> against = {};

    bool operator==(const MarkerOptions&) const = default;
};

/// One column in one group, against the others. Gaps do not count.
struct Marker {
    /// Wilcoxon's z without a correction for ties, as scanpy has it, or Welch's t. It is 0 where
    /// the test is not defined.
    float score = 0;
    float log2FoldChange = 0;
    float mean = 0;
    /// Of the rows whose value is not 0.
    float share = 0;
    float shareOfOthers = 0;
    double p = 1;
    /// By Benjamini and Hochberg, over the group's columns.
    double adjustedP = 1;
};

struct MarkerTable {
    struct Group {
        std::vector<Marker> byColumn;
        /// The columns, best first. None for a group without rows, or without others to differ
        /// from.
        std::vector<std::int32_t> ranking;
    };

    MarkerOptions options;
    std::vector<Group> groups;
};

/// From each group's moments, with the background 0. Wilcoxon's test also needs the `ranks` of all
/// groups, for one column after another. The fold change undoes a log1p if the values
/// `areLogarithms`. Throws Cancelled.
MarkerTable testMarkers(std::span<const ColumnMoments> groups, std::span<const RankSums> ranks,
                        bool areLogarithms, const MarkerOptions& options, const Monitor& monitor);

} // namespace lloydscope
