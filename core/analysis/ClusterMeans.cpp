#include "core/analysis/ClusterMeans.h"

#include "core/analysis/SourceBlocks.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"

#include <cmath>

namespace lloydscope {
namespace {

/// Adds in row order, so that dense and sparse storage give the same bits.
class Sums {
public:
    Sums(int k, std::int64_t columns) : m_columns(columns), m_rows(k) {
        requireMemory(double(k) * double(columns) * 2 * sizeof(double),
                      "Averaging " + formatCount(columns, "column") + " for " +
                          formatCount(k, "cluster"));
        m_sums.resize(k * columns);
        m_gaps.resize(k * columns);
    }

    /// Counts a row whose zeros need no adding, and gives the start of its cluster's sums.
    std::int64_t open(std::int32_t label) {
        ++m_rows[label];
        return label * m_columns;
    }

    void add(std::int64_t cell, double value) {
        if (std::isfinite(value))
            m_sums[cell] += value;
        else
            ++m_gaps[cell];
    }

    void addFiniteRow(std::int32_t label, const float* row) {
        double* sums = &m_sums[open(label)];
        for (std::int64_t column = 0; column < m_columns; ++column)
            sums[column] += row[column];
    }

    std::vector<double> takeMeans() {
        for (std::int64_t cell = 0; cell < std::ssize(m_sums); ++cell) {
            const std::int64_t values = m_rows[cell / m_columns] - m_gaps[cell];
            m_sums[cell] = values > 0 ? m_sums[cell] / double(values) : std::nan("");
        }
        return std::move(m_sums);
    }

private:
    std::int64_t m_columns;
    std::vector<std::int64_t> m_rows;
    std::vector<double> m_sums;
    std::vector<std::int64_t> m_gaps;
};

void addSparse(const SparseRows& rows, std::span<const std::int32_t> labels, Sums& sums) {
    for (std::size_t row = 0; row < labels.size(); ++row) {
        if (labels[row] < 0)
            continue;
        const std::int64_t start = sums.open(labels[row]);
        for (std::int64_t entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry)
            sums.add(start + rows.columns[entry], rows.values[entry]);
    }
}

void addDense(const double* values, int columns, std::span<const std::int32_t> labels, Sums& sums) {
    for (const std::int32_t label : labels) {
        if (label >= 0) {
            const std::int64_t start = sums.open(label);
            for (int column = 0; column < columns; ++column)
                sums.add(start + column, values[column]);
        }
        values += columns;
    }
}

} // namespace

bool holdsSourceValues(const DatasetInfo& dataset) {
    return dataset.preparation.steps.empty() && dataset.preparation.fill.empty() &&
           dataset.columns() == dataset.source.columns &&
           std::ranges::is_sorted(dataset.preparation.columns);
}

std::vector<double> clusterMeans(const Dataset& dataset, std::span<const std::int32_t> labels,
                                 int k, Monitor& monitor) {
    const Matrix matrix = dataset.matrix.view();
    Sums sums(k, matrix.columns);
    const std::int64_t batch = 1 + (1 << 22) / (matrix.columns + 8);
    for (std::int64_t first = 0; first < matrix.rows; first += batch) {
        monitor.report(Phase::Preparing, double(first) / double(matrix.rows));
        for (std::int64_t row = first; row < std::min(matrix.rows, first + batch); ++row)
            sums.addFiniteRow(labels[row], matrix.row(row));
    }
    std::vector<double> means = sums.takeMeans();
    for (std::size_t cell = 0; cell < means.size(); ++cell)
        means[cell] += dataset.info.shift[cell % matrix.columns];
    return means;
}

std::vector<double> clusterMeans(RowSource& source, std::span<const std::int32_t> labels, int k,
                                 Monitor& monitor) {
    const std::int64_t rows = source.info().rows;
    const int columns = source.info().columns;
    const std::int64_t block = sourceBlockRows(source);
    const bool isSparse = source.storedValues().has_value();
    Sums sums(k, columns);
    SparseRows sparse;
    std::vector<double> dense(isSparse ? 0 : block * columns);
    for (std::int64_t first = 0; first < rows; first += block) {
        monitor.report(Phase::Reading, double(first) / double(rows));
        const std::int64_t count = std::min(block, rows - first);
        if (isSparse) {
            source.readSparse(first, count, sparse);
            addSparse(sparse, labels.subspan(first, count), sums);
        } else {
            source.read(first, count, dense.data());
            addDense(dense.data(), columns, labels.subspan(first, count), sums);
        }
    }
    return sums.takeMeans();
}

} // namespace lloydscope
