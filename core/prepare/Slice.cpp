#include "core/prepare/Slice.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::prepare {
namespace {

void sortRows(Slice& slice) {
    std::vector<std::pair<std::int32_t, double>> entries;
    for (std::int64_t row = 0; row < slice.rows(); ++row) {
        entries.clear();
        slice.forEach(row, [&](int column, double value) { entries.emplace_back(column, value); });
        std::ranges::sort(entries, {}, &std::pair<std::int32_t, double>::first);
        for (std::int64_t index = slice.start(row); const auto& [column, value] : entries) {
            slice.columns[index] = column;
            slice.values[index++] = value;
        }
    }
}

} // namespace

double Slice::total(std::int64_t index) {
    double sum = 0;
    for (const double value : row(index))
        sum += std::isfinite(value) ? value : 0;
    return sum;
}

void Slice::makeDense(std::span<const double> background) {
    if (isDense)
        return;
    Bulk<double> dense(rows() * width);
    for (std::int64_t index = 0; index < rows(); ++index) {
        double* target = dense.data() + index * width;
        std::ranges::copy(background, target);
        forEach(index, [&](int column, double value) { target[column] = value; });
    }
    values = std::move(dense);
    isDense = true;
}

ColumnPicker::ColumnPicker(std::span<const std::int32_t> columns, int width)
    : m_columns(columns.begin(), columns.end()),
      m_places(width, -1),
      m_ascends(std::ranges::is_sorted(columns)) {
    for (int place = 0; place < std::ssize(columns); ++place)
        m_places[columns[place]] = place;
}

void ColumnPicker::apply(Slice& slice) const {
    if (m_ascends && m_columns.size() == m_places.size())
        return;
    if (slice.isDense)
        applyDense(slice);
    else
        applySparse(slice);
    slice.width = int(m_columns.size());
}

void ColumnPicker::applyDense(Slice& slice) const {
    std::vector<double> picked(m_columns.size());
    for (std::int64_t row = 0; row < slice.rows(); ++row) {
        const std::span<const double> values = slice.row(row);
        std::ranges::transform(m_columns, picked.begin(),
                               [&](int column) { return values[column]; });
        std::ranges::copy(picked, slice.values.begin() + row * std::ssize(picked));
    }
    slice.values.resize(slice.rows() * picked.size());
}

void ColumnPicker::applySparse(Slice& slice) const {
    std::int64_t kept = 0;
    for (std::int64_t row = 0, index = 0; row < slice.rows(); ++row) {
        for (const std::int64_t end = slice.offsets[row + 1]; index < end; ++index) {
            const std::int32_t place = m_places[slice.columns[index]];
            slice.columns[kept] = place;
            slice.values[kept] = slice.values[index];
            kept += int(place >= 0);
        }
        slice.offsets[row + 1] = kept;
    }
    slice.columns.resize(kept);
    slice.values.resize(kept);
    if (!m_ascends)
        sortRows(slice);
}

} // namespace lloydscope::prepare
