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
    /// the columns of the second, so that every sum keeps its order.
    Panel scatter(const Panel& basis, Monitor& monitor, Phase phase) const;

protected:
    /// Rows `first` to `end`, and their scores.
    struct Band {
        std::int64_t first;
        std::int64_t end;
        double* scores;
    };

    /// Adds the rows' products with one strip of columns of `basis` to their scores.
    virtual void score(const Band& band, int strip, const Panel& basis) const = 0;
    /// Adds the scores, weighted by the rows' values in one strip, to `image`.
    virtual void weigh(const Band& band, int strip, Panel& image) const = 0;

    int strips() const { return (columns() + m_stripWidth - 1) / m_stripWidth; }

    std::int64_t m_rows = 0;
    std::vector<double> m_mean;
    double m_totalVariance = 0;
    int m_stripWidth = 1;
    /// Whether score() and weigh() leave it to scatter() to subtract the mean.
    bool m_isUncentred = false;
};

/// A view of a host matrix. Squares and fourth powers of any float32 fit in float64, so nothing
/// needs scaling.
class DensePcaRows final : public PcaRows {
public:
    DensePcaRows(const Matrix& matrix, const Monitor& monitor);

private:
    void score(const Band& band, int strip, const Panel& basis) const override;
    void weigh(const Band& band, int strip, Panel& image) const override;

    Matrix m_matrix;
};

/// Holds only the values that are not 0, in 8 bytes each. No column's mean may be much larger than
/// its deviation, since the rows are centred only after they are multiplied.
class SparsePcaRows final : public PcaRows {
public:
    /// `counts` says how many values each column will get, at most.
    SparsePcaRows(std::int64_t rows, std::span<const std::int64_t> counts);

    /// Appends the rows of a sparse slice. All must be there before a PCA is fitted.
    void add(Slice& slice);

private:
    struct Strip {
        Bulk<std::int64_t> offsets;
        Bulk<std::int32_t> columns;
        Bulk<float> values;
    };

    template <typename Use>
    void forEachRow(const Band& band, int strip, int lanes, const Use& use) const;
    void score(const Band& band, int strip, const Panel& basis) const override;
    void weigh(const Band& band, int strip, Panel& image) const override;

    std::vector<Strip> m_strips;
};

} // namespace lloydscope::prepare
