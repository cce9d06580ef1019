#include "core/cuda/SlicePlan.h"

#include "core/cuda/Gpu.h"

#include <algorithm>

namespace lloydscope::cuda {

SlicePlan planSlices(std::int64_t rows, const RowCosts& costs, std::int64_t wave) {
    // The lists may take their memory for any number of rows in this range.
    constexpr double mostRows = 1 << 25;
    constexpr double fewestRows = 1 << 18;
    SlicePlan plan;
    double affordable = mostRows;
    if (costs.listBytes > 0) {
        const double besideCopy =
            (costs.spareBytes - costs.halfBytes) * double(rows) / costs.listBytes;
        const double withoutCopy =
            costs.spareBytes * double(rows) / (costs.halfBytes + costs.listBytes);
        plan.converts = besideCopy < fewestRows && withoutCopy >= fewestRows;
        affordable = std::clamp(plan.converts ? withoutCopy : besideCopy, fewestRows, mostRows);
    }
    const double most = std::min(sliceSeconds / costs.seconds, affordable);
    const std::int64_t longest =
        most >= double(rows) ? rows : std::max(wave, std::int64_t(most) / wave * wave);
    plan.rows = std::min(roundUp(divideUp(rows, divideUp(rows, longest)), wave), rows);
    return plan;
}

} // namespace lloydscope::cuda
