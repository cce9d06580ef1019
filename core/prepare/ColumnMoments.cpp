#include "core/prepare/Moments.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::prepare {

Moments::Moments(std::span<const double> background) : m_gaps(background.size()) {
    m_sums.reserve(background.size());
    for (const double value : background)
        m_sums.push_back({.background = value});
}

void Moments::add(Slice& slice) {
    for (std::int64_t row = 0; row < slice.rows(); ++row)
        add(slice, row);
}

void Moments::add(Slice& slice, std::int64_t row) {
    ++m_rows;
    slice.forEach(row, [&](int column, double value) {
        Sums& sums = m_sums[column];
        if (!std::isfinite(value)) {
            ++m_gaps[column];
        } else if (value != sums.background) {
            if (sums.count++ == 0)
                sums.pivot = value;
            const double difference = value - sums.pivot;
            sums.differences += difference;
            sums.squares += difference * difference;
        }
    });
}

void Moments::keep(std::span<const std::int32_t> columns) {
    std::vector<Sums> sums;
    std::vector<std::int64_t> gaps;
    for (const std::int32_t column : columns) {
        sums.push_back(m_sums[column]);
        gaps.push_back(m_gaps[column]);
    }
    m_sums = std::move(sums);
    m_gaps = std::move(gaps);
}

double Moments::mean(int column) const {
    const Sums& sums = m_sums[column];
    const std::int64_t all = m_rows - m_gaps[column];
    if (sums.count == 0)
        return all == 0 ? 0 : sums.background;
    if (sums.count == all)
        return sums.mean();
    return sums.background + (sums.mean() - sums.background) * (double(sums.count) / double(all));
}

double Moments::variance(int column) const {
    const Sums& sums = m_sums[column];
    if (sums.count == 0 || !std::isfinite(sums.squares))
        return sums.squares;
    const std::int64_t all = m_rows - m_gaps[column];
    const double own = sums.squares - sums.differences * (sums.differences / double(sums.count));
    const double share = double(sums.count) / double(all);
    const double apart = sums.count == all ? 0 : sums.mean() - sums.background;
    return std::max(0.0, own) / double(all) + apart * apart * share * (1 - share);
}

} // namespace lloydscope::prepare
