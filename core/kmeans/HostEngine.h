#pragma once

#include "core/data/Matrix.h"
#include "core/kmeans/Engine.h"

namespace lloydscope {

/// The bookkeeping that engines over host memory share. The matrix must outlive the engine.
class HostEngine : public Engine {
public:
    explicit HostEngine(const Matrix& matrix);

    std::int64_t rows() const override { return m_matrix.rows; }
    int columns() const override { return m_matrix.columns; }
    std::span<const float> weights() const override { return m_matrix.allWeights(); }
    std::vector<float> copyRows(std::span<const std::int64_t> rows) override;
    void beginProposals(const ProposalPlan& plan, Monitor& monitor) override;
    std::vector<Proposal> propose(std::span<const std::uint64_t> offsets,
                                  std::span<const float> seeds, Monitor& monitor) override;

protected:
    /// Frees what beginProposals took.
    void endProposals() { m_proposalTotals = Bulk<std::uint64_t>(); }

    const Matrix& matrix() const { return m_matrix; }

private:
    Matrix m_matrix;
    Bulk<std::uint64_t> m_proposalTotals; ///< The running total of the weights.
};

} // namespace lloydscope
