#include "core/analysis/Voronoi.h"

#include <cmath>
#include <cstdint>

namespace lloydscope {
namespace {

/// A corner of a cell, measured from its site, and the site beyond the edge that starts there.
struct Corner {
    Vector2 at;
    int neighbour = -1;
};

/// Keeps the part of `cell` that is nearer to its own site than to the one at `other`.
void cut(std::vector<Corner>& cell, const Vector2& other, int neighbour,
         std::vector<Corner>& scratch) {
    const auto beyond = [&](const Corner& corner) {
        return (corner.at[0] - other[0] / 2) * other[0] + (corner.at[1] - other[1] / 2) * other[1];
    };
    scratch.clear();
    for (std::size_t index = 0; index < cell.size(); ++index) {
        const Corner& from = cell[index];
        const Corner& to = cell[(index + 1) % cell.size()];
        const bool startsInside = beyond(from) <= 0;
        if (startsInside)
            scratch.push_back(from);
        if (startsInside != (beyond(to) <= 0)) {
            const double share = beyond(from) / (beyond(from) - beyond(to));
            scratch.push_back(
                {{std::lerp(from.at[0], to.at[0], share), std::lerp(from.at[1], to.at[1], share)},
                 startsInside ? neighbour : from.neighbour});
        }
    }
    cell.swap(scratch);
}

double squaredReach(const std::vector<Corner>& cell) {
    double reach = 0;
    for (const Corner& corner : cell)
        reach = std::max(reach, corner.at[0] * corner.at[0] + corner.at[1] * corner.at[1]);
    return reach;
}

} // namespace

std::vector<std::array<Vector2, 2>> voronoiBorders(std::span<const Vector3> sites, const Box& box) {
    std::vector<int> order(sites.size());
    std::iota(order.begin(), order.end(), 0);
    const auto place = [&](int site) { return Vector2{sites[site][0], sites[site][1]}; };
    std::ranges::stable_sort(order, {}, place);
    const auto twins = std::ranges::unique(order, {}, place);
    order.erase(twins.begin(), twins.end());

    std::vector<std::array<Vector2, 2>> borders;
    std::vector<Corner> scratch;
    for (std::int64_t rank = 0; rank < std::ssize(order); ++rank) {
        const auto [x, y] = place(order[rank]);
        std::vector<Corner> cell{{{box.low[0] - x, box.low[1] - y}},
                                 {{box.high[0] - x, box.low[1] - y}},
                                 {{box.high[0] - x, box.high[1] - y}},
                                 {{box.low[0] - x, box.high[1] - y}}};
        // A site twice as far away as the cell's farthest corner cannot cut it.
        double limit = 4 * squaredReach(cell);
        const auto meet = [&](std::int64_t otherRank) {
            if (otherRank < 0 || otherRank >= std::ssize(order))
                return false;
            const int other = order[otherRank];
            const Vector2 offset{sites[other][0] - x, sites[other][1] - y};
            if (offset[0] * offset[0] + offset[1] * offset[1] < limit) {
                cut(cell, offset, other, scratch);
                limit = 4 * squaredReach(cell);
            }
            return offset[0] * offset[0] < limit;
        };
        for (std::int64_t step = 1, sides = 1; sides > 0; ++step)
            sides = int(meet(rank - step)) + int(meet(rank + step));

        for (std::size_t index = 0; index < cell.size(); ++index) {
            const Vector2& from = cell[index].at;
            const Vector2& to = cell[(index + 1) % cell.size()].at;
            if (cell[index].neighbour > order[rank])
                borders.push_back({{{from[0] + x, from[1] + y}, {to[0] + x, to[1] + y}}});
        }
    }
    return borders;
}

} // namespace lloydscope
