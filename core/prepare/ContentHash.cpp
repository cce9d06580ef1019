#include "core/prepare/ContentHash.h"

#include "core/data/Format.h"
#include "core/prepare/HashAvx2.h"
#include "core/prepare/Parallel.h"

#include <xxhash.h>

namespace lloydscope::prepare {
namespace {

constexpr std::int64_t pieceValues = 1 << 18;

std::int64_t piecesFor(std::int64_t values) {
    return (values + pieceValues - 1) / pieceValues;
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
    for (; (piece + 1) * pieceValues <= end; ++piece)
        hashPiece(values + piece * pieceValues, pieceValues, &m_words[2 * piece]);
    return piece * pieceValues;
}

void ContentHash::forget(std::int64_t first, std::int64_t end) {
    std::fill(m_words.begin() + 2 * (first / pieceValues), m_words.begin() + 2 * piecesFor(end), 0);
}

std::string ContentHash::finish(const Dataset& dataset, const Monitor& monitor) {
    const Matrix matrix = dataset.matrix.view();
    const std::int64_t pieces = piecesFor(matrix.size());
    m_words.resize(2 * pieces);
    parallelFor(pieces, [&](std::int64_t piece) {
        monitor.throwIfCancelled();
        const std::int64_t first = piece * pieceValues;
        if (m_words[2 * piece] == 0) {
            hashPiece(matrix.values + first, std::min(pieceValues, matrix.size() - first),
                      &m_words[2 * piece]);
        }
    });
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
    return formatText("xxh3-128:{:016x}{:016x}", hash.high64, hash.low64);
}

} // namespace lloydscope::prepare
