#pragma once

#include "core/base/Monitor.h"
#include "core/kmeans/Random.h"
#include "core/neighbours/Forces.h"

#include <span>

// One step of all points of a map, as the host and the GPU both make it.
namespace lloydscope {

/// The points that move together, and share the draws of what repels them.
constexpr int blockPoints = 256;
/// How many partners are drawn for a point, once and for all. The epochs take them in turn.
constexpr int partnerSlots = 64;
constexpr int partnersPerEpoch = 8;
/// UMAP has five repulsions for an edge, which attracts each end twice.
constexpr int repulsionsPerEpoch = 5 * partnersPerEpoch / 2;

/// The points are the rows in a random order, so consecutive ones are a random sample.
struct Epoch {
    int number = 0;
    int dimensions = 2;
    std::int64_t points = 0;
    /// The length of a slot of `partners`, and of an axis of the positions. In `from`, the first
    /// points follow the last, so that a block may begin at any.
    std::int64_t stride = 0;
    const std::int32_t* partners = nullptr;
    const float* from = nullptr;
    float* to = nullptr;
    Likeness likeness;
    float rate = 1;
    std::uint64_t seed = 0;

    /// Where the partners of a turn lie.
    LLOYDSCOPE_HOST_DEVICE const std::int32_t* partnersOf(int turn) const {
        return partners + (number * partnersPerEpoch + turn) % partnerSlots * stride;
    }

    /// How many repulsions follow the attractions of all turns up to this one.
    static constexpr int repulsionsThrough(int turn) {
        return (turn + 1) * repulsionsPerEpoch / partnersPerEpoch;
    }

    /// The first of the consecutive points that repel those of a block.
    LLOYDSCOPE_HOST_DEVICE std::uint64_t firstRepeller(std::int64_t block, int repulsion) const {
        return randomBelow(points, seed, 1 + number, block << 8 | repulsion);
    }
};

/// The partners and the positions of a layout on the GPU.
class DeviceLayout {
public:
    virtual ~DeviceLayout() = default;
    /// Takes its own arrays in place of the epoch's. Throws Cancelled or Error.
    virtual void move(Epoch epoch, Monitor& monitor) = 0;
    /// In the form of Epoch::from.
    virtual void read(std::span<float> positions) = 0;
};

} // namespace lloydscope
