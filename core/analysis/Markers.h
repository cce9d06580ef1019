#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/RowBatch.h"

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

/// The values that are tested.
struct MarkerValues {
    enum class Scale { Plain, Log1p, Log1pUnlessWhole };

    int columns = 0;
    Scale scale = Scale::Plain;
    /// Hands all rows to its argument, in order. Returns false if they must be read again.
    std::function<bool(const BatchWork&, Monitor&)> read;
};

/// `groups` has one per row, each below `count`. Wilcoxon's test holds 8 bytes for each value that
/// is not 0, in as many passes as memory asks for. Throws Cancelled or Error.
MarkerTable findMarkers(const MarkerValues& values, std::span<const std::int32_t> groups, int count,
                        const MarkerOptions& options, Monitor& monitor);

} // namespace lloydscope
