#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace lloydscope {

/// A linear map from a matrix's rows to the three coordinates of a picture.
struct Projection {
    /// How many coordinates carry data, 1 to 3. The others are 0.
    int dimensions = 0;
    /// One per column, subtracted first.
    std::vector<double> centre;
    /// Three rows of one weight per column.
    std::vector<double> axes;
    /// Added to a coordinate to label its axis: a shown column's shift and centre, else 0.
    std::array<double, 3> origin{};
    /// A column's name, or "PC 1 (42 %)".
    std::array<std::string, 3> axisNames;

    template <typename T>
    std::array<float, 3> apply(const T* row) const {
        std::array<float, 3> point{};
        for (int axis = 0; axis < dimensions; ++axis) {
            double sum = 0;
            for (std::size_t column = 0; column < centre.size(); ++column)
                sum += (row[column] - centre[column]) * axes[axis * centre.size() + column];
            point[axis] = float(sum);
        }
        return point;
    }
};

/// Projected rows: all of a matrix's, or a sample.
struct PointCloud {
    Projection projection;
    /// Three coordinates per point.
    std::vector<float> coordinates;
    /// The matrix row of each point, ascending; empty when point i is row i for all rows.
    std::vector<std::int64_t> rows;

    std::int64_t size() const { return std::ssize(coordinates) / 3; }
    std::int64_t row(std::int64_t point) const { return rows.empty() ? point : rows[point]; }
};

} // namespace lloydscope
