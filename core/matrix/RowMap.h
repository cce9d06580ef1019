#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lloydscope {

/// All that decides a map, beside the rows. The first two are UMAP's usual settings.
struct MapOptions {
    static constexpr int mostNeighbours = 256;

    /// How many rows make up a row's neighbourhood, with itself. At least 2.
    int neighbours = 15;
    /// From 0 to 1. The less it is, the more tightly neighbours are packed.
    double minDistance = 0.1;
    /// 2 or 3.
    int dimensions = 2;
    std::uint64_t seed = 0;

    bool isValid() const {
        return neighbours >= 2 && neighbours <= mostNeighbours && minDistance >= 0 &&
               minDistance <= 1 && (dimensions == 2 || dimensions == 3);
    }
    bool operator==(const MapOptions&) const = default;
};

/// A matrix's rows, laid out so that neighbours lie together. Shared between threads as a constant.
struct RowMap {
    MapOptions options;
    /// `options.dimensions` for each matrix row, all finite.
    std::vector<float> coordinates;
    /// Which short cut was taken for so many rows, as a sentence; else empty.
    std::string note = {};

    std::int64_t rows() const { return std::ssize(coordinates) / options.dimensions; }
    float at(std::int64_t row, int axis) const {
        return coordinates[row * options.dimensions + axis];
    }
    bool operator==(const RowMap&) const = default;
};

} // namespace lloydscope
