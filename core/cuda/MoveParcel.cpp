#include "core/cuda/MoveParcel.h"

#include "core/data/Memory.h"

namespace lloydscope::cuda {
namespace {

/// Asking how much memory is free takes longer than filling less than this.
constexpr std::size_t worthAskingBytes = 64 << 20;

/// `piece` holds `count` entries, from `first` on, of a log in which the steps follow each other.
void unpackMoves(MoveLog piece, std::size_t first, std::size_t count, std::span<Step> steps) {
    std::size_t place = 0;
    for (Step& step : steps) {
        const auto size = std::size_t(step.reassignments);
        const std::size_t skipped = std::min(first, size);
        const std::size_t taken = std::min(count - place, size - skipped);
        first -= skipped;
        for (std::size_t index = skipped; index < skipped + taken; ++index) {
            const LoggedMove move = piece.read(place++);
            if (move.from < 0)
                step.labels[move.row] = move.to;
            else
                step.moves[index] = {move.row, move.from, move.to};
        }
    }
}

} // namespace

Parcel parcelOfMoves(std::span<Step> steps, MoveLog log, std::span<const std::int32_t> labels,
                     bool labelsAtRest) {
    std::size_t entries = 0;
    for (const Step& step : steps)
        entries += step.reassignments;
    const std::size_t bytes = labels.size_bytes() + (entries - labels.size()) * sizeof(Move);
    if (bytes > worthAskingBytes)
        requireMemory(double(bytes), "Recording the history");
    steps.front().labels.resize(labels.size());
    for (Step& step : steps)
        step.moves.resize(step.reassignments - step.labels.size());

    // If no row has moved since the first step, its labels are half the size of their log.
    if (labelsAtRest && entries == labels.size())
        return Parcel::of(labels.data(), std::span(steps.front().labels));
    return {log.words, entries, log.wordsPerMove * sizeof(std::uint32_t),
            [steps, log](void* piece, std::size_t first, std::size_t count) {
                unpackMoves({static_cast<std::uint32_t*>(piece), log.wordsPerMove}, first, count,
                            steps);
            }};
}

} // namespace lloydscope::cuda
