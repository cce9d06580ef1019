#include "core/matrix/Dataset.h"

namespace lloydscope {

std::string DatasetInfo::columnName(int column) const {
    return columnNames.empty() ? source.columnName(column) : columnNames[column];
}

std::int64_t DatasetInfo::sourceRow(std::int64_t row) const {
    return sourceRowOf(row, rowsLeftOut);
}

std::vector<std::int32_t> DatasetInfo::sourceLabels(std::span<const std::int32_t> labels) const {
    std::vector<std::int32_t> spread(source.rows, -1);
    LeftOutCursor cursor(rowsLeftOut);
    auto label = labels.begin();
    for (std::int64_t row = 0; row < source.rows; ++row) {
        if (!cursor.skips(row))
            spread[row] = *label++;
    }
    return spread;
}

std::vector<double> DatasetInfo::inSourceUnits(const Matrix& rows) const {
    std::vector<double> shifted = rows.toDoubles();
    for (std::size_t index = 0; index < shifted.size(); ++index)
        shifted[index] += shift[index % shift.size()];
    return shifted;
}

} // namespace lloydscope
