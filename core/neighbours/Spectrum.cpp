// Subspace iteration with a Chebyshev filter. A graph in several pieces has the eigenvalue 1 once
// for each, and only a method that works on a block of vectors finds them all.
#include "core/neighbours/Spectrum.h"

#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/kmeans/Random.h"

#include <Eigen/Eigenvalues>

#include <cmath>
#include <utility>

namespace lloydscope {
namespace {

using Vectors = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Square = Eigen::MatrixXd;

class Subspace {
public:
    Subspace(const Graph& graph, Eigen::Index width, Monitor& monitor)
        : m_graph(graph),
          m_monitor(monitor),
          m_scales(graph.rows()),
          m_vectors(graph.rows(), width),
          m_other(Vectors::Zero(graph.rows(), width)) {
        forEachPiece([&](Eigen::Index, Eigen::Index first, Eigen::Index count) {
            for (Eigen::Index row = first; row < first + count; ++row) {
                double total = 0;
                for (const Graph::Edge& edge : graph.edgesOf(row))
                    total += edge.weight;
                m_scales[row] = 1 / std::sqrt(total);
                for (Eigen::Index column = 0; column < width; ++column)
                    m_vectors(row, column) = randomShare(0, column, row) - 0.5;
            }
        });
    }

    const Vectors& vectors() const { return m_vectors; }
    /// After rotate(), by falling eigenvalue.
    const Eigen::VectorXd& values() const { return m_values; }
    const Eigen::VectorXd& residuals() const { return m_residuals; }

    /// Replaces the vectors with the best guesses at eigenvectors among their combinations.
    void rotate() {
        multiply(1, 0, 0);
        const Eigen::SelfAdjointEigenSolver<Square> lengths(product(m_vectors, m_vectors));
        const Eigen::VectorXd squares =
            lengths.eigenvalues().cwiseMax(1e-15 * lengths.eigenvalues().maxCoeff());
        const Square whitening =
            lengths.eigenvectors() * squares.cwiseSqrt().cwiseInverse().asDiagonal();
        const Eigen::SelfAdjointEigenSolver<Square> small(whitening.transpose() *
                                                          product(m_vectors, m_other) * whitening);
        m_values = small.eigenvalues().reverse();
        const Square turn = whitening * small.eigenvectors().rowwise().reverse();
        forEachPiece([&](Eigen::Index, Eigen::Index first, Eigen::Index count) {
            auto own = m_vectors.middleRows(first, count);
            auto other = m_other.middleRows(first, count);
            own = own * turn;
            other = other * turn - own * m_values.asDiagonal();
        });
        m_residuals = product(m_other, m_other).diagonal().cwiseSqrt();
    }

    /// Magnifies what lies above the least of values(), by at most about 10,000, which keeps the
    /// vectors apart in float64.
    void filter() {
        const double cut = std::clamp(m_values.minCoeff(), -0.5, 1 - 1e-7);
        // This maps the eigenvalues from -1 to the cut onto [-1, 1].
        const double factor = 2 / (1 + cut);
        const double shift = 1 - factor * cut;
        multiply(factor, shift, 0);
        m_vectors.swap(m_other);
        double before = 1;
        double gain = factor + shift;
        for (int degree = 1; degree < 300 && gain < 3000; ++degree) {
            multiply(2 * factor, 2 * shift, -1);
            m_vectors.swap(m_other);
            before = std::exchange(gain, 2 * (factor + shift) * gain - before);
        }
    }

private:
    static constexpr Eigen::Index pieceRows = 2048;

    Eigen::Index pieces() const { return (m_vectors.rows() + pieceRows - 1) / pieceRows; }

    void forEachPiece(const std::function<void(Eigen::Index piece, Eigen::Index first,
                                               Eigen::Index count)>& work) {
        m_workers.forEach({pieces(), 20.0 * double(m_vectors.size()), &m_monitor},
                          [&](std::int64_t piece, const Worker&) {
                              const Eigen::Index first = piece * pieceRows;
                              work(piece, first, std::min(pieceRows, m_vectors.rows() - first));
                          });
    }

    /// other = (factor x graph + shift) x vectors + keep x other.
    void multiply(double factor, double shift, double keep) {
        forEachPiece([&](Eigen::Index, Eigen::Index first, Eigen::Index count) {
            for (Eigen::Index row = first; row < first + count; ++row) {
                auto sum = m_other.row(row);
                sum = keep * sum + shift * m_vectors.row(row);
                for (const Graph::Edge& edge : m_graph.edgesOf(row))
                    sum += factor * m_scales[row] * edge.weight * m_scales[edge.row] *
                           m_vectors.row(edge.row);
            }
        });
    }

    /// The transpose of one times the other, added up piece by piece in order.
    Square product(const Vectors& one, const Vectors& other) {
        Square sum = Square::Zero(one.cols(), other.cols());
        std::vector<Square> parts(std::size_t(2) * m_workers.count());
        const auto partOf = [&](std::int64_t piece) -> Square& {
            return parts[piece % parts.size()];
        };
        parallelInOrder(
            pieces(), int(parts.size()),
            [&](std::int64_t piece) {
                m_monitor.throwIfCancelled();
                const Eigen::Index first = piece * pieceRows;
                const Eigen::Index count = std::min(pieceRows, one.rows() - first);
                partOf(piece) =
                    one.middleRows(first, count).transpose() * other.middleRows(first, count);
            },
            [&](std::int64_t piece) { sum += partOf(piece); });
        return sum;
    }

    const Graph& m_graph;
    Monitor& m_monitor;
    Workers m_workers{0};
    std::vector<double> m_scales;
    Vectors m_vectors;
    Vectors m_other;
    Eigen::VectorXd m_values;
    Eigen::VectorXd m_residuals;
};

} // namespace

Eigenvectors leadingEigenvectors(const Graph& graph, int count, Monitor& monitor) {
    const std::int64_t rows = graph.rows();
    // The spare vectors set the wanted ones apart from what the filter damps.
    const std::int64_t width = std::min<std::int64_t>(rows, count + std::max(6, count / 2));
    requireMemory(double(rows) * double(2 * width + count + 1) * sizeof(double),
                  "The eigenvectors of " + formatCount(rows, "row"));
    Subspace subspace(graph, width, monitor);
    subspace.rotate();
    // A residual over the gap to an eigenvalue bounds how much of its vector is left in one.
    const auto haveConverged = [&] {
        const double gap = subspace.values()[count - 1] - subspace.values()[width - 1];
        return subspace.residuals().head(count).maxCoeff() <= std::max(0.02 * gap, 1e-7);
    };
    for (int round = 0; round < 30 && !haveConverged(); ++round) {
        monitor.report(Phase::Preparing, round / (round + 3.0));
        subspace.filter();
        subspace.rotate();
    }
    Eigenvectors leading{std::vector<double>(rows * count), haveConverged()};
    Eigen::Map<Vectors>(leading.values.data(), rows, count) = subspace.vectors().leftCols(count);
    return leading;
}

} // namespace lloydscope
