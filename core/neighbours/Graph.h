#pragma once

#include "core/neighbours/Neighbours.h"

namespace lloydscope {

/// UMAP's weights for a query's neighbours: 1 for the nearest that differs from it, and falling
/// exponentially with the distance, so that they add up to the binary logarithm of their number
/// plus one.
void weighNeighbours(std::span<const double> squares, std::span<float> weights);

/// The rows, joined where one is the other's neighbour. An edge stands in the lists of both ends.
struct Graph {
    /// `neighbours` are those of the rows themselves. An edge's weight is the chance that at least
    /// one end chooses the other, if weighNeighbours() gives the chances. Throws Cancelled or
    /// Error.
    Graph(const Neighbours& neighbours, const Monitor& monitor);

    /// Lowers the weights of edges that are likely to join two groups: those that only one end has
    /// chosen, and those where the rows are sparse. Otherwise a few stray rows between long groups
    /// would bind them more tightly than their own ends are. Throws Cancelled.
    void weakenBridges(const Neighbours& neighbours, const Monitor& monitor);

    std::int64_t rows() const { return std::ssize(starts) - 1; }
    /// How many parts it has that no edge joins.
    std::int64_t pieces() const;

    struct Edge {
        std::int32_t row;
        float weight;
    };
    std::span<const Edge> edgesOf(std::int64_t row) const {
        return std::span(edges).subspan(starts[row], starts[row + 1] - starts[row]);
    }

    std::vector<std::int64_t> starts;
    Buffer<Edge> edges;
};

} // namespace lloydscope
