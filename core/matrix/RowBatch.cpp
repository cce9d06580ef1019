#include "core/matrix/RowBatch.h"

#include "core/base/Memory.h"
#include "core/base/Parallel.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lloydscope {
namespace {

void sortRows(RowBatch& batch) {
    std::vector<std::pair<std::int32_t, double>> entries;
    for (std::int64_t row = 0; row < batch.rows(); ++row) {
        entries.clear();
        batch.forEach(row, [&](int column, double value) { entries.emplace_back(column, value); });
        std::ranges::sort(entries, {}, &std::pair<std::int32_t, double>::first);
        for (std::int64_t index = batch.start(row); const auto& [column, value] : entries) {
            batch.columns[index] = column;
            batch.values[index++] = value;
        }
    }
}

} // namespace

double RowBatch::total(std::int64_t index) {
    if (areCounts) {
        // These add up exactly in any order.
        std::int64_t whole = 0;
        for (const double value : row(index))
            whole += std::bit_cast<std::int64_t>(value + 0x1p52) & 0xffff;
        return double(whole);
    }
    double sum = 0;
    for (const double value : row(index))
        sum += std::isfinite(value) ? value : 0;
    return sum;
}

void RowBatch::makeDense(std::span<const double> background) {
    if (isDense)
        return;
    Buffer<double> dense(rows() * width);
    for (std::int64_t index = 0; index < rows(); ++index) {
        double* target = dense.data() + index * width;
        std::ranges::copy(background, target);
        forEach(index, [&](int column, double value) { target[column] = value; });
    }
    values = std::move(dense);
    isDense = true;
    areCounts = false;
}

ColumnPicker::ColumnPicker(std::span<const std::int32_t> columns, int width)
    : m_columns(columns.begin(), columns.end()),
      m_places(width, -1),
      m_ascends(std::ranges::is_sorted(columns)) {
    for (int place = 0; place < std::ssize(columns); ++place)
        m_places[columns[place]] = place;
}

void ColumnPicker::apply(RowBatch& batch) const {
    if (m_ascends && m_columns.size() == m_places.size())
        return;
    if (batch.isDense)
        applyDense(batch);
    else
        applySparse(batch);
    batch.width = int(m_columns.size());
}

void ColumnPicker::applyDense(RowBatch& batch) const {
    std::vector<double> picked(m_columns.size());
    for (std::int64_t row = 0; row < batch.rows(); ++row) {
        const std::span<const double> values = batch.row(row);
        std::ranges::transform(m_columns, picked.begin(),
                               [&](int column) { return values[column]; });
        std::ranges::copy(picked, batch.values.begin() + row * std::ssize(picked));
    }
    batch.values.resize(batch.rows() * picked.size());
}

void ColumnPicker::applySparse(RowBatch& batch) const {
    std::int64_t kept = 0;
    for (std::int64_t row = 0, index = 0; row < batch.rows(); ++row) {
        for (const std::int64_t end = batch.offsets[row + 1]; index < end; ++index) {
            const std::int32_t place = m_places[batch.columns[index]];
            batch.columns[kept] = place;
            batch.values[kept] = batch.values[index];
            kept += int(place >= 0);
        }
        batch.offsets[row + 1] = kept;
    }
    batch.columns.resize(kept);
    batch.values.resize(kept);
    if (!m_ascends)
        sortRows(batch);
}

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

OriginSubtractor::OriginSubtractor(std::vector<double> origin, std::span<const double> background)
    : m_origin(std::move(origin)) {
    for (int column = 0; column < std::ssize(m_origin); ++column) {
        if (m_origin[column] != background[column])
            m_moved.emplace_back(column, background[column] - m_origin[column]);
    }
}

void OriginSubtractor::apply(RowBatch& batch) const {
    const std::size_t most =
        batch.values.size() + (batch.isDense ? 0 : batch.rows() * m_moved.size());
    Buffer<std::int32_t> columns(most);
    Buffer<double> values(most);
    std::vector<std::int64_t> offsets{0};
    std::int64_t count = 0;
    const auto put = [&](std::int32_t column, double difference) {
        columns[count] = column;
        values[count] = difference;
        count += int(difference != 0);
    };
    for (std::int64_t row = 0; row < batch.rows(); ++row) {
        auto moved = batch.isDense ? m_moved.end() : m_moved.begin();
        batch.forEach(row, [&](int column, double value) {
            for (; moved != m_moved.end() && moved->first <= column; ++moved) {
                if (moved->first < column)
                    put(moved->first, moved->second);
            }
            put(column, value - m_origin[column]);
        });
        for (; moved != m_moved.end(); ++moved)
            put(moved->first, moved->second);
        offsets.push_back(count);
    }
    columns.resize(count);
    values.resize(count);
    batch.isDense = false;
    batch.offsets = std::move(offsets);
    batch.columns = std::move(columns);
    batch.values = std::move(values);
}

} // namespace lloydscope
