#include "core/matrix/Matrix.h"

#include "core/base/Memory.h"
#include "core/base/Text.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <random>
#include <utility>

namespace lloydscope {

std::string_view elementTypeName(ElementType type) {
    constexpr std::array names{"float32", "float64", "float16", "bfloat16", "uint8", "int8"};
    return names.at(std::size_t(type));
}

double Matrix::at(std::int64_t index, int column) const {
    Matrix one = *this;
    one.values = address(index) + std::int64_t(column) * elementBytes(type);
    one.rows = one.columns = 1;
    if (!isNarrow())
        return type == ElementType::Float32 ? *one.row<float>(0) : *one.row<double>(0);
    double value = 0;
    convertValues(one, ElementType::Float64, &value);
    return value;
}

std::vector<double> Matrix::toDoubles() const {
    std::vector<double> copy(size());
    convertValues(*this, ElementType::Float64, copy.data());
    return copy;
}

HostMatrix Matrix::copyRows(std::span<const std::int64_t> chosen) const {
    HostMatrix copy(std::ssize(chosen), columns, pointType(type));
    for (std::int64_t place = 0; place < copy.rows(); ++place)
        copy.setRows(place, slice(chosen[place], 1));
    return copy;
}

HostMatrix::HostMatrix(std::int64_t rows, int columns, ElementType type) {
    m_shape.columns = columns;
    m_shape.type = type;
    resize(rows);
}

HostMatrix::HostMatrix(const Matrix& matrix, std::optional<ElementType> type)
    : HostMatrix(matrix.rows, matrix.columns, type.value_or(matrix.type)) {
    setRows(0, matrix);
}

HostMatrix& HostMatrix::operator=(const HostMatrix& other) {
    if (this == &other)
        return *this;
    // Large centroids are copied in each iteration, and new pages take longer than the copy.
    if (columns() != other.columns() || type() != other.type() || rows() != other.rows())
        return *this = HostMatrix(other);
    setRows(0, other);
    m_weights = other.m_weights;
    return *this;
}

HostMatrix& HostMatrix::operator=(HostMatrix&& other) noexcept {
    std::free(std::exchange(m_values, std::exchange(other.m_values, nullptr)));
    m_shape = std::exchange(other.m_shape, {});
    m_capacity = std::exchange(other.m_capacity, 0);
    m_weights = std::exchange(other.m_weights, {});
    return *this;
}

void HostMatrix::set(std::int64_t index, int column, double value) {
    const std::int64_t place = index * columns() + column;
    convertValues({&value, 1, 1}, type(), m_values + place * elementBytes(type()));
}

void HostMatrix::setRows(std::int64_t first, const Matrix& more) {
    convertValues(more, type(), m_values + first * m_shape.rowBytes());
}

void HostMatrix::append(const Matrix& more) {
    if (columns() == 0)
        *this = HostMatrix(0, more.columns, more.type);
    const std::int64_t first = rows();
    if (first + more.rows > m_capacity)
        resize(std::max(2 * first, first + more.rows));
    resize(first + more.rows);
    setRows(first, more);
}

void HostMatrix::resize(std::int64_t rows) {
    if (rows > m_capacity) {
        if (const double needed = double(rows) * double(m_shape.rowBytes()); needed > 1e6) {
            requireMemory(needed, "A matrix of " + formatCount(rows) + " x " +
                                      formatCount(columns()) + " values");
        }
        auto* values = static_cast<std::byte*>(allocateAligned(rows * m_shape.rowBytes()));
        std::ranges::copy(bytes(), values);
        std::free(std::exchange(m_values, values));
        m_capacity = rows;
    }
    m_shape.rows = rows;
}

bool HostMatrix::operator==(const HostMatrix& other) const {
    return rows() == other.rows() && m_weights == other.m_weights &&
           (empty() || (columns() == other.columns() && type() == other.type() &&
                        std::memcmp(m_values, other.m_values, view().bytes().size()) == 0));
}

std::vector<std::int64_t> sampleRows(std::int64_t rows, std::int64_t count) {
    std::vector<std::int64_t> sample(std::clamp<std::int64_t>(count, 0, rows));
    const std::int64_t skipped = rows - std::ssize(sample);
    if (skipped == 0) {
        std::iota(sample.begin(), sample.end(), 0);
        return sample;
    }
    std::mt19937 generator(1);
    std::int64_t walked = 0;
    const auto walk = [&] { return walked += 1 + std::int64_t(generator() >> 12); };
    std::ranges::generate(sample, walk);
    const double scale = double(skipped + 1) / double(walk());
    for (std::int64_t index = 0; index < std::ssize(sample); ++index)
        sample[index] = index + std::min(skipped, std::int64_t(double(sample[index]) * scale));
    return sample;
}

} // namespace lloydscope
