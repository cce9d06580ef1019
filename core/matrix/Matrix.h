#pragma once

#include "core/base/HostDevice.h"

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace lloydscope {

enum class Location : std::uint8_t { Host, Device };

/// How a matrix stores a value. The types after Float64 are the narrow ones: float32 holds each of
/// their values exactly, and they cluster to the bits of a float32 copy.
enum class ElementType : std::uint8_t { Float32, Float64, Float16, BFloat16, UInt8, Int8 };

constexpr int elementBytes(ElementType type) {
    using enum ElementType;
    return type == Float32 ? 4 : type == Float64 ? 8 : type == UInt8 || type == Int8 ? 1 : 2;
}

/// The type of the centroids of such rows, and of any copy of a few of them.
constexpr ElementType pointType(ElementType type) {
    return type == ElementType::Float64 ? type : ElementType::Float32;
}

/// "float32", "uint8" and so on, as NumPy has them.
std::string_view elementTypeName(ElementType type);

template <typename T>
concept Real = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <Real T>
constexpr ElementType elementTypeOf = sizeof(T) == 4 ? ElementType::Float32 : ElementType::Float64;

/// Calls `work` with a float or a double, whichever is the pointType().
template <typename Work>
decltype(auto) withPointType(ElementType type, const Work& work) {
    return type == ElementType::Float64 ? work(0.0) : work(0.0F);
}

class HostMatrix;

/// A view of row-major values without padding. It owns nothing.
struct Matrix {
    const void* values = nullptr;
    std::int64_t rows = 0;
    int columns = 0;
    ElementType type = ElementType::Float32;
    Location location = Location::Host;
    /// One per row, finite and not negative, or null for all 1. An engine takes them in host
    /// memory, wherever the values are.
    const float* weights = nullptr;

    constexpr Matrix() = default;
    template <Real T>
    constexpr Matrix(const T* first, std::int64_t rowCount, int columnCount,
                     Location where = Location::Host, const float* rowWeights = nullptr)
        : values(first),
          rows(rowCount),
          columns(columnCount),
          type(elementTypeOf<T>),
          location(where),
          weights(rowWeights) {}

    constexpr std::int64_t size() const { return rows * columns; }
    constexpr std::int64_t rowBytes() const { return std::int64_t(columns) * elementBytes(type); }
    constexpr bool isNarrow() const { return type != pointType(type); }

    /// T must be the matrix's type. A RowReader takes any.
    template <Real T>
    LLOYDSCOPE_HOST_DEVICE const T* row(std::int64_t index) const {
        return static_cast<const T*>(values) + index * columns;
    }
    LLOYDSCOPE_HOST_DEVICE const std::byte* address(std::int64_t index) const {
        return static_cast<const std::byte*>(values) + index * rowBytes();
    }
    std::span<const std::byte> bytes() const { return {address(0), address(rows)}; }

    Matrix slice(std::int64_t first, std::int64_t count) const {
        Matrix part = *this;
        part.values = address(first);
        part.rows = count;
        part.weights = weights != nullptr ? weights + first : nullptr;
        return part;
    }
    float weight(std::int64_t index) const { return weights != nullptr ? weights[index] : 1; }
    /// Empty without weights.
    std::span<const float> allWeights() const { return {weights, weights ? std::size_t(rows) : 0}; }

    // These read host memory.

    /// One value. To read many, take a RowReader.
    double at(std::int64_t index, int column) const;
    /// All values, row by row.
    std::vector<double> toDoubles() const;
    /// In the pointType(), without their weights.
    HostMatrix copyRows(std::span<const std::int64_t> chosen) const;
};

/// Writes a host matrix's values to `target` as another type. Float64 is rounded to Float32. A
/// narrow `type` must hold each value exactly.
void convertValues(const Matrix& matrix, ElementType type, void* target);

/// Writes the listed rows of a narrow host matrix to their places in a float32 copy of it. None
/// may be listed twice.
void widenRows(const Matrix& matrix, std::span<const std::int32_t> rows, float* copy);

/// Gives the rows of a host matrix of any type as T. Each thread needs its own.
template <Real T>
class RowReader {
public:
    explicit RowReader(const Matrix& matrix)
        : m_matrix(matrix), m_row(matrix.type == elementTypeOf<T> ? 0 : matrix.columns) {}

    /// Valid until the next call.
    const T* operator[](std::int64_t index) {
        if (m_matrix.type == elementTypeOf<T>)
            return m_matrix.row<T>(index);
        convertValues(m_matrix.slice(index, 1), elementTypeOf<T>, m_row.data());
        return m_row.data();
    }

private:
    Matrix m_matrix;
    std::vector<T> m_row;
};

/// What Matrix::weights takes: null for an empty list.
inline const float* weightsOrNull(std::span<const float> weights) {
    return weights.empty() ? nullptr : weights.data();
}

/// Owns a Matrix in host memory: a dataset's rows, or centroids. Whatever allocates throws Error
/// when the values do not fit in memory.
class HostMatrix {
public:
    HostMatrix() = default;
    /// Leaves the values unset.
    HostMatrix(std::int64_t rows, int columns, ElementType type = ElementType::Float32);
    /// Copies the values, and not the weights. See convertValues() for another `type`.
    explicit HostMatrix(const Matrix& matrix, std::optional<ElementType> type = std::nullopt);
    HostMatrix(const HostMatrix& other) : HostMatrix(other.view()) { m_weights = other.m_weights; }
    HostMatrix(HostMatrix&& other) noexcept { *this = std::move(other); }
    HostMatrix& operator=(const HostMatrix& other);
    HostMatrix& operator=(HostMatrix&& other) noexcept;
    ~HostMatrix() { std::free(m_values); }

    std::int64_t rows() const { return m_shape.rows; }
    int columns() const { return m_shape.columns; }
    ElementType type() const { return m_shape.type; }
    bool empty() const { return rows() == 0; }

    Matrix view() const {
        Matrix matrix = m_shape;
        matrix.values = m_values;
        matrix.weights = weightsOrNull(m_weights);
        return matrix;
    }
    operator Matrix() const { return view(); }
    Matrix slice(std::int64_t first, std::int64_t count) const {
        return view().slice(first, count);
    }
    double at(std::int64_t index, int column) const { return view().at(index, column); }
    std::vector<double> toDoubles() const { return view().toDoubles(); }

    /// T must be the matrix's type.
    template <Real T>
    T* row(std::int64_t index) {
        return reinterpret_cast<T*>(m_values) + index * columns();
    }
    template <Real T>
    const T* row(std::int64_t index) const {
        return view().row<T>(index);
    }
    std::span<std::byte> bytes() { return {m_values, std::size_t(rows() * m_shape.rowBytes())}; }

    /// Rounds to the matrix's type.
    void set(std::int64_t index, int column, double value);
    /// Overwrites the rows from `first` on, as convertValues() does.
    void setRows(std::int64_t first, const Matrix& more);
    /// A matrix without columns takes those of `more`, and its type. `more` may not lie in it.
    void append(const Matrix& more);
    /// New rows are unset. Fewer rows give no memory back.
    void resize(std::int64_t rows);
    /// One per row, or none.
    void setWeights(std::vector<float> weights) { m_weights = std::move(weights); }

    /// Bit for bit.
    bool operator==(const HostMatrix& other) const;

private:
    Matrix m_shape;
    std::byte* m_values = nullptr;
    std::int64_t m_capacity = 0; ///< In rows.
    std::vector<float> m_weights;
};

/// `count` distinct rows out of `rows` (all, if there are no more), ascending and the same on every
/// machine. The gaps are random, since a stride would see only one phase of a periodic row order.
std::vector<std::int64_t> sampleRows(std::int64_t rows, std::int64_t count);

} // namespace lloydscope
