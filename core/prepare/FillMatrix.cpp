#include "core/prepare/FillMatrix.h"

#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/prepare/ContentHash.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/Precision.h"
#include "core/prepare/Shift.h"
#include "core/prepare/Warnings.h"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <numeric>

namespace lloydscope::prepare {
namespace {

std::vector<std::int32_t> findIntegerColumns(const PreparedRows& rows,
                                             const std::vector<ColumnRange>& ranges) {
    const DatasetInfo& info = rows.info();
    std::vector<std::int32_t> columns;
    for (int column = 0; info.preparation.steps.empty() && column < std::ssize(ranges); ++column) {
        if (outgrowsFloat64(ranges[column]) &&
            !rows.source()
                 .readColumn(info.preparation.columns[column], info.sourceRow(0), 1)
                 .isFloat())
            columns.push_back(column);
    }
    return columns;
}

/// What is left to subtract from the rows of readShifting().
std::vector<double> remainingShift(const DatasetInfo& info) {
    std::vector<double> shift = info.shift;
    for (const std::int32_t column : info.integerColumns)
        shift[column] = 0;
    return shift;
}

/// `value` is the `row` of an integer column, as float64 has rounded it or a gap has been filled.
double lessShift(double value, const Annotation& column, std::int64_t row, double shift) {
    if (column.isFloat() || column.isMissing(row))
        return value - shift;
    // Where a table's unsigned integers outgrow int64, it gives their digits.
    const __int128 exact = column.type == Annotation::Type::Text
                               ? __int128(std::strtoull(column.text(row).c_str(), nullptr, 10))
                               : column.codes[row];
    return double(exact - __int128(shift));
}

/// Is told how many rows of the pass come before the batch. Several threads call it at once.
using PlacedWork = std::function<void(RowBatch& batch, std::int64_t first)>;

/// PreparedRows::read, with dense batches in which the integer columns have lost their shift.
void readShifting(const PreparedRows& rows, RowRange range, Monitor& monitor,
                  const PlacedWork& work) {
    const DatasetInfo& info = rows.info();
    const std::int64_t partRows =
        info.integerColumns.empty()
            ? range.size()
            : std::max(rows.source().blockRows(), (1 << 22) / std::ssize(info.integerColumns));
    for (std::int64_t first = range.first; first < range.end; first += partRows) {
        const RowRange part{first, std::min(range.end, first + partRows)};
        std::vector<Annotation> integers;
        integers.reserve(info.integerColumns.size());
        for (const std::int32_t column : info.integerColumns)
            integers.push_back(
                rows.source().readColumn(info.preparation.columns[column], first, part.size()));
        const std::int64_t before =
            matrixRowOf(first, info.rowsLeftOut) - matrixRowOf(range.first, info.rowsLeftOut);
        const auto shiftIntegers = [&](RowBatch& batch) {
            batch.makeDense(rows.stage().background);
            for (std::size_t place = 0; place < integers.size(); ++place) {
                const std::int32_t column = info.integerColumns[place];
                const Annotation& exact = integers[place];
                for (std::int64_t row = 0; row < batch.rows(); ++row) {
                    double& value = batch.row(row)[column];
                    const std::int64_t at = batch.sourceRows[row] - first;
                    value = lessShift(value, exact, at, info.shift[column]);
                }
            }
            work(batch, before + batch.first);
        };
        Monitor progress(monitor, double(first - range.first) / double(range.size()),
                         double(part.size()) / double(range.size()));
        rows.read({.rows = part, .work = shiftIntegers}, progress);
    }
}

/// Subtracts the shift from a dense batch, and writes it to `target` from `first` on.
void storeBatch(RowBatch& batch, std::span<const double> shift, HostMatrix& target,
                std::int64_t first) {
    // The exact sums know nothing below 2^-149, and -0 must not differ from 0.
    const auto tidy = [](double value) {
        return (std::abs(value) < 0x1p-96 ? std::nearbyint(value * 0x1p149) * 0x1p-149 : value) +
               0.0;
    };
    for (std::int64_t row = 0; row < batch.rows(); ++row) {
        double* values = batch.row(row).data();
        for (int column = 0; column < batch.width; ++column)
            values[column] -= shift[column];
    }
    if (target.type() == ElementType::Float64)
        std::ranges::transform(batch.values, batch.values.begin(), tidy);
    target.setRows(first, {batch.values.data(), batch.rows(), batch.width});
}

/// Batches are far smaller than a huge page, so their threads would all wait for the same one.
void populate(std::span<std::byte> bytes, const Monitor& monitor) {
    Workers workers(0);
    const std::size_t step = 8 * hugePageBytes * workers.count();
    for (std::size_t first = 0; first < bytes.size(); first += step) {
        monitor.throwIfCancelled();
        workers.populate({{bytes.subspan(first, std::min(step, bytes.size() - first))}});
    }
}

bool areAllColumns(const std::vector<std::int32_t>& columns, const SourceInfo& source) {
    return std::ssize(columns) == source.columns && std::ranges::is_sorted(columns);
}

/// Whether the prepared values are just the source's, in all of its columns.
bool keepsValues(const DatasetInfo& info) {
    const Preparation& preparation = info.preparation;
    return areAllColumns(preparation.columns, info.source) && info.recipe.missing != "mean" &&
           preparation.fill.empty() && preparation.steps.empty() && stepsOf(info.recipe).empty();
}

/// Moves rows of the matrix up, with their totals.
void moveRows(Dataset& dataset, std::int64_t from, std::int64_t to, std::int64_t count) {
    HostMatrix& matrix = dataset.matrix;
    matrix.setRows(to, matrix.slice(from, count));
    if (std::vector<float>& totals = dataset.rowTotals; !totals.empty())
        std::memmove(totals.data() + to, totals.data() + from, count * sizeof(float));
}

/// Closes the gaps that these ascending source rows leave in the matrix, which has them.
void removeRows(Dataset& dataset, std::span<const std::int64_t> sourceRows) {
    const auto matrixRow = [&](std::int64_t index) {
        return index < std::ssize(sourceRows)
                   ? matrixRowOf(sourceRows[index], dataset.info.rowsLeftOut)
                   : dataset.matrix.rows();
    };
    for (std::int64_t index = 0; index < std::ssize(sourceRows); ++index) {
        const std::int64_t from = matrixRow(index) + 1;
        moveRows(dataset, from, from - index - 1, matrixRow(index + 1) - from);
    }
}

void truncateRows(Dataset& dataset, std::int64_t rows) {
    dataset.matrix.resize(std::min(rows, dataset.matrix.rows()));
    dataset.rowTotals.resize(std::min<std::size_t>(dataset.rowTotals.size(), rows));
}

/// So many values are checked, rounded and summed while they are in the second-level cache.
constexpr std::int64_t pieceValues = 1 << 15;

/// Also turns -0 into 0.
bool areFinite(float* values, std::int64_t count) {
    return kernels().tidyFloats(values, count);
}

bool areFinite(const double* values, std::int64_t count) {
    return kernels().areFinite(values, count);
}

std::int64_t plainBlockRows(const RowSource& source, bool isFloat) {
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

/// Reads a source block by block into the matrix. Each thread takes a part of a block, and packs
/// its rows without gaps at the start of that part; the parts are then moved together.
class PlainFiller {
public:
    /// With `isFloat`, it reads float32 even from a source that has more digits.
    PlainFiller(RowSource& source, Dataset& dataset, bool isFloat, Monitor& monitor)
        : m_source(source),
          m_dataset(dataset),
          m_monitor(monitor),
          m_rows(dataset.info.source.rows),
          m_columns(dataset.info.source.columns),
          m_type(matrixType(source, dataset.info)),
          m_isFloat(isFloat),
          m_readsInPlace(isFloat && m_type == ElementType::Float32),
          m_findsRanges(!isFloat || !source.isExactInFloat()),
          m_isConcurrent(readsConcurrently(source) &&
                         source.blockRows() * m_columns <= 8 * pieceValues),
          // Threads wait for each other after a block, so there are few if they need no buffer.
          m_block(m_isConcurrent ? std::max(plainBlockRows(source, true), (m_rows + 7) / 8)
                                 : plainBlockRows(source, m_readsInPlace)),
          m_parts(std::clamp<std::int64_t>(m_block / 16, 1, threadCount())) {
        const std::int64_t columns = m_columns;
        const std::int64_t buffered = m_readsInPlace || m_isConcurrent ? 0 : m_block;
        requireMemory(
            (double(m_rows) * elementBytes(m_type) + double(buffered) * (isFloat ? 4 : 8)) *
                double(columns),
            formatText("Reading the {} x {} values of {}", formatCount(m_rows),
                       formatCount(columns), dataset.info.source.title()));
        dataset.matrix = HostMatrix(m_rows, int(columns), m_type);
        dataset.rowTotals.resize(mayHaveTotals(dataset.info) ? m_rows : 0);
        m_buffer = HostMatrix(buffered, int(columns),
                              isFloat ? ElementType::Float32 : ElementType::Float64);
    }

    /// Returns the ranges of the rows kept; none if float32 holds all values, or if it gave up.
    std::vector<ColumnRange> pass() {
        DatasetInfo& info = m_dataset.info;
        m_kept = 0;
        m_hash = ContentHash(m_rows * m_columns);
        info.rowsLeftOut.clear();
        m_sample = m_findsRanges ? PrecisionSample(info) : PrecisionSample();
        for (Part& part : m_parts)
            part.rounder = FloatRounder(std::span(info.shift).first(m_findsRanges ? m_columns : 0));
        m_monitor.report(Phase::Reading, 0);
        for (std::int64_t first = 0; first < m_rows; first += m_block) {
            const std::int64_t count = std::min(m_block, m_rows - first);
            if (m_isFloat)
                load(first, count,
                     m_readsInPlace ? m_dataset.matrix.row<float>(m_kept) : m_buffer.row<float>(0));
            else
                load(first, count, m_buffer.row<double>(0));
            if (m_kept == 0 || (info.recipe.missing == "error" && !info.rowsLeftOut.empty())) {
                m_kept = 0;
                return {};
            }
            m_monitor.report(Phase::Reading, double(first + count) / double(m_rows));
        }
        Communicator alone;
        m_sample.gather(alone);
        std::vector<ColumnRange> ranges(m_findsRanges ? m_columns : 0);
        for (const Part& part : m_parts)
            part.rounder.mergeInto(ranges);
        return ranges;
    }

    /// After a pass that read float32 and gave these ranges, whether float64 would surely have led
    /// to the same matrix: no value has overflowed, no column is near to needing a shift, and
    /// float32 keeps the rows apart.
    bool roundedSafely(const std::vector<ColumnRange>& ranges) const {
        const auto isOrdinary = [](const ColumnRange& range) {
            return range.width() > 1e-30 &&
                   range.distanceFromZero() <= (farAway - 1) * range.width();
        };
        return std::ranges::none_of(m_parts, &Part::sawInfinity) &&
               std::ranges::all_of(ranges, isOrdinary) &&
               std::ranges::none_of(ranges, outgrowsFloat64) && m_sample.areFarApart();
    }

    /// Of the last pass.
    const PrecisionSample& sample() const { return m_sample; }

    /// Leaves the dataset without rows again, and returns false.
    bool giveUp() {
        m_dataset.matrix = {};
        m_dataset.rowTotals = std::vector<float>();
        m_dataset.info.rowsLeftOut.clear();
        return false;
    }

    /// Returns false if the last pass gave up.
    bool finish() {
        if (m_kept == 0)
            return giveUp();
        truncateRows(m_dataset, m_kept);
        // The totals so far are of the rows as the matrix holds them.
        const std::vector<double>& shift = m_dataset.info.shift;
        if (const double lacking = std::accumulate(shift.begin(), shift.end(), 0.0); lacking != 0) {
            for (float& total : m_dataset.rowTotals)
                total = float(total + lacking);
        }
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
        FloatRounder rounder;
        Buffer<double> widened;
        Buffer<float> floats; ///< On their way to a narrow type.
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
                if (m_type == ElementType::Float32)
                    hashed = m_hash.take(m_dataset.matrix.row<float>(0), hashed,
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
        } else if (m_readsInPlace) {
            values = m_dataset.matrix.row<float>(part.place + part.kept);
        } else {
            part.floats.resize(count * m_columns);
            values = part.floats.data();
        }
        m_source.read(first, count, values);
        return values;
    }

    template <typename T>
    void take(Part& part, std::int64_t first, std::int64_t count, T* values) {
        if (areFinite(values, count * m_columns)) {
            keep(part, first, count, values);
            return;
        }
        for (std::int64_t row = 0; row < count; ++row, values += m_columns) {
            if (areFinite(values, m_columns)) {
                keep(part, first + row, 1, values);
                continue;
            }
            part.gaps.push_back(first + row);
            part.sawInfinity |=
                m_isFloat && m_findsRanges &&
                std::any_of(values, values + m_columns, [](T value) { return std::isinf(value); });
        }
    }

    template <typename T>
    void keep(Part& part, std::int64_t first, std::int64_t count, const T* values) {
        const std::int64_t row = part.place + part.kept;
        HostMatrix& matrix = m_dataset.matrix;
        const auto round = [&](const double* wide) {
            m_sample.offer(first, count, wide);
            part.rounder.add(wide, count, matrix.row<float>(row));
            return matrix.row<float>(row);
        };
        const float* floats = nullptr;
        if constexpr (std::is_same_v<T, double>) {
            floats = round(values);
        } else if (m_findsRanges) {
            part.widened.resize(count * m_columns);
            std::copy_n(values, count * m_columns, part.widened.data());
            floats = round(part.widened.data());
        } else {
            if (!m_readsInPlace || values != matrix.row<float>(row))
                matrix.setRows(row, {values, count, int(m_columns)});
            floats = m_readsInPlace ? matrix.row<float>(row) : values;
        }
        if (!m_dataset.rowTotals.empty())
            kernels().sumRows(floats, count, int(m_columns), &m_dataset.rowTotals[row]);
        part.kept += count;
    }

    void closeUp(const Part& part) {
        if (part.place != m_kept) {
            m_hash.forget(m_kept * m_columns, (part.place + part.kept) * m_columns);
            moveRows(m_dataset, part.place, m_kept, part.kept);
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
    ElementType m_type;
    bool m_isFloat;
    bool m_readsInPlace;
    /// Whether float32 may round a value, so that the columns' ranges matter.
    bool m_findsRanges;
    /// Whether each thread reads its own pieces.
    bool m_isConcurrent;
    std::int64_t m_block;
    std::vector<Part> m_parts;
    HostMatrix m_buffer;
    PrecisionSample m_sample;
    ContentHash m_hash{0};
    std::int64_t m_kept = 0;
};

} // namespace

ElementType matrixType(const RowSource& source, const DatasetInfo& info) {
    if (info.isFloat64)
        return ElementType::Float64;
    const bool areUnchanged = info.preparation.steps.empty() && info.preparation.fill.empty() &&
                              isUnshifted(info) && info.integerColumns.empty();
    return areUnchanged ? source.narrowType() : ElementType::Float32;
}

void fillMatrix(const PreparedRows& rows, Dataset& dataset, const LoadMode& mode,
                Monitor& monitor) {
    DatasetInfo& info = dataset.info;
    const Stage& stage = rows.stage();
    if (stage.areComponents || !areAllColumns(stage.columns, info.source)) {
        for (int column = 0; column < stage.width(); ++column)
            info.columnNames.push_back(stage.name(column));
    }
    const bool isExact = rows.source().isExactInFloat() && info.preparation.steps.empty() &&
                         info.preparation.fill.empty();
    if (!mode.holds && mode.fits && isExact)
        return; // No column needs a shift, and none can be out of range.

    const bool isCosine = info.recipe.isCosine();
    std::vector<std::int64_t> zeroRows;
    PrecisionSample sample;
    const auto pass = [&] {
        const ElementType type = matrixType(rows.source(), info);
        if (mode.holds && (dataset.matrix.empty() || dataset.matrix.type() != type)) {
            dataset.matrix = {};
            dataset.matrix = HostMatrix(rows.rows(), stage.width(), type);
            populate(dataset.matrix.bytes(), monitor);
        }
        const std::vector<double> shift = remainingShift(info);
        struct Findings {
            FloatRounder rounder;
            Buffer<float> scratch = {};
            std::vector<std::int64_t> zeroRows = {};
        };
        tbb::enumerable_thread_specific<Findings> findings(
            [&] { return Findings{FloatRounder(shift)}; });
        sample = mode.fits && !isExact ? PrecisionSample(info) : PrecisionSample();
        const auto store = [&](RowBatch& batch, std::int64_t first) {
            Findings& own = findings.local();
            for (std::int64_t row = 0; row < batch.rows(); ++row)
                sample.offer(batch.sourceRows[row], 1, batch.row(row).data());
            const bool inPlace = mode.holds && type == ElementType::Float32;
            own.scratch.resize(inPlace ? 0 : batch.values.size());
            float* values = inPlace ? dataset.matrix.row<float>(first) : own.scratch.data();
            own.rounder.add(batch.values.data(), batch.rows(), values);
            if (mode.holds && type == ElementType::Float64)
                storeBatch(batch, shift, dataset.matrix, first);
            else if (mode.holds && !inPlace)
                dataset.matrix.setRows(first, {values, batch.rows(), batch.width});
            for (std::int64_t row = 0; isCosine && row < batch.rows(); ++row) {
                if (std::ranges::all_of(std::span(values + row * batch.width, batch.width),
                                        [](float value) { return value == 0; }))
                    own.zeroRows.push_back(batch.sourceRows[row]);
            }
        };
        readShifting(rows, mode.ranks.ownShare(info.source.rows), monitor, store);
        sample.gather(mode.ranks);
        std::vector<ColumnRange> ranges(stage.width());
        zeroRows.clear();
        for (const Findings& own : findings) {
            own.rounder.mergeInto(ranges);
            zeroRows.insert(zeroRows.end(), own.zeroRows.begin(), own.zeroRows.end());
        }
        for (std::size_t place = 0; const ColumnRange& range : mode.ranks.join(ranges))
            ranges[place++ % ranges.size()].include(range);
        return ranges;
    };

    const std::vector<ColumnRange> ranges = pass();
    // A shift would take the centre of the cosine's sphere away from 0.
    if (mode.fits && !isCosine) {
        fitShift(info, ranges);
        info.integerColumns = findIntegerColumns(rows, ranges);
        for (const std::int32_t column : info.integerColumns)
            info.shift[column] = std::round(sample.median(column));
        if (!isUnshifted(info) || !info.integerColumns.empty())
            requireFloatRange(info, pass()); // The source may have changed.
    } else {
        requireFloatRange(info, ranges);
    }
    if (mode.fits && !isExact && sample.needsFloat64(remainingShift(info))) {
        info.isFloat64 = true;
        info.warnings.push_back(
            "The rows lie too close together for float32, so they are clustered "
            "in float64, on the CPU and more slowly.");
        if (mode.holds)
            requireFloatRange(info, pass());
    }
    std::ranges::sort(zeroRows);
    if (mode.holds)
        removeRows(dataset, zeroRows);
    leaveOutZeroRows(info, mode.ranks.join(std::move(zeroRows)));
    truncateRows(dataset, info.rows());
}

bool fillPlainMatrix(RowSource& source, Dataset& dataset, bool fits, Monitor& monitor) {
    DatasetInfo& info = dataset.info;
    const Recipe& recipe = info.recipe;
    if (!keepsValues(info) || !recipe.where.empty() || recipe.within || !recipe.weights.empty() ||
        info.isFloat64 || !info.integerColumns.empty())
        return false;
    const bool isExact = source.isExactInFloat();
    // Chunks that are taller than the float64 buffer would be inflated again for every block.
    if (!isExact && isUnshifted(info) &&
        std::min(source.blockRows(), source.info().rows) > plainBlockRows(source, false)) {
        PlainFiller trial(source, dataset, true, monitor);
        if (trial.roundedSafely(trial.pass()))
            return trial.finish();
        dataset.matrix = {};
    }
    PlainFiller filler(source, dataset, isExact && isUnshifted(info), monitor);
    const std::vector<ColumnRange> ranges = filler.pass();
    if (!fits || ranges.empty()) {
        requireFloatRange(info, ranges);
        return filler.finish();
    }
    fitShift(info, ranges);
    if (std::ranges::any_of(ranges, outgrowsFloat64) || filler.sample().needsFloat64(info.shift))
        return filler.giveUp();
    if (!isUnshifted(info))
        requireFloatRange(info, filler.pass()); // The source may have changed.
    return filler.finish();
}

bool readMatrixRows(const PreparedRows& rows, RowRange range, HostMatrix& target,
                    std::int64_t first, Monitor& monitor) {
    RowSource& source = rows.source();
    const DatasetInfo& info = rows.info();
    if (target.view().isNarrow()) {
        HostMatrix floats(range.size(), info.columns());
        const bool wereFinite = readMatrixRows(rows, range, floats, 0, monitor);
        if (wereFinite)
            target.setRows(first, floats);
        return wereFinite;
    }
    const RowRange sourceRows = info.sourceRows(range);
    if (sourceRows.size() == range.size() && source.isExactInFloat() && !source.storedValues() &&
        keepsValues(info) && isUnshifted(info) && !info.isFloat64) {
        source.read(sourceRows.first, range.size(), target.row<float>(first));
    } else {
        // The ranges are known, so no FloatRounder is needed, and all threads can round at once.
        const std::vector<double> shift = remainingShift(info);
        const auto store = [&](RowBatch& batch, std::int64_t before) {
            storeBatch(batch, shift, target, first + before);
        };
        readShifting(rows, sourceRows, monitor, store);
    }
    return withPointType(target.type(), [&]<typename T>(T) {
        return areFinite(target.row<T>(first), range.size() * info.columns());
    });
}

} // namespace lloydscope::prepare
