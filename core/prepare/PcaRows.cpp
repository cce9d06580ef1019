#include "core/prepare/PcaRows.h"

#include "core/base/Parallel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace lloydscope::prepare {
namespace {

/// A strip's part of a basis stays in the first-level cache.
constexpr int tile = 32;

constexpr std::array<std::int32_t, tile> inOrder = [] {
    std::array<std::int32_t, tile> indices{};
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}();

/// Squares and fourth powers of any float32 fit in float64, so nothing needs scaling.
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

    DensePcaRows(HostMatrix&& values, const Monitor& monitor)
        : DensePcaRows(values.view(), monitor) {
        m_own = std::move(values);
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
    HostMatrix m_own;
};

/// A basis for the sparse form.
struct FloatBasis {
    FloatBasis(const PaddedTable<double>& basis, std::span<const double> mean)
        : table(std::ssize(mean), basis.lanes()) {
        std::vector<double> sums(table.lanes());
        for (int column = 0; column < std::ssize(mean); ++column) {
            std::copy_n(basis.row(column), basis.lanes(), table.row(column));
            for (int lane = 0; lane < table.lanes(); ++lane)
                sums[lane] -= mean[column] * table.row(column)[lane];
        }
        start.assign(sums.begin(), sums.end());
    }

    PaddedTable<float> table;
    /// The scores start at minus the mean's. They then sum to 0, which centres the second product.
    std::vector<float> start;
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
                }
                columns += count;
                values += count;
                limit += m_stripWidth;
            }
        }
    }

    PaddedTable<double> scatter(const PaddedTable<double>& basis, Monitor& monitor,
                                Phase phase) const override {
        constexpr std::int64_t tileRows = 512;
        const Kernels& kernel = kernels();
        const FloatBasis rounded(basis, m_mean);
        const auto& [table, start] = rounded;
        const int lanes = table.lanes();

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

/// Either form on the GPU, where the zeros of the sparse one are stored, and change no sum.
class DevicePcaRows final : public PcaRows {
public:
    DevicePcaRows(std::unique_ptr<DeviceSample> sample, std::int64_t rows, bool isSparse,
                  Monitor& monitor)
        : m_sample(std::move(sample)), m_isSparse(isSparse) {
        m_rows = rows;
        m_mean = m_sample->addUpColumns(isSparse ? 1 / double(rows) : 1, monitor);
        for (double& mean : m_mean)
            mean /= isSparse ? 1 : double(rows);
    }

    PaddedTable<double> scatter(const PaddedTable<double>& basis, Monitor& monitor,
                                Phase /*phase*/) const override {
        if (!m_isSparse)
            return m_sample->scatter(m_mean, &basis, monitor);
        const FloatBasis rounded(basis, m_mean);
        const PaddedTable<double> wide =
            m_sample->scatterInBands(rounded.start, rounded.table, bandRows, monitor);
        PaddedTable<double> image(columns(), basis.lanes());
        for (int column = 0; column < columns(); ++column)
            std::copy_n(wide.row(column), image.lanes(), image.row(column));
        return image;
    }

    PaddedTable<double> gram(Monitor& monitor, Phase phase) const override {
        return m_isSparse ? PcaRows::gram(monitor, phase)
                          : m_sample->scatter(m_mean, nullptr, monitor);
    }

private:
    std::unique_ptr<DeviceSample> m_sample;
    bool m_isSparse;
};

void requireFloats(const RowBatch& batch, const Stage& stage) {
    for (std::size_t index = 0; index < batch.values.size(); ++index) {
        if (!std::isfinite(float(batch.values[index]))) {
            throw Error(stage.place(batch.columns[index]) +
                        " varies by more than the range of float32 (3.4e+38). Put the step "
                        "standardize before pca.");
        }
    }
}

/// Null if there is no GPU, or it has no room for them.
std::unique_ptr<DeviceSample> gatherOnGpu(const PreparedRows& rows,
                                          std::span<const std::int64_t> sample, std::int64_t count,
                                          std::span<const double> origin, Monitor& monitor) {
    try {
        return rows.device() != nullptr
                   ? rows.device()->gather(rows.devicePass(sample), count, origin, monitor)
                   : nullptr;
    } catch (const GpuFull&) {
        return nullptr;
    }
}

} // namespace

std::unique_ptr<PcaRows> viewAsPcaRows(const Matrix& matrix, const Monitor& monitor) {
    return std::make_unique<DensePcaRows>(matrix, monitor);
}

std::unique_ptr<PcaRows> gatherPcaRows(const PreparedRows& rows,
                                       std::span<const std::int64_t> sample,
                                       const std::vector<double>& origin,
                                       std::span<const std::int64_t> counts, Monitor& monitor) {
    const std::int64_t count = sample.empty() ? rows.rows() : std::ssize(sample);
    const bool isSparse = !counts.empty();
    if (std::unique_ptr<DeviceSample> onGpu = gatherOnGpu(rows, sample, count, origin, monitor))
        return std::make_unique<DevicePcaRows>(std::move(onGpu), count, isSparse, monitor);

    const Stage& stage = rows.stage();
    requireMemory(isSparse ? 8.5 * std::accumulate(counts.begin(), counts.end(), 0.0)
                           : 4 * double(count) * stage.width(),
                  "Finding the principal components of " + rows.info().source.title());
    const OriginSubtractor subtractor(origin, stage.background);
    const auto shift = [&](RowBatch& batch) {
        subtractor.apply(batch);
        requireFloats(batch, stage);
    };
    if (isSparse) {
        auto sparse = std::make_unique<SparsePcaRows>(count, counts);
        const auto add = [&](RowBatch& batch) { sparse->add(batch); };
        rows.read({.rows = rows.all(), .chosen = sample, .work = shift, .collect = add}, monitor);
        return sparse;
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
    rows.read({.rows = rows.all(), .chosen = sample, .work = store}, monitor);
    return std::make_unique<DensePcaRows>(std::move(dense), monitor);
}

} // namespace lloydscope::prepare
