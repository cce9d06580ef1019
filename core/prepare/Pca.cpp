#include "core/prepare/Pca.h"

#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/prepare/Kernels.h"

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

/// A strip's part of a basis stays in the first-level cache.
constexpr int tile = 32;

constexpr std::array<std::int32_t, tile> inOrder = [] {
    std::array<std::int32_t, tile> indices{};
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}();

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

/// A view of a host matrix. Squares and fourth powers of any float32 fit in float64, so nothing
/// needs scaling.
class DensePcaRows final : public PcaRows {
public:
    DensePcaRows(const Matrix& matrix, const Monitor& monitor) : m_matrix(matrix) {
        m_rows = matrix.rows;
        m_mean.resize(matrix.columns);
        for (std::int64_t row = 0; row < m_rows; ++row) {
            monitor.throwIfCancelled();
            for (int column = 0; column < matrix.columns; ++column)
                m_mean[column] += matrix.row<float>(row)[column];
        }
        for (double& mean : m_mean)
            mean /= double(m_rows);
        std::vector<double> squares(matrix.columns);
        for (std::int64_t row = 0; row < m_rows; ++row) {
            monitor.throwIfCancelled();
            for (int column = 0; column < matrix.columns; ++column) {
                const double centred = matrix.row<float>(row)[column] - m_mean[column];
                squares[column] += centred * centred;
            }
        }
        m_totalVariance = std::accumulate(squares.begin(), squares.end(), 0.0) / double(m_rows);
    }

    PaddedTable<double> scatter(const PaddedTable<double>& basis, Monitor& monitor,
                                Phase phase) const override {
        PaddedTable<double> scores(std::min(m_rows, bandRows), basis.lanes());
        PaddedTable<double> image(columns(), basis.lanes());
        for (std::int64_t first = 0; first < m_rows; first += bandRows) {
            monitor.report(phase, double(first) / double(m_rows));
            const std::int64_t count = std::min(bandRows, m_rows - first);
            const auto rowsFrom = [&](std::int64_t top) {
                monitor.throwIfCancelled();
                return m_matrix.slice(first + top, std::min<std::int64_t>(tile, count - top));
            };
            parallelFor((count + tile - 1) / tile, [&](std::int64_t piece) {
                const std::int64_t top = piece * tile;
                std::fill_n(scores.row(top), rowsFrom(top).rows * scores.lanes(), 0.0);
                for (int column = 0; column < columns(); column += tile)
                    score(rowsFrom(top), column, basis, scores.row(top));
            });
            parallelFor((columns() + tile - 1) / tile, [&](std::int64_t strip) {
                for (std::int64_t top = 0; top < count; top += tile)
                    weigh(rowsFrom(top), int(strip * tile), scores.row(top), image);
            });
        }
        return image;
    }

    /// Threads share out blocks of the lower triangle.
    PaddedTable<double> gram(Monitor& monitor, Phase phase) const override {
        const int strips = (columns() + tile - 1) / tile;
        const std::int64_t band = std::min(m_rows, bandRows);
        // For each strip of columns, a band of centred rows.
        PaddedTable<double> centred(strips * band, tile);
        PaddedTable<double> image(columns(), strips * tile);
        for (std::int64_t first = 0; first < m_rows; first += band) {
            monitor.report(phase, double(first) / double(m_rows));
            const std::int64_t count = std::min(band, m_rows - first);
            parallelFor(strips, [&](std::int64_t strip) {
                const std::int64_t left = strip * tile;
                for (std::int64_t row = 0; row < count; ++row) {
                    const float* values = m_matrix.row<float>(first + row) + left;
                    std::transform(values, values + std::min<std::int64_t>(tile, columns() - left),
                                   &m_mean[left], centred.row(strip * band + row), std::minus());
                }
            });
            parallelFor(std::int64_t(strips) * strips, [&](std::int64_t block) {
                const std::int64_t down = block / strips;
                const std::int64_t across = block % strips;
                for (std::int64_t top = 0; across <= down && top < count; top += tile) {
                    monitor.throwIfCancelled();
                    const std::int64_t rows = std::min<std::int64_t>(tile, count - top);
                    for (std::int64_t column = down * tile;
                         column < std::min<std::int64_t>(columns(), (down + 1) * tile); ++column) {
                        std::array<double, tile> weights{};
                        for (std::int64_t row = 0; row < rows; ++row)
                            weights[row] = centred.row(down * band + top + row)[column % tile];
                        kernels().addRows(image.row(column) + across * tile,
                                          centred.row(across * band + top), tile,
                                          {inOrder.data(), weights.data(), rows});
                    }
                }
            });
        }
        return image;
    }

private:
    void score(const Matrix& rows, int firstColumn, const PaddedTable<double>& basis,
               double* scores) const {
        const Kernels& kernel = kernels();
        const int width = std::min(tile, columns() - firstColumn);
        std::array<double, tile> centred{};
        for (std::int64_t row = 0; row < rows.rows; ++row) {
            const float* values = rows.row<float>(row) + firstColumn;
            for (int index = 0; index < width; ++index)
                centred[index] = values[index] - m_mean[firstColumn + index];
            kernel.addRows(scores + row * basis.lanes(), basis.row(firstColumn), basis.lanes(),
                           {inOrder.data(), centred.data(), width});
        }
    }

    void weigh(const Matrix& rows, int firstColumn, const double* scores,
               PaddedTable<double>& image) const {
        const Kernels& kernel = kernels();
        const int width = std::min(tile, columns() - firstColumn);
        std::array<std::array<double, tile>, tile> centred{};
        for (std::int64_t row = 0; row < rows.rows; ++row) {
            const float* values = rows.row<float>(row) + firstColumn;
            for (int index = 0; index < width; ++index)
                centred[index][row] = values[index] - m_mean[firstColumn + index];
        }
        for (int index = 0; index < width; ++index) {
            kernel.addRows(image.row(firstColumn + index), scores, image.lanes(),
                           {inOrder.data(), centred[index].data(), rows.rows});
        }
    }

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
    SparsePcaRows(std::int64_t rows, std::span<const std::int64_t> counts) {
        m_rows = rows;
        m_mean.resize(counts.size());
        // A strip's part of a basis should stay in the second-level cache, a row should have a few
        // dozen values in it, and there should be strips enough for the threads.
        const auto stored = std::accumulate(counts.begin(), counts.end(), std::int64_t(1));
        const double columnsPerValue = double(rows) * columns() / double(stored);
        const double width = std::max(48 * columnsPerValue, std::min(512.0, columns() / 16.0));
        m_stripWidth = int(std::clamp<double>(width, 1, columns()));
        m_strips.resize((columns() + m_stripWidth - 1) / m_stripWidth);
        for (std::size_t first = 0; Strip& strip : m_strips) {
            const auto own =
                counts.subspan(first, std::min<std::size_t>(m_stripWidth, counts.size() - first));
            const auto size = std::accumulate(own.begin(), own.end(), std::int64_t(0));
            strip.offsets.reserve(rows + 1);
            strip.offsets.push_back(0);
            strip.columns.reserve(size);
            strip.values.reserve(size);
            first += m_stripWidth;
        }
    }

    /// Appends the rows of a sparse batch. All must be there before a PCA is fitted.
    void add(RowBatch& batch) {
        const double share = 1 / double(m_rows);
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            const std::int32_t* columns = batch.columns.data() + batch.offsets[row];
            const std::int32_t* const end = batch.columns.data() + batch.offsets[row + 1];
            const double* values = batch.values.data() + batch.offsets[row];
            double squares = 0;
            for (std::int64_t limit = m_stripWidth; Strip& strip : m_strips) {
                const std::int64_t count = std::lower_bound(columns, end, limit) - columns;
                const std::int64_t place = strip.offsets.back();
                strip.offsets.push_back(place + count);
                strip.columns.resize(place + count);
                strip.values.resize(place + count);
                for (std::int64_t index = 0; index < count; ++index) {
                    strip.columns[place + index] = columns[index];
                    const double value = strip.values[place + index] = float(values[index]);
                    m_mean[columns[index]] += value * share;
                    squares += value * value;
                }
                columns += count;
                values += count;
                limit += m_stripWidth;
            }
            m_totalVariance += squares * share;
        }
        if (batch.rows() > 0 && batch.first + batch.rows() == m_rows)
            m_totalVariance -=
                std::inner_product(m_mean.begin(), m_mean.end(), m_mean.begin(), 0.0);
    }

    PaddedTable<double> scatter(const PaddedTable<double>& basis, Monitor& monitor,
                                Phase phase) const override {
        constexpr std::int64_t tileRows = 512;
        const Kernels& kernel = kernels();
        PaddedTable<float> table(columns(), basis.lanes());
        const int lanes = table.lanes();
        // The scores start at minus the mean's. They then sum to 0, which centres the second
        // product.
        std::vector<double> start(lanes);
        for (int column = 0; column < columns(); ++column) {
            std::copy_n(basis.row(column), basis.lanes(), table.row(column));
            for (int lane = 0; lane < lanes; ++lane)
                start[lane] -= m_mean[column] * table.row(column)[lane];
        }
        PaddedTable<float> scores(std::min(m_rows, bandRows), lanes);
        PaddedTable<float> bandImage(columns(), lanes);
        PaddedTable<double> image(columns(), basis.lanes());
        for (std::int64_t first = 0; first < m_rows; first += bandRows) {
            monitor.report(phase, double(first) / double(m_rows));
            const std::int64_t count = std::min(bandRows, m_rows - first);
            parallelFor((count + tileRows - 1) / tileRows, [&](std::int64_t piece) {
                const std::int64_t end = std::min(count, (piece + 1) * tileRows);
                for (std::int64_t row = piece * tileRows; row < end; ++row)
                    std::ranges::copy(start, scores.row(row));
                for (const Strip& strip : m_strips) {
                    monitor.throwIfCancelled();
                    for (std::int64_t row = piece * tileRows; row < end; ++row)
                        kernel.addFloatRows(scores.row(row), table.row(0), lanes,
                                            strip.row(first + row));
                }
            });
            parallelFor(std::ssize(m_strips), [&](std::int64_t strip) {
                for (std::int64_t row = 0; row < count; ++row) {
                    monitor.throwIfCancelled();
                    kernel.spreadRow(scores.row(row), bandImage.row(0), lanes,
                                     m_strips[strip].row(first + row));
                }
                const std::int64_t end =
                    std::min<std::int64_t>(columns(), (strip + 1) * m_stripWidth);
                for (std::int64_t column = strip * m_stripWidth; column < end; ++column) {
                    for (int lane = 0; lane < image.lanes(); ++lane)
                        image.row(column)[lane] += bandImage.row(column)[lane];
                    std::fill_n(bandImage.row(column), lanes, 0.0F);
                }
            });
        }
        return image;
    }

private:
    struct Strip {
        Buffer<std::int64_t> offsets;
        Buffer<std::int32_t> columns;
        Buffer<float> values;

        WeightedRows<float> row(std::int64_t index) const {
            return {columns.data() + offsets[index], values.data() + offsets[index],
                    offsets[index + 1] - offsets[index]};
        }
    };

    std::int64_t m_stripWidth = 1;
    std::vector<Strip> m_strips;
};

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

void requireFloats(const RowBatch& batch, const Stage& stage) {
    for (std::size_t index = 0; index < batch.values.size(); ++index) {
        if (!std::isfinite(float(batch.values[index]))) {
            throw Error(stage.place(batch.columns[index]) +
                        " varies by more than the range of float32 (3.4e+38). Put the step "
                        "standardize before pca.");
        }
    }
}

} // namespace

Pca fitPca(const Matrix& matrix, int components, Monitor& monitor) {
    return solvePca(DensePcaRows(matrix, monitor), components, 12, monitor, Phase::Projecting);
}

Pca fitPca(const PreparedRows& rows, std::span<const std::int64_t> sample,
           const std::vector<double>& origin, std::span<const std::int64_t> counts,
           bool mayBeSparse, int components, Monitor& monitor) {
    const Stage& stage = rows.stage();
    const OriginSubtractor subtractor(origin, stage.background);
    // The values decide between the sparse and the dense form, and their storage does not.
    const double stored = std::accumulate(counts.begin(), counts.end(), 0.0);
    const std::int64_t count = sample.empty() ? rows.rows() : std::ssize(sample);
    const double all = double(count) * stage.width();
    const bool isSparse = mayBeSparse && 3 * stored < all;
    requireMemory(isSparse ? 8.5 * stored : 4 * all,
                  "Finding the principal components of " + rows.info().source.title());
    const int passes = passesFor(isSparse ? stored : all, stage.width(), components);
    Monitor gathering(monitor, 0, 0.2);
    Monitor iterating(monitor, 0.2, 0.8);
    const auto shift = [&](RowBatch& batch) {
        subtractor.apply(batch);
        requireFloats(batch, stage);
    };
    if (isSparse) {
        SparsePcaRows sparse(count, counts);
        const auto add = [&](RowBatch& batch) { sparse.add(batch); };
        rows.read({.rows = rows.all(), .chosen = sample, .work = shift, .collect = add}, gathering);
        return solvePca(sparse, components, passes, iterating, Phase::Preparing);
    }
    HostMatrix dense(count, stage.width());
    const auto store = [&](RowBatch& batch) {
        shift(batch);
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            float* target = dense.row<float>(batch.first + row);
            std::fill_n(target, batch.width, 0.0F);
            batch.forEach(row, [&](int column, double value) { target[column] = float(value); });
        }
    };
    rows.read({.rows = rows.all(), .chosen = sample, .work = store}, gathering);
    return solvePca(DensePcaRows(dense.view(), monitor), components, passes, iterating,
                    Phase::Preparing, sample.empty() ? maxDirectColumns : maxDirectColumnsOfSample);
}

} // namespace lloydscope
