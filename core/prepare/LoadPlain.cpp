#include "core/prepare/LoadPlain.h"

#include "core/data/ConcurrentReading.h"
#include "core/data/Format.h"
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
#include <cmath>
#include <cstring>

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

std::int64_t blockRows(const RowSource& source, bool isFloat) {
    const std::int64_t columns = source.info().columns;
    std::int64_t most = source.info().rows;
    // A float64 buffer stays under a tenth of a large matrix, even if chunks are inflated twice.
    if (!isFloat)
        most = std::max(
            {most / 24, (1 << 19) / columns, std::min(source.blockRows(), (1 << 22) / columns)});
    // A sparse source counts its stored values, but here every value is written.
    if (source.storedValues())
        most = std::min(most,
                        std::max<std::int64_t>(128, (std::int64_t(threadCount()) << 21) / columns));
    return rowsPerRead(source, most);
}

class Loader {
public:
    /// With `isFloat`, it reads float32 even from a source that has more digits.
    Loader(RowSource& source, Dataset& dataset, bool isFloat, Monitor& monitor)
        : m_source(source),
          m_dataset(dataset),
          m_monitor(monitor),
          m_rows(dataset.info.source.rows),
          m_columns(dataset.info.source.columns),
          m_isFloat(isFloat),
          m_watches(!isFloat || !source.isExactInFloat()),
          m_isConcurrent(readsConcurrently(source) &&
                         source.blockRows() * m_columns <= 8 * pieceValues),
          // Threads wait for each other after a block, so there are few if they need no buffer.
          m_block(m_isConcurrent ? std::max(blockRows(source, true), (m_rows + 7) / 8)
                                 : blockRows(source, isFloat)),
          m_parts(std::clamp<std::int64_t>(m_block / 16, 1, threadCount())) {
        const std::int64_t columns = m_columns;
        const std::int64_t buffered = m_isFloat || m_isConcurrent ? 0 : m_block;
        requireMemory((double(m_rows) * sizeof(float) + double(buffered) * sizeof(double)) *
                          double(columns),
                      formatText("Reading the {} x {} values of {}", formatCount(m_rows),
                                 formatCount(columns), dataset.info.source.title()));
        dataset.matrix = HostMatrix(m_rows, int(columns));
        dataset.rowTotals.resize(mayHaveTotals(dataset.info) ? m_rows : 0);
        m_buffer.resize(buffered * columns);
    }

    /// Returns the ranges of the rows kept; none if float32 holds all values, or if it gave up.
    std::vector<ColumnRange> pass() {
        DatasetInfo& info = m_dataset.info;
        m_kept = 0;
        m_hash = ContentHash(m_rows * m_columns);
        info.rowsLeftOut.clear();
        for (Part& part : m_parts)
            part.narrowing =
                std::make_unique<Narrowing>(std::span(info.shift).first(m_watches ? m_columns : 0));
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
            m_monitor.report(Phase::Reading, double(first + count) / double(m_rows));
        }
        std::vector<ColumnRange> ranges(m_watches ? m_columns : 0);
        for (const Part& part : m_parts)
            part.narrowing->mergeInto(ranges);
        return ranges;
    }

    /// After a pass that read float32 and gave these ranges, whether float64 would surely have led
    /// to the same matrix: no value has overflowed, and no column is near to needing a shift.
    bool roundedSafely(const std::vector<ColumnRange>& ranges) const {
        const auto isOrdinary = [](const ColumnRange& range) {
            return range.width() > 1e-30 &&
                   std::max(range.minimum, -range.maximum) <= (farAway - 1) * range.width();
        };
        return std::ranges::none_of(m_parts, &Part::sawInfinity) &&
               std::ranges::all_of(ranges, isOrdinary);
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
        bool sawInfinity = false;
        std::unique_ptr<Narrowing> narrowing;
        Bulk<double> widened;
    };

    template <typename T>
    void load(std::int64_t first, std::int64_t count, T* values) {
        if (!m_isConcurrent)
            m_source.read(first, count, values);
        const std::int64_t parts = std::ssize(m_parts);
        parallelFor(parts, [&](std::int64_t index) {
            Part& part = m_parts[index];
            const std::int64_t begin = count * index / parts;
            const std::int64_t end = count * (index + 1) / parts;
            part.place = m_kept + begin;
            part.kept = 0;
            part.gaps.clear();
            const std::int64_t step =
                std::max(m_isConcurrent ? m_source.blockRows() : 1, pieceValues / m_columns);
            std::int64_t hashed = part.place * m_columns;
            for (std::int64_t row = begin; row < end; row += step) {
                m_monitor.throwIfCancelled();
                const std::int64_t rows = std::min(step, end - row);
                take(part, first + row, rows,
                     m_isConcurrent ? readPiece<T>(part, first + row, rows)
                                    : values + row * m_columns);
                hashed = m_hash.take(m_dataset.matrix.row(0), hashed,
                                     (part.place + part.kept) * m_columns);
            }
        });
        for (const Part& part : m_parts)
            closeUp(part);
    }

    template <typename T>
    T* readPiece(Part& part, std::int64_t first, std::int64_t count) {
        T* values = nullptr;
        if constexpr (std::is_same_v<T, double>) {
            part.widened.resize(count * m_columns);
            values = part.widened.data();
        } else {
            values = m_dataset.matrix.row(part.place + part.kept);
        }
        m_source.read(first, count, values);
        return values;
    }

    template <typename T>
    void take(Part& part, std::int64_t first, std::int64_t count, T* values) {
        if (areFinite(values, count * m_columns)) {
            keep(part, count, values);
            return;
        }
        for (std::int64_t row = 0; row < count; ++row, values += m_columns) {
            if (areFinite(values, m_columns)) {
                keep(part, 1, values);
                continue;
            }
            part.gaps.push_back(first + row);
            part.sawInfinity |=
                m_isFloat && m_watches &&
                std::any_of(values, values + m_columns, [](T value) { return std::isinf(value); });
        }
    }

    template <typename T>
    void keep(Part& part, std::int64_t count, const T* values) {
        const std::int64_t row = part.place + part.kept;
        float* target = m_dataset.matrix.row(row);
        if constexpr (std::is_same_v<T, double>) {
            part.narrowing->add(values, count, target);
        } else if (m_watches) {
            part.widened.resize(count * m_columns);
            std::copy_n(values, count * m_columns, part.widened.data());
            part.narrowing->add(part.widened.data(), count, target);
        } else if (values != target) {
            std::memmove(target, values, count * m_columns * sizeof(float));
        }
        if (!m_dataset.rowTotals.empty())
            kernels().sumRows(target, count, int(m_columns), &m_dataset.rowTotals[row]);
        part.kept += count;
    }

    void closeUp(const Part& part) {
        if (part.place != m_kept) {
            m_hash.forget(m_kept * m_columns, (part.place + part.kept) * m_columns);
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
    bool m_watches;
    /// Whether each thread reads its own pieces.
    bool m_isConcurrent;
    std::int64_t m_block;
    std::vector<Part> m_parts;
    Bulk<double> m_buffer;
    ContentHash m_hash{0};
    std::int64_t m_kept = 0;
};

} // namespace

bool loadPlain(RowSource& source, Dataset& dataset, bool fits, Monitor& monitor) {
    const bool isUnshifted = std::ranges::count(dataset.info.shift, 0.0) == dataset.info.columns();
    const bool isExact = source.isExactInFloat();
    // Chunks that are taller than the float64 buffer would be inflated again for every block.
    if (!isExact && isUnshifted &&
        std::min(source.blockRows(), source.info().rows) > blockRows(source, false)) {
        Loader rounding(source, dataset, true, monitor);
        if (rounding.roundedSafely(rounding.pass()))
            return rounding.finish();
        dataset.matrix = {};
    }
    Loader loader(source, dataset, isExact && isUnshifted, monitor);
    fillShifted(dataset.info, fits, [&] { return loader.pass(); });
    return loader.finish();
}

} // namespace lloydscope::prepare
