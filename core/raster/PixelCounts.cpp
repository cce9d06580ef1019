#include "core/raster/PixelCounts.h"

#include "core/base/Memory.h"
#include "core/base/Parallel.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace lloydscope {

PixelCounts::PixelCounts(std::int64_t pixels, bool hasFaded, bool hasScale)
    : m_tiles(tilesFor(pixels)),
      m_shown(pixels),
      m_faded(hasFaded ? pixels : 0),
      m_hasScale(hasScale) {}

void PixelCounts::apply(std::span<Changes> changes, const Monitor& monitor) {
    Workers workers(0);
    std::vector<std::vector<std::int64_t>> scratch(workers.count());
    workers.forEach({std::ssize(m_tiles), 10.0 * double(m_shown.size())},
                    [&](std::int64_t tile, const Worker& worker) {
                        monitor.throwIfCancelled();
                        scratch[worker.index()].resize(std::size_t(2) * fadedKey);
                        applyToTile(tile, changes, scratch[worker.index()]);
                    });
}

std::int64_t PixelCounts::size() const {
    std::int64_t total = 0;
    for (const std::vector<Count>& tile : m_tiles)
        total += std::ssize(tile);
    return total;
}

/// `rowsOfKey` is all 0, before and after.
void PixelCounts::applyToTile(std::size_t tile, std::span<Changes> changes,
                              std::span<std::int64_t> rowsOfKey) {
    if (std::ranges::all_of(changes,
                            [&](const Changes& part) { return part.m_tiles[tile].empty(); }))
        return;
    std::array<std::uint32_t, tilePixels + 1> ends{};
    for (const Changes& part : changes) {
        for (const std::uint32_t change : part.m_tiles[tile])
            ++ends[(change >> 16) + 1];
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    Buffer<std::uint16_t> sorted(ends.back());
    for (Changes& part : changes) {
        for (const std::uint32_t change : part.m_tiles[tile])
            sorted[ends[change >> 16]++] = std::uint16_t(change);
        part.m_tiles[tile].clear();
    }

    const std::vector<Count> before = std::exchange(m_tiles[tile], {});
    std::vector<Count>& after = m_tiles[tile];
    after.reserve(before.size() + std::min<std::size_t>(sorted.size(), tilePixels));
    std::vector<std::uint16_t> keys;
    const auto add = [&](std::uint16_t key, std::int64_t rows) {
        if (rowsOfKey[key] == 0)
            keys.push_back(key);
        rowsOfKey[key] += rows;
    };
    auto old = before.begin();
    for (std::uint32_t pixel = 0, next = 0; pixel < tilePixels; ++pixel) {
        if (next == ends[pixel])
            continue;
        for (; old != before.end() && old->pixel < pixel; ++old)
            after.push_back(*old);
        for (; old != before.end() && old->pixel == pixel; ++old)
            add(old->key, old->rows);
        for (; next < ends[pixel]; ++next)
            add(sorted[next] >> 1, 1 - 2 * (sorted[next] & 1));
        const std::size_t first = after.size();
        for (const std::uint16_t key : keys) {
            if (const std::int64_t rows = std::exchange(rowsOfKey[key], 0); rows > 0)
                after.push_back({std::uint16_t(pixel), key, std::uint32_t(rows)});
        }
        keys.clear();
        m_shown[tile * tilePixels + pixel] = tallyOf(std::span(after).subspan(first), false);
        if (!m_faded.empty())
            m_faded[tile * tilePixels + pixel] = tallyOf(std::span(after).subspan(first), true);
    }
    after.insert(after.end(), old, before.end());
}

PixelTally PixelCounts::tallyOf(std::span<const Count> counts, bool ofFaded) const {
    std::int64_t rows = 0;
    std::int64_t votes = 0;
    std::int64_t levels = 0;
    int leader = Colouring::missing;
    for (const Count& count : counts) {
        if ((count.key >= fadedKey) != ofFaded)
            continue;
        const int ink = count.key % fadedKey;
        rows += count.rows;
        if (m_hasScale && ink < Colouring::levels) {
            votes += count.rows;
            levels += std::int64_t(ink) * count.rows;
        } else if (!m_hasScale && (count.rows > votes || (count.rows == votes && ink < leader))) {
            votes = count.rows;
            leader = ink;
        }
    }
    return {float(rows), float(m_hasScale && votes > 0 ? double(levels) / double(votes) : leader),
            float(votes)};
}

} // namespace lloydscope
