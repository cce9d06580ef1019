#include "core/prepare/ReadSlices.h"

#include "core/data/Memory.h"
#include "core/data/RowsLeftOut.h"
#include "core/prepare/Parallel.h"

#include <algorithm>

namespace lloydscope::prepare {
namespace {

/// A slice stays in the second-level cache even when a step makes it dense.
constexpr std::int64_t sliceValues = 1 << 16;

/// Rows as their source gives them.
class Block {
public:
    explicit Block(RowSource& source)
        : m_source(source),
          m_width(source.info().columns),
          m_isDense(!source.storedValues()),
          m_isFloat(source.isExactInFloat()) {}

    double bytesPerRow() const {
        return double(valuesPerRow(m_source)) * (!m_isDense ? 12 : m_isFloat ? 4 : 8);
    }

    void read(std::int64_t first, std::int64_t count) {
        m_first = first;
        if (!m_isDense) {
            m_source.readSparse(first, count, m_sparse);
        } else if (m_isFloat) {
            m_floats.resize(count * m_width);
            m_source.read(first, count, m_floats.data());
        } else {
            m_doubles.resize(count * m_width);
            m_source.read(first, count, m_doubles.data());
        }
    }

    /// Gives a slice the values of its sourceRows.
    void fill(Slice& slice) const {
        slice.width = m_width;
        slice.isDense = m_isDense;
        if (!m_isDense)
            fillSparse(slice);
        else if (m_isFloat)
            fillDense(slice, m_floats.data());
        else
            fillDense(slice, m_doubles.data());
    }

private:
    template <typename T>
    void fillDense(Slice& slice, const T* values) const {
        slice.values.resize(slice.rows() * m_width);
        for (double* target = slice.values.data(); const std::int64_t row : slice.sourceRows)
            target = std::copy_n(values + (row - m_first) * m_width, m_width, target);
    }

    void fillSparse(Slice& slice) const {
        slice.offsets.assign(1, 0);
        for (const std::int64_t row : slice.sourceRows) {
            const std::int64_t begin = m_sparse.offsets[row - m_first];
            const std::int64_t count = m_sparse.offsets[row - m_first + 1] - begin;
            const std::int64_t place = slice.offsets.back();
            slice.columns.resize(place + count);
            slice.values.resize(place + count);
            std::copy_n(m_sparse.columns.data() + begin, count, slice.columns.data() + place);
            std::copy_n(m_sparse.values.data() + begin, count, slice.values.data() + place);
            slice.offsets.push_back(place + count);
        }
    }

    RowSource& m_source;
    int m_width;
    bool m_isDense;
    bool m_isFloat;
    std::int64_t m_first = 0;
    SparseRows m_sparse;
    Bulk<float> m_floats;
    Bulk<double> m_doubles;
};

void chooseRows(Slice& slice, const Pass& pass, std::int64_t first, std::int64_t end) {
    LeftOutCursor cursor(pass.skipped, first);
    slice.first = matrixRowOf(first, pass.skipped) - pass.first;
    slice.sourceRows.clear();
    for (std::int64_t row = first; row < end; ++row) {
        if (!cursor.skips(row))
            slice.sourceRows.push_back(row);
    }
}

} // namespace

std::int64_t valuesPerRow(const RowSource& source) {
    const std::optional<std::int64_t> stored = source.storedValues();
    const std::int64_t rows = std::max<std::int64_t>(1, source.info().rows);
    return std::max<std::int64_t>(1, stored ? *stored / rows : source.info().columns);
}

std::int64_t rowsPerRead(const RowSource& source, std::int64_t mostRows) {
    constexpr std::int64_t valuesPerThread = 1 << 21;
    const std::int64_t rows = std::max<std::int64_t>(1, source.info().rows);
    const std::int64_t band = std::clamp<std::int64_t>(source.blockRows(), 1, rows);
    const std::int64_t threads = threadCount();
    const std::int64_t bandsPerThread =
        std::max<std::int64_t>(1, valuesPerThread / valuesPerRow(source) / band);
    const double affordable = source.bufferBytes / sizeof(double) / double(valuesPerRow(source));
    const auto most =
        std::clamp<std::int64_t>(std::int64_t(std::min(double(mostRows), affordable)), 1, rows);
    const std::int64_t bands = std::min(bandsPerThread * threads, most / band);
    if (bands == 0)
        return most;
    return most == rows && bands == rows / band ? rows : bands * band;
}

void readSlices(RowSource& source, const Pass& pass, Monitor& monitor) {
    const SourceInfo& info = source.info();
    const std::int64_t rows = pass.count.value_or(info.rows - pass.first);
    const std::int64_t end = pass.first + rows;
    const ColumnPicker picker(pass.columns, info.columns);
    Block block(source);
    // Asking what is free takes longer than a short read.
    const bool isShort = double(rows) * block.bytesPerRow() < 1e6;
    const double rowsThatFit = (isShort ? 1e6 : availableMemory() / 4) / block.bytesPerRow();
    const std::int64_t blockRows =
        rowsPerRead(source, std::int64_t(std::min(double(rows), rowsThatFit)));
    requireMemory(double(blockRows) * block.bytesPerRow(), "Reading " + info.title());
    const std::int64_t sliceRows = std::max<std::int64_t>(
        1, sliceValues * (source.storedValues() ? 4 : 1) / (info.columns + 1LL));
    std::vector<Slice> slices(std::size_t(3) * threadCount());

    monitor.report(pass.phase, 0);
    for (std::int64_t first = pass.first; first < end; first += blockRows) {
        const std::int64_t count = std::min(blockRows, end - first);
        const auto startOf = [&](std::int64_t item) {
            return first + std::min(count, item * sliceRows);
        };
        const auto work = [&](std::int64_t item) {
            monitor.throwIfCancelled();
            Slice& slice = slices[item % slices.size()];
            chooseRows(slice, pass, startOf(item), startOf(item + 1));
            block.fill(slice);
            picker.apply(slice);
            pass.work(slice);
        };
        const auto collect = [&](std::int64_t item) {
            pass.collect(slices[item % slices.size()]);
            monitor.report(pass.phase, double(startOf(item + 1) - pass.first) / double(rows));
        };
        block.read(first, count);
        parallelInOrder((count + sliceRows - 1) / sliceRows, int(slices.size()), work, collect);
    }
}

} // namespace lloydscope::prepare
