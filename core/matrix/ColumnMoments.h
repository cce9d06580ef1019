#pragma once

#include "core/matrix/RowBatch.h"

namespace lloydscope {

/// What ColumnMoments keeps of one column.
struct ColumnSums {
    double background;
    std::int64_t count;
    double pivot;
    double differences;
    double squares;

    /// Takes a finite value.
    LLOYDSCOPE_HOST_DEVICE void add(double value) {
        if (value == background)
            return;
        if (count++ == 0)
            pivot = value;
        const double difference = value - pivot;
        differences += difference;
        squares += difference * difference;
    }

    double mean() const { return pivot + differences / double(count); }
};

/// A column's finite values in some rows.
struct Spread {
    double count = 0;
    /// How many differ from the background.
    double foreground = 0;
    double mean = 0;
    double squares = 0; ///< Of the differences from the mean.

    Spread with(const Spread& other) const;
};

/// Each column's mean and variance over its finite values.
///
/// Values that equal the background are only counted, so sparse and dense batches give the same
/// bits. The others are summed in row order as differences from the first of them, which keeps the
/// digits of a column far from zero and gives a constant one the variance 0 exactly.
class ColumnMoments {
public:
    static constexpr int bytesPerColumn = 48;

    explicit ColumnMoments(std::span<const double> background);
    /// From the sums of so many rows, and each column's gaps, if there are any.
    ColumnMoments(std::span<const ColumnSums> sums, std::int64_t rows,
                  std::span<const std::int64_t> gaps = {});

    void add(RowBatch& batch);
    void add(RowBatch& batch, std::int64_t row);
    void addFinite(std::span<const double> row);
    /// Takes in the rows of another, which has the same background.
    void merge(const ColumnMoments& other);
    /// Forgets all columns but these.
    void keep(std::span<const std::int32_t> columns);

    std::int64_t rows() const { return m_rows; }
    int columns() const { return int(m_sums.size()); }
    std::int64_t gaps(int column) const { return m_gaps[column]; }
    /// How many finite values differ from the background.
    std::int64_t foreground(int column) const { return m_sums[column].count; }
    /// Both are 0 for a column without values. The variance has the divisor N.
    double mean(int column) const;
    double variance(int column) const;
    Spread spread(int column) const;

private:
    std::vector<ColumnSums> m_sums;
    std::vector<std::int64_t> m_gaps;
    std::int64_t m_rows = 0;
};

} // namespace lloydscope
