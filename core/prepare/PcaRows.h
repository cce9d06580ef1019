#pragma once

#include "core/data/Matrix.h"
#include "core/data/Monitor.h"
#include "core/prepare/Panel.h"
#include "core/prepare/Slice.h"

namespace lloydscope::prepare {

/// The rows that a PCA is fitted to, and the one thing it does with them.
class PcaRows {
public:
    virtual ~PcaRows() = default;

    std::int64_t rows() const { return m_rows; }
    int columns() const { return int(m_mean.size()); }
    const std::vector<double>& mean() const { return m_mean; }
    double totalVariance() const { return m_totalVariance; }

    /// X^T X `basis`, with X the centred rows. Threads share out the rows of the first product and
    /// strips of columns of the second, so that every sum keeps its order.
    virtual Panel scatter(const Panel& basis, Monitor& monitor, Phase phase) const = 0;

protected:
    /// How many rows' scores, the first product, are held at a time.
    static constexpr std::int64_t bandRows = 8192;

    std::int64_t m_rows = 0;
    std::vector<double> m_mean;
    double m_totalVariance = 0;
};

/// A view of a host matrix. Squares and fourth powers of any float32 fit in float64, so nothing
/// needs scaling.
class DensePcaRows final : public PcaRows {
public:
    DensePcaRows(const Matrix& matrix, const Monitor& monitor);

    Panel scatter(const Panel& basis, Monitor& monitor, Phase phase) const override;

private:
    void score(const Matrix& rows, int firstColumn, const Panel& basis, double* scores) const;
    void weigh(const Matrix& rows, int firstColumn, const double* scores, Panel& image) const;

    Matrix m_matrix;
};

/// Holds only the values that are not 0, in 8 bytes each.
///
/// The products wait for the cache, so they are made in float32, whose squares must suffice. That
/// disturbs a direction no more than rounding the values does. No column's mean may be much larger
/// than its deviation, since the rows are centred only after they are multiplied.
class SparsePcaRows final : public PcaRows {
public:
    /// `counts` says how many values each column will get, at most.
    SparsePcaRows(std::int64_t rows, std::span<const std::int64_t> counts);

    /// Appends the rows of a sparse slice. All must be there before a PCA is fitted.
    void add(Slice& slice);

    Panel scatter(const Panel& basis, Monitor& monitor, Phase phase) const override;

private:
    struct Strip {
        Bulk<std::int64_t> offsets;
        Bulk<std::int32_t> columns;
        Bulk<float> values;

        Weights<float> row(std::int64_t index) const {
            return {columns.data() + offsets[index], values.data() + offsets[index],
                    offsets[index + 1] - offsets[index]};
        }
    };

    std::int64_t m_stripWidth = 1;
    std::vector<Strip> m_strips;
};

} // namespace lloydscope::prepare
