#include "core/prepare/ContentHash.h"

#include "core/data/Bulk.h"
#include "core/data/Format.h"
#include "core/prepare/HashAvx2.h"
#include "core/prepare/Parallel.h"

#include <xxhash.h>

namespace lloydscope::prepare {
namespace {

constexpr std::int64_t valuesPerHash = 1 << 18;

std::int64_t piecesFor(std::int64_t values) {
    return (values + valuesPerHash - 1) / valuesPerHash;
}

void hashPiece(const float* values, std::int64_t count, std::uint64_t* words) {
    if (__builtin_cpu_supports("avx2")) {
        hashWithAvx2(values, count * sizeof(float), words);
        return;
    }
    const XXH128_hash_t hash = XXH3_128bits(values, count * sizeof(float));
    words[0] = hash.low64;
    words[1] = hash.high64;
}

} // namespace

ContentHash::ContentHash(std::int64_t mostValues) : m_words(2 * piecesFor(mostValues)) {}

std::int64_t ContentHash::take(const float* values, std::int64_t first, std::int64_t end) {
    std::int64_t piece = piecesFor(first);
    for (; (piece + 1) * valuesPerHash <= end; ++piece)
        hashPiece(values + piece * valuesPerHash, valuesPerHash, &m_words[2 * piece]);
    return piece * valuesPerHash;
}

void ContentHash::forget(std::int64_t first, std::int64_t end) {
    std::fill(m_words.begin() + 2 * (first / valuesPerHash), m_words.begin() + 2 * piecesFor(end),
              0);
}

std::string ContentHash::finish(const Dataset& dataset, const Monitor& monitor) {
    const Matrix matrix = dataset.matrix.view();
    const std::int64_t pieces = piecesFor(matrix.size());
    m_words.resize(2 * pieces);
    parallelFor(pieces, [&](std::int64_t piece) {
        monitor.throwIfCancelled();
        const std::int64_t first = piece * valuesPerHash;
        if (m_words[2 * piece] == 0) {
            hashPiece(matrix.values + first, std::min(valuesPerHash, matrix.size() - first),
                      &m_words[2 * piece]);
        }
    });
    return conclude(dataset.info, matrix.allWeights());
}

std::string ContentHash::of(RowFeed& feed, const DatasetInfo& info, Team& team, Monitor& monitor) {
    const std::int64_t columns = feed.columns();
    const std::int64_t size = feed.rows() * columns;
    const RowRange own = team.ownShare(piecesFor(size));
    const std::int64_t step = std::max<std::int64_t>(1, feed.blockRows() * columns / valuesPerHash);
    ContentHash hash(own.size() * valuesPerHash);
    Bulk<float> values;
    for (std::int64_t first = own.first; first < own.end; first += step) {
        monitor.report(Phase::Reading, double(first - own.first) / double(own.size()));
        const std::int64_t pieces = std::min(step, own.end - first);
        const std::int64_t end = std::min(size, (first + pieces) * valuesPerHash);
        const RowRange rows{first * valuesPerHash / columns, (end + columns - 1) / columns};
        values.resize(rows.size() * columns);
        Monitor quiet(&monitor);
        feed.read(rows, values.data(), quiet);
        parallelFor(pieces, [&](std::int64_t piece) {
            const std::int64_t start = (first + piece) * valuesPerHash;
            hashPiece(&values[start - rows.first * columns], std::min(valuesPerHash, size - start),
                      &hash.m_words[2 * (first + piece - own.first)]);
        });
    }
    hash.m_words = team.join(std::move(hash.m_words));
    return hash.conclude(info, feed.weights());
}

std::string ContentHash::conclude(const DatasetInfo& info, std::span<const float> weights) {
    m_words.push_back(info.rows());
    m_words.push_back(info.columns());
    const auto add = [&](const auto& values) {
        const XXH128_hash_t hash = XXH3_128bits(values.data(), values.size() * sizeof(values[0]));
        m_words.push_back(hash.low64);
        m_words.push_back(hash.high64);
    };
    add(info.shift);
    add(info.rowsLeftOut);
    if (!weights.empty())
        add(weights);
    const XXH128_hash_t hash = XXH3_128bits(m_words.data(), m_words.size() * sizeof(m_words[0]));
    return formatText("xxh3-128:{:016x}{:016x}", hash.high64, hash.low64);
}

} // namespace lloydscope::prepare
