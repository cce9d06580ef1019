#include "core/data/Matrix.h"

#include "core/data/Bulk.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"

#include <algorithm>

namespace lloydscope {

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
