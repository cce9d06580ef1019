#include "core/kmeans/RowsAtHand.h"

#include "core/data/Memory.h"
#include "core/data/RowSample.h"

namespace lloydscope {

RowsAtHand::RowsAtHand(Engine& engine, std::int64_t most)
    : columns(engine.columns()), rows(sampleRows(engine.rows(), most)) {
    requireMemory(double(size() * columns) * sizeof(float), "A sample of the rows");
    values = engine.copyRows(rows);
}

std::vector<std::int32_t> RowsAtHand::ownLabels(std::span<const std::int32_t> labels) const {
    std::vector<std::int32_t> own(rows.size());
    std::ranges::transform(rows, own.begin(), [&](std::int64_t row) { return labels[row]; });
    return own;
}

} // namespace lloydscope
