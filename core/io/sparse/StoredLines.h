#pragma once

#include "core/data/Bulk.h"
#include "core/io/sparse/SparseMatrix.h"

namespace lloydscope::sparse {

/// Where the run of lines from `first` ends that holds about a million values; at most at `last`.
std::int64_t pieceEnd(std::span<const std::int64_t> offsets, std::int64_t first, std::int64_t last);

/// The lines of a compressed matrix, straight from its file. Faults in it throw Error.
class StoredLines {
public:
    /// For a plan that measure() accepts. Reads and checks the offsets.
    StoredLines(hid_t group, const Plan& plan, const SourceInfo& info, const Monitor& monitor);

    /// As stored, where duplicates still count.
    std::span<const std::int64_t> offsets() const { return m_offsets; }
    bool isExactInFloat() const { return m_isExactInFloat; }

    /// Replaces `lines`, whose `columns` are the positions in a line. They come sorted, and the
    /// values of one position are summed in the order and the precision in which they are stored.
    void read(std::int64_t first, std::int64_t count, SparseRows& lines);

private:
    /// One of the three datasets. Lines do not end where chunks do, so whole chunks are kept.
    class Part {
    public:
        Part(hid_t group, const std::string& name, const SourceInfo& matrix,
             const Monitor& monitor);

        std::int64_t size() const { return m_source ? m_source->info().rows : 0; }
        bool isExactInFloat() const { return !m_source || m_source->isExactInFloat(); }
        /// At least one value from `first` on, and none from `last` on. Valid until the next call.
        std::span<const double> next(std::int64_t first, std::int64_t last);

    private:
        std::unique_ptr<RowSource> m_source;
        std::int64_t m_start = 0;
        std::int64_t m_end = 0;
        Bulk<double> m_kept;
    };

    void readOffsets(Part stored);
    void readIndices(std::int64_t first, std::int64_t last, std::int32_t* indices);
    void putInOrder(SparseRows& lines) const;
    [[noreturn]] void refuse(const std::string& fault) const;

    Plan m_plan;
    std::string m_title;
    const Monitor& m_monitor;
    Part m_values;
    Part m_indices;
    bool m_isExactInFloat;
    bool m_isBool = false;
    std::vector<std::int64_t> m_offsets;
};

} // namespace lloydscope::sparse
