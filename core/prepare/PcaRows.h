#pragma once

#include "core/prepare/Kernels.h"
#include "core/prepare/Steps.h"

#include <memory>

// Everything here throws Cancelled or Error.
namespace lloydscope::prepare {

/// The rows that a PCA is fitted to, and the one thing it does with them.
class PcaRows {
public:
    virtual ~PcaRows() = default;

    std::int64_t rows() const { return m_rows; }
    int columns() const { return int(m_mean.size()); }
    const std::vector<double>& mean() const { return m_mean; }
    /// Only a view of a host matrix knows it.
    double totalVariance() const { return m_totalVariance; }

    /// X^T X `basis`, with X the centred rows. Threads share out the rows of the first product and
    /// strips of columns of the second, so that every sum keeps its order.
    virtual PaddedTable<double> scatter(const PaddedTable<double>& basis, Monitor& monitor,
                                        Phase phase) const = 0;

    /// X^T X, at least up to the diagonal in each row.
    virtual PaddedTable<double> gram(Monitor& monitor, Phase phase) const {
        PaddedTable<double> identity(columns(), columns());
        for (int column = 0; column < columns(); ++column)
            identity.row(column)[column] = 1;
        return scatter(identity, monitor, phase);
    }

protected:
    /// How many rows' scores, the first product, are held at a time.
    static constexpr std::int64_t bandRows = 8192;

    std::int64_t m_rows = 0;
    std::vector<double> m_mean;
    double m_totalVariance = 0;
};

/// The float32 matrix must outlive them.
std::unique_ptr<PcaRows> viewAsPcaRows(const Matrix& matrix, const Monitor& monitor);

/// The `rows`, or the source rows of a `sample` of them, less an `origin` and in float32. Given
/// `counts` of how many values each column has at most that are not 0, they take the sparse form.
std::unique_ptr<PcaRows> gatherPcaRows(const PreparedRows& rows,
                                       std::span<const std::int64_t> sample,
                                       const std::vector<double>& origin,
                                       std::span<const std::int64_t> counts, Monitor& monitor);

} // namespace lloydscope::prepare
