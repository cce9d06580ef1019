#include "app/model/ImageJobs.h"

#include "core/base/Parallel.h"
#include "core/matrix/BatchPass.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lloydscope {
namespace {

// These two fill `values` with some `columns` of the listed matrix rows, or of all for an empty
// list.

void copyBandsOfMatrix(const Dataset& dataset, std::span<const std::int32_t> columns,
                       std::span<const std::int64_t> rows, std::span<float> values,
                       const Monitor& monitor) {
    const std::int64_t count = std::ssize(values) / std::ssize(columns);
    const std::int64_t grain = 1 + (1 << 18) / dataset.matrix.columns();
    Workers(0).forEachRange(count, grain, [&](std::int64_t place, std::int64_t end) {
        monitor.throwIfCancelled();
        RowReader<double> reader(dataset.matrix);
        float* target = &values[place * columns.size()];
        for (; place < end; ++place) {
            const double* row = reader[rows.empty() ? place : rows[place]];
            for (const std::int32_t column : columns)
                *target++ = float(row[column] + dataset.info.shift[column]);
        }
    });
}

void readBandsOfSource(const DatasetOrigin& origin, std::span<const std::int32_t> columns,
                       std::vector<std::int64_t> rows, std::span<float> values, Monitor& monitor) {
    const DatasetInfo& info = origin.dataset().info;
    for (std::int64_t& row : rows)
        row = info.sourceRow(row);
    std::vector distinct(columns.begin(), columns.end());
    std::ranges::sort(distinct);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    std::vector<std::int64_t> places;
    for (const std::int32_t column : columns)
        places.push_back(std::ranges::lower_bound(distinct, column) - distinct.begin());

    const std::vector<double> zeros(distinct.size());
    const auto take = [&](RowBatch& batch) {
        batch.makeDense(zeros);
        float* target = &values[batch.first * places.size()];
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            for (const std::int64_t place : places)
                *target++ = float(batch.values[row * batch.width + place]);
        }
    };
    readBatches(*origin.reopen(monitor),
                {.rows = {0, info.source.rows},
                 .columns = distinct,
                 .skipped = info.rowsLeftOut,
                 .chosen = rows,
                 .work = take},
                monitor);
}

Buffer<float> readBands(const DatasetOrigin& origin, std::span<const std::int32_t> columns,
                        const std::vector<std::int64_t>& rows, Monitor& monitor) {
    Buffer<float> values((rows.empty() ? origin.dataset().info.rows() : rows.size()) *
                         columns.size());
    if (origin.isInMatrix())
        copyBandsOfMatrix(origin.dataset(), columns, rows, values, monitor);
    else
        readBandsOfSource(origin, columns, rows, values, monitor);
    return values;
}

Bands defaultBands(const DatasetOrigin& origin, Monitor& monitor) {
    if (const std::optional<Bands> bands = trueColourBands(origin.source()))
        return *bands;
    const DatasetInfo& info = origin.dataset().info;
    std::vector<std::int32_t> columns = info.preparation.columns;
    if (!origin.isOwnSource() || columns.size() < 3) {
        columns.resize(origin.source().columns);
        std::iota(columns.begin(), columns.end(), 0);
    }
    const std::int64_t rows = std::clamp<std::int64_t>((1 << 21) / std::ssize(columns), 16, 4096);
    return distinctBands(readBands(origin, columns, sampleRows(info.rows(), rows), monitor),
                         columns, monitor);
}

/// A row that has been read, for the steps, which take a source.
class SingleRow final : public RowSource {
public:
    explicit SingleRow(std::vector<double> values) : m_values(std::move(values)) {
        describe().rows = 1;
        describe().columns = int(m_values.size());
    }

    bool isExactInFloat() const override { return false; }
    void read(std::int64_t /*first*/, std::int64_t /*count*/, double* values) override {
        std::ranges::copy(m_values, values);
    }
    void read(std::int64_t /*first*/, std::int64_t /*count*/, float* values) override {
        std::ranges::transform(m_values, values, [](double value) { return float(value); });
    }

private:
    std::vector<double> m_values;
};

} // namespace

Composite readComposite(const DatasetOrigin& origin, const std::optional<Bands>& chosen,
                        Monitor& monitor) {
    requireMemory(double(origin.dataset().info.rows()) * (3 * sizeof(float) + sizeof(Rgb)),
                  "Showing the image");
    const Bands bands = chosen ? *chosen : defaultBands(origin, monitor);
    return {origin.source(), bands, readBands(origin, bands, {}, monitor), monitor};
}

std::vector<double> readSpectrum(const DatasetOrigin& origin, std::int64_t row, RowSteps steps,
                                 Monitor& monitor) {
    std::vector<double> values = origin.readRows({&row, 1}, monitor);
    SingleRow source(values);
    const auto take = [&](RowBatch& batch) { std::ranges::copy(batch.row(0), values.begin()); };
    while (!steps.read(source, {}, monitor, take)) {
        // More columns have turned out to be exempt.
    }
    for (const std::int32_t column : steps.exempt())
        values[column] = std::nan("");
    return values;
}

} // namespace lloydscope
