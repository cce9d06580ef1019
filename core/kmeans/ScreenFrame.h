#pragma once

#include "core/matrix/Matrix.h"

namespace lloydscope {

/// The origin and unit in which a low-precision screen sees rows and centroids:
/// `(value - centre) * scale`. It affects how much the screen decides, never a result.
struct ScreenFrame {
    std::vector<float> centre;
    /// A power of two in [2^-110, 2^120] that brings a typical row's largest value to about 32.
    float scale = 1;
};

/// Which of so many rows to fit the frame to.
std::vector<std::int64_t> screenSampleRows(std::int64_t rows);

/// Takes medians over those rows, in float32, so that outliers do not matter.
ScreenFrame fitScreenFrame(const Matrix& sample);

struct LeadingAxis {
    /// Of length 1, to within rounding. Zero if all rows are equal.
    std::vector<double> direction;
    /// Its share of the variance.
    double share = 0;
};

/// The first principal axis of those rows, or near enough where that stands out.
LeadingAxis findLeadingAxis(const Matrix& sample);

} // namespace lloydscope
