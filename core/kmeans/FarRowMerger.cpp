#include "core/kmeans/FarRowMerger.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// keepFarthest without the sorting.
void selectFarthest(std::vector<FarRow>& rows, int count) {
    if (std::ssize(rows) <= count)
        return;
    std::nth_element(rows.begin(), rows.begin() + count, rows.end());
    rows.resize(count);
}

} // namespace

void FarRowMerger::add(std::vector<FarRow> rows) {
    selectFarthest(rows, m_count);
    const std::scoped_lock lock(m_mutex);
    m_rows.insert(m_rows.end(), rows.begin(), rows.end());
    if (std::ssize(m_rows) / 2 > m_count)
        selectFarthest(m_rows, m_count);
}

std::vector<FarRow> FarRowMerger::take() {
    keepFarthest(m_rows, m_count);
    return std::move(m_rows);
}

} // namespace lloydscope
