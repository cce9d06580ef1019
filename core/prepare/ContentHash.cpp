#include "core/prepare/ContentHash.h"

#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"

#include <xxhash.h>

#include <algorithm>
#include <array>

namespace lloydscope::prepare {
namespace {

constexpr std::int64_t valuesPerHash = 1 << 18;

std::int64_t piecesFor(std::int64_t values) {
    return (values + valuesPerHash - 1) / valuesPerHash;
}

/// Writes two words, the low one first.
template <typename T>
void hashValues(const T* values, std::size_t count, std::uint64_t* words) {
    const XXH128_hash_t hash = XXH3_128bits(values, count * sizeof(T));
    words[0] = hash.low64;
    words[1] = hash.high64;
}

/// The same for a piece of a matrix's values. Narrow ones count as their float32 copy.
void hashPiece(const Matrix& matrix, std::int64_t first, std::int64_t count, std::uint64_t* words) {
    Matrix flat = matrix;
    flat.columns = 1;
    flat.weights = nullptr;
    flat = flat.slice(first, count);
    const HostMatrix widened =
        flat.isNarrow() ? HostMatrix(flat, ElementType::Float32) : HostMatrix();
    const std::span bytes = (flat.isNarrow() ? widened.view() : flat).bytes();
    hashValues(bytes.data(), bytes.size(), words);
}

std::string spelledHash(std::span<const std::uint64_t> words) {
    const XXH128_hash_t hash = XXH3_128bits(words.data(), words.size_bytes());
    return formatText("xxh3-128:{:016x}{:016x}", hash.high64, hash.low64);
}

} // namespace

ContentHash::ContentHash(std::int64_t mostValues) : m_words(2 * piecesFor(mostValues)) {}

std::int64_t ContentHash::take(const float* values, std::int64_t first, std::int64_t end) {
    std::int64_t piece = piecesFor(first);
    for (; (piece + 1) * valuesPerHash <= end; ++piece)
        hashValues(values + piece * valuesPerHash, valuesPerHash, &m_words[2 * piece]);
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
            hashPiece(matrix, first, std::min(valuesPerHash, matrix.size() - first),
                      &m_words[2 * piece]);
        }
    });
    return conclude(dataset.info, matrix.allWeights());
}

std::string ContentHash::of(RowFeed& feed, const DatasetInfo& info, Communicator& ranks,
                            Monitor& monitor) {
    const std::int64_t columns = feed.columns();
    const std::int64_t size = feed.rows() * columns;
    const RowRange own = ranks.ownShare(piecesFor(size));
    const std::int64_t step = std::max<std::int64_t>(1, feed.blockRows() * columns / valuesPerHash);
    ContentHash hash(own.size() * valuesPerHash);
    HostMatrix values(0, feed.columns(), pointType(feed.type()));
    for (std::int64_t first = own.first; first < own.end; first += step) {
        monitor.report(Phase::Reading, double(first - own.first) / double(own.size()));
        const std::int64_t pieces = std::min(step, own.end - first);
        const std::int64_t end = std::min(size, (first + pieces) * valuesPerHash);
        const RowRange rows{first * valuesPerHash / columns, (end + columns - 1) / columns};
        values.resize(rows.size());
        Monitor quiet(&monitor);
        feed.read(rows, values, 0, quiet);
        parallelFor(pieces, [&](std::int64_t piece) {
            const std::int64_t start = (first + piece) * valuesPerHash;
            hashPiece(values, start - rows.first * columns, std::min(valuesPerHash, size - start),
                      &hash.m_words[2 * (first + piece - own.first)]);
        });
    }
    hash.m_words = ranks.join(std::move(hash.m_words));
    return hash.conclude(info, feed.weights());
}

std::string ContentHash::following(const std::string& earlier, const Matrix& values) {
    std::array<std::uint64_t, 4> words{};
    hashValues(earlier.data(), earlier.size(), words.data());
    hashValues(values.bytes().data(), values.bytes().size(), &words[2]);
    return spelledHash(words);
}

std::string ContentHash::conclude(const DatasetInfo& info, std::span<const float> weights) {
    m_words.push_back(info.rows());
    m_words.push_back(info.columns());
    const auto add = [&](const auto& values) {
        m_words.resize(m_words.size() + 2);
        hashValues(values.data(), values.size(), &m_words[m_words.size() - 2]);
    };
    add(info.shift);
    add(info.rowsLeftOut);
    if (!weights.empty())
        add(weights);
    return spelledHash(m_words);
}

} // namespace lloydscope::prepare
