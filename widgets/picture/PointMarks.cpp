#include "widgets/picture/PointMarks.h"

#include <algorithm>

namespace lloydscope {

PointMarks::PointMarks(std::shared_ptr<const PointCloud> cloud) : m_cloud(std::move(cloud)) {}

void PointMarks::assign(std::span<const std::int32_t> labels, std::span<const Move> moves) {
    const std::vector<std::int64_t>& rows = m_cloud->rows;
    m_labels.clear();
    m_moves.clear();
    if (labels.empty() || m_cloud->size() == 0)
        return;
    if (rows.empty()) {
        m_labels.assign(labels.begin(), labels.end());
        m_moves.assign(moves.begin(), moves.end());
        return;
    }
    // Most moves miss a sample, and a bit says so faster than a search.
    std::vector<bool> isDrawn(labels.size());
    for (const std::int64_t row : rows) {
        m_labels.push_back(labels[row]);
        isDrawn[row] = true;
    }
    for (const Move& move : moves) {
        if (isDrawn[move.row])
            m_moves.push_back(
                {std::ranges::lower_bound(rows, move.row) - rows.begin(), move.from, move.to});
    }
}

std::vector<QRgb> PointMarks::colours(const RowPaint& paint) const {
    std::vector<QRgb> colours(m_cloud->size());
    for (std::int64_t point = 0; point < std::ssize(colours); ++point)
        colours[point] = paint.shown(m_cloud->row(point), m_labels.empty() ? -1 : m_labels[point]);
    return colours;
}

Dots PointMarks::moved(const RowPaint& paint) const {
    const std::optional<int> only = paint.chosen();
    Dots dots;
    for (const Move& move : m_moves) {
        if (!only || move.from == only || move.to == only)
            dots.add(&m_cloud->coordinates[3 * move.row],
                     paint.full(m_cloud->row(move.row), move.to));
    }
    return dots;
}

Dots PointMarks::chosen(const RowPaint& paint) const {
    const std::optional<int> cluster = paint.chosen();
    Dots dots;
    for (std::int64_t point = 0; cluster && point < std::ssize(m_labels); ++point) {
        if (m_labels[point] == cluster)
            dots.add(&m_cloud->coordinates[3 * point], paint.full(m_cloud->row(point), *cluster));
    }
    return dots;
}

} // namespace lloydscope
