#include "core/prepare/LoadPlain.h"

#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/prepare/ContentHash.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/Narrowing.h"
#include "core/prepare/Parallel.h"
#include "core/prepare/ReadSlices.h"
#include "core/prepare/Survey.h"
#include "core/prepare/Warnings.h"

#include <algorithm>
#include <cstring>
#include <format>

namespace lloydscope::prepare {
namespace {

/// So many values are checked, narrowed and summed while they are in the second-level cache.
constexpr std::int64_t pieceValues = 1 << 15;

bool areFinite(float* values, std::int64_t count) {
    return kernels().tidyFloats(values, count);
}

bool areFinite(const double* values, std::int64_t count) {
    return kernels().areFinite(values, count);
}

class Loader {
public:
    Loader(RowSource& source, Dataset& dataset, Monitor& monitor)
        : m_source(source),
          m_dataset(dataset),
          m_monitor(monitor),
          m_rows(dataset.info.source.rows),
          m_columns(dataset.info.source.columns),
          m_isFloat(source.isExactInFloat() &&
                    std::ranges::count(dataset.info.shift, 0.0) == m_columns),
          m_block(blockRows()),
          m_parts(std::clamp<std::int64_t>(m_block / 16, 1, threadCount())) {
        const std::int64_t columns = m_columns;
        requireMemory(
            (double(m_rows) * sizeof(float) + (m_isFloat ? 0 : double(m_block) * sizeof(double))) *
                double(columns),
            std::format("Reading the {} x {} values of {}", formatCount(m_rows),
                        formatCount(columns), dataset.info.source.title()));
        dataset.matrix = HostMatrix(m_rows, int(columns));
        preferHugePages(dataset.matrix.row(0), m_rows * columns * sizeof(float));
        dataset.rowTotals.resize(mayHaveTotals(dataset.info) ? m_rows : 0);
        m_buffer.resize(m_isFloat ? 0 : m_block * columns);
    }

    /// Returns the ranges of the rows kept; none if they were float32 already, or if it gave up.
    std::vector<ColumnRange> pass() {
        DatasetInfo& info = m_dataset.info;
        m_kept = 0;
        m_hash = {};
        info.rowsLeftOut.clear();
        for (Part& part : m_parts)
            part.narrowing =
                std::make_unique<Narrowing>(std::span(info.shift).first(m_isFloat ? 0 : m_columns));
        m_monitor.report(Phase::Reading, 0);
        for (std::int64_t first = 0; first < m_rows; first += m_block) {
            const std::int64_t count = std::min(m_block, m_rows - first);
            if (m_isFloat)
                load(first, count, m_dataset.matrix.row(m_kept));
            else
                load(first, count, m_buffer.data());
            if (m_kept == 0 || (info.recipe.missing == "error" && !info.rowsLeftOut.empty())) {
                m_kept = 0;
                return {};
            }
            m_hash.advance(m_dataset.matrix.row(0), m_kept * m_columns, m_monitor);
            m_monitor.report(Phase::Reading, double(first + count) / double(m_rows));
        }
        std::vector<ColumnRange> ranges(m_isFloat ? 0 : m_columns);
        for (const Part& part : m_parts)
            part.narrowing->mergeInto(ranges);
        return ranges;
    }

    bool finish() {
        if (m_kept == 0) {
            m_dataset.matrix = {};
            m_dataset.rowTotals = std::vector<float>();
            m_dataset.info.rowsLeftOut.clear();
            return false;
        }
        m_dataset.matrix.truncate(m_kept);
        m_dataset.rowTotals.resize(std::min<std::size_t>(m_dataset.rowTotals.size(), m_kept));
        m_dataset.info.contentHash = m_hash.finish(m_dataset, m_monitor);
        warnOfGaps(m_dataset.info);
        return true;
    }

private:
    /// One thread's share of a block.
    struct Part {
        /// The matrix row at which it has put its rows, and how many.
        std::int64_t place = 0;
        std::int64_t kept = 0;
        std::vector<std::int64_t> gaps;
        std::unique_ptr<Narrowing> narrowing;
    };

    std::int64_t blockRows() const {
        // A sparse source counts its stored values, but here every value is written.
        const std::int64_t usual =
            std::max<std::int64_t>(1, (std::int64_t(threadCount()) << 21) / m_columns);
        if (m_isFloat)
            return rowsPerRead(
                m_source, m_source.storedValues() ? std::max<std::int64_t>(usual, 128) : m_rows);
        // The buffer stays under a tenth of a large matrix, even if chunks are then inflated twice.
        const std::int64_t small =
            std::max(std::min(m_source.blockRows(), (1 << 23) / m_columns), (1 << 19) / m_columns);
        const std::int64_t most = std::max(small, m_rows / 24);
        return rowsPerRead(m_source, m_source.storedValues() ? std::min(most, usual) : most);
    }

    template <typename T>
    void load(std::int64_t first, std::int64_t count, T* values) {
        m_source.read(first, count, values);
        const std::int64_t parts = std::ssize(m_parts);
        parallelFor(parts, [&](std::int64_t index) {
            Part& part = m_parts[index];
            const std::int64_t begin = count * index / parts;
            const std::int64_t end = count * (index + 1) / parts;
            part.place = m_kept + begin;
            part.kept = 0;
            part.gaps.clear();
            const std::int64_t step = std::max<std::int64_t>(1, pieceValues / m_columns);
            for (std::int64_t row = begin; row < end; row += step) {
                m_monitor.throwIfCancelled();
                take(part, first + row, std::min(step, end - row), values + row * m_columns);
            }
        });
        for (const Part& part : m_parts)
            closeUp(part);
    }

    template <typename T>
    void take(Part& part, std::int64_t first, std::int64_t count, T* values) {
        if (areFinite(values, count * m_columns)) {
            keep(part, count, values);
            return;
        }
        for (std::int64_t row = 0; row < count; ++row, values += m_columns) {
            if (areFinite(values, m_columns))
                keep(part, 1, values);
            else
                part.gaps.push_back(first + row);
        }
    }

    template <typename T>
    void keep(Part& part, std::int64_t count, const T* values) {
        const std::int64_t row = part.place + part.kept;
        float* target = m_dataset.matrix.row(row);
        if constexpr (std::is_same_v<T, double>)
            part.narrowing->add(values, count, target);
        else if (values != target)
            std::memmove(target, values, count * m_columns * sizeof(float));
        if (!m_dataset.rowTotals.empty())
            kernels().sumRows(target, count, int(m_columns), &m_dataset.rowTotals[row]);
        part.kept += count;
    }

    void closeUp(const Part& part) {
        if (part.place != m_kept) {
            HostMatrix& matrix = m_dataset.matrix;
            std::memmove(matrix.row(m_kept), matrix.row(part.place),
                         part.kept * m_columns * sizeof(float));
            if (std::vector<float>& totals = m_dataset.rowTotals; !totals.empty())
                std::memmove(totals.data() + m_kept, totals.data() + part.place,
                             part.kept * sizeof(float));
        }
        m_kept += part.kept;
        std::vector<std::int64_t>& leftOut = m_dataset.info.rowsLeftOut;
        leftOut.insert(leftOut.end(), part.gaps.begin(), part.gaps.end());
    }

    RowSource& m_source;
    Dataset& m_dataset;
    Monitor& m_monitor;
    std::int64_t m_rows;
    std::int64_t m_columns;
    bool m_isFloat;
    std::int64_t m_block;
    std::vector<Part> m_parts;
    Bulk<double> m_buffer;
    ContentHash m_hash;
    std::int64_t m_kept = 0;
};

} // namespace

bool loadPlain(RowSource& source, Dataset& dataset, bool fits, Monitor& monitor) {
    Loader loader(source, dataset, monitor);
    fillShifted(dataset.info, fits, [&] { return loader.pass(); });
    return loader.finish();
}

} // namespace lloydscope::prepare
