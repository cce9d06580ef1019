#pragma once

#include "core/kmeans/Random.h"

#include <bit>
#include <span>

namespace lloydscope {

/// Tells one list of values from another; 0 for none. Checkpoints store it, so it must not change.
inline std::int64_t fingerprint(std::span<const float> values) {
    std::uint64_t print = 0;
    for (const float value : values)
        print = mixBits(print + 1 + std::bit_cast<std::uint32_t>(value));
    return std::int64_t(print);
}

} // namespace lloydscope
