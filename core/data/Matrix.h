#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace lloydscope {

enum class Location { Host, Device };

/// A view of row-major float32 values without padding. It owns nothing.
struct Matrix {
    const float* values = nullptr;
    std::int64_t rows = 0;
    int columns = 0;
    Location location = Location::Host;
    /// One per row, finite and not negative, or null for all 1. An engine takes them in host
    /// memory, wherever the values are.
    const float* weights = nullptr;

    constexpr const float* row(std::int64_t index) const { return values + index * columns; }
    constexpr std::int64_t size() const { return rows * columns; }
    Matrix slice(std::int64_t first, std::int64_t count) const {
        return {row(first), count, columns, location, weights ? weights + first : nullptr};
    }
    float weight(std::int64_t index) const { return weights ? weights[index] : 1; }
    /// From host memory.
    std::vector<float> copyRows(std::span<const std::int64_t> chosen) const;
    /// Empty without weights.
    std::span<const float> allWeights() const { return {weights, weights ? std::size_t(rows) : 0}; }
};

/// What Matrix::weights takes: null for an empty list.
inline const float* weightsOrNull(std::span<const float> weights) {
    return weights.empty() ? nullptr : weights.data();
}

/// Owns the values of a Matrix in host memory.
class HostMatrix {
public:
    HostMatrix() = default;
    /// Leaves the values unset. Throws Error when they do not fit in memory.
    HostMatrix(std::int64_t rows, int columns);
    /// Copies whole rows.
    HostMatrix(std::span<const float> values, int columns);

    std::int64_t rows() const { return m_rows; }
    int columns() const { return m_columns; }
    float* row(std::int64_t index) { return m_values.get() + index * m_columns; }
    const float* row(std::int64_t index) const { return view().row(index); }
    Matrix view() const {
        return {m_values.get(), m_rows, m_columns, Location::Host, weightsOrNull(m_weights)};
    }

    /// One per row, or none.
    void setWeights(std::vector<float> weights) { m_weights = std::move(weights); }

    /// Forgets the rows from `rows` on.
    void truncate(std::int64_t rows);

private:
    std::unique_ptr<float[]> m_values;
    std::vector<float> m_weights;
    std::int64_t m_rows = 0;
    int m_columns = 0;
};

} // namespace lloydscope
