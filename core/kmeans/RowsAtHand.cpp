#include "core/kmeans/RowsAtHand.h"

#include "core/data/Memory.h"
#include "core/data/RowSample.h"

namespace lloydscope {
namespace {

std::vector<std::int64_t> sampleOf(const Engine& engine, std::int64_t most) {
    const std::span weights = engine.weights();
    std::vector<std::int64_t> rows =
        sampleRows(engine.rows() - std::ranges::count(weights, 0.0F), most);
    auto next = rows.begin();
    for (std::int64_t row = 0, counted = 0; row < std::ssize(weights) && next != rows.end();
         ++row) {
        if (weights[row] > 0 && counted++ == *next)
            *next++ = row;
    }
    return rows;
}

} // namespace

RowsAtHand::RowsAtHand(Engine& engine, std::int64_t most)
    : columns(engine.columns()), rows(sampleOf(engine, most)) {
    requireMemory(double(size() * columns) * sizeof(float), "A sample of the rows");
    values = engine.copyRows(rows);
    weights = engine.copyWeights(rows);
}

std::vector<std::int32_t> RowsAtHand::ownLabels(std::span<const std::int32_t> labels) const {
    std::vector<std::int32_t> own(rows.size());
    std::ranges::transform(rows, own.begin(), [&](std::int64_t row) { return labels[row]; });
    return own;
}

} // namespace lloydscope
