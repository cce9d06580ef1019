#include "core/data/Matrix.h"

#include "core/data/Bulk.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"

#include <algorithm>

namespace lloydscope {

std::vector<float> Matrix::copyRows(std::span<const std::int64_t> chosen) const {
    std::vector<float> copies;
    copies.reserve(chosen.size() * columns);
    for (const std::int64_t index : chosen)
        copies.insert(copies.end(), row(index), row(index + 1));
    return copies;
}

HostMatrix::HostMatrix(std::int64_t rows, int columns) : m_rows(rows), m_columns(columns) {
    requireMemory(double(rows) * columns * sizeof(float),
                  "A matrix of " + formatCount(rows) + " x " + formatCount(columns) + " values");
    m_values = std::make_unique_for_overwrite<float[]>(rows * columns);
    preferHugePages(m_values.get(), rows * columns * sizeof(float));
}

HostMatrix::HostMatrix(std::span<const float> values, int columns)
    : HostMatrix(columns > 0 ? std::ssize(values) / columns : 0, columns) {
    std::copy_n(values.data(), m_rows * m_columns, m_values.get());
}

void HostMatrix::truncate(std::int64_t rows) {
    m_rows = std::min(m_rows, rows);
}

} // namespace lloydscope
