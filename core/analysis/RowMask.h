#pragma once

#include "core/matrix/Dataset.h"

#include <bit>
#include <cstdint>
#include <vector>

namespace lloydscope {

/// Some of a matrix's rows, at a bit each.
class RowMask {
public:
    explicit RowMask(std::int64_t rows) : m_words(rows / 64 + 1) {}

    bool contains(std::uint64_t row) const { return (m_words[row / 64] >> (row % 64) & 1) != 0; }
    /// Threads may insert at once if no two have rows of the same aligned 64.
    void insert(std::int64_t row) { insertIf(true, row); }
    /// Without a branch, which rows in random order would mispredict.
    void insertIf(bool isIn, std::uint64_t row) {
        m_words[row / 64] |= std::uint64_t(isIn) << (row % 64);
    }

    /// All of so many rows.
    static RowMask all(std::int64_t rows) {
        RowMask mask(rows);
        std::fill(mask.m_words.begin(), mask.m_words.end() - 1, ~std::uint64_t(0));
        mask.m_words.back() = (std::uint64_t(1) << (rows % 64)) - 1;
        return mask;
    }
    void erase(std::uint64_t row) { m_words[row / 64] &= ~(std::uint64_t(1) << (row % 64)); }

    /// In rising order.
    std::vector<std::int64_t> list() const {
        std::vector<std::int64_t> rows;
        rows.reserve(count());
        forEach([&](std::int64_t row) { rows.push_back(row); });
        return rows;
    }

    std::int64_t count() const {
        std::int64_t rows = 0;
        for (const std::uint64_t word : m_words)
            rows += std::popcount(word);
        return rows;
    }

    /// In rising order.
    template <typename Visit>
    void forEach(const Visit& visit) const {
        for (std::int64_t index = 0; index < std::ssize(m_words); ++index) {
            for (std::uint64_t bits = m_words[index]; bits != 0; bits &= bits - 1)
                visit(64 * index + std::countr_zero(bits));
        }
    }

private:
    std::vector<std::uint64_t> m_words;
};

/// The source rows that became these rows of the dataset's matrix, ascending.
inline std::vector<std::int64_t> sourceRowsOf(const RowMask& rows, const DatasetInfo& info) {
    std::vector<std::int64_t> found;
    found.reserve(rows.count());
    std::int64_t gaps = 0;
    rows.forEach([&](std::int64_t row) {
        while (gaps < std::ssize(info.rowsLeftOut) && info.rowsLeftOut[gaps] <= row + gaps)
            ++gaps;
        found.push_back(row + gaps);
    });
    return found;
}

} // namespace lloydscope
