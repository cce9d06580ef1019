// UMAP's own descent moves both ends of an edge while other threads read them, so its result
// depends on their timing. Here a point moves only itself, and sees all others where the last epoch
// left them.
//
// In UMAP both of a point's forces grow with the total weight of its edges. Dividing by that total
// leaves the balance where it is, and gives every point the same work: it draws a few partners by
// weight, and a few points to be repelled from for each.
#include "core/neighbours/Layout.h"

#include "core/base/Parallel.h"
#include "core/base/Simd.h"
#include "core/base/Text.h"
#include "core/neighbours/Epoch.h"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/neighbours/Layout.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lloydscope::HWY_NAMESPACE {
namespace {

/// The compiler vectorises this loop. Each axis of `others` begins `stride` after the last.
template <Force force, std::size_t dimensions>
HWY_INLINE void stepBlock(float* __restrict own, const float* __restrict others,
                          std::int64_t stride, Likeness likeness, float rate) {
    for (int index = 0; index < blockPoints; ++index) {
        std::array<float, dimensions> point{};
        std::array<float, dimensions> other{};
        for (std::size_t axis = 0; axis < dimensions; ++axis) {
            point[axis] = own[axis * blockPoints + index];
            other[axis] = others[axis * stride + index];
        }
        point = stepped<force>(point, other, likeness, rate);
        for (std::size_t axis = 0; axis < dimensions; ++axis)
            own[axis * blockPoints + index] = point[axis];
    }
}

template <std::size_t dimensions>
HWY_FLATTEN void moveBlockIn(const Epoch& epoch, std::int64_t block) {
    const std::int64_t first = block * blockPoints;
    const std::int64_t stride = epoch.stride;
    HWY_ALIGN float own[dimensions * blockPoints];
    HWY_ALIGN float partners[dimensions * blockPoints];
    for (std::size_t axis = 0; axis < dimensions; ++axis)
        std::copy_n(epoch.from + axis * stride + first, blockPoints, own + axis * blockPoints);
    for (int turn = 0, repelled = 0; turn < partnersPerEpoch; ++turn) {
        const std::int32_t* drawn = epoch.partnersOf(turn) + first;
        for (int index = 0; index < blockPoints; ++index) {
            for (std::size_t axis = 0; axis < dimensions; ++axis)
                partners[axis * blockPoints + index] = epoch.from[axis * stride + drawn[index]];
        }
        stepBlock<Force::Attraction, dimensions>(own, partners, blockPoints, epoch.likeness,
                                                 epoch.rate);
        for (; repelled < Epoch::repulsionsThrough(turn); ++repelled) {
            const std::uint64_t start = epoch.firstRepeller(block, repelled);
            stepBlock<Force::Repulsion, dimensions>(own, epoch.from + start, stride, epoch.likeness,
                                                    epoch.rate);
        }
    }
    for (std::size_t axis = 0; axis < dimensions; ++axis)
        std::copy_n(own + axis * blockPoints, blockPoints, epoch.to + axis * stride + first);
}

void moveBlock(const Epoch& epoch, std::int64_t block) {
    if (epoch.dimensions == 2)
        moveBlockIn<2>(epoch, block);
    else
        moveBlockIn<3>(epoch, block);
}

} // namespace
} // namespace lloydscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lloydscope {
namespace {

HWY_EXPORT(moveBlock);

/// Fills each point's slots at even steps along its edges' weights, so that a neighbour comes as
/// often as its weight asks for, to within one.
Buffer<std::int32_t> drawPartners(const Graph& graph, std::span<const std::int32_t> rowOf,
                                  std::int64_t stride, std::uint64_t seed, Workers& workers,
                                  const Monitor& monitor) {
    std::vector<std::int32_t> pointOf(rowOf.size());
    for (std::int32_t point = 0; point < std::ssize(rowOf); ++point)
        pointOf[rowOf[point]] = point;
    Buffer<std::int32_t> partners(partnerSlots * stride);
    workers.forEachRange(partnerSlots, 1 + (1 << 18) / stride,
                         [&](std::int64_t slot, std::int64_t end) {
                             std::fill_n(&partners[slot * stride], (end - slot) * stride, 0);
                         });
    workers.forEachRange(graph.rows(), 2048, [&](std::int64_t point, std::int64_t end) {
        monitor.throwIfCancelled();
        for (; point < end; ++point) {
            const std::span edges = graph.edgesOf(rowOf[point]);
            double total = 0;
            for (const Graph::Edge& edge : edges)
                total += edge.weight;
            const double offset = randomShare(seed, 0, 2 * point);
            const auto firstSlot = int(randomBelow(partnerSlots, seed, 0, 2 * point + 1));
            std::size_t place = 0;
            double passed = edges.front().weight;
            for (int draw = 0; draw < partnerSlots; ++draw) {
                while (passed < (draw + offset) / partnerSlots * total && place + 1 < edges.size())
                    passed += edges[++place].weight;
                // This odd step spreads one neighbour's draws over the epochs.
                partners[(firstSlot + 27 * draw) % partnerSlots * stride + point] =
                    pointOf[edges[place].row];
            }
        }
    });
    return partners;
}

/// Null if the host is to move the points.
std::unique_ptr<DeviceLayout> layoutOn(const Accelerator* gpu, const Epoch& first, int epochs,
                                       const Monitor& monitor) {
    if (gpu == nullptr || !gpu->takes(8e-8 * double(first.points) * epochs))
        return nullptr;
    try {
        Monitor quiet(&monitor);
        return gpu->beginLayout(first, quiet);
    } catch (const GpuFull&) {
        return nullptr;
    }
}

} // namespace

Likeness Likeness::fit(double minDistance) {
    constexpr int samples = 300;
    double a = 1;
    double b = 1;
    // Gauss-Newton with half steps.
    for (int round = 0; round < 40; ++round) {
        std::array<double, 5> sums{};
        for (int sample = 1; sample < samples; ++sample) {
            const double distance = 3.0 * sample / (samples - 1);
            const auto square = float(distance * distance);
            const double odds = Likeness{float(a), float(b)}.odds(square);
            const double wanted =
                roughExp2(float(std::min(0.0, minDistance - distance) * std::numbers::log2e));
            const double lack = wanted - 1 / (1 + odds);
            const double slope = -odds / ((1 + odds) * (1 + odds));
            const double byA = slope / a;
            const double byB = slope * roughLog2(square) * std::numbers::ln2;
            sums = {sums[0] + byA * byA, sums[1] + byA * byB, sums[2] + byB * byB,
                    sums[3] + byA * lack, sums[4] + byB * lack};
        }
        const double determinant = sums[0] * sums[2] - sums[1] * sums[1];
        a = std::max(a / 2, a + (sums[2] * sums[3] - sums[1] * sums[4]) / determinant / 2);
        b = std::max(b / 2, b + (sums[0] * sums[4] - sums[1] * sums[3]) / determinant / 2);
    }
    return {float(a), float(b)};
}

std::vector<float> layOut(Graph graph, std::span<const float> start, const MapOptions& options,
                          Monitor& monitor, const LayoutListener& listener,
                          const Accelerator* gpu) {
    const std::int64_t points = graph.rows();
    const int dimensions = options.dimensions;
    const std::int64_t blocks = (points + blockPoints - 1) / blockPoints;
    const std::int64_t stride = (blocks + 1) * blockPoints + 16;
    requireMemory(double(stride) * (partnerSlots + 2 + 3 * dimensions) * sizeof(float),
                  "The map of " + formatCount(points, "row"));
    Workers workers(0);
    std::vector<std::int32_t> rowOf(points);
    const Shuffle shuffle(points, options.seed);
    for (std::int64_t point = 0; point < points; ++point)
        rowOf[point] = std::int32_t(shuffle[point]);
    const Buffer<std::int32_t> partners =
        drawPartners(graph, rowOf, stride, options.seed, workers, monitor);
    graph.edges = Buffer<Graph::Edge>();

    Buffer<float> from(dimensions * stride);
    Buffer<float> to(dimensions * stride);
    const auto forEachCoordinate = [&](const auto& work) {
        for (std::int64_t point = 0; point < points; ++point) {
            for (int axis = 0; axis < dimensions; ++axis)
                work(from[axis * stride + point], std::int64_t(rowOf[point]) * dimensions + axis);
        }
    };
    forEachCoordinate([&](float& coordinate, std::int64_t index) { coordinate = start[index]; });

    const int epochs = points <= 1 << 17 ? 500 : 300;
    Epoch epoch{.dimensions = dimensions,
                .points = points,
                .stride = stride,
                .partners = partners.data(),
                .from = from.data(),
                .likeness = Likeness::fit(options.minDistance),
                .seed = options.seed};
    const std::unique_ptr<DeviceLayout> device = layoutOn(gpu, epoch, epochs, monitor);
    const auto fetch = [&] {
        if (device)
            device->read(from);
        std::vector<float> coordinates(start.size());
        forEachCoordinate([&](float value, std::int64_t index) { coordinates[index] = value; });
        return coordinates;
    };
    const auto moveOnHost = [&] {
        for (int axis = 0; axis < dimensions; ++axis) {
            for (std::int64_t point = points; point < stride; ++point)
                from[axis * stride + point] = from[axis * stride + point - points];
        }
        epoch.from = from.data();
        epoch.to = to.data();
        workers.forEach({blocks, 1000.0 * double(points), &monitor},
                        [&, move = HWY_DYNAMIC_POINTER(moveBlock)](
                            std::int64_t block, const Worker&) { move(epoch, block); });
        from.swap(to);
    };

    for (; epoch.number < epochs; ++epoch.number) {
        monitor.report(Phase::Mapping, double(epoch.number) / epochs);
        const float left = 1 - float(epoch.number) / float(epochs);
        // A point sees its partners late, so it needs more of the small steps than in UMAP.
        epoch.rate = left * left;
        if (device)
            device->move(epoch, monitor);
        else
            moveOnHost();
        if (listener)
            listener(fetch);
    }
    return fetch();
}

} // namespace lloydscope
#endif
