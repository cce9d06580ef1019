#pragma once

#include "core/data/Annotation.h"

namespace lloydscope {

/// Where the finite ones of some numbers lie. All is 0 if there are none.
struct ValueSpread {
    /// `values` must not be text.
    explicit ValueSpread(const Annotation& values);

    /// Of a fixed sample; `share` runs from 0 to 1.
    double quantile(double share) const;

    std::int64_t count = 0;
    double minimum = 0;
    double maximum = 0;
    bool isWhole = true;

private:
    std::vector<double> m_sorted;
};

} // namespace lloydscope
