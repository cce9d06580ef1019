#include "core/prepare/Pca.h"
#include "core/prepare/Preview.h"

#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/matrix/BatchPass.h"
#include "core/matrix/ColumnMoments.h"
#include "core/prepare/ColumnRoles.h"
#include "core/prepare/Harmony.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/RowFilter.h"
#include "core/prepare/Selection.h"
#include "core/prepare/Steps.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

using namespace prepare;

constexpr std::int64_t mostHeadValues = 1 << 22;
constexpr std::int64_t mostValuesSeen = 1 << 24;
constexpr std::int64_t mostPieces = 16;

/// The rows that an overview sees: ranges spread over the source, and fewer of them where each
/// costs a large band of chunks.
std::vector<RowRange> piecesToSee(const RowSource& source) {
    const std::int64_t rows = source.info().rows;
    const std::int64_t wanted = std::max(mostPieces, mostValuesSeen / valuesPerRow(source));
    if (rows <= wanted)
        return {{0, rows}};
    const std::int64_t band = std::clamp<std::int64_t>(source.blockRows(), 1, rows);
    const std::int64_t count = std::clamp<std::int64_t>(wanted / band, 1, mostPieces);
    const std::int64_t length = band <= wanted ? wanted / count / band * band : wanted;
    std::vector<RowRange> pieces;
    pieces.reserve(count);
    for (std::int64_t piece = 0; piece < count; ++piece) {
        const std::int64_t first =
            (rows / count * piece + (rows / count - length) / 2) / band * band;
        pieces.push_back({first, first + length});
    }
    return pieces;
}

/// Takes in batches, and gives an overview its figures.
class Summariser {
public:
    explicit Summariser(int columns)
        : m_moments(std::vector<double>(columns)),
          m_columns(columns, {.minimum = HUGE_VAL, .maximum = -HUGE_VAL}) {}

    void add(RowBatch& batch) {
        m_moments.add(batch);
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            std::int64_t gaps = 0;
            double squares = 0;
            batch.forEach(row, [&](int column, double value) {
                squares += value * value;
                if (std::isfinite(value))
                    include(m_columns[column], value);
                else
                    ++gaps;
            });
            m_unitRows += int(std::abs(squares - 1) < 0.01);
            m_fewestGaps = std::min(m_fewestGaps, gaps);
            m_rowsByGaps.resize(std::max<std::size_t>(m_rowsByGaps.size(), gaps + 1));
            ++m_rowsByGaps[gaps];
        }
    }

    /// A row that counts for the columns' ranges alone.
    void addToRanges(std::span<const double> row) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            if (std::isfinite(row[column]))
                include(m_columns[column], row[column]);
        }
    }

    void finish(Overview& overview) {
        const std::int64_t rows = m_moments.rows();
        std::int64_t emptyColumns = 0;
        double values = 0;
        for (int index = 0; index < std::ssize(m_columns); ++index) {
            ColumnSummary& column = m_columns[index];
            column.missing = m_moments.gaps(index);
            column.mean = m_moments.mean(index);
            column.variance = m_moments.variance(index);
            if (m_moments.foreground(index) + column.missing < rows || column.missing == rows)
                include(column, 0);
            emptyColumns += int(column.missing == rows);
            values += double(m_moments.foreground(index) + column.missing);
        }
        overview.rowsSeen = rows;
        overview.hasUnitRows = rows > 0 && m_unitRows == rows;
        overview.rowsWithGaps =
            rows - (m_fewestGaps == emptyColumns ? m_rowsByGaps[m_fewestGaps] : 0);
        if (emptyColumns < std::ssize(m_columns) && m_rowsByGaps.size() > m_columns.size())
            overview.emptyRows = m_rowsByGaps.back();
        overview.density = rows == 0 ? 1 : values / double(rows) / double(m_columns.size());
        overview.columns = std::move(m_columns);
    }

private:
    static void include(ColumnSummary& column, double value) {
        column.minimum = std::min(column.minimum, value);
        column.maximum = std::max(column.maximum, value);
        column.isWhole = column.isWhole && value == std::floor(value);
    }

    ColumnMoments m_moments;
    std::vector<ColumnSummary> m_columns;
    std::vector<std::int64_t> m_rowsByGaps;
    std::int64_t m_fewestGaps = INT64_MAX;
    std::int64_t m_unitRows = 0;
};

} // namespace

Overview takeOverview(RowSource& source, std::int64_t headRows, Monitor& monitor) {
    monitor.report(Phase::Reading, 0);
    Overview overview;
    overview.source = source.info();
    const SourceInfo& info = overview.source;
    overview.isExactInFloat = source.isExactInFloat();
    overview.narrowType = source.narrowType();
    requireMemory(200.0 * info.columns, "The overview of " + info.title());

    const std::int64_t mostHeadRows =
        std::max<std::int64_t>(1, mostHeadValues / std::max(1, info.columns));
    overview.headRows = std::clamp<std::int64_t>(headRows, 0, std::min(info.rows, mostHeadRows));
    overview.head.resize(overview.headRows * info.columns);
    if (!overview.head.empty())
        source.read(0, overview.headRows, overview.head.data());
    for (int index = 0; index < std::ssize(info.annotations); ++index) {
        monitor.throwIfCancelled();
        overview.headAnnotations.push_back(
            overview.headRows == 0 ? Annotation()
                                   : source.readAnnotation(index, 0, overview.headRows));
    }
    if (info.columns == 0)
        return overview;

    Summariser summariser(info.columns);
    const std::vector<RowRange> pieces = piecesToSee(source);
    const double share = 1 / double(pieces.size());
    const bool hasQuality = isOfCells(info);
    const QualityMeter meter(info);
    const auto add = [&](RowBatch& batch) {
        summariser.add(batch);
        for (std::int64_t row = 0; hasQuality && row < batch.rows(); ++row)
            overview.quality.push_back(meter.of(batch, row));
    };
    for (double start = 0; const RowRange& piece : pieces) {
        Monitor part(monitor, start, share);
        readBatches(source, {.rows = piece, .collect = add}, part);
        start += share;
    }
    // suggestRecipe() may stop at the first row, and must come to the same result from here.
    if (pieces.front().first > 0 && !source.storedValues()) {
        std::vector<double> first(info.columns);
        source.read(0, 1, first.data());
        summariser.addToRanges(first);
    }
    summariser.finish(overview);
    if (const auto& columns = overview.columns;
        std::ranges::min(columns, {}, &ColumnSummary::minimum).minimum < 0 ||
        (std::ranges::max(columns, {}, &ColumnSummary::maximum).maximum <= largestLogarithm &&
         !std::ranges::all_of(columns, &ColumnSummary::isWhole)))
        overview.quality = std::vector<RowQuality>();
    overview.hasGenesInRows = hasGenesInRows(source);
    const std::vector<bool> identifiers = findIdentifiers(source, monitor);
    for (int column = 0; column < info.columns; ++column)
        overview.columns[column].isIdentifier = identifiers[column];
    return overview;
}

double memoryNeeded(const Overview& overview, const Recipe& recipe) {
    checkSpelling(recipe);
    const SourceInfo& source = overview.source;
    const std::vector<std::int32_t> chosen = chosenColumns(recipe, source);
    checkWhere(recipe.where, &source);

    // How many rows `where` keeps is not known, so all count.
    const auto rows = double(recipe.within ? std::ssize(*recipe.within.rows) : source.rows);
    auto columns = double(chosen.size());
    double valuesPerRow = overview.density * source.columns;
    double fitting = 0;
    const std::vector<StepSpec> steps = stepsOf(recipe);
    bool zerosMoved = false;
    for (const StepSpec& step : steps) {
        using enum StepSpec::Kind;
        if (step.kind == Top || step.kind == Hvg) {
            // The most variable columns tend to be the fullest.
            const double kept = step.countUpTo(columns);
            valuesPerRow *= std::min(1.0, 4 * kept / columns);
            columns = kept;
        } else if (step.kind == Pca) {
            const double components = step.countUpTo(std::min(columns, rows));
            const double values =
                double(rowsForPca(std::int64_t(rows), std::int64_t(columns))) *
                (columns > 200 && 3 * valuesPerRow < columns ? 8.5 * valuesPerRow : 4 * columns);
            fitting = std::max(fitting, values + 8 * (components + 16) *
                                                     (7 * columns + std::min(rows, 8192.0)));
            valuesPerRow = columns = components;
        } else if (step.kind == Spectral) {
            // The rows, the search's copies, the graph and the vectors.
            fitting = std::max(fitting, rows * (8 * columns + 500 + 40 * step.number));
        } else if (step.kind == Harmony) {
            batchAnnotation(step, source);
            fitting =
                std::max(fitting, std::min(rows, double(harmonyRows)) * (24 * columns + 1600));
        } else if (step.kind == Standardize) {
            zerosMoved = true;
        } else if (zerosMoved && (step.kind == Normalize || step.kind == Unit)) {
            valuesPerRow = columns;
        }
    }
    const bool staysNarrow = steps.empty() && recipe.missing != "mean";
    const double matrix = rows * columns * (staysNarrow ? elementBytes(overview.narrowType) : 4);
    const double block =
        std::min(double(source.rows) * source.columns, threadCount() * 0x1p21) * sizeof(double);
    const double held = source.isHeldWhole()
                            ? double(source.rows) * source.columns * overview.density *
                                  (overview.isExactInFloat ? 8 : 12)
                            : 0;
    const bool isPlain = steps.empty() && recipe.where.empty() && !recipe.within &&
                         recipe.missing != "mean" && std::ssize(chosen) == source.columns;
    if (isPlain)
        return held + matrix + (overview.isExactInFloat ? 0 : std::min(block, matrix / 6));
    return held + std::max(matrix, fitting) + block + double(source.rows) * 16;
}

} // namespace lloydscope
