#include "core/prepare/ContentHash.h"

#include "core/prepare/Parallel.h"

#include <xxhash.h>

#include <format>

namespace lloydscope::prepare {
namespace {

constexpr std::int64_t pieceValues = 1 << 18;

} // namespace

void ContentHash::hashPieces(const float* values, std::int64_t count, std::int64_t pieces,
                             const Monitor& monitor) {
    const std::int64_t done = std::ssize(m_words) / 2;
    m_words.resize(2 * pieces);
    parallelFor(pieces - done, [&](std::int64_t item) {
        monitor.throwIfCancelled();
        const std::int64_t piece = done + item;
        const std::int64_t first = piece * pieceValues;
        const XXH128_hash_t hash =
            XXH3_128bits(values + first, std::min(pieceValues, count - first) * sizeof(float));
        m_words[2 * piece] = hash.low64;
        m_words[2 * piece + 1] = hash.high64;
    });
}

void ContentHash::advance(const float* values, std::int64_t count, const Monitor& monitor) {
    hashPieces(values, count, count / pieceValues, monitor);
}

std::string ContentHash::finish(const Dataset& dataset, const Monitor& monitor) {
    const Matrix matrix = dataset.matrix.view();
    hashPieces(matrix.values, matrix.size(), (matrix.size() + pieceValues - 1) / pieceValues,
               monitor);
    m_words.push_back(matrix.rows);
    m_words.push_back(matrix.columns);
    const auto add = [&](const auto& values) {
        const XXH128_hash_t hash = XXH3_128bits(values.data(), values.size() * sizeof(values[0]));
        m_words.push_back(hash.low64);
        m_words.push_back(hash.high64);
    };
    add(dataset.info.shift);
    add(dataset.info.rowsLeftOut);
    const XXH128_hash_t hash = XXH3_128bits(m_words.data(), m_words.size() * sizeof(m_words[0]));
    return std::format("xxh3-128:{:016x}{:016x}", hash.high64, hash.low64);
}

} // namespace lloydscope::prepare
