#include "core/prepare/LoadDataset.h"

#include "core/data/Error.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/prepare/ColumnShift.h"

#include <xxhash.h>

#include <cmath>
#include <format>

namespace lloydscope {
namespace {

/// How many values go by between two looks at the monitor.
constexpr std::int64_t blockValues = 1 << 19;

std::string nameOf(const SourceInfo& source) {
    return source.file.empty() ? source.dataset : source.dataset + " in " + source.file;
}

template <typename T>
bool allFinite(const T* values, int count) {
    int infinite = 0; // No early exit, so that the loop is vectorised.
    for (int index = 0; index < count; ++index)
        infinite |= int(!(std::abs(values[index]) <= std::numeric_limits<T>::max()));
    return infinite == 0;
}

/// Fills a dataset's matrix and its list of rows left out, by one pass over the source per call.
class Loader {
public:
    Loader(RowSource& source, Dataset& dataset, Monitor& monitor)
        : m_source(source),
          m_dataset(dataset),
          m_monitor(monitor),
          m_rows(dataset.info.source.rows),
          m_columns(dataset.info.source.columns),
          m_stride(std::max<std::int64_t>(1, blockValues / m_columns)),
          m_band(std::clamp<std::int64_t>(source.blockRows(), 1, m_rows)) {}

    /// Reads straight into the matrix, and closes the gaps.
    void loadFloats() {
        pass<float>(
            alignedBlock(), [&] { return m_dataset.matrix.row(keptRows()); },
            [&](const float* row, float* target) {
                if (row != target)
                    std::copy_n(row, m_columns, target);
            });
    }

    /// Subtracts the dataset's shift. Returns the ranges of the rows kept, in the source's units.
    std::vector<ColumnRange> loadDoubles() {
        // Where whole bands would take a buffer of over a quarter of the matrix, memory counts for
        // more than inflating their chunks several times.
        const std::int64_t block = std::min(alignedBlock(), std::max(16 * m_stride, m_rows / 8));
        requireMemory((double(block) * sizeof(double) + double(m_rows) * sizeof(float)) *
                              m_columns -
                          m_bytesFilled,
                      "Reading " + nameOf(m_dataset.info.source));
        const auto buffer = std::make_unique_for_overwrite<double[]>(block * m_columns);
        std::vector<ColumnRange> ranges(m_columns);
        const std::vector<double>& shift = m_dataset.info.shift;
        pass<double>(
            block, [&] { return buffer.get(); },
            [&](const double* row, float* target) {
                for (int column = 0; column < m_columns; ++column) {
                    ranges[column].add(row[column]);
                    target[column] = float(row[column] - shift[column]);
                }
            });
        m_bytesFilled = double(m_kept) * m_columns * sizeof(float);
        return ranges;
    }

    std::int64_t keptRows() const { return m_kept; }

private:
    std::int64_t alignedBlock() const {
        return std::min(m_rows, std::max<std::int64_t>(1, m_stride / m_band) * m_band);
    }

    template <typename T, typename Buffer, typename Keep>
    void pass(std::int64_t block, const Buffer& buffer, const Keep& keep) {
        m_kept = 0;
        m_dataset.info.rowsLeftOut.clear();
        m_monitor.report(Phase::Reading, 0);
        std::int64_t untilReport = m_stride;
        for (std::int64_t first = 0; first < m_rows; first += block) {
            const std::int64_t end = std::min(m_rows, first + block);
            T* values = buffer();
            m_source.read(first, end - first, values);
            for (std::int64_t row = first; row < end; ++row, values += m_columns) {
                if (allFinite(values, m_columns))
                    keep(values, m_dataset.matrix.row(m_kept++));
                else
                    m_dataset.info.rowsLeftOut.push_back(row);
                if (--untilReport == 0 || row + 1 == end) {
                    m_monitor.report(Phase::Reading, double(row + 1) / double(m_rows));
                    untilReport = m_stride;
                }
            }
        }
        if (m_kept == 0) {
            throw Error(std::format("Every row of {} holds NaN or Inf, so none can be clustered. "
                                    "Fill the gaps, or remove the columns that have them.",
                                    nameOf(m_dataset.info.source)));
        }
    }

    RowSource& m_source;
    Dataset& m_dataset;
    Monitor& m_monitor;
    std::int64_t m_rows;
    int m_columns;
    std::int64_t m_stride;
    std::int64_t m_band;
    std::int64_t m_kept = 0;
    double m_bytesFilled = 0; ///< The system counts the matrix as free until it is written to.
};

void requireFloatRange(const DatasetInfo& info, const std::vector<ColumnRange>& ranges) {
    double widest = 0;
    bool rounded = false;
    for (int column = 0; column < info.columns(); ++column) {
        const ColumnRange& range = ranges[column];
        for (const double value : {range.minimum, range.maximum}) {
            if (!std::isfinite(float(value - info.shift[column]))) {
                throw Error(std::format(
                    "{} holds {:g} in {}, which is beyond the range of float32 (3.4e+38). Scale "
                    "the values down or, if that one marks a gap, replace it with NaN.",
                    nameOf(info.source), value, info.columnName(column)));
            }
        }
        widest = std::max(widest, range.width());
        rounded |= !range.exactInFloat && range.width() > 0;
    }
    // Beside an ordinary column, tiny values have no part in any distance and may round to 0.
    if (rounded && widest < std::numeric_limits<float>::min()) {
        throw Error(std::format("The rows of {} differ by at most {:g}, which is too little for "
                                "float32 (1.2e-38). Scale the values up.",
                                nameOf(info.source), widest));
    }
}

/// Run files store this hash, so what goes into it must not change.
std::string contentHash(const Dataset& dataset, Monitor& monitor) {
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                         XXH3_freeState);
    if (!state)
        throw std::bad_alloc();
    XXH3_128bits_reset(state.get());
    const auto add = [&](const auto* values, std::int64_t count) {
        for (std::int64_t first = 0; first < count; first += blockValues) {
            monitor.throwIfCancelled();
            XXH3_128bits_update(state.get(), values + first,
                                std::min(blockValues, count - first) * sizeof(*values));
        }
    };
    const Matrix matrix = dataset.matrix.view();
    const std::int64_t shape[] = {matrix.rows, matrix.columns};
    add(shape, 2);
    add(matrix.values, matrix.size());
    add(dataset.info.shift.data(), matrix.columns);
    add(dataset.info.rowsLeftOut.data(), std::ssize(dataset.info.rowsLeftOut));
    const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
    return std::format("xxh3-128:{:016x}{:016x}", hash.high64, hash.low64);
}

std::string rowsLeftOutWarning(const DatasetInfo& dataset) {
    const std::int64_t count = std::ssize(dataset.rowsLeftOut);
    if (count == 0)
        return {};
    return std::format("{} of {} {} NaN or Inf and {} left out, with the label -1.",
                       formatCount(count), formatCount(dataset.source.rows, "row"),
                       count == 1 ? "holds" : "hold", count == 1 ? "is" : "are");
}

} // namespace

Dataset loadDataset(RowSource& source, const Recipe& recipe, Monitor& monitor) {
    Dataset dataset;
    DatasetInfo& info = dataset.info;
    info.source = source.info();
    info.recipe = recipe;
    info.warnings = info.source.notes;
    const std::int64_t rows = info.source.rows;
    const int columns = info.source.columns;
    if (rows <= 0 || columns <= 0)
        throw Error(nameOf(info.source) + " is empty. Choose a dataset that holds values.");
    requireMemory((double(rows) * sizeof(float) + sizeof(double) + sizeof(ColumnRange)) * columns,
                  std::format("Reading the {} x {} values of {}", formatCount(rows),
                              formatCount(columns), nameOf(info.source)));
    dataset.matrix = HostMatrix(rows, columns);
    info.shift.assign(columns, 0);
    for (int column = 0; column < columns; ++column)
        info.preparation.columns.push_back(column);

    Loader loader(source, dataset, monitor);
    if (source.isExactInFloat()) {
        loader.loadFloats();
    } else {
        // Most data needs no shift, and is done after this pass.
        const std::vector<ColumnRange> ranges = loader.loadDoubles();
        std::ranges::transform(ranges, info.shift.begin(), columnShift);
        requireFloatRange(info, ranges);
        if (std::ranges::any_of(info.shift, [](double shift) { return shift != 0; }))
            requireFloatRange(info, loader.loadDoubles()); // The source may have changed.
    }
    dataset.matrix.truncate(loader.keptRows());
    info.contentHash = contentHash(dataset, monitor);
    if (!info.rowsLeftOut.empty())
        info.warnings.push_back(rowsLeftOutWarning(info));
    return dataset;
}

} // namespace lloydscope
