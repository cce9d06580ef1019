#pragma once

#include "core/kmeans/Engine.h"

namespace lloydscope {

/// A fixed sample of an engine's rows that have weight, on the host.
struct RowsAtHand {
    /// All rows, if there are no more than `most`.
    RowsAtHand(Engine& engine, std::int64_t most);

    std::int64_t size() const { return std::ssize(rows); }
    const float* at(std::int64_t index) const { return &values[index * columns]; }
    Matrix view() const {
        return {values.data(), size(), int(columns), Location::Host, weightsOrNull(weights)};
    }
    /// From those of all the engine's rows.
    std::vector<std::int32_t> ownLabels(std::span<const std::int32_t> labels) const;

    std::int64_t columns;
    std::vector<std::int64_t> rows;
    std::vector<float> values;
    std::vector<float> weights;
};

} // namespace lloydscope
