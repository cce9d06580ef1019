#pragma once

#include "core/base/Communicator.h"
#include "core/matrix/Dataset.h"

namespace lloydscope::prepare {

/// A fixed sample of prepared rows in float64, which tells whether float32 can keep the rows apart.
/// docs/exactness.md has the rule. It does not depend on how the rows are read or shared.
class PrecisionSample {
public:
    /// Takes no row.
    PrecisionSample() = default;
    explicit PrecisionSample(const DatasetInfo& info);

    /// Is shown `count` consecutive source rows. Several threads may show different ones at once.
    void offer(std::int64_t firstRow, std::int64_t count, const double* values);
    /// Gives every rank the rows that all have been shown, and ends the offers.
    void gather(Communicator& ranks);

    double median(int column) const;
    /// Whether float32 would blur the rows, once `shift` has been subtracted from them.
    bool needsFloat64(std::span<const double> shift) const;
    /// For rows that were rounded to float32 before they were offered: whether they lie so far
    /// apart that needsFloat64() would be false for the unrounded ones.
    bool areFarApart() const;

private:
    /// The same for `values` in place of its own. Two rows are too near if they lie between `least`
    /// and `most` steps apart. Only the `rounded` columns have a part in a step.
    bool isBlurred(std::span<const double> values, const std::vector<bool>& rounded, double least,
                   double most) const;
    std::int64_t rows() const { return std::ssize(m_values) / m_columns; }

    int m_columns = 1;
    std::vector<std::int64_t> m_sourceRows;
    std::vector<std::uint8_t> m_isTaken;
    std::vector<double> m_values;
};

} // namespace lloydscope::prepare
