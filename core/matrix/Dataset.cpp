#include "core/matrix/Dataset.h"

namespace lloydscope {

std::string DatasetInfo::columnName(int column) const {
    return columnNames.empty() ? source.columnName(column) : columnNames[column];
}

std::int64_t DatasetInfo::sourceRow(std::int64_t row) const {
    return sourceRowOf(row, rowsLeftOut);
}

std::vector<double> DatasetInfo::inSourceUnits(const Matrix& rows) const {
    std::vector<double> shifted = rows.toDoubles();
    for (std::size_t index = 0; index < shifted.size(); ++index)
        shifted[index] += shift[index % shift.size()];
    return shifted;
}

} // namespace lloydscope
