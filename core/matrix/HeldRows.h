#pragma once

#include "core/matrix/RowBatch.h"

#include <variant>

namespace lloydscope {

/// A sparse source's rows in memory, so that the file is read and unpacked once however many passes
/// follow. Each block takes the narrowest types that lose nothing: 4 bytes a value for counts.
class HeldRows {
public:
    /// The most memory that holding the source takes.
    static double mostBytes(const RowSource& source);

    /// Throws Cancelled or Error.
    HeldRows(RowSource& source, Monitor& monitor);

    /// Gives a batch the values of its sourceRows. Several threads may call it at once.
    void fill(RowBatch& batch) const;

    struct Block {
        std::vector<std::int64_t> offsets;
        std::variant<Buffer<std::uint16_t>, Buffer<std::int32_t>> columns;
        std::variant<Buffer<std::uint16_t>, Buffer<float>, Buffer<double>> values;
    };

    /// All but the last have blockRows() rows.
    const std::vector<Block>& blocks() const { return m_blocks; }
    std::int64_t blockRows() const { return m_blockRows; }
    /// Whether all values are whole numbers from 0 to 65,535.
    bool areCounts() const;

private:
    int m_width;
    std::int64_t m_blockRows;
    std::vector<Block> m_blocks;
};

} // namespace lloydscope
