#include "core/neighbours/Graph.h"

#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/neighbours/Forces.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

namespace lloydscope {

void weighNeighbours(std::span<const double> squares, std::span<float> weights) {
    const std::size_t count = squares.size();
    const auto differing = std::ranges::upper_bound(squares, 0.0);
    if (differing == squares.end()) {
        std::ranges::fill(weights, 1);
        return;
    }
    double mean = 0;
    for (const double square : squares)
        mean += std::sqrt(square) / double(count);
    std::array<float, Neighbours::most> beyond; // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t place = 0; place < count; ++place)
        beyond[place] =
            float(std::max(0.0, std::sqrt(squares[place]) - std::sqrt(*differing)) / mean);

    // Bisects the logarithm of the rate at which the weights halve, between -10.5 and 10.5.
    const float wanted = roughLog2(float(count + 1));
    float logarithm = 0;
    float step = 5.25F;
    for (int round = 0; round < 13; ++round, step /= 2) {
        const float rate = roughExp2(logarithm);
        for (std::size_t place = 0; place < count; ++place)
            weights[place] = roughExp2(-std::min(60.0F, rate * beyond[place]));
        logarithm += std::accumulate(weights.begin(), weights.end(), 0.0F) > wanted ? step : -step;
    }
}

Graph::Graph(const Neighbours& neighbours, const Monitor& monitor) {
    const std::int64_t rowCount = neighbours.queries();
    const int count = neighbours.count;
    requireMemory(double(rowCount) * (16 + count * (sizeof(float) + 2 * sizeof(Edge))),
                  "The graph of " + formatCount(rowCount, "row"));
    Workers workers(0);
    const auto forEachRow = [&](const auto& work) {
        workers.forEachRange(rowCount, 1 + 8192 / count, [&](std::int64_t row, std::int64_t end) {
            monitor.throwIfCancelled();
            for (; row < end; ++row)
                work(row);
        });
    };
    // Where `row` stands among the neighbours of `other`, or `count`.
    const auto placeAmong = [&](std::int64_t other, std::int64_t row) {
        const std::span list = neighbours.rowsOf(other);
        return std::ranges::find(list, row) - list.begin();
    };

    Buffer<float> weights(rowCount * count);
    starts.assign(rowCount + 1, count);
    starts.front() = 0;
    forEachRow([&](std::int64_t row) {
        weighNeighbours(neighbours.squaresOf(row), std::span(weights).subspan(row * count, count));
        for (const std::int32_t other : neighbours.rowsOf(row)) {
            if (placeAmong(other, row) == count)
                std::atomic_ref(starts[other + 1]).fetch_add(1, std::memory_order_relaxed);
        }
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    // A row's own neighbours come first, and then the rows that only chose it.
    edges.resize(starts.back());
    std::vector<std::int64_t> ends(starts.begin() + 1, starts.end());
    forEachRow([&](std::int64_t row) {
        for (int place = 0; const std::int32_t other : neighbours.rowsOf(row)) {
            const float weight = weights[row * count + place];
            const std::int64_t back = placeAmong(other, row);
            const float returned = back < count ? weights[std::int64_t(other) * count + back] : 0;
            edges[starts[row] + place++] = {other, weight + returned - weight * returned};
            if (back == count) {
                edges[std::atomic_ref(ends[other]).fetch_sub(1, std::memory_order_relaxed) - 1] = {
                    std::int32_t(row), weight};
            }
        }
    });
    forEachRow([&](std::int64_t row) {
        std::ranges::sort(edges.begin() + starts[row] + count, edges.begin() + starts[row + 1], {},
                          &Edge::row);
    });
}

void Graph::weakenBridges(const Neighbours& neighbours, const Monitor& monitor) {
    const auto reachOf = [&](std::int64_t row) { return neighbours.squaresOf(row).back(); };
    const auto chooses = [&](std::int64_t row, std::int64_t other) {
        return std::ranges::count(neighbours.rowsOf(row), other) > 0;
    };
    const std::vector<std::int64_t> sample = sampleRows(rows(), 10'000);
    std::vector<double> reaches;
    std::int64_t returned = 0;
    for (const std::int64_t row : sample) {
        if (reachOf(row) > 0)
            reaches.push_back(reachOf(row));
        for (const std::int32_t other : neighbours.rowsOf(row))
            returned += chooses(other, row) ? 1 : 0;
    }
    std::ranges::sort(reaches);
    const double usual = reaches.empty() ? 1 : reaches[reaches.size() / 2];
    // In many dimensions few edges are mutual, and then neither sign tells a bridge.
    const float mutual = float(returned) / float(std::ssize(sample) * neighbours.count);
    const float oneSided = std::max(0.01F, (1 - mutual) * (1 - mutual));
    const auto densityAt = [&](std::int64_t row) {
        const double ratio = reachOf(row) > 0 ? std::clamp(usual / reachOf(row), 1e-4, 16.0) : 16;
        return roughExp2(mutual * roughLog2(float(ratio)));
    };
    Workers(0).forEachRange(rows(), 1024, [&](std::int64_t row, std::int64_t end) {
        monitor.throwIfCancelled();
        for (; row < end; ++row) {
            for (std::int64_t index = starts[row]; index < starts[row + 1]; ++index) {
                Edge& edge = edges[index];
                const bool isMutual =
                    index - starts[row] < neighbours.count && chooses(edge.row, row);
                edge.weight *= densityAt(row) * densityAt(edge.row) * (isMutual ? 1 : oneSided);
            }
        }
    });
}

std::int64_t Graph::pieces() const {
    std::int64_t count = 0;
    std::vector<bool> isReached(rows());
    std::vector<std::int64_t> open;
    const auto reach = [&](std::int64_t row) {
        if (!isReached[row])
            open.push_back(row);
        isReached[row] = true;
    };
    for (std::int64_t first = 0; first < rows(); ++first) {
        count += isReached[first] ? 0 : 1;
        for (reach(first); !open.empty();) {
            const std::span own = edgesOf(open.back());
            open.pop_back();
            for (const Edge& edge : own)
                reach(edge.row);
        }
    }
    return count;
}

} // namespace lloydscope
