#pragma once

#include <cstdint>

namespace lloydscope::cuda {

/// What one row costs a run.
struct RowCosts {
    double seconds = 0;
    /// What the run may take beyond the matrix and its own state.
    double spareBytes = 0;
    /// In the half-precision copy and in a slice's lists; both 0 without a screen.
    double halfBytes = 0;
    double listBytes = 0;
};

struct SlicePlan {
    std::int64_t rows = 0;
    /// Whether each slice is converted to half precision anew, in place of one copy of all rows.
    bool converts = false;
};

/// Short enough for a prompt cancel and for a display's watchdog, long enough to hide the launches.
constexpr double sliceSeconds = 0.025;

/// Slices of about equal length, each a multiple of `wave` rows, that keep to the time and memory.
SlicePlan planSlices(std::int64_t rows, const RowCosts& costs, std::int64_t wave);

} // namespace lloydscope::cuda
