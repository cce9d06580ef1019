#include "core/prepare/Pca.h"

#include "core/data/Error.h"
#include "core/data/Text.h"

#include <Eigen/Eigenvalues>
#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <random>

namespace lloydscope {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int maxDirectColumns = 200;
constexpr int spareDirections = 9;
constexpr int maxPasses = 20;
constexpr double settledShare = 1e-7;

/// Sums over blocks of centred rows, in an order that the matrix's shape alone decides. Squares and
/// fourth powers of any float32 fit in float64, so nothing needs scaling.
class BlockSums {
public:
    BlockSums(const Matrix& matrix, Monitor& monitor)
        : m_matrix(matrix), m_monitor(monitor), m_mean(VectorXd::Zero(matrix.columns)) {
        m_mean = average(matrix.columns, 1, 0, 0, [](const MatrixXd& block, MatrixXd& sum) {
            sum += block.rowwise().sum();
        });
    }

    const VectorXd& mean() const { return m_mean; }

    /// `add(block, sum)` gets one row of the matrix in each column of `block`. Progress runs from
    /// `from` to `to`.
    template <typename Add>
    MatrixXd average(Index height, Index width, double from, double to, const Add& add) const {
        using Range = tbb::blocked_range<Index>;
        const Index blockRows = std::max(32, (1 << 16) / m_matrix.columns);
        std::atomic<Index> done = 0;
        const auto addRange = [&](const Range& range, MatrixXd sum) {
            MatrixXd block;
            for (Index first = range.begin(); first < range.end(); first += blockRows) {
                const Index count = std::min(blockRows, range.end() - first);
                block = Eigen::Map<const Eigen::MatrixXf>(m_matrix.row(first), m_mean.size(), count)
                            .cast<double>()
                            .colwise() -
                        m_mean;
                add(block, sum);
                const double share = double(done += count) / double(m_matrix.rows);
                m_monitor.report(Phase::Projecting, from + (to - from) * share);
            }
            return sum;
        };
        const Range all(0, m_matrix.rows, std::max(4 * blockRows, m_matrix.rows / 64));
        return tbb::parallel_deterministic_reduce(
                   all, MatrixXd(MatrixXd::Zero(height, width)), addRange,
                   [](const MatrixXd& a, const MatrixXd& b) -> MatrixXd { return a + b; }) /
               double(m_matrix.rows);
    }

private:
    Matrix m_matrix;
    Monitor& m_monitor;
    VectorXd m_mean;
};

/// Directions in columns, and the variance along each, falling.
struct Spectrum {
    MatrixXd directions;
    VectorXd variances;
};

Spectrum decompose(const MatrixXd& covariance) {
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(covariance);
    return {solver.eigenvectors().rowwise().reverse(), solver.eigenvalues().reverse()};
}

/// Gram-Schmidt, which unlike Eigen's QR can be cancelled. A column that adds no direction is
/// replaced by a random one.
void orthonormalise(MatrixXd& basis, std::mt19937& generator, const Monitor& monitor) {
    for (Index index = 0; index < basis.cols();) {
        monitor.throwIfCancelled();
        VectorXd column = basis.col(index);
        const double before = column.norm();
        for (int round = 0; round < 2; ++round) {
            const VectorXd overlap = basis.leftCols(index).transpose() * column;
            column.noalias() -= basis.leftCols(index) * overlap;
        }
        if (const double after = column.norm(); after > 1e-12 * before) {
            basis.col(index++) = column / after;
        } else {
            for (double& weight : basis.col(index))
                weight = double(generator()) - 0x1p31;
        }
    }
}

Spectrum iterateSubspace(const BlockSums& sums, int components, Monitor& monitor) {
    std::mt19937 generator(1);
    MatrixXd basis = MatrixXd::Zero(sums.mean().size(), components + spareDirections);
    VectorXd previous = VectorXd::Zero(components);
    for (int pass = 0;; ++pass) {
        orthonormalise(basis, generator, monitor);
        const MatrixXd image =
            sums.average(basis.rows(), basis.cols(), double(pass) / maxPasses,
                         double(pass + 1) / maxPasses, [&](const MatrixXd& block, MatrixXd& sum) {
                             const MatrixXd scores = block.transpose() * basis;
                             sum.noalias() += block * scores;
                         });
        const Spectrum inner = decompose(basis.transpose() * image);
        const VectorXd variances = inner.variances.head(components);
        const double noise = 1e-14 * variances[0];
        const bool settled =
            ((variances - previous).array().abs() <= settledShare * variances.array() + noise)
                .all();
        if (settled || pass + 1 == maxPasses)
            return {basis * inner.directions, inner.variances};
        previous = variances;
        basis.noalias() = image * inner.directions;
    }
}

} // namespace

Pca fitPca(const Matrix& matrix, int components, Monitor& monitor) {
    const int columns = matrix.columns;
    if (matrix.rows < 1 || components < 1 || components > columns) {
        throw Error(formatCount(components, "principal component") + " cannot be taken from " +
                    formatCount(matrix.rows, "row") + " of " + formatCount(columns, "column") +
                    '.');
    }
    const BlockSums sums(matrix, monitor);
    Pca pca;
    pca.mean.assign(sums.mean().begin(), sums.mean().end());
    pca.totalVariance = sums.average(1, 1, 0, 0, [](const MatrixXd& block, MatrixXd& sum) {
        sum(0, 0) += block.squaredNorm();
    })(0, 0);

    Spectrum spectrum;
    if (columns <= maxDirectColumns || components + spareDirections > columns / 2) {
        spectrum = decompose(
            sums.average(columns, columns, 0, 1, [](const MatrixXd& block, MatrixXd& sum) {
                sum.selfadjointView<Eigen::Lower>().rankUpdate(block);
            }));
    } else {
        spectrum = iterateSubspace(sums, components, monitor);
    }

    for (int component = 0; component < components; ++component) {
        const auto direction = spectrum.directions.col(component);
        Index largest = 0;
        direction.cwiseAbs().maxCoeff(&largest);
        for (const double weight : direction)
            pca.components.push_back(direction[largest] < 0 ? -weight : weight);
        pca.variances.push_back(std::max(0.0, spectrum.variances[component]));
    }
    return pca;
}

} // namespace lloydscope
