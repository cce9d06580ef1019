#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace lloydscope {

/// What a window showed, as a workspace keeps it. Things go by their names, and one that a window
/// cannot find leaves its default. A field is "column:NAME", "annotation:NAME", "total:",
/// "distance:", "moves:" or "own:".
struct SavedView {
    /// "preview", "picture", "compare" or "markers".
    std::string page = "picture";
    /// "projection", "separation", "embedding", "fields", "grid" or "map".
    std::string show = "projection";
    /// Paths of matrices in the source's file; empty for none.
    std::string embedding;
    std::string valuesFrom;
    /// Fields. An empty colour means the clusters.
    std::vector<std::string> axes;
    std::string colour;
    /// Those that are on, of "view3d", "centroids", "trails", "moves", "borders" and "equalAxes".
    std::vector<std::string> switches;
    /// The three coordinates of the centre, the zoom, and the azimuth and elevation in degrees.
    std::array<double, 6> camera{0, 0, 0, 1, 0, 0};
    std::int64_t plane = 0;
    /// The chosen one, or -1.
    int cluster = -1;
    /// "run:NUMBER" or a field; may be empty.
    std::string comparedWith;
    /// The source rows that the user has dropped, ascending.
    std::vector<std::int64_t> droppedRows = {};

    bool operator==(const SavedView&) const = default;
};

} // namespace lloydscope
