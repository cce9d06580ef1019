#include "core/matrix/ColumnMoments.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {

Spread Spread::with(const Spread& other) const {
    if (other.count == 0)
        return *this;
    const double all = count + other.count;
    const double step = other.mean - mean;
    return {all, foreground + other.foreground, mean + step * (other.count / all),
            squares + other.squares + step * step * count * other.count / all};
}

ColumnMoments::ColumnMoments(std::span<const ColumnSums> sums, std::int64_t rows,
                             std::span<const std::int64_t> gaps)
    : m_sums(sums.begin(), sums.end()), m_gaps(gaps.begin(), gaps.end()), m_rows(rows) {
    m_gaps.resize(sums.size());
}

ColumnMoments::ColumnMoments(std::span<const double> background) : m_gaps(background.size()) {
    m_sums.reserve(background.size());
    for (const double value : background)
        m_sums.push_back({value, 0, 0, 0, 0});
}

void ColumnMoments::add(RowBatch& batch) {
    for (std::int64_t row = 0; row < batch.rows(); ++row)
        add(batch, row);
}

void ColumnMoments::add(RowBatch& batch, std::int64_t row) {
    ++m_rows;
    batch.forEach(row, [&](int column, double value) {
        if (std::isfinite(value))
            m_sums[column].add(value);
        else
            ++m_gaps[column];
    });
}

void ColumnMoments::addFinite(std::span<const double> row) {
    ++m_rows;
    for (std::size_t column = 0; column < row.size(); ++column)
        m_sums[column].add(row[column]);
}

void ColumnMoments::merge(const ColumnMoments& other) {
    m_rows += other.m_rows;
    for (std::size_t column = 0; column < m_sums.size(); ++column) {
        m_gaps[column] += other.m_gaps[column];
        ColumnSums& sums = m_sums[column];
        const ColumnSums& more = other.m_sums[column];
        if (sums.count == 0) {
            sums = more;
        } else if (more.count > 0) {
            const double apart = more.pivot - sums.pivot;
            const double moved = more.differences + double(more.count) * apart;
            sums.squares += more.squares + apart * (more.differences + moved);
            sums.differences += moved;
            sums.count += more.count;
        }
    }
}

void ColumnMoments::keep(std::span<const std::int32_t> columns) {
    std::vector<ColumnSums> sums;
    std::vector<std::int64_t> gaps;
    for (const std::int32_t column : columns) {
        sums.push_back(m_sums[column]);
        gaps.push_back(m_gaps[column]);
    }
    m_sums = std::move(sums);
    m_gaps = std::move(gaps);
}

double ColumnMoments::mean(int column) const {
    const ColumnSums& sums = m_sums[column];
    const std::int64_t all = m_rows - m_gaps[column];
    if (sums.count == 0)
        return all == 0 ? 0 : sums.background;
    if (sums.count == all)
        return sums.mean();
    return sums.background + (sums.mean() - sums.background) * (double(sums.count) / double(all));
}

double ColumnMoments::variance(int column) const {
    const ColumnSums& sums = m_sums[column];
    if (sums.count == 0 || !std::isfinite(sums.squares))
        return sums.squares;
    const std::int64_t all = m_rows - m_gaps[column];
    const double own = sums.squares - sums.differences * (sums.differences / double(sums.count));
    const double share = double(sums.count) / double(all);
    const double apart = sums.count == all ? 0 : sums.mean() - sums.background;
    return std::max(0.0, own) / double(all) + apart * apart * share * (1 - share);
}

Spread ColumnMoments::spread(int column) const {
    const auto count = double(m_rows - m_gaps[column]);
    return {count, double(foreground(column)), mean(column), variance(column) * count};
}

} // namespace lloydscope
