#include "core/analysis/ColumnMoments.h"

#include "core/analysis/SourceBlocks.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

/// Sums differences from the column's first value, so that an offset costs no digits.
class Moments {
public:
    void add(double value) {
        if (!std::isfinite(value)) {
            ++m_gaps;
            return;
        }
        if (m_values++ == 0)
            m_first = value;
        m_sum += value - m_first;
        m_squares += (value - m_first) * (value - m_first);
    }

    /// Those of `rows` that were never added hold 0.
    void appendTo(ColumnMoments& moments, std::int64_t rows, double shift) const {
        const auto count = double(rows - m_gaps);
        const double zeros = count - double(m_values);
        const double mean = (m_sum - zeros * m_first) / count;
        const double squares = m_squares + (zeros > 0 ? zeros * m_first * m_first : 0);
        moments.means.push_back(shift + m_first + mean);
        moments.deviations.push_back(std::sqrt(std::max(squares / count - mean * mean, 0.0)));
    }

private:
    double m_first = 0;
    double m_sum = 0;
    double m_squares = 0;
    std::int64_t m_values = 0;
    std::int64_t m_gaps = 0;
};

template <typename T>
void addRow(const T* values, std::vector<Moments>& columns) {
    for (Moments& column : columns)
        column.add(*values++);
}

void addSource(RowSource& source, const DatasetInfo& info, std::vector<Moments>& columns,
               const Monitor& monitor) {
    const std::int64_t block = rowsPerRead(source);
    const bool isSparse = source.storedValues().has_value();
    SparseRows sparse;
    std::vector<double> dense(isSparse ? 0 : block * columns.size());
    for (std::int64_t first = 0; first < info.source.rows; first += block) {
        monitor.throwIfCancelled();
        const std::int64_t count = std::min(block, info.source.rows - first);
        if (isSparse)
            source.readSparse(first, count, sparse);
        else
            source.read(first, count, dense.data());
        for (std::int64_t row = 0; row < count; ++row) {
            if (std::ranges::binary_search(info.rowsLeftOut, first + row))
                continue;
            if (!isSparse) {
                addRow(&dense[row * columns.size()], columns);
                continue;
            }
            for (std::int64_t entry = sparse.offsets[row]; entry < sparse.offsets[row + 1]; ++entry)
                columns[sparse.columns[entry]].add(sparse.values[entry]);
        }
    }
}

} // namespace

ColumnMoments columnMoments(const Dataset& dataset, RowSource* source, const Monitor& monitor) {
    const DatasetInfo& info = dataset.info;
    std::vector<Moments> columns(info.source.columns);
    if (source != nullptr) {
        addSource(*source, info, columns, monitor);
    } else {
        const Matrix matrix = dataset.matrix.view();
        for (std::int64_t row = 0; row < matrix.rows; ++row) {
            monitor.throwIfCancelled();
            addRow(matrix.row(row), columns);
        }
    }
    ColumnMoments moments;
    for (std::size_t column = 0; column < columns.size(); ++column)
        columns[column].appendTo(moments, info.rows(), source != nullptr ? 0 : info.shift[column]);
    return moments;
}

} // namespace lloydscope
