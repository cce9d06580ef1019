#include "core/prepare/Recentre.h"

namespace lloydscope::prepare {

Recentre::Recentre(std::vector<double> origin, std::span<const double> background)
    : m_origin(std::move(origin)) {
    for (int column = 0; column < std::ssize(m_origin); ++column) {
        if (m_origin[column] != background[column])
            m_moved.emplace_back(column, background[column] - m_origin[column]);
    }
}

void Recentre::apply(Slice& slice) const {
    const std::size_t most =
        slice.values.size() + (slice.isDense ? 0 : slice.rows() * m_moved.size());
    Bulk<std::int32_t> columns(most);
    Bulk<double> values(most);
    std::vector<std::int64_t> offsets{0};
    std::int64_t count = 0;
    const auto put = [&](std::int32_t column, double difference) {
        columns[count] = column;
        values[count] = difference;
        count += int(difference != 0);
    };
    for (std::int64_t row = 0; row < slice.rows(); ++row) {
        auto moved = slice.isDense ? m_moved.end() : m_moved.begin();
        slice.forEach(row, [&](int column, double value) {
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
    slice.isDense = false;
    slice.offsets = std::move(offsets);
    slice.columns = std::move(columns);
    slice.values = std::move(values);
}

} // namespace lloydscope::prepare
