#pragma once

#include "core/data/Dataset.h"
#include "core/prepare/ColumnShift.h"

#include <functional>

namespace lloydscope::prepare {

/// Rounds rows, less their shift, to float32, and watches what that does to each column.
class Narrowing {
public:
    explicit Narrowing(std::span<const double> shift);

    void add(const double* values, std::int64_t rows, float* target);
    /// Widens `ranges`, one per column, to those of the rows seen. A column with a value that is
    /// not finite gets an infinite range.
    void mergeInto(std::vector<ColumnRange>& ranges) const;

private:
    std::int64_t m_columns;
    // Repeated for several narrow rows, so that they fill the vector registers.
    std::vector<double> m_shift;
    std::vector<double> m_minimum;
    std::vector<double> m_maximum;
    std::vector<double> m_rounding;
};

/// Calls `fill`, which writes the matrix with `info.shift` and returns the ranges it saw; and, if
/// `fits` and these call for a shift, sets it and calls again. No ranges end it at once. Throws
/// Error for values that float32 cannot hold.
void fillShifted(DatasetInfo& info, bool fits,
                 const std::function<std::vector<ColumnRange>()>& fill);

} // namespace lloydscope::prepare
