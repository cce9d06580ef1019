#include "core/analysis/MoveFacts.h"

#include "core/data/Memory.h"

#include <algorithm>

namespace lloydscope {

std::vector<Flow> flowsOf(const Moment& moment, const Monitor& monitor) {
    const std::span<const Move> moves = moment.moves();
    const std::int64_t k = moment.k();
    std::vector<Flow> flows;
    const auto add = [&](std::int64_t pair, std::int64_t rows) {
        flows.push_back({std::int32_t(pair / k), std::int32_t(pair % k), rows});
    };
    if (k * k <= std::ssize(moves)) {
        std::vector<std::int64_t> counts(k * k);
        for (const Move& move : moves)
            ++counts[move.from * k + move.to];
        for (std::int64_t pair = 0; pair < k * k; ++pair) {
            if (counts[pair] > 0)
                add(pair, counts[pair]);
        }
    } else {
        std::vector<std::int64_t> pairs(moves.size());
        std::ranges::transform(moves, pairs.begin(),
                               [k](const Move& move) { return move.from * k + move.to; });
        std::ranges::sort(pairs);
        for (std::size_t index = 0; index < pairs.size(); ++index) {
            if (index == 0 || pairs[index] != pairs[index - 1])
                add(pairs[index], 0);
            ++flows.back().rows;
        }
    }
    if (!moves.empty())
        moment.history().release(moment.iteration());
    monitor.throwIfCancelled();
    std::ranges::stable_sort(flows, std::greater(), &Flow::rows);
    return flows;
}

Annotation countMoves(const Moment& moment, std::int64_t rows, const Monitor& monitor) {
    requireMemory(double(rows) * sizeof(std::int64_t), "Counting the moves");
    Annotation counts;
    counts.type = Annotation::Type::Integer;
    counts.codes.assign(rows, moment.history().canStep() ? 0 : Annotation::missing);
    for (int iteration = 2; iteration <= moment.iteration(); ++iteration) {
        monitor.throwIfCancelled();
        for (const Move& move : moment.history().step(iteration).moves)
            ++counts.codes[move.row];
        moment.history().release(iteration);
    }
    return counts;
}

std::vector<Stay> staysOf(const History& history, std::int64_t row, const Monitor& monitor) {
    if (!history.canStep())
        return {};
    std::vector<Stay> stays{{1, history.step(1).labels[row]}};
    for (int iteration = 2; iteration <= history.iterations(); ++iteration) {
        monitor.throwIfCancelled();
        const std::span<const Move> moves = history.step(iteration).moves;
        if (const auto move = std::ranges::find(moves, row, &Move::row); move != moves.end())
            stays.push_back({iteration, move->to});
        history.release(iteration);
    }
    return stays;
}

} // namespace lloydscope
