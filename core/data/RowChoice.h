#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace lloydscope {

/// The source rows that a recipe is confined to, such as one cluster of an earlier run. The default
/// confines it to nothing less than all. A copy is cheap.
struct RowChoice {
    /// Ascending, and at least one; or null.
    std::shared_ptr<const std::vector<std::int64_t>> rows;
    /// For people: "cluster 3 of Run 1".
    std::string title = {};
    /// In a list of runs, the number of the one that the rows were taken from; else 0.
    int parent = 0;
    /// If they are just one cluster of that run's last iteration, which; else -1.
    int cluster = -1;

    explicit operator bool() const { return rows != nullptr; }
    bool operator==(const RowChoice& other) const {
        return parent == other.parent && cluster == other.cluster && title == other.title &&
               (rows == other.rows || (rows && other.rows && *rows == *other.rows));
    }
};

} // namespace lloydscope
