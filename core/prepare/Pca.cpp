#include "core/prepare/Pca.h"

#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/prepare/PcaRows.h"

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

namespace lloydscope {
namespace {

using namespace prepare;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int maxDirectColumns = 200;
/// With so many rows, the covariance matrix costs less than the passes of an iteration.
constexpr int maxDirectColumnsOfSample = 512;
constexpr int spareDirections = 9;
/// A direction has settled when this share of its image, or less, points elsewhere.
constexpr double settledShare = 1e-5;
/// Products of tall matrices go by so many rows at a time, to be shared out and cancelled.
constexpr Index pieceRows = 1024;

/// The covariance matrix times `basis`.
MatrixXd imageOf(const MatrixXd& basis, const PcaRows& rows, Monitor& monitor, Phase phase) {
    PaddedTable<double> table(basis.rows(), int(basis.cols()));
    const auto view = [&](PaddedTable<double>& of) {
        return Eigen::Map<MatrixXd>(of.row(0), of.lanes(), basis.rows());
    };
    view(table).topRows(basis.cols()) = basis.transpose();
    table = rows.scatter(table, monitor, phase);
    return view(table).topRows(basis.cols()).transpose() / double(rows.rows());
}

/// Only its lower triangle is sure to be set.
MatrixXd covarianceOf(const PcaRows& rows, Monitor& monitor, Phase phase) {
    const PaddedTable<double> table = rows.gram(monitor, phase);
    const Eigen::Map<const MatrixXd> view(table.row(0), table.lanes(), rows.columns());
    return view.topRows(rows.columns()).transpose() / double(rows.rows());
}

/// `tall` becomes `tall * square`.
void turn(MatrixXd& tall, const MatrixXd& square, const Monitor& monitor) {
    parallelFor((tall.rows() + pieceRows - 1) / pieceRows, [&](Index piece) {
        monitor.throwIfCancelled();
        auto part = tall.middleRows(piece * pieceRows,
                                    std::min(pieceRows, tall.rows() - piece * pieceRows));
        part = part * square;
    });
}

MatrixXd overlaps(const MatrixXd& left, const MatrixXd& right, const Monitor& monitor) {
    MatrixXd sum = MatrixXd::Zero(left.cols(), right.cols());
    for (Index first = 0; first < left.rows(); first += pieceRows) {
        monitor.throwIfCancelled();
        const Index count = std::min(pieceRows, left.rows() - first);
        sum.noalias() += left.middleRows(first, count).transpose() * right.middleRows(first, count);
    }
    return sum;
}

/// Directions in columns, and the variance along each, falling.
struct Spectrum {
    MatrixXd directions;
    VectorXd variances;
};

Spectrum decompose(const MatrixXd& covariance) {
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(covariance);
    return {solver.eigenvectors().rowwise().reverse(), solver.eigenvalues().reverse()};
}

/// Gram-Schmidt, which unlike Eigen's QR can be cancelled. Returns the matrix that `basis` was
/// multiplied by; or zeros, if a column added no direction and was replaced by a random one.
MatrixXd orthonormalise(MatrixXd& basis, std::mt19937& generator, const Monitor& monitor) {
    MatrixXd change = MatrixXd::Identity(basis.cols(), basis.cols());
    for (Index index = 0; index < basis.cols();) {
        monitor.throwIfCancelled();
        VectorXd column = basis.col(index);
        const double before = column.norm();
        double after = before;
        // Rounding leaves an overlap only where much has cancelled.
        for (int round = 0; round < 2 && (round == 0 || after < before / 2); ++round) {
            const VectorXd overlap = basis.leftCols(index).transpose() * column;
            column.noalias() -= basis.leftCols(index) * overlap;
            change.col(index).noalias() -= change.leftCols(index) * overlap;
            after = column.norm();
        }
        if (after > 1e-12 * before) {
            change.col(index) /= after;
            basis.col(index++) = column / after;
        } else {
            change.setZero();
            for (double& weight : basis.col(index))
                weight = double(generator()) - 0x1p31;
        }
    }
    return change;
}

/// Subspace iteration by Chebyshev's recurrence, which damps the variances from 0 to the least one
/// found. A relative gap g then closes by 2 sqrt(g) a pass instead of by g.
Spectrum iterateSubspace(const PcaRows& rows, int components, int mostPasses, Monitor& monitor,
                         Phase phase) {
    std::mt19937 generator(1);
    MatrixXd basis =
        MatrixXd::Zero(rows.columns(), wholeLanes<double>(components + spareDirections));
    MatrixXd earlier = basis;
    orthonormalise(basis, generator, monitor);
    for (int pass = 0;; ++pass) {
        Monitor part(monitor, double(pass) / mostPasses, 1.0 / mostPasses);
        MatrixXd image = imageOf(basis, rows, part, phase);
        const Spectrum inner = decompose(overlaps(basis, image, monitor));
        for (MatrixXd* tall : {&basis, &image, &earlier})
            turn(*tall, inner.directions, monitor);
        bool settled = true;
        for (int index = 0; settled && index < components; ++index) {
            const double variance = inner.variances[index];
            settled = (image.col(index) - variance * basis.col(index)).norm() <=
                      settledShare * variance + 1e-14 * inner.variances[0];
        }
        if (settled || pass + 1 >= mostPasses)
            return {std::move(basis), inner.variances};

        const double middle = std::max(0.0, inner.variances[basis.cols() - 1] / 2);
        image -= middle * basis + middle * middle / 4 * earlier;
        turn(basis, orthonormalise(image, generator, monitor), monitor);
        earlier = std::move(basis);
        basis = std::move(image);
    }
}

Pca solvePca(const PcaRows& rows, int components, int mostPasses, Monitor& monitor, Phase phase,
             int directColumns = maxDirectColumns) {
    const int columns = rows.columns();
    if (rows.rows() < 1 || components < 1 || components > columns) {
        throw Error(formatCount(components, "principal component") + " cannot be taken from " +
                    formatCount(rows.rows(), "row") + " of " + formatCount(columns, "column") +
                    '.');
    }
    const int lanes = wholeLanes<double>(components + spareDirections);
    const bool isDirect = columns <= directColumns || lanes > columns / 2;
    requireMemory(5.0 * sizeof(double) * columns * (isDirect ? columns : lanes),
                  "Finding " + formatCount(components, "principal component"));
    const Spectrum spectrum = isDirect
                                  ? decompose(covarianceOf(rows, monitor, phase))
                                  : iterateSubspace(rows, components, mostPasses, monitor, phase);

    Pca pca;
    pca.mean = rows.mean();
    pca.totalVariance = rows.totalVariance();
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

/// Enough to settle small problems; large ones get what their leading components need.
int passesFor(double values, int columns, int components) {
    const double lanes = components + 16;
    return int(std::clamp(1e10 / (lanes * (values + 10 * lanes * columns)), 12.0, 100.0));
}

} // namespace

Pca fitPca(const Matrix& matrix, int components, Monitor& monitor) {
    return solvePca(*viewAsPcaRows(matrix, monitor), components, 12, monitor, Phase::Projecting);
}

Pca fitPca(const PreparedRows& rows, std::span<const std::int64_t> sample,
           const std::vector<double>& origin, std::span<const std::int64_t> counts,
           bool mayBeSparse, int components, Monitor& monitor) {
    const int width = rows.stage().width();
    // The values decide between the sparse and the dense form, and their storage does not.
    const double stored = std::accumulate(counts.begin(), counts.end(), 0.0);
    const double all = double(sample.empty() ? rows.rows() : std::ssize(sample)) * width;
    const bool isSparse = mayBeSparse && 3 * stored < all;

    Monitor gathering(monitor, 0, 0.2);
    Monitor iterating(monitor, 0.2, 0.8);
    const std::unique_ptr<PcaRows> gathered = gatherPcaRows(
        rows, sample, origin, isSparse ? counts : std::span<const std::int64_t>(), gathering);
    return solvePca(*gathered, components, passesFor(isSparse ? stored : all, width, components),
                    iterating, Phase::Preparing,
                    isSparse || sample.empty() ? maxDirectColumns : maxDirectColumnsOfSample);
}

} // namespace lloydscope
