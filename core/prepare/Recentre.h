#pragma once

#include "core/prepare/Slice.h"

namespace lloydscope::prepare {

/// Makes any slice a sparse one of its differences from an origin, with none of them 0.
class Recentre {
public:
    Recentre(std::vector<double> origin, std::span<const double> background);

    void apply(Slice& slice) const;

private:
    std::vector<double> m_origin;
    /// The columns whose background is not their origin, and the difference.
    std::vector<std::pair<std::int32_t, double>> m_moved;
};

} // namespace lloydscope::prepare
