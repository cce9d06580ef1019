#pragma once

#include "core/analysis/AxisScales.h"
#include "core/data/Annotation.h"
#include "core/data/Monitor.h"
#include "core/data/Projection.h"

#include <memory>

namespace lloydscope {

/// Rows placed by values of their own, where a Projection would compute them from the matrix.
/// Shared between threads as a constant.
struct Placement {
    AxisScales scales;
    /// Three per matrix row; all NaN for a row that lacks a finite value on any axis.
    std::vector<float> coordinates;
    std::int64_t rowsWithGaps = 0;
    /// The rows without gaps, or a fixed sample of them. Its projection is empty.
    PointCloud cloud;
};

struct NamedValues {
    std::string name;
    /// Numbers, one per matrix row.
    std::shared_ptr<const Annotation> values;
};

/// Places rows on two or three axes. Axes of like range share one scale, so that a map keeps its
/// shape. Throws Cancelled or Error.
Placement placeRows(std::span<const NamedValues> axes, std::int64_t maxPoints, Monitor& monitor);

/// The mean place of each cluster's rows, which can follow a run at the cost of its moves.
class MemberMeans {
public:
    /// `labels` has one per matrix row.
    MemberMeans(std::shared_ptr<const Placement> placement, std::span<const std::int32_t> labels,
                int k);

    void move(std::int64_t row, int from, int to);
    /// NaN for a cluster none of whose rows has a place.
    std::array<float, 3> of(int cluster) const;

private:
    struct Sum {
        std::array<double, 3> coordinates{};
        std::int64_t rows = 0;
    };
    void add(std::int64_t row, int cluster, int sign);

    std::shared_ptr<const Placement> m_placement;
    std::vector<Sum> m_sums;
};

} // namespace lloydscope
